"""Plots of averages and rotation numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from iterata.indicators import Average, Rotation
from iterata.plot import palette
from iterata.plot.dispatch import checked_limits, drawing
from iterata.plot.indicators import (
    draw_classes,
    draw_field,
    kind_of,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.plot.dispatch import Limits


@drawing(Average)
def draw_average(
    result: Average, ax: Axes | None, *, kind: str = "value", limits: Limits | None = None
) -> Axes:
    kinds = ("value", "digits", "tongues") if isinstance(result, Rotation) else ("value", "digits")
    kind, limits = kind_of(kind, kinds, "value"), checked_limits(limits)
    if kind == "tongues":
        return _draw_tongues(result, ax)
    if kind == "digits":
        return draw_field(result, ax, result.digits, "digits of convergence", limits or (0, 16))
    missing = {("no value", palette.BACKDROP): np.isnan(result.value) & ~result.escaped}
    # Turns have no units, so a scale need not magnify the rounding about 0.
    values = np.round(result.value, 14) if isinstance(result, Rotation) else result.value
    return draw_field(result, ax, values, result.name, limits, missing)


def _draw_tongues(result: Average, ax: Axes | None) -> Axes:
    """Where the rotation number is p/q, in the colour that a chart gives to period q."""
    tongues, free = {}, result.digits >= 7
    for q, colour in enumerate(palette.PERIODS, 1):
        locked = free & (np.abs(q * result.value - np.round(q * result.value)) < 1e-7)
        tongues[f"p/{q}", colour], free = locked, free & ~locked
    return draw_classes(result, ax, tongues)
