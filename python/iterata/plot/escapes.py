"""Plots of escape times, exits and survival."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from iterata.indicators import EscapeTimes
from iterata.indicators.shared import sample_times
from iterata.plot import palette
from iterata.plot.dispatch import checked_limits, drawing
from iterata.plot.figures import Math, label, legend, titled_axes
from iterata.plot.indicators import (
    FEW_CURVES,
    draw_classes,
    draw_curves,
    draw_field,
    kind_of,
    lasting_colour,
    point_names,
    whole_range,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.plot.dispatch import Limits


@drawing(EscapeTimes)
def draw_escapes(
    result: EscapeTimes, ax: Axes | None, *, kind: str | None = None, limits: Limits | None = None
) -> Axes:
    varying = sum(values.min() < values.max() for values in result.grid.axes.values())
    kind = kind_of(kind, ("steps", "exit", "survival"), "steps" if varying <= 2 else "survival")
    limits = checked_limits(limits)
    if kind == "survival":
        return _draw_survival(result, titled_axes(result, ax), limits)
    stayed = {("stayed", lasting_colour(result)): ~result.escaped}
    if kind == "exit":
        taken = [code for code in np.unique(result.exit).tolist() if code != result.STAYED]
        colours = palette.BASINS * len(taken)
        ways = {
            (result.exits[code], colours[i]): result.exit == code for i, code in enumerate(taken)
        }
        return draw_classes(result, ax, ways | stayed)
    logs = np.log10(np.where(result.steps > 0, result.steps, np.nan))
    outside = {("outside at the start", palette.BACKDROP): result.steps == 0}
    words = Math(r"$\log_{10}$ of the escape time")
    return draw_field(result, ax, logs, words, limits or whole_range(logs), stayed | outside)


def _draw_survival(result: EscapeTimes, ax: Axes, limits: Limits | None) -> Axes:
    last = int(min(result.settings["steps"], 1.1 * result.steps.max() + 1))
    times = np.r_[0, sample_times(1000, last)] if last else np.zeros(1, int)
    shares = result.survival(times)
    parameters = [name for name in result.grid.axes if name not in result.map.variables]
    few = shares.ndim > 1 and shares.size <= FEW_CURVES * len(times)
    ax.set(yscale="log", ylim=limits or (0.8 * np.min(shares, where=shares > 0, initial=0.5), 1.1))
    names = point_names(result, parameters) if few else []
    legend(ax, draw_curves(ax, times, np.where(shares > 0, shares, np.nan), names))
    label(ax, "steps", "share still inside")
    return ax
