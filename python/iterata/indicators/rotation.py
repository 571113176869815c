"""Rotation numbers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from iterata import _core
from iterata.arguments import interval, number, text
from iterata.dynamics.job import Job, warn_of_traps
from iterata.dynamics.running import sweepable
from iterata.indicators.averages import Average
from iterata.indicators.periods import period_of
from iterata.indicators.shared import TRAP_ADVICE

if TYPE_CHECKING:
    from iterata.arguments import Start
    from iterata.dynamics.job import Axes
    from iterata.dynamics.running import Running
    from iterata.map import Map


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Rotation(Average):
    """`value` is in turns a step, and `digits` are decimal places of that."""

    @property
    def name(self) -> str:
        return "rotation number"


@sweepable
def rotation_number(
    map: Map,
    variable: str | Sequence[str] | None = None,
    *,
    period: float | None = None,
    centre: tuple[float, float] | None = None,
    over: Axes = None,
    at: Axes = None,
    x0: Start | None = None,
    transient: int = 1000,
    steps: int = 10_000,
    carry: bool = False,
    **running: Unpack[Running],
) -> Rotation:
    """The mean turns a step, as a weighted Birkhoff average.

    variable: an angle, or two variables that turn about a centre. By default the first angle, or
        else the first two variables. An angle whose equation is a `mod` advances by what is inside
        it, so whole turns count.
    period: of an angle that has no `mod`, as in a lift or a callback. It is found if it is 1 or 2π.
    centre: of two variables; by default each orbit's mean. The value is then above -1/2 and at most
        1/2, anticlockwise. An orbit that spirals into a fixed point gets its multiplier's angle.

    See `orbit` for the other keywords.
    """
    job = Job(map, over, at, x0, transient, steps, carry)
    listed = variable if isinstance(variable, list | tuple) else [variable]
    names = [] if variable is None else [text("variable", name) for name in listed]
    centre = None if centre is None else interval("centre", centre)
    if period is not None:
        period = number("period", period, "positive", lambda value: value > 0)
    elif centre is None and len(names) < 2 and not set(names or map.variables) & set(map.angles):
        for name in [name for name in map.variables if name in (names or map.variables[:4])]:
            if period := period_of(job.map, job.grid.axes, name):
                names = [name]
                break
    options = names, period or 0.0, centre
    arrays = job.run(
        _core.rotation_number, *options, names=("variable", "period", "centre"), **running
    )
    warn_of_traps(arrays.pop("trapped"), TRAP_ADVICE)
    record = job.record()
    record["settings"] |= {"variables": names, "period": period, "centre": centre and list(centre)}
    return Rotation(**arrays, **record)
