"""Inputs so far from the rest of their column, like 9999 among ages, that they would flatten it."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from iterata.arguments import Flags, Floats

_GAP = 5
"""In ranges of the ordinary values. One value nearer than this does little to their spread."""
_SHARE = 0.05
"""At either end. More rows than this are a group that a model should learn about."""
_LEAST_ROWS = 12


def extreme(values: Floats, weights: Floats | None = None) -> Flags:
    """Which values lie beyond a wide gap. A weight is a repeat count."""
    weights = np.ones(len(values)) if weights is None else weights
    counted = weights > 0
    order = np.argsort(values[counted])
    ranked, totals = values[counted][order], weights[counted][order].cumsum()
    if not counted.any() or not _LEAST_ROWS <= totals[-1] < np.inf:
        return np.zeros(len(values), np.bool_)
    tail = max(1, _SHARE * totals[-1])
    low, high = np.searchsorted(totals, tail, "right"), np.searchsorted(totals, totals[-1] - tail)
    if ranked[low] == ranked[high]:
        return np.zeros(len(values), np.bool_)
    top = _last_before_gap(ranked[high:], ranked[low])
    bottom = _last_before_gap(ranked[low::-1], ranked[high])
    return counted & ((values < bottom) | (values > top))


def _last_before_gap(outward: Floats, far_end: float) -> float:
    with np.errstate(over="ignore"):
        wide = abs(np.diff(outward)) / _GAP > abs(outward[:-1] - far_end)
    return float(outward[wide.argmax() if wide.any() else -1])


def tamed(
    rows: Floats, weights: Floats, names: Sequence[str] | None, targets: Floats | None
) -> Floats:
    """The rows to train on, with a warning if they differ. A classifier has no `targets`.

    Extremes may be what marks a class, so for a classifier they stay outside the other values.
    For a regressor they take the median, unless an extreme target shows that they are real.
    """
    found = np.column_stack([extreme(column, weights) for column in rows.T])
    if targets is not None and found.any():
        found &= ~_outside(targets, ~found.any(axis=1) & (weights > 0))[:, None]
    if not found.any():
        return rows
    result, named = rows.copy(), []
    for j in np.flatnonzero(found.any(axis=0)).tolist():
        values, ordinary = rows[found[:, j], j], rows[~found[:, j] & (weights > 0), j]
        low, high = ordinary.min(), ordinary.max()
        if targets is None:
            result[found[:, j], j] = values.clip(low - (high - low) / 2, high + (high - low) / 2)
        else:
            shares = weights[~found[:, j] & (weights > 0)]
            result[found[:, j], j] = ordinary[_middle(ordinary, shares)]
        name = f"column {j}" if names is None else repr(names[j])
        named.append(f"{values[0]:g} in {name}")
    more = f" and in {len(named) - 3} more columns" * (len(named) > 3)
    warnings.warn(
        f"training replaced values far from the rest of their column, such as "
        f"{', '.join(named[:3])}{more}; predictions from such values are not to be trusted",
        stacklevel=4,
    )
    return result


def _middle(values: Floats, weights: Floats) -> int:
    order = np.argsort(values)
    return int(order[np.searchsorted(weights[order].cumsum(), weights.sum() / 2)])


def _outside(targets: Floats, ordinary: Flags) -> Flags:
    """The rows with a target beyond those of the ordinary rows, by more than their range."""
    low = targets[ordinary].min(axis=0, initial=np.inf)
    high = targets[ordinary].max(axis=0, initial=-np.inf)
    return np.asarray(((targets < 2 * low - high) | (targets > 2 * high - low)).any(axis=1))
