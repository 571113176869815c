"""Finds, by trying the map, the angles that its equations do not declare with a `mod`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from iterata.arguments import Flags, Floats
    from iterata.map import Map

    _Step = Callable[[float], Floats]

_PERIODS = (1.0, math.tau)
_MOST_TRIED = 16


def period_of(map: Map, swept: Mapping[str, Floats], variable: str) -> float | None:
    """1 or 2π, if the map is the same after a shift of the variable by just that one of them."""
    fitting = [p for p in _PERIODS if _holds(_repeats, map, swept, variable, p)]
    if len(fitting) == 2:
        raise ValueError(f"{variable} may be an angle of any period; give period")
    return fitting[0] if fitting else None


def hidden_wraps(map: Map, swept: Mapping[str, Floats]) -> list[str]:
    """The variables that wrap at 1 or 2π, by `if`, `floor` or inside a callback."""
    return [
        name
        for name in map.variables[:_MOST_TRIED]
        if name not in map.angles and any(_holds(_wraps, map, swept, name, p) for p in _PERIODS)
    ]


def _holds(
    test: Callable[[_Step, int, float], bool],
    map: Map,
    swept: Mapping[str, Floats],
    variable: str,
    period: float,
) -> bool:
    index = map.variables.index(variable)
    try:
        with np.errstate(all="ignore"):
            return all(test(step, index, period) for step in _probes(map, swept, index))
    except Exception:  # outside a callback's domain, or the analysis will say why
        return False


def _probes(map: Map, swept: Mapping[str, Floats], index: int) -> Iterator[_Step]:
    """The next state as a function of one variable, at a few points of the sweep."""
    axis = np.arange(map.dimension) == index
    own = dict(zip(map.variables, map.x0 or [0.0] * map.dimension, strict=True))
    for share in (0, 0.382, 1) if swept else (0,):
        values = {k: float(v.flat[round(share * (v.size - 1))]) for k, v in swept.items()}
        start = np.array([values.pop(name, own[name]) for name in map.variables])
        yield _varying(map.with_params(values), start, axis)


def _varying(map: Map, start: Floats, axis: Flags) -> _Step:
    return lambda value: map(np.where(axis, value, start))


def _repeats(step: _Step, index: int, period: float) -> bool:
    for place in (0.137, 0.582):
        here, on = step(place * period), step((place + 1) * period)
        if not np.isfinite(here).all():
            return False
        on[index] = here[index] + math.remainder(on[index] - here[index], period)
        slack = 1e-9 * period * (np.arange(len(here)) == index)
        if not np.allclose(here, on, rtol=1e-9, atol=slack):
            return False
    return True


def _wraps(step: _Step, index: int, period: float) -> bool:
    """Over one turn the next value stays within a period, and somewhere jumps across it."""
    if not _repeats(step, index, period):
        return False
    turn = np.array([step(value)[index] for value in period * np.linspace(0.137, 1.137, 65)])
    return bool(np.ptp(turn) <= period * (1 + 1e-9) and np.abs(np.diff(turn)).max() > period / 2)
