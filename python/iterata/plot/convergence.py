"""The convergence plot of a search."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from iterata.arguments import number
from iterata.optimize.history import History
from iterata.plot import palette
from iterata.plot.dispatch import drawing
from iterata.plot.figures import figure_maker, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Floats


@drawing(History)
def draw_history(history: History, ax: Axes | None, *, optimum: float | None = None) -> Axes:
    if not history.values.size:
        raise ValueError("no value of the objective has been finite, so there is nothing to plot")
    heights = history.values
    if optimum is not None:
        heights = heights - number("optimum", optimum, "one finite number", math.isfinite)
    if ax is None:
        ax = figure_maker.get()(figsize=(6.4, 4.4), dpi=200, layout="constrained").add_subplot()
    ax.step(
        np.append(history.evaluations, history.total),
        np.append(heights, heights[-1]),
        where="post",
        label=history.method,
        color=palette.LINES[len(ax.lines) % len(palette.LINES)],
    )
    ax.set_xscale("log")
    _scale_heights(ax, np.concatenate([line.get_ydata() for line in ax.lines]))
    label(ax, "evaluations", "best value" if optimum is None else "best value − optimum")
    ax.legend(frameon=False, fontsize="small")
    return ax


def _scale_heights(ax: Axes, heights: Floats) -> None:
    """Logarithmic where the values span decades, with a linear stretch if they reach zero."""
    sizes = np.abs(heights[heights != 0])
    if not sizes.size or sizes.max() / 100 < sizes.min():
        ax.set_yscale("linear")
    elif heights.min() > 0:
        ax.set_yscale("log")
    else:
        # Matplotlib overflows on a threshold much further below the top.
        ax.set_yscale("symlog", linthresh=max(sizes.min(), 1e-100 * sizes.max()))
    ax.autoscale_view()
