"""Works out which rows of a table are the series, and which column is its time."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from iterata.arguments import by_name, floats
from iterata.fitting.columns import is_time
from iterata.phrases import listed
from iterata.records.clock import spellings, with_dates
from iterata.tables import read_table
from iterata.tables.cells import is_number
from iterata.training.columns import find, gist, with_text_names

_SEASONS = ("weekday", "day of week", "dow", "hour", "quarter", "season")
"""Headings of labels that recur within one series."""
_NUMBERED = re.compile(r"(.*[ _])?(id|site|station|replicate|rep|series|group|subject|run|trial)")
"""Headings of labels that may be written as numbers."""


def as_table(data: Any) -> pd.DataFrame:
    if isinstance(data, str | os.PathLike):
        data = read_table(data)
    if not isinstance(data, Mapping | pd.Series | pd.DataFrame):
        data = floats("data", data)
        if data.ndim not in (1, 2):
            raise ValueError(f"data must have a row for each step, not the shape {data.shape}")
    table = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data)
    if table.empty:
        raise ValueError("the series is too short: it is empty")
    if len(table) == 1 < table.shape[1] and all(kind.kind in "iuf" for kind in table.dtypes):
        return pd.DataFrame({"x": table.iloc[0].to_numpy()})
    if isinstance(table.index, pd.PeriodIndex):
        table = table.to_timestamp()
    if table.index.dtype.kind in "Mm" and table.index.name is None:
        table = table.rename_axis("date")
    if table.index.name is not None and table.index.name not in table.columns:
        table = table.reset_index()
    return with_text_names(table)


def series_as_table(series: pd.Series) -> tuple[pd.DataFrame, str, str | None]:
    """With the name of its column, and that of its index if that holds numbers of its own."""
    name = str(0 if series.name is None else series.name)
    index = series.index
    if index.dtype.kind not in "iuf" or index.equals(pd.RangeIndex(len(index))):
        return series.to_frame(name), name, None
    clock = "index" if index.name is None else str(index.name)
    clock += " (index)" * (clock == name)
    return series.rename_axis(clock).to_frame(name), name, clock


def chosen_rows(
    table: pd.DataFrame, where: Mapping[str, object] | None
) -> tuple[pd.DataFrame, list[str]]:
    keys = []
    for name, value in by_name("where", where or {}).items():
        cells = table[find(table, name, "to pick rows by")]
        if cells.dtype.kind in "iuf" and is_number(str(value)):
            chosen = cells == pd.to_numeric(str(value), errors="coerce")
        else:
            chosen = cells.map(lambda cell: gist(str(cell))) == gist(str(value))
        if not chosen.any():
            found = listed(cells.dropna().unique().tolist())
            raise ValueError(f"no row has {value!r} in column {cells.name!r}, which has {found}")
        table = table[chosen]
        keys.append(str(cells.name))
    return table, keys


def find_all(table: pd.DataFrame, names: str | Sequence[str], purpose: str) -> list[str]:
    return [find(table, str(name), purpose) for name in np.atleast_1d(np.array(names, object))]


def is_measured(cells: pd.Series) -> bool:
    """Whether a column is mostly numbers, so that a word in it is a slip to report."""
    if cells.dtype.kind in "biufMm":
        return cells.dtype.kind not in "Mm" and bool(cells.notna().any())
    return bool(2 * sum(map(is_number, cells.dropna().astype(str))) > cells.count())


def with_months(table: pd.DataFrame, spare: Sequence[str]) -> pd.DataFrame:
    """A column of years, and perhaps one of days, join that of the months as its dates."""
    names = {gist(name): name for name in spare if table[name].dtype.kind in "iuf"}
    if not {"year", "month"} <= names.keys():
        return table
    parts = {part: table[names[part]] if part in names else 1 for part in ("year", "month", "day")}
    dates = pd.to_datetime(pd.DataFrame(parts), errors="coerce")
    return table.assign(**{names["month"]: dates}) if dates.notna().all() else table


def guess_time(table: pd.DataFrame, spare: Sequence[str]) -> str | None:
    """A column of dates, or one headed as a time."""
    for name in spare:
        if not is_measured(cells := table[name]) and (
            with_dates(cells).dtype.kind in "Mm" or spellings(cells)
        ):
            return name
    headed = [
        name
        for name in spare
        # Such as "Time (s)", but not "time to failure".
        if (is_time(re.sub(r"\s*[(\[].*", "", name)) or gist(name) in ("timestamp", "datetime"))
        and is_measured(table[name])
    ]
    # T may be a temperature.
    return min(headed, key=lambda name: not counts_rows(table[name]), default=None)


def counts_rows(cells: pd.Series) -> bool:
    """Whether numbers mostly move in equal steps, from first to last."""
    if cells.dtype.kind not in "iuf" or cells.count() < 3:
        return False
    with np.errstate(all="ignore"):
        steps = np.diff(cells.dropna().to_numpy(float))
        steps /= np.median(steps)
        drift = max(abs(np.median(half) - 1) for half in np.array_split(steps, 2))
        return bool(np.mean(abs(steps - 1) < 0.1) > 0.8 and drift < 0.02)


def require_one_series(table: pd.DataFrame, spare: Sequence[str]) -> None:
    """Without times that would repeat, only a column of labels shows that there are several."""
    for name in spare:
        cells = table[name]
        labels = _NUMBERED.fullmatch(gist(name)) or not is_measured(cells)
        if not labels or is_time(name) or gist(name) in _SEASONS:
            continue
        sizes = cells.value_counts(sort=False)
        # Remarks and flags of quality leave most rows empty or alike.
        if cells.count() > max(0.9 * len(cells), 4 * len(sizes), sizes.max() / 0.8):
            raise ValueError(
                f"column {name!r} seems to name several series ({listed(sizes.index.tolist())}); "
                "give where, to pick one; with time=False, all the rows are taken as one"
            )
