"""The time of each step, as numbers or as dates, and of the steps to come."""

from __future__ import annotations

import re
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from iterata.fitting.calendar import steps_of

if TYPE_CHECKING:
    from iterata.arguments import Flags, Floats

_MONTH = pd.Timedelta(days=365.25 / 12)
_COMPACT = (
    (r"(18|19|20)\d{6}", "%Y%m%d"),
    (r"(18|19|20)\d{4}", "%Y%m"),
    *((rf"\w+{gap}\d+", m + gap + y) for m in ("%b", "%B") for gap in " -" for y in ("%Y", "%y")),
)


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
        readings = [pd.Series(dates.array, steps).dropna() for dates in _readings(column)]
        if not (complete := [dates for dates in readings if len(dates) == column.count() > 1]):
            return cls("step", times / dt, 1)
        # Where the day or the month could be first, the reader took the one with even steps.
        return cls(str(column.name), times / dt, 1, min(complete, key=_unevenness))

    @property
    def weekdays_only(self) -> bool:
        """Whether the table is daily, and has left out several weekends and kept none."""
        return (
            self.dates is not None
            and len(self.dates) > 15
            and _spacings(self.dates).median() == pd.Timedelta(days=1)
            and bool((self.dates.dt.day_of_week < 5).all())
        )

    def workdays(self, count: int) -> Flags:
        """Which of the first `count` times are steps at all."""
        return self._every(count).day_of_week < 5 if self.weekdays_only else np.ones(count, bool)

    def at(self, count: int) -> pd.Index:
        """The times of the first `count` steps, which may go beyond the table."""
        span = 2 * count + 7 if self.weekdays_only else count
        return self._every(span)[self.workdays(span)][:count]

    def _every(self, count: int) -> pd.Index:
        beyond = self.times[-1] + self.dt * np.arange(1, count - len(self.times) + 1)
        times = np.concatenate([self.times[:count], beyond])
        if self.dates is None:
            # 0.1 + 0.2 is to be written as 0.3.
            times = times.round(6 - int(np.floor(np.log10(self.dt))))
            exact = (times % 1 == 0).all() and abs(times).max() < 2**53
            return pd.Index(times.astype(int) if exact else times, name=self.name)
        return pd.Index(_dates_at(self.dates, times.round()), name=self.name)


def with_dates(column: pd.Series) -> pd.Series:
    """As dates, if it is all in a form that would pass for numbers or words: 20200131, Jan-20."""
    first = column.dropna()[:1].astype("string").str.removesuffix(".0")
    for pattern, spelling in _COMPACT:
        if not first.str.fullmatch(pattern).any():
            continue
        cells = column.astype("string").str.removesuffix(".0")
        if cells.dropna().str.fullmatch(pattern).all():
            dates = pd.to_datetime(cells, "coerce", format=spelling)
            if dates.count() == cells.count():
                return dates
    return column


def evened(column: pd.Series) -> pd.Series:
    """Numbers that jitter by up to a quarter of a step, moved to whole steps from the first."""
    if column.dtype.kind not in "iuf":
        return column
    times = column.to_numpy(float, na_value=np.nan, copy=True)
    given = np.isfinite(times)
    spacings = np.diff(times[given])
    if not spacings.size or spacings.min() <= 0:
        return column
    strides = np.rint(spacings / spacings[spacings < 1.75 * spacings.min()].mean())
    step = spacings.sum() / strides.sum()
    if not 1e-6 < abs(spacings / step - strides).max() <= 0.25:
        return column
    times[given] = times[given][0] + step * np.r_[0, strides.cumsum()]
    return pd.Series(times, column.index, name=column.name)


def snapped(column: pd.Series, days: float) -> pd.Series | None:
    """Each date moved to the nearest whole step from the first. None if they are not dates."""
    if column.dtype.kind in "biufm" or not column.count() or not 0 < days < np.inf:
        return None
    rising = [
        dates
        for dates in _readings(column)
        if dates.count() == column.count() and dates.dropna().is_monotonic_increasing
    ]
    if not rising:
        return None
    step = pd.Timedelta(days=days)
    first, steps = min(
        ((dates.min(), ((dates - dates.min()) / step).round()) for dates in rising),
        key=lambda pair: (pair[1].dropna().duplicated().any(), pair[1].max()),
    )
    return first + steps * step


def spellings(column: pd.Series) -> list[str]:
    """The formats in which the first cell is a date."""
    with warnings.catch_warnings(action="ignore"):
        cells = column.dropna()[:1].astype(str)
        guesses = [guess_datetime_format(cell, first) for cell in cells for first in (False, True)]
    dated = [guess for guess in guesses if guess and "%y" in guess.lower()]
    return list(dict.fromkeys("ISO8601" if guess.startswith("%Y-") else guess for guess in dated))


def _readings(column: pd.Series) -> list[pd.Series]:
    """The dates in each format that might be meant. Those with an offset are given in UTC."""
    if column.dtype.kind == "M":
        return [column]
    zone = "UTC" if re.search(r":\d\d.*[-+Z]", str(column.dropna().iloc[0])) else None
    tried = (pd.to_datetime(column, "coerce", utc=True, format=f) for f in spellings(column))
    return [dates.dt.tz_convert(zone) for dates in tried]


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
