"""Finds the series in a table, and lays it out in time as `fit` does."""

from __future__ import annotations

import os
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from iterata.fitting.columns import is_time, listed, require_columns
from iterata.fitting.series import Reader
from iterata.learn.series.reading import BY_ORDER
from iterata.map import Map
from iterata.tables import read_table

if TYPE_CHECKING:
    from iterata.arguments import Floats

_UNEVEN = f"the series must be evenly sampled, or {BY_ORDER} to go by the order of the rows"
# What `fit` advises, and what helps here.
_ADVICE = {
    "or, if the table holds several series, give replicate the column that names them": (
        f"and keep one series, or {BY_ORDER} to go by the order of the rows"
    ),
    "give dt the time that one step takes": _UNEVEN,
    "add a column that numbers the steps, and make that the time": _UNEVEN,
}


def read_column(
    source: Any, column: Hashable | None, time: Hashable | None
) -> tuple[Floats, Floats | None, bool]:
    """The values, with NaN in their gaps; their times, if numbers; and whether rows are absent."""
    table = read_table(source) if isinstance(source, str | os.PathLike) else source
    labels = list(table.columns)
    if table.empty:
        raise ValueError("the series is too short: it is empty")
    require_columns(
        labels, [*labels, *(x for x in (column, time) if x is not None and x is not False)]
    )
    clocks = [label for label in labels if label != column and is_time(label)]
    if len(labels) > 1 and labels[0] != column and _keeps_time(table[labels[0]]):
        clocks.append(labels[0])
    if column is None:
        column = _only_series(table, [*clocks, *([] if time is False else [time])])
    if time is None:
        time = next((c for c in clocks if c != column and _is_dated_or_numeric(table[c])), None)
    # The reader is made for the variables of a map.
    reader = Reader(Map("_series' = 0"), {"_series": column}, time, None, None)
    try:
        (series,), _ = reader.read(table)
    except ValueError as error:
        message = str(error)
        for advice, instead in _ADVICE.items():
            message = message.replace(advice, instead)
        raise ValueError(message) from None
    timed = time is not None and time is not False and table[time].dtype.kind in "iuf"
    values = series.values[:, 0]
    absent = np.isnan(values).sum() > table[column].isna().sum()
    return values, series.times if timed else None, bool(absent)


def _is_dated_or_numeric(cells: pd.Series) -> bool:
    return bool(cells.dtype.kind in "iufMm" or _has_dates(cells))


def _has_dates(cells: pd.Series) -> bool:
    first = cells.dropna().head(3).astype(str)
    return len(first) > 0 and bool(first.str.match(r"\d{1,4}([-/.])\w{1,3}\1\d{2,4}(?!\d)").all())


def _keeps_time(cells: pd.Series) -> bool:
    """Whether a column under any heading has dates, or mostly rises in equal steps."""
    if cells.dtype.kind not in "iuf":
        return cells.dtype.kind in "Mm" or _has_dates(cells)
    steps = np.diff(cells.dropna().to_numpy(float))
    if not steps.size or (usual := np.median(steps)) <= 0:
        return False
    return bool(np.mean(abs(steps - usual) < 0.1 * usual) > 0.8)


def _only_series(table: pd.DataFrame, clocks: list[Hashable | None]) -> Hashable:
    spare = [label for label in table.columns if label not in clocks]
    if not spare:
        raise ValueError(
            f"the table has only times ({listed(list(table.columns))}); "
            "if one of them is the series, name it with column"
        )
    # A column with a stray word still counts, so that the message can point to the word.
    numeric = [
        label
        for label in spare
        if table[label].dtype.kind not in "Mm"
        and pd.to_numeric(table[label], errors="coerce").notna().any()
    ]
    if len(numeric or spare) != 1:
        raise ValueError(
            f"cannot tell which of the columns ({listed(numeric or spare)}) holds the series; "
            "name it with column"
        )
    chosen: Hashable = (numeric or spare)[0]
    return chosen
