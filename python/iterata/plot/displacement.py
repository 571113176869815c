"""Plots of mean squared displacements."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from iterata.indicators import Displacement
from iterata.plot.dispatch import checked_limits, drawing, variable_index
from iterata.plot.figures import label, legend, titled_axes
from iterata.plot.indicators import (
    FEW_CURVES,
    draw_curves,
    draw_field,
    draw_point_curves,
    kind_of,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.plot.dispatch import Limits


@drawing(Displacement)
def draw_displacement(
    result: Displacement,
    ax: Axes | None,
    *,
    kind: str | None = None,
    variable: str | None = None,
    limits: Limits | None = None,
) -> Axes:
    usual = "curves" if result.members.size <= FEW_CURVES else "diffusion"
    kind = kind_of(kind, ("curves", "diffusion", "exponent"), usual)
    limits, index = checked_limits(limits), variable_index(result.map, variable)
    name = result.map.variables[index]
    if kind != "curves":
        values = (result.diffusion if kind == "diffusion" else result.exponent)[..., index]
        words = "diffusion coefficient" if kind == "diffusion" else "exponent of the growth"
        return draw_field(result, ax, values, f"{words} of {name}", limits)
    ax = titled_axes(result, ax)
    squares = np.where(result.value > 0, result.value, np.nan)
    if result.grid.shape or variable is not None:
        legend(ax, draw_point_curves(result, ax, result.times, squares[..., index]))
        label(ax, "steps", f"mean squared displacement of {name}")
        squares = squares[..., index]
    else:
        legend(ax, draw_curves(ax, result.times, squares.T, result.map.variables))
        label(ax, "steps", "mean squared displacement")
    if np.isfinite(squares).any():
        ax.set(xscale="log", yscale="log", ylim=limits)
    return ax
