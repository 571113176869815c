"""Plots of SALI and GALI."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from iterata.indicators import Alignment
from iterata.plot.dispatch import checked_limits, drawing
from iterata.plot.figures import Math, label, legend, titled_axes
from iterata.plot.indicators import (
    draw_field,
    draw_point_curves,
    kind_of,
    lasting_colour,
    whole_range,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.plot.dispatch import Limits


@drawing(Alignment)
def draw_alignment(
    result: Alignment, ax: Axes | None, *, kind: str | None = None, limits: Limits | None = None
) -> Axes:
    usual = "value" if result.history is None else "history"
    kind, limits = kind_of(kind, ("history", "value", "steps"), usual), checked_limits(limits)
    floor = max(result.settings["threshold"], 1e-17)
    if kind == "value":
        logs = np.log10(np.maximum(result.value, floor))
        words = Math(rf"$\log_{{10}}$ {result.name}")
        return draw_field(result, ax, logs, words, limits or whole_range(logs))
    if kind == "steps":
        logs = np.log10(np.where(result.aligned, result.steps, np.nan))
        words = Math(rf"$\log_{{10}}$ of the steps until {result.name} $\leq$ {floor:g}")
        never = {("never", lasting_colour(result)): ~result.aligned}
        return draw_field(result, ax, logs, words, limits or whole_range(logs), never)
    if result.history is None or result.times is None:
        raise ValueError("kind='history' needs one; give times")
    ax = titled_axes(result, ax)
    ax.set(xscale="log", yscale="log", ylim=limits or (floor, 2))
    ax.set_xlim(0.9 * result.times[0], 1.1 * result.times[-1])
    curves = np.maximum(result.history, floor / 10)
    legend(ax, draw_point_curves(result, ax, result.times, curves))
    label(ax, "steps", result.name)
    return ax
