"""Rotation numbers."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np

from iterata import _core
from iterata.arguments import interval, text
from iterata.dynamics.job import Job, warn_of_traps
from iterata.dynamics.running import sweepable
from iterata.indicators.averages import Average
from iterata.indicators.shared import TRAP_ADVICE, real

if TYPE_CHECKING:
    from iterata.arguments import Floats, Start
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
        if not (period := real("period", period)) > 0:
            raise ValueError(f"period must be positive, not {period}")
    elif centre is None and len(names) < 2 and not set(names or map.variables) & set(map.angles):
        for name in [name for name in map.variables if name in (names or map.variables[:4])]:
            if period := _period_of(job, name):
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


def _period_of(job: Job, variable: str) -> float | None:
    """1 or 2π, if the map is the same after a shift of the variable by just that one of them."""
    index = job.map.variables.index(variable)
    try:
        probes = list(_probes(job))
        fitting = [p for p in (1.0, math.tau) if all(_repeats(*at, index, p) for at in probes)]
    except (ArithmeticError, ValueError):  # outside the map's domain, or the core will say why
        return None
    if len(fitting) == 2:
        raise ValueError(f"{variable} may be an angle of any period; give period")
    return fitting[0] if fitting else None


def _probes(job: Job) -> Iterator[tuple[Map, Floats]]:
    """The map and its start at a few points of the sweep."""
    variables = job.map.variables
    for share in (0, 0.382, 1):
        values = {k: float(v.flat[round(share * (v.size - 1))]) for k, v in job.grid.axes.items()}
        own = dict(zip(variables, job.map.x0 or [0.0] * len(variables), strict=True))
        start = np.array([values.pop(name, own[name]) for name in variables])
        yield job.map.with_params(values), start


def _repeats(map: Map, start: Floats, index: int, period: float) -> bool:
    axis = np.arange(map.dimension) == index
    for place in (0.137, 0.582):
        here, on = (map(np.where(axis, (place + turn) * period, start)) for turn in (0, 1))
        if not np.isfinite(here).all():
            return False
        on[index] = here[index] + math.remainder(on[index] - here[index], period)
        if not np.allclose(here, on, rtol=1e-9, atol=1e-9 * period * axis):
            return False
    return True
