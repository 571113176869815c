"""The time of each step, as numbers or as dates, and of the steps to come."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from iterata.fitting.calendar import steps_of

if TYPE_CHECKING:
    from iterata.arguments import Floats

_MONTH = pd.Timedelta(days=365.25 / 12)


@dataclass(frozen=True, eq=False)
class Clock:
    name: str
    times: Floats
    """Of the rows that the table covers. For dates, in steps from its first."""
    dt: float
    dates: pd.Series | None = None
    """The table's own, indexed by step."""

    @classmethod
    def of(cls, column: pd.Series | None, times: Floats, dt: float) -> Clock:
        """`times` and `dt` are what the fitter's reader made of the column."""
        if column is None:
            return cls("step", times, dt)
        dated = column.dtype.kind == "M" or pd.to_numeric(column, errors="coerce").isna().all()
        if not dated or (steps := steps_of(column, [np.arange(len(column))])) is None:
            return cls(str(column.name), times, dt)
        tried = [
            pd.to_datetime(column, format=f, errors="coerce", utc=True) for f in spellings(column)
        ]
        if column.dtype.kind == "M":
            tried = [column]
        readings = [pd.Series(dates.array, steps).dropna() for dates in tried]
        # Where the day or the month could be first, the reader took the one with even steps.
        dates = min((r for r in readings if len(r) == column.count()), key=_unevenness)
        zoned = column.dtype.kind == "M" or pd.Timestamp(str(column.dropna().iloc[0])).tz
        return cls(str(column.name), times / dt, 1, dates if zoned else dates.dt.tz_localize(None))

    def at(self, count: int) -> pd.Index:
        """The times of the first `count` steps, which may go beyond the table."""
        beyond = self.times[-1] + self.dt * np.arange(1, count - len(self.times) + 1)
        times = np.concatenate([self.times[:count], beyond])
        if self.dates is None:
            # 0.1 + 0.2 is to be written as 0.3.
            times = times.round(6 - int(np.floor(np.log10(self.dt))))
            exact = (times % 1 == 0).all() and abs(times).max() < 2**53
            return pd.Index(times.astype(int) if exact else times, name=self.name)
        return pd.Index(_dates_at(self.dates, times.round()), name=self.name)


def spellings(column: pd.Series) -> list[str]:
    """The formats in which the first cell is a date."""
    with warnings.catch_warnings(action="ignore"):
        cells = column.dropna()[:1].astype(str)
        guesses = [guess_datetime_format(cell, first) for cell in cells for first in (False, True)]
    dated = [guess for guess in guesses if guess and "%y" in guess.lower()]
    return list(dict.fromkeys("ISO8601" if guess.startswith("%Y-") else guess for guess in dated))


def _spacings(dates: pd.Series) -> pd.Series:
    return dates.diff().iloc[1:] / np.diff(dates.index)


def _unevenness(dates: pd.Series) -> Any:
    return _spacings(dates).max() - _spacings(dates).min()


def _dates_at(dates: pd.Series, steps: Floats) -> pd.Series:
    """A step that the table lacks is counted on from the last that it has, in months if need be."""
    earlier = dates.index.searchsorted(steps, "right") - 1
    found, onward = dates.iloc[earlier].reset_index(drop=True), steps - dates.index[earlier]
    spacing = _spacings(dates).median()
    months = round(spacing / _MONTH)
    same_day = dates.dt.day.nunique() == 1 or dates.dt.is_month_end.all()
    if not months or not (same_day or months % 12 == 0):
        return found + pd.Series(onward) * spacing
    ends = bool(dates.dt.is_month_end.all())
    for row in np.flatnonzero(onward):
        count = months * int(onward[row])
        found[row] += pd.offsets.MonthEnd(count) if ends else pd.DateOffset(months=count)
    return found
