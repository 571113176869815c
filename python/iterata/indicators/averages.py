"""Weighted Birkhoff averages."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np

from iterata import _core
from iterata.arguments import text
from iterata.dynamics.job import Job, warn_of_traps
from iterata.dynamics.result import Followed, array
from iterata.dynamics.running import sweepable
from iterata.indicators.shared import TRAP_ADVICE, span

if TYPE_CHECKING:
    from iterata.arguments import Floats, Start
    from iterata.dynamics.job import Axes
    from iterata.dynamics.running import Running
    from iterata.map import Map


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Average(Followed):
    value: Floats = array()
    """NaN where `escaped`."""
    error: Floats = array()
    """The difference between the values of the two halves of the run."""
    digits: Floats = array()
    """To which the halves agree, from 0 to 16: many on a regular orbit, and few in chaos."""

    @property
    def name(self) -> str:
        return f"average of {self.settings['expression']}"

    def summary(self) -> str:
        if self.grid.shape or np.isnan(self.value):
            return f"{self.name} {span(self.value)}{self._endings()}"
        shown = int(np.clip(self.digits + 1, 4, 14))
        return f"{self.name} {self.value:.{shown}g}, good to {self.digits:.1f} digits"


@sweepable
def birkhoff_average(
    map: Map,
    expression: str | None = None,
    *,
    over: Axes = None,
    at: Axes = None,
    x0: Start | None = None,
    transient: int = 1000,
    steps: int = 10_000,
    carry: bool = False,
    **running: Unpack[Running],
) -> Average:
    """The time average of a variable, helper or expression; by default of the first variable.

    The weights exp(-1/(t(1 - t))) make it converge faster than any power of `steps` on a regular
    orbit, if the expression is smooth (Das and Yorke 2018). So give an angle as "cos(theta)".
    `digits` are relative to the expression's mean size. See `orbit` for the other keywords.
    """
    job = Job(map, over, at, x0, transient, steps, carry)
    expression = map.variables[0] if expression is None else text("expression", expression)
    arrays = job.run(_core.birkhoff_average, expression, names=("expression",), **running)
    warn_of_traps(arrays.pop("trapped"), TRAP_ADVICE)
    return Average(**arrays, **job.record(expression=expression))
