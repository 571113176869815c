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
    axis.set_major_formatter(_Labels())
    axis.set_minor_locator(NullLocator())


def typeset(number: float) -> str:
    """With every digit that it has, and no more."""
    return repr(float(number) + 0).removesuffix(".0").replace("-", "−")


class _Places(Locator):
    def __init__(self, axis: Axis) -> None:
        self._axis = axis

    def __call__(self) -> Sequence[float]:
        low, high = sorted(self._axis.get_view_interval())
        wide = self._axis.get_scale() == "log" and high > 30 * low
        places = LogLocator(numticks=8) if wide else MaxNLocator(7, steps=[1, 2, 5, 10])
        return [place for place in places.tick_values(low, high) if low <= place <= high]


class _Labels(Formatter):
    _origin = ""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return typeset(x)

    def format_ticks(self, values: list[float]) -> list[str]:
        self._origin = ""
        if len(values) < 2:
            return [typeset(float(f"{value:.15g}")) for value in values]
        decimals = -math.floor(math.log10(np.diff(values).min()) + 0.1)
        exact = [Decimal(repr(round(float(value), decimals))) for value in values]
        if max(len(value.normalize().as_tuple().digits) for value in exact) <= _DIGITS:
            return [f"{float(value) + 0:g}".replace("-", "−") for value in exact]
        self._origin = f"from {typeset(float(exact[0]))}"
        return [f"+{float(value - exact[0]):g}".replace("-", "−") for value in exact]

    def get_offset(self) -> str:
        return self._origin
