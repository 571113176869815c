"""Plots of Lyapunov exponents over time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from iterata.indicators import FiniteTimeExponents, LyapunovHistory
from iterata.plot.dispatch import checked_limits, drawing
from iterata.plot.fields import exponent_range, zero_line
from iterata.plot.figures import Math, exponent_symbol, label, legend, titled_axes
from iterata.plot.indicators import (
    FEW_CURVES,
    draw_curves,
    draw_field,
    draw_point_curves,
    index_of,
    kind_of,
)
from iterata.plot.samples import colour_states, draw_density

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Floats, Integers
    from iterata.plot.dispatch import Limits


@drawing(LyapunovHistory)
def draw_history(
    history: LyapunovHistory,
    ax: Axes | None,
    *,
    index: int | None = None,
    limits: Limits | None = None,
) -> Axes:
    limits, ax = checked_limits(limits), titled_axes(history, ax)
    ax.set_xscale("log")
    drawn = _exponent_curves(history, ax, history.times, index)
    ax.set_ylim(limits or exponent_range(drawn))
    ax.set_xlim(0.9 * history.times[0], 1.1 * history.times[-1])
    label(ax, x="steps")
    return ax


@drawing(FiniteTimeExponents)
def draw_finite_time(
    result: FiniteTimeExponents,
    ax: Axes | None,
    *,
    kind: str | None = None,
    index: int | None = None,
    variables: Sequence[str] | None = None,
    limits: Limits | None = None,
) -> Axes:
    usual = "mean" if result.grid.shape else "histogram"
    kind = kind_of(kind, ("histogram", "series", "phase", "mean"), usual)
    limits, rank = checked_limits(limits), index_of(index, result.exponents.shape[-1])
    values = result.exponents[..., rank]
    words = Math(f"{exponent_symbol(rank)} over {result.settings['window']} steps")
    if kind == "mean":
        return draw_field(result, ax, values.mean(axis=-1), words, limits)
    ax = titled_axes(result, ax)
    if kind == "histogram":
        draw_density(ax, values, words, limits)
    elif kind == "phase":
        colour_states(result, ax, result.states, values, words, variables, limits)
    else:
        drawn = _exponent_curves(result, ax, result.starts, index)
        ax.set_ylim(limits or exponent_range(drawn))
        label(ax, x="step at which the window begins")
    return ax


def _exponent_curves(
    result: LyapunovHistory | FiniteTimeExponents, ax: Axes, times: Integers, index: int | None
) -> Floats:
    """Each exponent of one orbit, or one of each orbit. Returns those that are drawn."""
    zero_line(ax)
    if result.grid.shape or index is not None:
        index = index_of(index, result.exponents.shape[-1])
        legend(ax, draw_point_curves(result, ax, times, result.exponents[..., index]))
        label(ax, y=Math(f"Lyapunov exponent {exponent_symbol(index)}"))
        return result.exponents[..., index]
    names = [exponent_symbol(i) for i in range(FEW_CURVES)]
    legend(ax, draw_curves(ax, times, result.exponents.T, names))
    label(ax, y="Lyapunov exponents")
    return result.exponents.T
