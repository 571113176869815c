"""Tables whose inputs are the swept values. No exponent or period is ever among them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

import numpy as np

from iterata.dynamics.regimes import Regime
from iterata.samples.survey import Survey, Sweep

if TYPE_CHECKING:
    from iterata.arguments import Floats
    from iterata.map import Map
    from iterata.samples.collection import Samples


def regimes(map: Map, *, state: bool = False, **sweep: Unpack[Sweep]) -> Samples:
    """Each point, labelled 0 (regular: periodic or quasiperiodic), 1 (chaotic) or 2 (hyperchaotic).

    state: add the state at the end of the transient to the inputs.
    """
    survey = Survey(map, sweep)
    return survey.samples("regimes", *table_of(survey, state))


def periods(
    map: Map, *, max_period: int = 64, state: bool = False, **sweep: Unpack[Sweep]
) -> Samples:
    """Each point, labelled with its period, or 0 if its orbit is bounded and has none.

    Cycles longer than `max_period` are left out. `state` is as for `regimes`.
    """
    survey = Survey(map, sweep, max_period)
    too_long = (survey.regime == Regime.PERIODIC) & (survey.period == 0)
    survey.leave_out(too_long, "above max_period")
    inputs, columns = table_of(survey, state)
    names = {k: f"period {k}" if k else "aperiodic" for k in np.unique(survey.period).tolist()}
    return survey.samples("periods", inputs, columns, (survey.period, names))


def table_of(survey: Survey, state: bool) -> tuple[Floats, list[str]]:
    """The inputs, and the names of their columns."""
    columns, states = list(survey.grid.axes), []
    if state:
        columns += [f"final {name}" for name in survey.map.variables]
        states = [survey.gather(0, (survey.map.dimension,), float, lambda orbits, _: orbits[:, 0])]
    return np.column_stack([*survey.points.values(), *states]), columns
