"""Plots of averages, rotation numbers, escapes and displacements."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from iterata.indicators import Average, Displacement, EscapeTimes, Rotation
from iterata.indicators.shared import sample_times
from iterata.plot import palette
from iterata.plot.dispatch import checked_limits, drawing, variable_index
from iterata.plot.figures import Math, label, legend, titled_axes
from iterata.plot.indicators import (
    FEW_CURVES,
    draw_curves,
    draw_field,
    draw_point_curves,
    finish_field,
    kind_of,
    lasting_colour,
    point_names,
    whole_range,
)
from iterata.plot.sweeps import Sweep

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
    return draw_field(result, ax, result.value, result.name, limits)


def _draw_tongues(result: Average, ax: Axes | None) -> Axes:
    """Where the rotation number is p/q, in the colour that a chart gives to period q."""
    sweep, ax = Sweep.of(result.grid), titled_axes(result, ax)
    tongues, free = {}, result.digits >= 7
    for q, colour in enumerate(palette.PERIODS, 1):
        locked = free & (np.abs(q * result.value - np.round(q * result.value)) < 1e-7)
        tongues[f"p/{q}", colour], free = locked, free & ~locked
    return finish_field(result, ax, sweep, tongues)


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
        return finish_field(result, titled_axes(result, ax), Sweep.of(result.grid), ways | stayed)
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
