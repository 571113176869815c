"""From data as users hold them to one evenly sampled series without gaps."""

from __future__ import annotations

import os
import sys
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.arguments import floats
from iterata.learn.series.views import SHORTEST

if TYPE_CHECKING:
    from iterata.arguments import Floats

BY_ORDER = "pass time=False"


def read_series(data: Any, column: Hashable | None, time: Hashable | None) -> Floats:
    pandas = sys.modules.get("pandas")
    if isinstance(data, str | os.PathLike) or (pandas and isinstance(data, pandas.DataFrame)):
        from iterata.learn.series.columns import read_column

        return _checked(*read_column(data, column, time))
    if column is not None or time not in (None, False):
        raise ValueError("column and time name the columns of a table, but x is not a table")
    if pandas and isinstance(data, pandas.Series):
        from iterata.learn.series.columns import read_column

        # In a table, but not here, empty cells above and below a series are not part of it.
        table = data.to_frame("x")
        if data.hasnans:
            _checked(np.where(data.isna(), np.nan, 0.0))
        return _checked(*read_column(table, "x", time))
    if isinstance(data, list | tuple):
        data = [np.nan if value is None else value for value in data]
    values = floats("x", data)
    if values.ndim == 0 or (values.size and values.size != max(values.shape)):
        raise ValueError(
            f"x must be one series of numbers, not an array of shape {values.shape}; "
            "pass one column, such as x[:, 0]"
        )
    return _checked(values.reshape(-1))


def _checked(values: Floats, times: Floats | None = None, absent_rows: bool = False) -> Floats:
    def place(index: int) -> str:
        if times is None:
            return f"point {index + 1:,}"
        return f"point {index + 1:,} (time {times[index]:.12g})"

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
        if absent_rows:
            advice += f". If the rows are one step apart, as trading days are, {BY_ORDER}"
        raise ValueError(
            f"the series has gaps: it is missing {missing.sum():,} of {len(values):,} values, "
            f"first at {place(int(missing.argmax()))}. Filling them in would change its dynamics; "
            + advice
        )
    if (infinite := np.isinf(values)).any():
        index = int(infinite.argmax())
        raise ValueError(f"the series must be finite, but {place(index)} is {values[index]}")
    if len(values) < SHORTEST:
        raise ValueError(
            f"the series is too short: it needs at least {SHORTEST} points, and has {len(values)}"
        )
    return values
