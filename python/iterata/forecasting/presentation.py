"""An outlook in words and in a figure."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from iterata.phrases import aligned, counted

if TYPE_CHECKING:
    from collections.abc import Callable

    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from iterata.forecasting.outlook import Outlook

_COLUMNS_DRAWN = 6
_STEPS_DRAWN = 300
_BASELINES = ("autoregression", "persistence")


def summary(outlook: Outlook) -> str:
    steps, name = len(outlook.observed), outlook.model.name
    gaps = int(outlook.observed.isna().any(axis=1).sum())
    lines = [
        f"{', '.join(outlook.observed.columns)}: {steps} steps"
        + f", {gaps} with a gap" * (gaps > 0)
        + f"; inputs: {', '.join(outlook.inputs)}" * bool(outlook.inputs),
        f"Scored on the last {steps - outlook.split}, by models of the first {outlook.split}.",
    ]
    for column in outlook.observed:
        errors = outlook.errors(column)
        aheads = sorted({1, (len(errors) + 1) // 2, len(errors)})
        rows = [[f"RMSE of {column}", *(f"{counted(k, 'step')} ahead" for k in aheads)]]
        rows += [[model, *(f"{errors[model][k]:.4g}" for k in aheads)] for model in errors]
        lines += ["", *aligned(rows), *_verdict(errors, name)]
    if outlook.forecast.empty:
        return "\n".join([*lines, "", f"No forecast: {missing_future(outlook.inputs)}."])
    lags = counted(outlook.model.lags_, "lag")
    return "\n".join([*lines, "", f"The forecast is by {name}, with {lags}, fitted to every step."])


def as_json(outlook: Outlook) -> str:
    """With null for a number that is missing or infinite."""

    def records(table: pd.DataFrame) -> list[dict[str, object]]:
        cells = table.replace([np.inf, -np.inf], np.nan)
        return list(cells.astype(object).where(cells.notna(), None).to_dict("records"))

    document = {
        "format": "iterata-forecast",
        "format_version": 1,
        "model": outlook.model.name,
        "lags": outlook.model.lags_,
        "steps": len(outlook.observed),
        "split": outlook.split,
        "scores": records(outlook.scores.reset_index()),
        "forecast": records(outlook.table()),
    }
    return json.dumps(document, default=str)


def missing_future(inputs: tuple[str, ...]) -> str:
    return (
        f"the future of {', '.join(inputs)} is not in the table. Add rows that hold it and leave "
        "the series empty, or forecast it too, as a column"
    )


def _verdict(errors: pd.DataFrame, name: str) -> list[str]:
    means = errors.mean()
    rival = means[list(_BASELINES)].idxmin()
    return [f"Over all the steps ahead, {rival} did better."] if means[rival] < means[name] else []


def draw(outlook: Outlook, ax: Axes | None) -> Axes:
    from iterata.plot.figures import figure_maker

    if ax is None:
        return picture(outlook, figure_maker.get()).axes[0]
    _draw_series(ax, outlook, outlook.observed.columns[0], with_legend=True)
    return ax


def picture(outlook: Outlook, maker: Callable[..., Figure] | None = None) -> Figure:
    """By default on a figure that pyplot does not know of."""
    from matplotlib.figure import Figure

    columns = list(outlook.observed.columns[:_COLUMNS_DRAWN])
    size = 10, 1 + 2.6 * len(columns)
    figure = (maker or Figure)(figsize=size, dpi=200, layout="constrained")
    axes = figure.subplots(len(columns), 2, squeeze=False, width_ratios=(2.4, 1))
    for (left, right), column in zip(axes, columns, strict=True):
        _draw_series(left, outlook, column, with_legend=column == columns[-1])
        _draw_errors(right, outlook, column, with_legend=column == columns[0])
    return figure


def _draw_series(ax: Axes, outlook: Outlook, column: str, *, with_legend: bool) -> None:
    from matplotlib.dates import ConciseDateFormatter

    from iterata.plot.figures import label, legend
    from iterata.plot.palette import GUIDE, INK, LINES

    count = max(3 * len(outlook.forecast), min(_STEPS_DRAWN, 3 * len(outlook.one_step)), 60)
    past, future = outlook.observed[column].iloc[-count:], outlook.forecast[column]
    tested = outlook.one_step[column][outlook.one_step.index >= past.index[0]]
    (observed,) = ax.plot(past.index, past, ".-", color=INK, linewidth=0.7, markersize=2)
    (dots,) = ax.plot(tested.index, tested, ".", color=LINES[0], markersize=4)
    if len(outlook.observed) - outlook.split < len(past):
        ax.axvline(outlook.observed.index[outlook.split], color=GUIDE, linestyle=":")
    entries = [(observed, "observed"), (dots, "one step ahead, held out")]
    if not future.empty:
        errors = outlook.errors(column)[outlook.model.name]
        error = errors.reindex(np.arange(1, len(future) + 1)).to_numpy()
        (line,) = ax.plot(future.index, future, ".-", color=LINES[1], markersize=4)
        ax.fill_between(
            future.index, future - error, future + error, color=LINES[1], alpha=0.2, lw=0
        )
        entries.append((line, "forecast ± RMSE"))
    if isinstance(past.index, pd.DatetimeIndex):
        concise = ConciseDateFormatter(ax.xaxis.get_major_locator())  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_formatter(concise)
    label(ax, str(past.index.name), column)
    if with_legend:
        legend(ax, entries, below=True)


def _draw_errors(ax: Axes, outlook: Outlook, column: str, *, with_legend: bool) -> None:
    from matplotlib.ticker import MaxNLocator

    from iterata.plot.figures import label, legend
    from iterata.plot.palette import LINES

    errors = outlook.errors(column)
    entries = []
    for k, name in enumerate(errors):
        style = ".--" if name in _BASELINES else ".-"
        colour = LINES[k % len(LINES)]
        entries += [(ax.plot(errors[name], style, color=colour, markersize=4)[0], name)]
    if 0 < errors.min(axis=None) < errors.max(axis=None) / 30:
        ax.set_yscale("log")
    else:
        ax.set_ylim(bottom=0)
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    label(ax, "steps ahead", "RMSE")
    if with_legend:
        legend(ax, entries)
