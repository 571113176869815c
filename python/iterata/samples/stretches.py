"""Stretches of orbits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

import numpy as np

from iterata.arguments import whole
from iterata.samples.survey import Survey, Sweep, chosen_variables

if TYPE_CHECKING:
    from iterata.arguments import Floats
    from iterata.map import Map
    from iterata.samples.collection import Samples
    from iterata.samples.survey import Points


def windows(
    map: Map,
    *,
    length: int = 32,
    per_point: int = 1,
    align: int = 0,
    variables: str | Sequence[str] | None = None,
    **sweep: Unpack[Sweep],
) -> Samples:
    """`length` successive states after the transient, labelled as by `regimes`.

    per_point: how many windows to cut from each orbit. They do not overlap.
    align: wait up to this many steps before each window, to begin it where its first variable is
        greatest. Windows of one attractor then look alike, which makes them easier to learn.
    variables: those that are observed; by default all.
    """
    length, per_point = whole("length", length, 1), whole("per_point", per_point, 1)
    align, places = whole("align", align), chosen_variables(map, variables)
    survey = Survey(map, sweep)

    def cut(orbits: Floats, _: Points) -> Floats:
        stretches = orbits[..., places].reshape(len(orbits), per_point, align + length, -1)
        first = stretches[:, :, : align + 1, :1].argmax(axis=2, keepdims=True)
        return np.take_along_axis(stretches, first + np.arange(length)[:, None], axis=2)

    shape = (length, len(places))
    inputs = survey.gather(per_point * (align + length) - 1, (per_point, *shape), float, cut)
    columns = [map.variables[k] for k in places]
    return survey.samples("windows", inputs.reshape(-1, *shape), columns, align=align)
