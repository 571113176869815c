"""From a table as users hold it to a series with a row for each step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from iterata.fitting.columns import is_time
from iterata.fitting.series import Reader, Series
from iterata.map import Map
from iterata.phrases import listed
from iterata.records import roles
from iterata.records.clock import Clock, evened, snapped, with_dates
from iterata.records.codes import without_codes
from iterata.tables import numeric
from iterata.training.columns import find

if TYPE_CHECKING:
    from iterata.arguments import Floats

_ADVICE = {
    "give replicate the column that names them": "give where, to pick one",
    "add a column that numbers the steps, and make that the time": "give dt the days in a step",
}


@dataclass(frozen=True, eq=False)
class Record:
    columns: tuple[str, ...]
    inputs: tuple[str, ...]
    values: Floats
    """(steps, columns), with NaN in the gaps."""
    known: Floats
    """The inputs at those steps, and at any that follow."""
    clock: Clock
    codes: Mapping[str, list[float]]
    """For each column that has some, the numbers that were taken to mark gaps."""
    absent: int
    """The steps that have no row in the table."""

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
    *,
    single: bool = False,
) -> Record:
    """`single` refuses a table that leaves a choice of columns."""
    if isinstance(data, pd.Series):
        data, name, index = roles.series_as_table(data)
        columns, time = columns or [name], index if time is None else time
    table, keys = roles.chosen_rows(roles.as_table(data), where)
    drivers = roles.find_all(table, inputs, "to use as an input")
    wanted = roles.find_all(table, columns or (), "for the series")
    spare = [name for name in table.columns if name not in (*keys, *drivers, *wanted)]
    clock = None if time is None or time is False else find(table, time, "for the time")
    if time is None and (wanted or len(spare) > 1):
        table = roles.with_months(table, spare)
        if (clock := roles.guess_time(table, spare)) is None:
            roles.require_one_series(table, spare)
            first = table.columns[0]
            clock = first if first in spare and roles.counts_rows(table[first]) else None
    wanted = wanted or _series_among(table, [name for name in spare if name != clock], single)
    names = [*wanted, *drivers]
    if twice := [name for name in names if [*names, clock].count(name) > 1]:
        raise ValueError(f"column {twice[0]!r} is named twice; a column has one part to play")

    table, codes = _with_gaps(table, names)
    if clock is not None:
        table = table.assign(**{clock: with_dates(table[clock])})
        if dt is None:
            table = table.assign(**{clock: evened(table[clock])})
        elif (dates := snapped(table[clock], dt)) is not None:
            table, dt = table.assign(**{clock: dates}), None
    series, step = _in_steps(table, names, clock, dt)
    timer = Clock.of(table[clock] if clock else None, series.times, step)
    steps = timer.workdays(len(series.times))
    values, known = np.split(series.values[steps], [len(wanted)], axis=1)
    end = np.flatnonzero(~np.isnan(values).all(axis=1))[-1] + 1
    reach = (np.flatnonzero(~np.isnan(known).any(axis=1)) + 1).max(initial=end)
    absent = int(np.count_nonzero(series.rows[steps] == 0))
    return Record(tuple(wanted), tuple(drivers), values[:end], known[:reach], timer, codes, absent)


def _series_among(table: pd.DataFrame, spare: Sequence[str], single: bool) -> list[str]:
    measured = [name for name in spare if roles.is_measured(table[name])]
    first = table.columns[0]
    if first in measured and len(measured) > 1 and roles.counts_rows(table[first]):
        measured.remove(first)
    found = [name for name in measured if not is_time(name)]
    found = found or [name for name in measured if not roles.counts_rows(table[name])]
    if not found:
        raise ValueError(
            f"the table has no numbers for a series: each of {listed(table.columns)} "
            "is empty, text, a time or an input"
        )
    if single and len(found) > 1:
        raise ValueError(
            f"cannot tell which of the columns ({listed(found)}) holds the series; "
            "name it with column"
        )
    return found


def _with_gaps(
    table: pd.DataFrame, names: Sequence[str]
) -> tuple[pd.DataFrame, dict[str, list[float]]]:
    codes = {}
    for name in names:
        numbers, found = without_codes(numeric(table, name))
        if np.isnan(numbers).all():
            raise ValueError(f"column {name!r} has no value")
        if np.isinf(numbers).any():
            raise ValueError(f"column {name!r} has inf; correct it, or write NA if it is missing")
        if found:
            table, codes[name] = table.assign(**{name: numbers}), found
    return table, codes


def _in_steps(
    table: pd.DataFrame, names: Sequence[str], clock: str | None, dt: float | None
) -> tuple[Series, float]:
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
    return series, step
