"""Continuation of cycles, and their bifurcations."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from iterata import _core
from iterata.arguments import interval, text, whole
from iterata.dynamics.regimes import Regime
from iterata.dynamics.result import Presentable
from iterata.execution import executing
from iterata.map import Map, core_of
from iterata.skeleton.periodic import Cycle, points_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Complexes, Flags, Floats, Start
    from iterata.execution import Progress

EventKind = Literal["fold", "branch", "flip", "neimark_sacker", "border_collision"]
Criticality = Literal["supercritical", "subcritical", "degenerate"]
Outcome = Literal["persists", "folds", "vanishes"]

_OUTCOMES = {
    "persists": "the cycle crosses and goes on",
    "folds": "the cycle meets another and both vanish",
    "vanishes": "the cycle vanishes",
}


@dataclass(frozen=True, kw_only=True)
class Collision:
    """The particulars of a border collision."""

    index: int
    """The border's place in `Map.borders`."""
    step: int
    """The point of the cycle that is on it."""
    outcome: Outcome
    regime: Regime
    """Where an orbit goes from that point, 1e-4 of the range past the collision."""
    period: int
    """Of that attractor; 0 if it has none."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Event:
    kind: EventKind
    parameter: str
    value: float
    points: Floats
    """Shape (period, d)."""
    multipliers: Complexes
    coefficient: float
    """Of the normal form, with a unit eigenvector; NaN for a border collision."""
    criticality: Criticality | None
    """For a flip or a Neimark-Sacker point."""
    border: str | None
    """The border that was hit."""
    collision: Collision | None
    pieces: Floats
    """Shape (period, borders): each point's side of each border, on the way to the event."""
    span: float
    """The width of the range that was followed."""

    @property
    def period(self) -> int:
        return len(self.points)

    @property
    def angle(self) -> float:
        """The argument of the multiplier nearest the unit circle, from 0 to pi."""
        return abs(float(np.angle(self.multipliers[np.argmin(abs(abs(self.multipliers) - 1))])))

    @property
    def far_side(self) -> str | None:
        """What lies past a border collision, in words."""
        if self.collision is None:
            return None
        regime, period = self.collision.regime, self.collision.period
        attractor = f"period {period}" if period else regime.name.lower()
        return f"{_OUTCOMES[self.collision.outcome]}; beyond it: {attractor}"

    def summary(self) -> str:
        name = " ".join(filter(None, [self.criticality, self.kind.replace("_", " ")]))
        name = name.replace("neimark sacker", "Neimark-Sacker")
        where = f"{name} of period {self.period} at {self.parameter} = {self.value:.12g}"
        if self.collision is not None:
            return f"{where}, on {self.border}: {self.far_side}"
        if math.isnan(self.coefficient):
            return f"{where}, with a double multiplier"
        return f"{where}, coefficient {self.coefficient:.6g}"

    def __repr__(self) -> str:
        return f"<Event: {self.summary()}>"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Branch:
    """A curve of n cycles of one period."""

    values: Floats
    """Shape (n,): the parameter."""
    points: Floats
    """Shape (n, period, d)."""
    multipliers: Complexes
    """Shape (n, d)."""
    stable: Flags
    """Shape (n,): no multiplier is outside the unit circle."""
    reason: str
    """Why it ends."""

    @property
    def period(self) -> int:
        return int(self.points.shape[1])

    def __repr__(self) -> str:
        return f"<Branch of period {self.period} from {self.values[0]:.12g}: {self.reason}>"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Continuation(Presentable):
    map: Map
    parameter: str
    range: tuple[float, float]
    branches: list[Branch]
    events: list[Event]
    """From the start of the range to its stop."""

    def summary(self) -> str:
        ends = [f"period {branch.period} {branch.reason}" for branch in self.branches]
        return "\n".join([event.summary() for event in self.events] + ends)

    def __repr__(self) -> str:
        lines = "".join(f"\n  {line}" for line in self.summary().splitlines())
        return f"<Continuation of {self.map.name or 'a map'} along {self.parameter}:{lines}>"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Curve(Presentable):
    """An event's curve in two parameters, as n cycles from one end to the other."""

    map: Map
    event: Event
    parameters: tuple[str, str]
    """The event's own, then the second."""
    values: Floats
    """Shape (n, 2). `curve["a"]` is one column."""
    points: Floats
    multipliers: Complexes
    reasons: tuple[str, str]
    """Why it ends, at its first and at its last point."""

    def __getitem__(self, parameter: str) -> Floats:
        if parameter not in self.parameters:
            raise KeyError(f"{parameter!r} is not one of {self.parameters}")
        return self.values[:, self.parameters.index(parameter)]

    def summary(self) -> str:
        kind = self.event.kind.replace("_", " ")
        return f"{kind} of period {self.event.period}; " + "; and ".join(self.reasons)

    def __repr__(self) -> str:
        return f"<Curve in {' and '.join(self.parameters)}: {self.summary()}>"


def follow(
    map: Map,
    parameter: str,
    range: tuple[float, float],
    cycle: Cycle | ArrayLike | None = None,
    max_period: int = 16,
    *,
    x0: Start | None = None,
    progress: Progress = None,
) -> Continuation:
    """Follows a cycle as `parameter` goes from `range[0]` to `range[1]`, which may be lower.

    It locates folds, branch points, flips, Neimark-Sacker points and border collisions, and also
    follows doubled cycles up to `max_period` and the stable branches through a branch point.

    It begins on `cycle`, or else on the attractor that `x0` leads to at the start of the range. A
    cycle that was found inside the range is followed both ways. The method is pseudo-arclength
    continuation of the equations of multiple shooting.
    """
    core_of(map)
    map, ends = map.with_x0(x0), interval("range", range)
    parameter, max_period = text("parameter", parameter), whole("max_period", max_period, 1)
    points = np.empty((0, 0)) if cycle is None else points_of(map, cycle)
    found_at = cycle.params.get(parameter, math.nan) if isinstance(cycle, Cycle) else math.nan
    with executing("follow", 1, progress) as execution:
        found = _core.follow(core_of(map), execution, parameter, ends, points, found_at, max_period)
    span = abs(ends[1] - ends[0])
    return Continuation(
        map=map,
        parameter=parameter,
        range=ends,
        branches=[_branch(fields) for fields in found["branches"]],
        events=[_event(map, parameter, span, fields) for fields in found["events"]],
    )


def follow_curve(
    map: Map, event: Event, parameter: str, range: tuple[float, float], *, progress: Progress = None
) -> Curve:
    """Follows a fold, flip, Neimark-Sacker point or border collision as a second parameter varies.

    `event` comes from `follow` on the same map. `range` must hold the map's own value.
    """
    core = core_of(map)
    if not isinstance(event, Event):
        raise TypeError(f"event must be one of the events from follow, not {event!r}")
    low, high = sorted(interval("range", range))
    at = (-1, 0) if event.collision is None else (event.collision.index, event.collision.step)
    with executing("follow_curve", 1, progress) as execution:
        down, up = _core.follow_curve(
            core,
            execution,
            get_args(EventKind).index(event.kind),
            event.parameter,
            event.value,
            event.points,
            event.pieces,
            *at,
            event.span,
            text("parameter", parameter),
            (low, high),
        )
    values, points, multipliers = (
        np.concatenate([down[name][:0:-1], up[name]])
        for name in ("values", "points", "multipliers")
    )
    return Curve(
        map=map,
        event=event,
        parameters=(event.parameter, parameter),
        values=values,
        points=points.reshape(-1, *event.points.shape),
        multipliers=multipliers,
        reasons=(down["reason"], up["reason"]),
    )


def _branch(fields: dict[str, Any]) -> Branch:
    count, d = fields["multipliers"].shape
    return Branch(
        values=fields["values"][:, 0],
        points=fields["points"].reshape(count, fields["period"], d),
        multipliers=fields["multipliers"],
        stable=fields["stable"],
        reason=fields["reason"],
    )


def _event(map: Map, parameter: str, span: float, fields: dict[str, Any]) -> Event:
    collision = None
    if fields["border"] >= 0:
        collision = Collision(
            index=fields["border"],
            step=fields["step"],
            outcome=get_args(Outcome)[fields["outcome"] - 1],
            regime=Regime(fields["regime"]),
            period=fields["period"],
        )
    return Event(
        kind=get_args(EventKind)[fields["kind"]],
        parameter=parameter,
        criticality=(None, *get_args(Criticality))[fields["criticality"]],
        border=None if collision is None else map.borders[collision.index],
        collision=collision,
        span=span,
        **{k: fields[k] for k in ("value", "points", "multipliers", "coefficient", "pieces")},
    )
