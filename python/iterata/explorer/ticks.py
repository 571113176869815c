"""Ticks that stay true and short at any zoom. Matplotlib's own stop at ten digits."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.ticker import Formatter, Locator, LogLocator, MaxNLocator, NullLocator

if TYPE_CHECKING:
    from matplotlib.axis import Axis

_DIGITS = 6
"""A label with more becomes a difference from the first tick, which stands at the axis' end."""


def use_deep_ticks(axis: Axis) -> None:
    axis.set_major_locator(_Places(axis))
    axis.set_major_formatter(_Labels(axis))
    axis.set_minor_locator(NullLocator())


def typeset(number: float) -> str:
    """With every digit that it has, and no more."""
    return repr(float(number) + 0).removesuffix(".0").replace("-", "−")


def _spans_decades(axis: Axis) -> bool:
    low, high = sorted(axis.get_view_interval())
    return axis.get_scale() == "log" and high > 30 * low


class _Places(Locator):
    def __init__(self, axis: Axis) -> None:
        self._axis = axis

    def __call__(self) -> Sequence[float]:
        wide = _spans_decades(self._axis)
        places = LogLocator(numticks=8) if wide else MaxNLocator(7, steps=[1, 2, 5, 10])
        low, high = sorted(self._axis.get_view_interval())
        slack = 1e-9 * (low if wide else high - low)
        return [p for p in places.tick_values(low, high) if low - slack <= p <= high + slack]


class _Labels(Formatter):
    def __init__(self, axis: Axis) -> None:
        self._axis, self._origin = axis, ""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x + 0:.15g}".replace("-", "−")

    def format_ticks(self, values: list[float]) -> list[str]:
        self._origin, gaps = "", np.diff(np.unique(values))
        if _spans_decades(self._axis) or not gaps.size:
            return [self(value) for value in values]
        decimals = -math.floor(math.log10(gaps.min()) + 0.1)
        exact = [Decimal(repr(round(float(value), decimals))) for value in values]
        if max(len(value.normalize().as_tuple().digits) for value in exact) <= _DIGITS:
            return [self(float(value)) for value in exact]
        self._origin = f"from {typeset(float(exact[0]))}"
        return [f"+{self(float(value - exact[0]))}" for value in exact]

    def get_offset(self) -> str:
        return self._origin
