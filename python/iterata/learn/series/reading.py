"""From data as users hold them to one evenly sampled series without gaps."""

from __future__ import annotations

import os
import sys
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.arguments import floats
from iterata.dynamics.orbits import Orbit
from iterata.learn.series.views import SHORTEST
from iterata.records.codes import without_codes

if TYPE_CHECKING:
    from iterata.arguments import Floats
    from iterata.records.record import Record


def read_series(
    data: Any,
    column: Hashable | None,
    time: Hashable | None,
    dt: float | None,
    where: Mapping[str, object] | None,
) -> Floats:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.Series) and data.hasnans:
        # In a table, but not here, empty cells above and below a series are not part of it.
        _checked(np.where(data.isna(), np.nan, 0.0))
    held = (pandas.DataFrame, pandas.Series) if pandas else ()
    if isinstance(data, (str, os.PathLike, Mapping, *held)):
        from iterata.records.record import read_record

        columns = None if column is None else [str(column)]
        clock = time if time is None or time is False else str(time)
        record = read_record(data, columns, (), clock, dt, where, single=True)
        return _checked(record.values[:, 0], record.codes.get(record.columns[0], ()), record)
    if time not in (None, False) or any(option is not None for option in (column, dt, where)):
        raise ValueError("column, time, dt and where are for a table, but x is not a table")
    if isinstance(data, Orbit):
        raise TypeError(
            f"x must be one series, not an Orbit; pass orbit[{data.map.variables[0]!r}]"
        )
    if isinstance(data, list | tuple):
        data = [np.nan if value is None else value for value in data]
    values = floats("x", data)
    if values.ndim == 0 or (values.size and values.size != max(values.shape)):
        raise ValueError(
            f"x must be one series of numbers, not an array of shape {values.shape}; "
            "pass one column, such as x[:, 0]"
        )
    return _checked(*without_codes(values.reshape(-1)))


def _checked(values: Floats, codes: Sequence[float] = (), record: Record | None = None) -> Floats:
    def place(index: int) -> str:
        if record is None or record.clock.name == "step":
            return f"point {index + 1:,}"
        return f"point {index + 1:,} (time {record.clock.at(index + 1)[-1:].astype(str)[0]})"

    missing = np.isnan(values)
    if missing.any():
        edges = np.r_[-1, np.flatnonzero(missing), len(values)]
        run = int(np.diff(edges).argmax())
        start, stop = edges[run] + 1, edges[run + 1]
        advice = (
            f"classify the longest unbroken stretch, points {start + 1:,} to {stop:,}"
            if stop - start >= SHORTEST
            else f"no unbroken stretch has the {SHORTEST} points needed"
        )
        if record is not None and record.absent:
            advice += ". With time=False, the rows are taken as even steps, as trading days are"
        marks = f", marked by {' and '.join(f'{code:g}' for code in codes)}" if codes else ""
        raise ValueError(
            f"the series has gaps{marks}: it is missing {missing.sum():,} of {len(values):,} "
            f"values, first at {place(int(missing.argmax()))}. "
            f"Filling them in would change its dynamics; {advice}"
        )
    if (infinite := np.isinf(values)).any():
        index = int(infinite.argmax())
        raise ValueError(f"the series must be finite, but {place(index)} is {values[index]}")
    if len(values) < SHORTEST:
        raise ValueError(
            f"the series is too short: it needs at least {SHORTEST} points, and has {len(values)}"
        )
    return values
