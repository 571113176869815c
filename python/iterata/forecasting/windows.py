"""A series as rows, and the stretches of them from which the next value is learned.

Row t holds the series at step t and then the known inputs at step t + 1. A window of rows is thus
all that is known of the step that follows it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from iterata.arguments import floats

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Floats, Integers

_LARGEST = 1e150
"""Squares of larger numbers overflow."""


def as_columns(name: str, values: ArrayLike, width: int | None = None) -> Floats:
    """(steps, columns), with NaN in the gaps."""
    array = floats(name, values)
    if array.ndim not in (1, 2) or not array.size:
        raise ValueError(f"{name} must have a row for each step, not the shape {array.shape}")
    array = array.reshape(len(array), -1)
    if width is not None and array.shape[1] != width:
        raise ValueError(f"{name} must have the {width} columns of fit, not {array.shape[1]}")
    if (wrong := np.argwhere(abs(array) > _LARGEST)).size:
        row, column = wrong[0]
        raise ValueError(f"{name} has {array[row, column]} at step {row}, which is too large")
    return array


def labels_of(values: object) -> list[object] | None:
    return list(values.columns) if isinstance(values, pd.DataFrame) else None


def by_label(name: str, values: Any, labels: list[object] | None) -> Any:
    """A DataFrame's columns in the order of those that were fitted."""
    if labels is None or labels_of(values) in (None, labels):
        return values
    if missing := [label for label in labels if label not in values.columns]:
        raise ValueError(f"{name} has no column {missing[0]!r}, which was fitted")
    return values[labels]


def held(inputs: Floats) -> Floats:
    """An input keeps its value through a gap."""
    return np.array(pd.DataFrame(inputs).ffill(), np.float64)


def rows_of(series: Floats, inputs: Floats) -> Floats:
    """`inputs` begin with the series, and may go on beyond it. What is not known is NaN."""
    rows = np.full((max(len(series), len(inputs)), series.shape[1] + inputs.shape[1]), np.nan)
    rows[: len(series), : series.shape[1]] = series
    rows[: len(inputs) - 1, series.shape[1] :] = held(inputs)[1:]
    return rows


def depths(rows: Floats, width: int) -> Integers:
    """For each step whose `width` values are known, the rows without a gap just before; else 0."""
    steps = np.arange(len(rows))
    last_gap = np.maximum.accumulate(np.where(np.isnan(rows).any(axis=1), steps, -1))
    before = np.concatenate([[0], (steps - last_gap)[:-1]])
    return np.asarray(before * ~np.isnan(rows[:, :width]).any(axis=1))


def windows_before(rows: Floats, steps: Integers, lags: int) -> Floats:
    """(steps, lags, columns), the oldest row first."""
    return np.asarray(sliding_window_view(rows, lags, axis=0)[steps - lags].swapaxes(1, 2))
