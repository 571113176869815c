"""Bifurcation diagrams."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np

from iterata import _core
from iterata.arguments import interval, text, whole
from iterata.dynamics.job import Job, Survey
from iterata.dynamics.result import Followed, array
from iterata.dynamics.running import sweepable

if TYPE_CHECKING:
    from iterata.arguments import Floats, Start
    from iterata.dynamics.job import Arrays, Axes
    from iterata.dynamics.running import Running
    from iterata.map import Map


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Diagram(Followed):
    values: Floats | None = array("step")
    """Shape (G, steps): the value after each counted step, NaN where `escaped`. None with bins."""
    density: Floats | None = array("bin")
    """Shape (G, bins): the share of the steps in each bin, 0 where `escaped`. None without bins."""
    edges: Floats | None = array("edge", on_grid=False)
    """The bins + 1 edges of the bins."""

    @property
    def variable(self) -> str:
        """The variable or expression that is shown."""
        return str(self.settings["variable"])

    def summary(self) -> str:
        bins = "" if self.density is None else f" in {self.density.shape[-1]} bins"
        return f"{self.settings['steps']} values of {self.variable}{bins}{self._endings()}"


@sweepable
def bifurcation(
    map: Map,
    over: Axes = None,
    *,
    variable: str | None = None,
    bins: int | None = None,
    limits: tuple[float, float] | None = None,
    at: Axes = None,
    x0: Start | None = None,
    transient: int = 1000,
    steps: int = 500,
    carry: bool = False,
    **running: Unpack[Running],
) -> Diagram:
    """The values that the attractor visits, at each point of a sweep.

    variable: a variable, a helper or an expression such as "log(H)"; by default the first variable.
    bins: count the values in this many bins instead of keeping them, so memory does not grow with
        `steps`.
    limits: the range of the bins; by default that of all the bounded orbits.

    See `orbit` for the other keywords.
    """
    job = Job(map, over, at, x0, transient, steps, carry)
    variable = map.variables[0] if variable is None else text("variable", variable)
    bins = None if bins is None else whole("bins", bins, 1)
    limits = None if limits is None else interval("limits", limits)

    def with_limits(found: Arrays) -> tuple[object, ...]:
        least, greatest = found["ranges"].T
        return variable, bins, _core.bin_limits(least.min(), greatest.max())

    arrays = job.run(
        _core.bifurcation,
        variable,
        bins or 0,
        limits,
        names=("variable", "bins", "limits"),
        survey=Survey(_core.value_ranges, [variable], with_limits) if bins and not limits else None,
        **running,
    )
    table, (lowest, highest) = arrays.pop("values"), arrays.pop("limits")
    return Diagram(
        values=None if bins else table,
        density=table if bins else None,
        edges=np.linspace(lowest, highest, bins + 1) if bins else None,
        **arrays,
        **job.record(variable=variable, bins=bins),
    )
