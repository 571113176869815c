"""Plots of a chart of regimes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.colors import to_rgba_array

from iterata.arguments import choice, whole
from iterata.dynamics.regimes import Chart, Regime
from iterata.plot import palette
from iterata.plot.dispatch import checked_limits, drawing, refuse, variable_index
from iterata.plot.extinction import is_dark, mark_extinct
from iterata.plot.fields import shade_exponent, shade_values, trace_exponents, trace_values
from iterata.plot.figures import legend, titled_axes
from iterata.plot.regions import paint, paint_endings, regime_category
from iterata.plot.sweeps import Sweep

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Flags, Integers
    from iterata.plot.dispatch import Limits
    from iterata.plot.figures import Entries

_KINDS = ("regime", "period", "exponent", "min", "max", "mean")
_APERIODIC = (Regime.QUASIPERIODIC, Regime.CHAOTIC, Regime.HYPERCHAOTIC)


@drawing(Chart)
def draw_chart(
    chart: Chart,
    ax: Axes | None,
    *,
    kind: str = "regime",
    index: int | None = None,
    variable: str | None = None,
    limits: Limits | None = None,
    extinct: bool = True,
) -> Axes:
    choice("kind", kind, _KINDS)
    categorical = kind in ("regime", "period")
    sweep = Sweep.of(chart.grid, flat=categorical)
    if categorical:
        refuse(kind, index=index, variable=variable, limits=limits)
        ax = titled_axes(chart, ax) if sweep.y else titled_axes(chart, ax, (6.4, 2.4))
        entries, dark = _draw_regimes(ax, sweep, chart, periods_only=kind == "period")
    else:
        if kind == "exponent":
            refuse(kind, variable=variable)
            column = whole("index", index or 0, 0, chart.exponents.shape[-1] - 1)
        else:
            refuse(kind, index=index)
            column = variable_index(chart.map, variable)
        limits = checked_limits(limits)
        ax = titled_axes(chart, ax)
        entries, dark = _draw_numbers(ax, sweep, chart, kind, column, limits)
    if extinct:
        entries += mark_extinct(ax, sweep, chart, dark)
    sweep.frame(ax)
    legend(ax, entries, below=not (categorical and sweep.y))
    return ax


def _draw_regimes(
    ax: Axes, sweep: Sweep, chart: Chart, periods_only: bool
) -> tuple[Entries, Flags]:
    """Returns the legend's entries, and where the colours are dark."""
    codes, categories = chart_categories(chart, periods_only)
    if not sweep.y:
        ax.set_yticks([])
    dark = is_dark(to_rgba_array([colour for _, colour in categories]))
    return paint(ax, sweep, codes, categories), dark[codes]


def _draw_numbers(
    ax: Axes, sweep: Sweep, chart: Chart, kind: str, column: int, limits: Limits | None
) -> tuple[Entries, Flags]:
    """Returns the legend's entries, and where the colours under extinct populations are dark."""
    exponent, carry = kind == "exponent", chart.settings["carry"]
    values = getattr(chart, "exponents" if exponent else kind)[..., column]
    words = f"{kind} of {chart.map.variables[column]}"
    dark = np.zeros(chart.grid.shape, bool)
    if sweep.y:
        colours = (
            shade_exponent(ax, sweep, values, column, limits)
            if exponent
            else shade_values(ax, sweep, values, words, limits)
        )
        marked = chart.extinct.any(axis=-1)
        dark[marked] = is_dark(colours.to_rgba(values[marked]))
    elif exponent:
        trace_exponents(ax, sweep, chart.exponents, column, limits, carry)
    else:
        trace_values(ax, sweep, values, words, limits, carry)
    escaped = chart.regime == Regime.ESCAPED
    return paint_endings(ax, sweep, escaped, np.isnan(values) & ~escaped), dark


def chart_categories(chart: Chart, periods_only: bool) -> tuple[Integers, list[tuple[str, str]]]:
    """A code for each point, and the (label, colour) of each code."""
    own, longest = len(palette.PERIODS), chart.settings["max_period"]
    span = f"{own + 1}–{longest}" if longest > own + 1 else longest
    categories = [
        *((f"period {period}", colour) for period, colour in enumerate(palette.PERIODS, 1)),
        (f"period {span}", palette.LONG_PERIOD),
        (f"period > {longest}", palette.ABOVE_MAX_PERIOD),
    ]
    code_of_regime = np.zeros(len(Regime), np.int8)
    for regime in palette.REGIMES:
        merged = periods_only and regime in _APERIODIC
        category = ("not periodic", palette.NOT_PERIODIC) if merged else regime_category(regime)
        if category not in categories:
            categories.append(category)
        code_of_regime[regime] = categories.index(category)
    by_period = np.where(chart.period == 0, own + 1, np.minimum(chart.period - 1, own))
    periodic = chart.regime == Regime.PERIODIC
    return np.where(periodic, by_period, code_of_regime[chart.regime]), categories
