"""Orbits of a family, labelled by `classify`."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from iterata.dynamics.orbits import orbit
from iterata.dynamics.regimes import Regime, classify

if TYPE_CHECKING:
    from numpy.random import Generator

    from iterata.arguments import Flags, Floats, Integers
    from iterata.learn.series.training.families import Family

_TRANSIENT = 4000


@dataclass(frozen=True)
class Survey:
    """Random points of a family whose orbits are bounded, decided, and do not come to rest."""

    family: Family
    points: dict[str, Floats]
    """The parameters and the start of each."""
    chaotic: Flags
    exponent: Floats
    """The largest, for each step."""
    period: Integers

    def states(
        self, rows: Integers, length: int, stride: int = 1, *, settled: bool = True
    ) -> Floats:
        """(rows, length, variables)"""
        at = {name: values[rows] for name, values in self.points.items()}
        transient = _TRANSIENT if settled else 0
        with warnings.catch_warnings(action="ignore"):
            found = orbit(self.family.map, at=at, transient=transient, steps=length * stride - 1)
        return found.states[:, ::stride, : self.family.observed]

    def kicked(self, rows: Integers, length: int, levels: Floats, random: Generator) -> Floats:
        """States with dynamical noise: `levels` of each variable's spread, added at every step."""
        map = self.family.map
        at = {name: values[rows] for name, values in self.points.items()}
        with warnings.catch_warnings(action="ignore"):
            states = orbit(map, at=at, transient=_TRANSIENT, steps=length - 1).states.copy()
            kicks = levels[:, None, None] * states.std(1, keepdims=True)
            kicks = kicks * random.normal(size=states.shape)
            for step in range(1, length):
                # An orbit that was kicked out of its basin still needs a finite start.
                starts = np.nan_to_num(states[:, step - 1]).clip(-1e9, 1e9)
                at |= zip(map.variables, starts.T, strict=True)
                states[:, step] = orbit(map, at=at, steps=1).states[:, 1] + kicks[:, step]
        return states[..., : self.family.observed]


def survey(family: Family, count: int, random: Generator) -> Survey:
    """Of `count` points, before those without a label are dropped."""
    map = family.map
    ranges = dict.fromkeys(map.parameters, family.rest) | dict.fromkeys(map.variables, family.start)
    ranges |= family.ranges
    points = {name: random.uniform(*bounds, count) for name, bounds in ranges.items()}
    with warnings.catch_warnings(action="ignore"):
        chart = classify(
            map, at=points, transient=_TRANSIENT, steps=40_000, count=1, progress=False
        )
    chaotic = np.isin(chart.regime, [Regime.CHAOTIC, Regime.HYPERCHAOTIC])
    regular = np.isin(chart.regime, [Regime.PERIODIC, Regime.QUASIPERIODIC])
    with np.errstate(invalid="ignore"):
        moving = (chart.max - chart.min > 1e-6)[:, : family.observed].all(1)
    kept = (chaotic | regular) & moving & (chart.period != 1)
    points = {name: values[kept] for name, values in points.items()}
    return Survey(family, points, chaotic[kept], chart.exponents[kept, 0], chart.period[kept])
