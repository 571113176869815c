"""What all makers do: classify a sweep, drop the points with no verdict, and run the others."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from iterata import _core
from iterata.arguments import show, whole
from iterata.dynamics.grid import Grid
from iterata.dynamics.job import Job
from iterata.dynamics.regimes import Regime, classify
from iterata.map import Map, core_of
from iterata.samples.collection import Samples, points_at

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from iterata.arguments import Flags, Floats, Integers, Start
    from iterata.dynamics.job import Axes
    from iterata.execution import Progress

    type Points = dict[str, Floats]

REGIME_NAMES = {0: "regular", 1: "chaotic", 2: "hyperchaotic"}
_UNLABELLED = (Regime.ESCAPED, Regime.UNDEFINED, Regime.UNDECIDED)
_LEAST_TRANSIENT = 512
"""`classify`'s own default: a picture may show the approach, but a label must not judge it."""
_NUMBERS_AT_ONCE = 1 << 21


class Sweep(TypedDict, total=False):
    """The keywords of every maker, as for `orbit`. The transient is 10,000 steps by default."""

    over: Axes
    at: Axes
    x0: Start | None
    transient: int
    threads: int | None
    progress: Progress


class Survey:
    """A classified sweep. `index` holds the places that are still fit to give an example."""

    def __init__(self, map: Map, sweep: Sweep, max_period: int = 64) -> None:
        if unknown := [name for name in sweep if name not in Sweep.__annotations__]:
            raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
        over, at = sweep.get("over"), sweep.get("at")
        if not Grid.of(over, at).shape:
            raise ValueError("samples need a sweep, such as over={'a': np.linspace(0, 1, 1000)}")
        self.transient = whole("transient", sweep.get("transient", 10_000))
        self.threads = sweep.get("threads")
        self.chart = classify(
            map,
            max_period=max_period,
            over=over,
            at=at,
            x0=sweep.get("x0"),
            transient=max(self.transient, _LEAST_TRANSIENT),
            threads=self.threads,
            progress=sweep.get("progress"),
        )
        self.map, self.grid = self.chart.map, self.chart.grid
        self.index: Integers = np.arange(self.chart.regime.size)
        self._left_out: Counter[str] = Counter()
        for regime in _UNLABELLED:
            self.leave_out(self.regime == regime, regime.name.lower())

    @property
    def regime(self) -> Integers:
        return self.chart.regime.ravel()[self.index]

    @property
    def period(self) -> Integers:
        return self.chart.period.ravel()[self.index]

    @property
    def points(self) -> Points:
        return points_at(self.grid, self.index)

    def leave_out(self, unfit: Flags, reason: str) -> None:
        self._left_out[reason] += int(np.count_nonzero(unfit))
        self.index = self.index[~unfit]
        if not self.index.size:
            counts = ", ".join(f"{count} {why}" for why, count in (+self._left_out).items())
            raise ValueError(f"no point of the sweep can be labelled: {counts}")

    def run(self, points: Points, transient: int, steps: int) -> dict[str, Any]:
        """The core's orbits, of shape (..., steps + 1, d), and what became of each."""
        job = Job(self.map, None, points, None, transient, steps, False)
        found = job.run(_core.orbit, threads=self.threads, progress=False, backend="auto")
        found["states"] = found["states"].reshape(*job.grid.shape, steps + 1, self.map.dimension)
        return found

    def gather(
        self,
        steps: int,
        shape: tuple[int, ...],
        dtype: DTypeLike,
        make: Callable[[Floats, Points], NDArray[Any]],
    ) -> NDArray[Any]:
        """Turns the orbits after the transient into arrays of that shape, some at a time.

        A point is left out if its orbit belies its label, by ending or by falling into a trap.
        """
        count, size = self.index.size, math.prod(shape)
        needed = float(count) * size * np.dtype(dtype).itemsize
        _core.require_memory(needed, f"the examples of {count} points", "use fewer or smaller")
        batch = max(1, _NUMBERS_AT_ONCE // max(size, (steps + 1) * self.map.dimension))
        made, filled = np.empty((count, *shape), dtype), 0
        flaws = np.zeros((3, count), bool)
        for first in range(0, count, batch):
            rows = slice(first, first + batch)
            points = points_at(self.grid, self.index[rows])
            found = self.run(points, self.transient, steps)
            flaws[:, rows] = found["undefined"], found["escape_step"] >= 0, found["trapped"]
            if (fit := ~flaws[:, rows].any(axis=0)).any():
                part = make(found["states"][fit], {k: v[fit] for k, v in points.items()})
                made[filled : filled + len(part)] = part
                filled += len(part)
        for k, reason in enumerate(("undefined", "escaped", "trapped by rounding")):
            self.leave_out(flaws[k], reason)
            flaws = flaws[:, ~flaws[k]]
        return made[:filled]

    def samples(
        self,
        kind: str,
        inputs: NDArray[Any],
        columns: Sequence[str],
        classes: tuple[Integers, Mapping[int, str]] | None = None,
        **settings: object,
    ) -> Samples:
        """`classes` are the points' labels and their names; by default the regimes."""
        chaos = (self.regime == Regime.CHAOTIC) + 2 * (self.regime == Regime.HYPERCHAOTIC)
        labels, names = classes or (chaos, REGIME_NAMES)
        each = len(inputs) // len(labels)
        return Samples(
            inputs=inputs,
            labels=labels.astype(np.int64).repeat(each),
            names=dict(names),
            columns=tuple(columns),
            index=self.index.repeat(each),
            left_out=dict(+self._left_out),
            map=self.map,
            grid=self.grid,
            settings={"kind": kind, "transient": self.transient, **settings},
        )


def chosen_variables(map: Map, variables: str | Sequence[str] | None) -> list[int]:
    """Their places in the state; by default all."""
    core_of(map)
    if variables is None:
        return list(range(map.dimension))
    names = list(variables) if isinstance(variables, list | tuple) else [variables]
    if not names or any(name not in map.variables for name in names):
        raise ValueError(
            f"variables must name some of {', '.join(map.variables)}, not {show(variables)}"
        )
    return [map.variables.index(name) for name in names]
