"""Basins of attraction."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Unpack

import numpy as np

from iterata import _core
from iterata.arguments import whole
from iterata.dynamics.job import Job
from iterata.dynamics.regimes import Regime
from iterata.dynamics.result import Result, array, numbers
from iterata.dynamics.running import sweepable

if TYPE_CHECKING:
    from iterata.arguments import Flags, Floats, Integers, Start
    from iterata.dynamics.job import Axes
    from iterata.dynamics.running import Running
    from iterata.map import Map


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Attractor:
    regime: Regime
    period: int
    """0 if it is no cycle."""
    points: Floats
    """Shape (n, d): the cycle, or a stretch of an orbit."""
    exponents: Floats
    continuum: bool
    """It stands for all the neutral cycles of its period."""

    def summary(self) -> str:
        if self.continuum:
            return f"a continuum of period {self.period}"
        if self.period:
            return f"period {self.period} through ({numbers(self.points[0])})"
        return f"{self.regime.name.lower()} about ({numbers(self.points.mean(axis=0))})"

    def __repr__(self) -> str:
        return f"<Attractor: {self.summary()}>"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Basins(Result):
    ESCAPED: ClassVar[int] = -1
    UNDECIDED: ClassVar[int] = -2

    labels: Integers = array()
    """Each start's place in `attractors`; -1 if it escaped, -2 if it reached none."""
    # The attractors, as arrays that a file can hold.
    attractor_regime: Integers = array("attractor", on_grid=False)
    attractor_period: Integers = array("attractor", on_grid=False)
    attractor_continuum: Flags = array("attractor", on_grid=False)
    attractor_exponents: Floats = array("attractor", "exponent", on_grid=False)
    sample_points: Floats = array("sample", "variable", on_grid=False)
    sample_attractor: Integers = array("sample", on_grid=False)

    @property
    def attractors(self) -> list[Attractor]:
        """In order of their means."""
        return [
            Attractor(
                regime=Regime(int(regime)),
                period=int(self.attractor_period[i]),
                points=self.sample_points[self.sample_attractor == i],
                exponents=self.attractor_exponents[i],
                continuum=bool(self.attractor_continuum[i]),
            )
            for i, regime in enumerate(self.attractor_regime)
        ]

    @property
    def fractions(self) -> Floats:
        """The share of the starts that go to each attractor. The rest escape or are undecided."""
        return self._shares()[2:]

    @property
    def entropy(self) -> float:
        """The basin entropy, in boxes of 5 starts a side. See `basin_entropy`."""
        return self.basin_entropy()[0]

    def basin_entropy(self, box: int = 5) -> tuple[float, float]:
        """The mean entropy of the labels in a box: over all boxes, and over those on a boundary.

        In natural logs, with escape as one more label (Daza and others 2016). If the second is
        above ln 2, the boundary is fractal. Boxes cut short by the grid's edge are left out.
        Scattered points have no boxes, and give NaN.
        """
        if self.grid.scattered:
            return np.nan, np.nan
        sides = [min(whole("box", box, 1), size) for size in self.labels.shape]
        counts = [size // side for size, side in zip(self.labels.shape, sides, strict=True)]
        boxes = self.labels[tuple(slice(n * side) for n, side in zip(counts, sides, strict=True))]
        boxes = boxes.reshape([size for pair in zip(counts, sides, strict=True) for size in pair])
        entropies = np.zeros(counts)
        for label in np.flatnonzero(self._shares()) - 2:
            share = np.mean(boxes == label, axis=tuple(range(1, boxes.ndim, 2)))
            entropies -= share * np.log(np.where(share > 0, share, 1))
        mixed = entropies[entropies > 0]
        return float(entropies.mean()), float(mixed.mean()) if mixed.size else 0.0

    def summary(self) -> str:
        names = ["undecided", "escaped", *(attractor.summary() for attractor in self.attractors)]
        parts = [
            f"{100 * s:.3g}% {name}" for s, name in zip(self._shares(), names, strict=True) if s
        ]
        return "; ".join(sorted(parts, key=lambda part: part.endswith(("undecided", "escaped"))))

    def _shares(self) -> Floats:
        counts = np.bincount(self.labels.ravel() + 2, minlength=len(self.attractor_regime) + 2)
        return counts / self.labels.size


@sweepable
def basins(
    map: Map,
    over: Axes = None,
    *,
    at: Axes = None,
    x0: Start | None = None,
    steps: int = 100_000,
    max_attractors: int = 100,
    **running: Unpack[Running],
) -> Basins:
    """Finds the attractors that a grid of starts leads to, and the basin of each.

    `over` or `at` names variables; the others start at `x0`. A start that has reached no attractor
    after `steps` steps is undecided. See `orbit` for the other keywords.
    """
    job = Job(map, over, at, x0, 0, steps, False)
    if not job.grid.axes:
        raise ValueError(
            f"basins needs starts: give over, such as {{{map.variables[0]!r}: values}}"
        )
    most = whole("max_attractors", max_attractors, 1)
    arrays = job.run_whole(
        _core.basins,
        most,
        because="a start's label depends on the attractors that the other starts have led to",
        **running,
    )
    found, d = arrays["attractors"], map.dimension
    sizes = [len(attractor["points"]) for attractor in found]
    return Basins(
        labels=arrays["labels"],
        attractor_regime=np.array([each["regime"] for each in found], np.uint8),
        attractor_period=np.array([each["period"] for each in found], np.int32),
        attractor_continuum=np.array([each["continuum"] for each in found], bool),
        attractor_exponents=np.reshape([each["exponents"] for each in found], (-1, min(d, 4))),
        sample_points=np.concatenate([np.empty((0, d)), *(each["points"] for each in found)]),
        sample_attractor=np.repeat(np.arange(len(found), dtype=np.int32), sizes),
        **job.record(max_attractors=most),
    )
