"""`classify_series` and its result."""

from __future__ import annotations

import os
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from iterata.learn.series.model import LABELS, shipped
from iterata.learn.series.reading import read_series
from iterata.learn.series.windows import (
    is_constant,
    is_mostly_constant,
    live_stretch,
    stride_of,
    windows_of,
)

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Floats


@dataclass(frozen=True, repr=False)
class SeriesVerdict:
    label: str
    """The likeliest of "regular", "chaotic" and "noise"."""
    probabilities: dict[str, float]
    """Of each label, if the three were equally likely beforehand."""
    points: int
    """The length of the series."""
    stretch: tuple[int, int]
    """`x[start:stop]` was judged: all of it, but for padding or a spell of a stuck sensor."""
    stride: int
    """Above 1 if the series was so finely sampled that only every such point was used."""
    windows: int
    """The stretches whose probabilities were averaged; 0 for a constant series."""
    votes: dict[str, int]
    """The windows in which each label is the likeliest."""

    @property
    def remarks(self) -> list[str]:
        """What the probabilities do not show."""
        start, stop = self.stretch
        remarks = []
        if stop - start < self.points:
            remarks.append(f"points {start + 1:,} to {stop:,} were judged, beside a constant run")
        if max(self.votes.values()) < self.windows:
            votes = ", ".join(f"{count} {label}" for label, count in self.votes.items() if count)
            remarks.append(f"the windows disagree: {votes}")
        return remarks

    def __repr__(self) -> str:
        shares = ", ".join(f"{name} {share:.3f}" for name, share in self.probabilities.items())
        notes = "; ".join([f"{self.points:,} points", *self.remarks])
        return f"SeriesVerdict({self.label}: {shares}; {notes})"


def classify_series(
    x: ArrayLike | str | os.PathLike[str],
    *,
    column: Hashable | None = None,
    time: Hashable | None = None,
    dt: float | None = None,
    where: Mapping[str, object] | None = None,
) -> SeriesVerdict:
    """Whether a measured series is regular, chaotic or noise.

    Cycles, tori and constants are regular, even under noise. "noise" means that no deterministic
    rule shows, which is also the answer for chaos of many dimensions.

    x: at least 100 evenly spaced values without gaps, in any units: an array or a pandas Series,
        or a table (a DataFrame or a file).
    column: the table's column, if several could hold the series.
    time: the table's column of times, in which gaps are sought. By default it is guessed; with
        False the rows are taken as evenly spaced.
    dt, where: as for `forecasting.forecast`.
    """
    values = read_series(x, column, time, dt, where)
    start, stop = live_stretch(values)
    live = values[start:stop]
    stride, windows = 1, np.empty((0, 0))
    if not is_constant(live):
        stride = stride_of(live)
        windows = windows_of(live[::stride])
    each = _probabilities(windows) if len(windows) else np.empty((0, len(LABELS)))
    shares = each.mean(0) if len(each) else np.array([1.0, 0.0, 0.0])
    votes = np.bincount(each.argmax(1), minlength=len(LABELS))
    return SeriesVerdict(
        label=LABELS[shares.argmax()],
        probabilities=dict(zip(LABELS, shares.tolist(), strict=True)),
        points=len(values),
        stretch=(start, stop),
        stride=stride,
        windows=len(windows),
        votes=dict(zip(LABELS, votes.tolist(), strict=True)),
    )


def _probabilities(windows: Floats) -> Floats:
    shares = shipped().probabilities(windows)
    shares[is_mostly_constant(windows), LABELS.index("chaotic")] = 0
    shares /= shares.sum(1, keepdims=True)
    return shares
