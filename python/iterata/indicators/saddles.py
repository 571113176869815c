"""Stable and unstable manifolds of planar saddles."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from iterata import _core
from iterata.arguments import by_name, choice, interval, number, whole
from iterata.dynamics.grid import Grid
from iterata.dynamics.result import Result, array
from iterata.execution import executing
from iterata.indicators.periods import hidden_wraps
from iterata.map import core_of
from iterata.skeleton.periodic import Cycle, Cycles, cycles, points_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Flags, Floats, Integers
    from iterata.execution import Progress
    from iterata.map import Map
    from iterata.skeleton.periodic import Bounds

KINDS = ("both", "stable", "unstable")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Manifolds(Result):
    """Curves end at the window, at an angle's wrap and where the map jumps."""

    points: Floats = array("vertex", "variable", on_grid=False)
    """The vertices of all the curves, one curve after another."""
    curve_size: Integers = array("curve", on_grid=False)
    curve_stable: Flags = array("curve", on_grid=False)
    curve_saddle: Integers = array("curve", on_grid=False)
    """The row of `saddles` whose manifold each curve is part of."""
    saddles: Floats = array("saddle", "variable", on_grid=False)
    """The points of the cycles, one cycle after another."""

    @property
    def stable(self) -> list[Floats]:
        """The curves of the stable manifolds, each of shape (n, 2), leading from the saddle."""
        return self._curves(self.curve_stable)

    @property
    def unstable(self) -> list[Floats]:
        return self._curves(~self.curve_stable)

    @property
    def bounds(self) -> dict[str, tuple[float, float]]:
        return {name: (low, high) for name, (low, high) in self.settings["bounds"].items()}

    def _curves(self, wanted: Flags) -> list[Floats]:
        curves = np.split(self.points, np.cumsum(self.curve_size)[:-1])
        return [curves[i] for i in np.flatnonzero(wanted)]

    def summary(self) -> str:
        stable, count = np.count_nonzero(self.curve_stable), len(self.saddles)
        found = (
            f"{stable} stable and {len(self.curve_size) - stable} unstable curves of {count} "
            f"saddle point{'s' * (count > 1)}, with {len(self.points)} vertices"
        )
        if not self.settings["invertible"]:
            found += "; the map is not invertible, so the stable set includes further preimages"
        return found


def manifolds(
    map: Map,
    cycle: Cycle | Cycles | ArrayLike | None = None,
    *,
    period: int | None = None,
    bounds: Bounds | None = None,
    kind: Literal["both", "stable", "unstable"] = "both",
    length: float = 20,
    resolution: float = 0.002,
    threads: int | None = None,
    progress: Progress = None,
) -> Manifolds:
    """The stable and unstable manifolds of saddles of a planar map.

    cycle: a saddle from `cycles`, or its points, roughly; of a list from `cycles`, every saddle.
        By default every saddle of that `period`, or of period 1, within the bounds.
    bounds: the window, `{variable: (lo, hi)}`; by default it takes in the attractor and saddles.
    length: the most to trace of each manifold of each cycle, with the window's sides as 1.
    resolution: the longest segment, in the same units. Segments are shorter at bends.

    The stable manifold needs no inverse: preimages come from Newton's method. Where points have
    several, it is the whole stable set that is traced.
    """
    core = core_of(map)
    choice("kind", kind, KINDS)
    if map.dimension != 2:
        raise ValueError(f"manifolds needs a planar map, not one of dimension {map.dimension}")
    if cycle is not None and period is not None:
        raise ValueError("give either cycle, or period to search for the saddles")
    given = {} if bounds is None else by_name("bounds", bounds)
    box = [(name, interval(f"bounds[{name!r}]", ends)) for name, ends in given.items()]
    length, resolution = number("length", length), number("resolution", resolution)
    if kind != "unstable" and (wrapped := hidden_wraps(map, {})):
        raise ValueError(
            f"the stable manifold cannot be traced, since {wrapped[0]} wraps without being an "
            "angle; make its whole equation a mod, in text or in Map.from_vector"
        )
    if cycle is None:
        period = 1 if period is None else whole("period", period, 1)
        cycle = cycles(map, period, bounds, threads=threads, progress=progress)
    saddles = _saddles_of(map, cycle)
    with executing("manifolds", threads, progress) as execution:
        wanted = kind != "unstable", kind != "stable"
        found = _core.manifolds(core, execution, saddles, box, *wanted, length, resolution)
    if found["truncated"]:
        message = "the limit on the work came first, so a manifold is shorter than length"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    if omitted := found["omitted"]:
        message = f"left out {len(omitted)} of the manifolds: {omitted[0]}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    curves = found["curves"]
    edges = {name: list(pair) for name, pair in zip(map.variables, found["bounds"], strict=True)}
    settings = {"bounds": edges, "kind": kind, "length": length, "resolution": resolution}
    return Manifolds(
        points=np.concatenate([np.empty((0, 2)), *(points for points, _, _ in curves)]),
        curve_size=np.array([len(points) for points, _, _ in curves], np.int64),
        curve_stable=np.array([stable for _, stable, _ in curves], np.bool_),
        curve_saddle=np.array([saddle for _, _, saddle in curves], np.int64),
        saddles=found["saddles"],
        map=map,
        grid=Grid({}),
        settings=settings | {"invertible": found["invertible"]},
    )


def _saddles_of(map: Map, cycle: object) -> list[Floats]:
    if not isinstance(cycle, list) or not all(isinstance(each, Cycle) for each in cycle):
        return [points_of(map, cycle)]
    saddles = [each.points for each in cycle if each.kind == "saddle"]
    if not saddles:
        among = cycle.summary() if isinstance(cycle, Cycles) else f"{len(cycle)} given"
        raise ValueError(f"there is no saddle among the cycles: {among}; try another period")
    return saddles
