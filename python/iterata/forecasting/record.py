"""From a table as users hold it to a series with a row for each step."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from iterata.arguments import by_name, floats
from iterata.fitting.columns import is_time
from iterata.fitting.series import Reader
from iterata.forecasting.clock import Clock, snapped, spellings, with_dates
from iterata.map import Map
from iterata.phrases import listed
from iterata.tables import numeric, read_table
from iterata.tables.cells import is_number
from iterata.training.columns import find, gist, with_text_names

if TYPE_CHECKING:
    from iterata.arguments import Floats

_ADVICE = {
    "give replicate the column that names them": "give where, to pick one",
    "add a column that numbers the steps, and make that the time": "give dt the days in a step",
}
_CODES = (-9, -99, -999, -9999, -99999, -99.9, -99.99, -999.9)
"""What is often written for a missing value."""


@dataclass(frozen=True, eq=False)
class Record:
    columns: tuple[str, ...]
    inputs: tuple[str, ...]
    values: Floats
    """(steps, columns), with NaN in the gaps."""
    known: Floats
    """The inputs at those steps, and at any that follow."""
    clock: Clock

    @property
    def reach(self) -> int:
        """The steps after the end of the series for which the inputs are known."""
        return len(self.known) - len(self.values)


def read_record(
    data: Any,
    columns: str | Sequence[str] | None,
    inputs: str | Sequence[str],
    time: str | Literal[False] | None,
    dt: float | None,
    where: Mapping[str, object] | None,
) -> Record:
    table, keys = _chosen_rows(_as_table(data), where)
    drivers = _found(table, inputs, "to use as an input")
    wanted = _found(table, columns or (), "to forecast")
    spare = [name for name in table.columns if name not in (*keys, *drivers, *wanted)]
    if time is None:
        table = _with_months(table, spare)
        clock = _guess_time(table, spare) if wanted or len(spare) > 1 else None
    else:
        clock = None if time is False else find(table, time, "for the time")
    if clock is not None:
        table = table.assign(**{clock: with_dates(table[clock])})
        if dt is not None and (dates := snapped(table[clock], dt)) is not None:
            table, dt = table.assign(**{clock: dates}), None
    if not wanted:
        others = [name for name in spare if name != clock]
        wanted = [name for name in others if _measured(table[name]) and not is_time(name)]
        wanted = wanted or [name for name in others if _measured(table[name])]
    if not wanted:
        raise ValueError(
            f"the table has no numbers to forecast: each of {listed(table.columns)} "
            "is empty, text, the time or an input"
        )
    names = [*wanted, *drivers]
    if twice := [name for name in names if [*names, clock].count(name) > 1]:
        raise ValueError(f"column {twice[0]!r} is named twice; a column has one part to play")
    for name in names:
        if np.isnan(numbers := numeric(table, name)).all():
            raise ValueError(f"column {name!r} has no value")
        if np.isinf(numbers).any():
            raise ValueError(f"column {name!r} has inf; correct it, or write NA if it is missing")
        if (codes := np.unique(numbers[numbers < 0])).size == 1 and codes[0] in _CODES:
            table = table.assign(**{name: np.where(numbers < 0, np.nan, numbers)})
            warnings.warn(
                f"the only negative value in column {name!r} is {codes[0]:g}, "
                "which is taken to mark a gap",
                stacklevel=3,
            )

    # The fitter's reader knows about dates, gaps and uneven steps. It reads a map's variables.
    variables = {f"v{j}": name for j, name in enumerate(names)}
    layout = Map("; ".join(f"{variable}' = {variable}" for variable in variables))
    try:
        (series,), step = Reader(layout, variables, clock or False, None, dt).read(table)
    except ValueError as error:
        message = str(error)
        for phrase, advice in _ADVICE.items():
            message = message.replace(phrase, advice)
        by_order = "; with time=False, the rows are taken as even steps" * (clock is not None)
        raise ValueError(message + by_order * (" must hold numbers" not in message)) from None
    timer = Clock.of(table[clock] if clock else None, series.times, step)
    values, known = np.split(
        series.values[timer.workdays(len(series.times))], [len(wanted)], axis=1
    )
    end = np.flatnonzero(~np.isnan(values).all(axis=1))[-1] + 1
    reach = (np.flatnonzero(~np.isnan(known).any(axis=1)) + 1).max(initial=end)
    return Record(tuple(wanted), tuple(drivers), values[:end], known[:reach], timer)


def _as_table(data: Any) -> pd.DataFrame:
    if isinstance(data, str | os.PathLike):
        return read_table(data)
    if not isinstance(data, Mapping | pd.Series | pd.DataFrame):
        data = floats("data", data)
        if data.ndim not in (1, 2):
            raise ValueError(f"data must have a row for each step, not the shape {data.shape}")
    table = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data)
    if isinstance(table.index, pd.PeriodIndex):
        table = table.to_timestamp()
    if table.index.dtype.kind in "Mm" and table.index.name is None:
        table = table.rename_axis("date")
    if table.index.name is not None and table.index.name not in table.columns:
        table = table.reset_index()
    return with_text_names(table)


def _chosen_rows(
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


def _found(table: pd.DataFrame, names: str | Sequence[str], purpose: str) -> list[str]:
    return [find(table, str(name), purpose) for name in np.atleast_1d(np.array(names, object))]


def _measured(cells: pd.Series) -> bool:
    """Whether a column is mostly numbers, so that a word in it is a slip to report."""
    if cells.dtype.kind in "biufMm":
        return cells.dtype.kind not in "Mm" and bool(cells.notna().any())
    return bool(cells.dropna().astype(str).map(is_number).mean() > 0.5)


def _with_months(table: pd.DataFrame, spare: Sequence[str]) -> pd.DataFrame:
    """A column of years, and perhaps one of days, join that of the months as its dates."""
    names = {gist(name): name for name in spare if table[name].dtype.kind in "iuf"}
    if not {"year", "month"} <= names.keys():
        return table
    parts = {part: table[names[part]] if part in names else 1 for part in ("year", "month", "day")}
    dates = pd.to_datetime(pd.DataFrame(parts), errors="coerce")
    return table.assign(**{names["month"]: dates}) if dates.notna().all() else table


def _guess_time(table: pd.DataFrame, spare: Sequence[str]) -> str | None:
    """A column of dates; or one headed as a time; or a first column that counts the rows."""
    for name in spare:
        if not _measured(cells := table[name]) and (
            with_dates(cells).dtype.kind in "Mm" or spellings(cells)
        ):
            return name
    for name in [name for name in spare if _measured(table[name])]:
        # Such as "Time (s)", but not "time to failure".
        if is_time(re.sub(r"\s*[(\[].*", "", name)) or gist(name) in ("timestamp", "datetime"):
            return name
    first = table.iloc[:, 0]
    if first.name in spare and first.dtype.kind in "iuf" and len(first) > 2:
        spacings = np.diff(first.to_numpy(float))
        if spacings[0] != 0 and np.allclose(spacings, spacings[0], atol=0):
            return str(first.name)
    return None
