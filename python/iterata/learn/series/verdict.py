"""`classify_series` and its result."""

from __future__ import annotations

import os
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from iterata.learn.series.model import LABELS, shipped
from iterata.learn.series.reading import read_series
from iterata.learn.series.windows import is_constant, stride_of, windows_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@dataclass(frozen=True, repr=False)
class SeriesVerdict:
    label: str
    """The likeliest of "regular", "chaotic" and "noise"."""
    probabilities: dict[str, float]
    """Of each label, if the three were equally likely beforehand."""
    points: int
    """The length of the series."""
    stride: int
    """Above 1 if the series was so finely sampled that only every such point was used."""
    windows: int
    """The stretches whose probabilities were averaged; 0 for a constant series."""

    def __repr__(self) -> str:
        shares = ", ".join(f"{name} {share:.3f}" for name, share in self.probabilities.items())
        return f"SeriesVerdict({self.label}: {shares}; {self.points:,} points)"


def classify_series(
    x: ArrayLike | str | os.PathLike[str],
    *,
    column: Hashable | None = None,
    time: Hashable | None = None,
) -> SeriesVerdict:
    """Whether a measured series is regular, chaotic or noise.

    Cycles, tori and constants are regular, even under noise. "noise" means that no deterministic
    rule shows, which is also the answer for chaos of many dimensions.

    x: at least 100 evenly spaced values without gaps, in any units: an array or a pandas Series,
        or a table (a DataFrame or a file).
    column: the table's column, if several could hold the series.
    time: the table's column of times, in which gaps are sought. By default it is guessed; with
        False the rows are taken as evenly spaced.
    """
    values = read_series(x, column, time)
    stride, windows = 1, np.empty((0, 0))
    shares = np.array([1.0, 0.0, 0.0])
    if not is_constant(values):
        stride = stride_of(values)
        windows = windows_of(values[::stride])
    if len(windows):
        shares = shipped().probabilities(windows).mean(0)
    probabilities = dict(zip(LABELS, shares.tolist(), strict=True))
    return SeriesVerdict(LABELS[shares.argmax()], probabilities, len(values), stride, len(windows))
