"""Turns a column of dates into steps."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

if TYPE_CHECKING:
    from iterata.arguments import Floats, Integers

# Months differ in length, and a census is seldom on the same day each year.
_SLACK = 0.25


def steps_of(column: Any, groups: Sequence[Integers]) -> Floats | None:
    """Each row's step within its group of rows; None if the column has words that are not dates."""
    readings = _readings(column)
    found, errors = [], []
    for days in readings:
        try:
            found.append(_steps(column, days, groups))
        except ValueError as error:
            errors.append(error)
    if errors and not found:
        raise errors[0]
    # Of two readings, such as twelve days of each January or every month, the far denser one wins.
    found.sort(key=np.nanmax)
    differ = len(found) == 2 and not np.array_equal(found[0], found[1], equal_nan=True)
    if differ and np.nanmax(found[1]) < 2 * np.nanmax(found[0]):
        raise ValueError(
            f"the dates in column {column.name!r} could have the day or the month first; "
            "write them as 2020-12-31"
        )
    return found[0] if found else None


def _readings(column: Any) -> list[Floats]:
    """The days since the earliest, in each spelling that fits the whole column."""
    if column.dtype.kind in "Mm":
        readings = [column]
    else:
        cells = column.dropna().astype(str)
        with warnings.catch_warnings(action="ignore"):
            guesses = [
                guess_datetime_format(cell, first) for cell in cells[:1] for first in (False, True)
            ]
        spellings = ["ISO8601" if guess.startswith("%Y-") else guess for guess in guesses if guess]
        tried = [
            pd.to_datetime(column.astype("string"), format=spelling, errors="coerce", utc=True)
            for spelling in dict.fromkeys(spellings)
        ]
        readings = [dates for dates in tried if dates.count() == len(cells)]
        if tried and not readings:
            odd = column[max(tried, key=pd.Series.count).isna() & column.notna()].iloc[0]
            raise ValueError(
                f"column {column.name!r} has {odd!r}, which is not a date like {cells.iloc[0]!r}"
            )
    return [((dates - dates.min()) / pd.Timedelta(days=1)).to_numpy(float) for dates in readings]


def _steps(column: Any, days: Floats, groups: Sequence[Integers]) -> Floats:
    dated = [rows[~np.isnan(days[rows])] for rows in groups]
    earlier = np.concatenate([rows[:-1] for rows in dated])
    later = np.concatenate([rows[1:] for rows in dated])
    spacings = days[later] - days[earlier]

    def refuse(wrong: Any, fault: str) -> None:
        if wrong.any():
            pair = column.iloc[earlier[wrong.argmax()]], column.iloc[later[wrong.argmax()]]
            raise ValueError(
                f"in column {column.name!r}, {pair[0]} is followed by {pair[1]}{fault}"
            )

    refuse(
        spacings <= 0,
        ", but the dates must rise; sort the rows or, if the table holds several series, "
        "give replicate the column that names them",
    )
    strides = np.zeros(len(days))
    if spacings.size:
        step = spacings[spacings < 1.5 * spacings.min()].mean()
        strides[later] = np.rint(spacings / step)
        refuse(
            abs(spacings / step - strides[later]) > _SLACK,
            f", which is not a whole number of steps of {step:.4g} days; "
            "add a column that numbers the steps, and make that the time",
        )
    steps = np.full(len(days), np.nan)
    for rows in dated:
        steps[rows] = strides[rows].cumsum()
    return steps
