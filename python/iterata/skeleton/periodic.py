"""Fixed points and cycles."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from iterata import _core
from iterata.arguments import by_name, floats, interval, show, whole
from iterata.dynamics.result import Presentable, numbers
from iterata.execution import executing
from iterata.map import Map, core_of

if TYPE_CHECKING:
    from iterata.arguments import Complexes, Floats
    from iterata.execution import Progress

    type Bounds = Mapping[str, tuple[float, float]]

CycleKind = Literal["sink", "source", "saddle", "neutral"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Cycle:
    points: Floats
    """Shape (period, d), in the order visited, from the least."""
    multipliers: Complexes
    """The eigenvalues of the Jacobian once round, largest first."""
    kind: CycleKind
    itinerary: str
    """Each point's side of each border: L, R, a whole part, or - for a border not in play."""
    continuum: int
    """The dimension of the family of cycles that this one stands for; 0 if it is isolated."""
    extent: Floats | None
    """Of a continuum, shape (d, 2): each variable's least and greatest value that was seen."""
    params: Mapping[str, float]
    """The parameters at which it was found."""

    @property
    def period(self) -> int:
        return len(self.points)

    @property
    def stable(self) -> bool:
        return self.kind == "sink"

    def summary(self) -> str:
        what = f"{self.continuum}-D continuum of cycles" if self.continuum else self.kind
        itinerary = f", itinerary {self.itinerary}" if self.itinerary else ""
        return (
            f"{what} of period {self.period} through ({numbers(self.points[0])}), "
            f"multipliers {numbers(self.multipliers)}{itinerary}"
        )

    def __repr__(self) -> str:
        return f"<Cycle: {self.summary()}>"


class Cycles(Presentable, list[Cycle]):
    """A list of cycles, which knows where they were sought."""

    def __init__(
        self, found: Iterable[Cycle], *, map: Map, period: int, bounds: Bounds, truncated: bool
    ) -> None:
        super().__init__(found)
        self.map, self.period, self.bounds, self.truncated = map, period, bounds, truncated

    def summary(self) -> str:
        box = ", ".join(f"{k} in [{lo:.6g}, {hi:.6g}]" for k, (lo, hi) in self.bounds.items())
        return f"{len(self)} of period {self.period} with {box}"


def cycles(
    map: Map,
    period: int,
    bounds: Bounds | None = None,
    *,
    starts: int | None = None,
    limit: int = 20_000,
    threads: int | None = None,
    progress: Progress = None,
) -> Cycles:
    """The distinct cycles of that least period, stable or not, that lie wholly inside `bounds`.

    bounds: `{variable: (lo, hi)}`, edges included. A variable left out gets a range that takes in
        the attractor and the origin, with room to spare.
    starts: how many starts of Newton's method to make. By default they go on until they have long
        found nothing new.
    limit: the search stops, with a warning, at this many cycles.

    The method is multiple shooting from many starts, so no cycle is false, but one could be missed.
    """
    core, period = core_of(map), whole("period", period, 1)
    given = {} if bounds is None else by_name("bounds", bounds)
    box = [(name, interval(f"bounds[{name!r}]", ends)) for name, ends in given.items()]
    count, limit = 0 if starts is None else whole("starts", starts, 1), whole("limit", limit, 1)
    with executing("cycles", threads, progress) as execution:
        found = _core.cycles(core, execution, period, box, count, limit)
    if found["truncated"]:
        warnings.warn(
            f"the search stopped at the limit of {limit} cycles, and there may be more",
            RuntimeWarning,
            stacklevel=2,
        )
    params = map.params
    made = (
        Cycle(
            **fields
            | {
                "kind": get_args(CycleKind)[fields["kind"]],
                "extent": fields["extent"] if fields["continuum"] else None,
            },
            params=params,
        )
        for fields in found["cycles"]
    )
    return Cycles(
        made, map=map, period=period, bounds=dict(found["bounds"]), truncated=found["truncated"]
    )


def fixed_points(
    map: Map,
    bounds: Bounds | None = None,
    *,
    starts: int | None = None,
    limit: int = 20_000,
    threads: int | None = None,
    progress: Progress = None,
) -> Cycles:
    """The cycles of period 1. See `cycles`."""
    return cycles(map, 1, bounds, starts=starts, limit=limit, threads=threads, progress=progress)


def points_of(map: Map, cycle: object) -> Floats:
    """Shape (period, d), from anything that has `points`, or from the numbers themselves."""
    if isinstance(cycle, list) and cycle and isinstance(cycle[0], Cycle):
        raise TypeError(f"cycle must be one cycle, not a list of {len(cycle)}; pick one, as in [0]")
    points = floats("cycle", getattr(cycle, "points", cycle))
    d = map.dimension
    if points.size == 0 or points.ndim > 2 or (np.atleast_1d(points).shape[-1] != d and d > 1):
        raise ValueError(f"cycle must be points of {d} coordinates each, not {show(cycle)}")
    return points.reshape(-1, d)
