"""Plots of fits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from iterata.arguments import choice, whole
from iterata.fitting.result import Fit
from iterata.plot.dispatch import drawing
from iterata.plot.figures import label, legend, titled_axes
from iterata.plot.palette import INK, LINES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Flags
    from iterata.fitting.forecasts import Forecast
    from iterata.plot.figures import Entries

_MOST_PANELS = 4


@drawing(Fit)
def plot_fit(
    fit: Fit,
    ax: Axes | None,
    *,
    variables: str | Sequence[str] | None = None,
    replicate: int | None = None,
    forecast: int | None = None,
) -> Axes:
    shown = _shown(fit, variables, single=ax is not None)
    last = int(fit.replicate[-1])
    number = last if replicate is None else whole("replicate", replicate, 1, last)
    rows = fit.replicate == number
    future = _future(fit, forecast, continued=number == last, length=int(np.count_nonzero(rows)))
    panels = _panels(fit, ax, len(shown))
    entries: Entries = []
    for panel, i in zip(panels, shown, strict=True):
        entries += _draw_series(panel, fit, rows, i)
        if future is not None:
            entries += _draw_future(panel, future, i)
        entries += _draw_outliers(panel, fit, rows, i)
        label(panel, y=fit.map.variables[i])
    label(panels[-1], x="time" + (f", in replicate {number} of {last}" if last > 1 else ""))
    legend(panels[-1], list({words: (art, words) for art, words in entries}.values()), below=True)
    return panels[0]


def _shown(fit: Fit, variables: str | Sequence[str] | None, single: bool) -> list[int]:
    if variables is None:
        variables = fit.observed[: 1 if single else _MOST_PANELS]
    names = [variables] if isinstance(variables, str) else list(variables)
    if not names or (single and len(names) > 1):
        needed = "one variable, since ax is given" if single else "a variable"
        raise ValueError(f"variables must name {needed}, not {names}")
    return [choice("variables", name, fit.map.variables) for name in names]


def _future(fit: Fit, steps: int | None, continued: bool, length: int) -> Forecast | None:
    if steps is None:
        # A callback that was loaded from a file cannot be run.
        steps = min(20, max(3, length // 10)) if continued and fit.map.equations else 0
    if whole("forecast", steps) > 0 and not continued:
        raise ValueError(
            f"forecast={steps} needs the last replicate, which is the one it continues"
        )
    return fit.forecast(steps) if steps else None


def _panels(fit: Fit, ax: Axes | None, count: int) -> list[Axes]:
    first = titled_axes(fit, ax, size=(8, 2 + 1.5 * count))
    if count == 1:
        return [first]
    grid = first.figure.add_gridspec(count, 1)
    first.set_subplotspec(grid[0])
    panels = [first, *(first.figure.add_subplot(grid[i], sharex=first) for i in range(1, count))]
    for panel in panels[:-1]:
        panel.tick_params(labelbottom=False)
    return panels


def _draw_series(ax: Axes, fit: Fit, rows: Flags, i: int) -> Entries:
    times = fit.time[rows]
    observed = fit.map.variables[i] in fit.observed
    # Under process noise the estimated state is all but the data, and would show nothing.
    if observed and fit.loss != "shooting":
        values, words = fit.predicted[rows, i], "predicted a step ahead"
    else:
        values, words = fit.states[rows, i], "fitted orbit" if observed else "estimated state"
    colour = LINES[0] if observed else LINES[2]
    (line,) = ax.plot(times, values, color=colour, linewidth=0.8)
    if not observed:
        return [(line, words)]
    kept = np.where(fit.outliers, np.nan, fit.data)[rows, i]
    (dots,) = ax.plot(times, kept, "o", color=INK, markersize=2.2, markeredgewidth=0)
    return [(dots, "data"), (line, words)]


def _draw_outliers(ax: Axes, fit: Fit, rows: Flags, i: int) -> Entries:
    """One beyond the axes sits on their edge, so that it does not flatten the data."""
    marked = rows & fit.outliers[:, i]
    if not marked.any():
        return []
    values = np.clip(fit.data[marked, i], *ax.set_ylim(ax.get_ylim()))
    (crosses,) = ax.plot(fit.time[marked], values, "x", color=INK, markersize=5, clip_on=False)
    return [(crosses, "left out")]


def _draw_future(ax: Axes, future: Forecast, i: int) -> Entries:
    low, high = ax.get_ylim()
    band = ax.fill_between(
        future.times, future.lower[:, i], future.upper[:, i], color=LINES[1], alpha=0.2, linewidth=0
    )
    (median,) = ax.plot(future.times, future.median[:, i], color=LINES[1], linewidth=0.8)
    # A band that runs away must not flatten the data.
    bottom, top = ax.get_ylim()
    ax.set_ylim(max(bottom, low - (high - low) / 2), min(top, high + (high - low) / 2))
    return [(median, "forecast"), (band, f"{100 * future.level:g}% band")]
