"""Chooses what range of values to show."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from iterata.arguments import Floats
    from iterata.plot.dispatch import Limits

# Less than a quantity in any units, such as joules; a population that has died out.
_NOTHING = 1e-60


def extent(values: Floats) -> Limits:
    """The range of the finite values."""
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)


def bulk(values: Floats) -> Limits:
    """The range of the finite values, without those that dwarf the rest.

    An orbit on its way to infinity can have any size when the run ends.
    """
    values = values[np.isfinite(values)]
    # The first cut removes a broad region of runaways, and the second what is left of its rim.
    for share, factor in ((0.25, 1e6), (0.9, 10)):
        if values.size:
            size = np.abs(values)
            usual = np.quantile(size, share, method="lower")
            # A population that has mostly died out says nothing about its usual size.
            values = values[size <= factor * (usual if usual > 1e-3 else 100)]
    return extent(values)


def padded(limits: Limits, share: float = 0.04) -> Limits:
    """The range with a margin. A single value gets some width."""
    low, high = limits
    size = max(abs(low), abs(high))
    if high - low <= 1e-9 * size + _NOTHING:
        margin = size / 10 if size > _NOTHING else 0.5
    else:
        margin = share * (high - low)
    return low - margin, high + margin


def drawable(values: Floats, limits: Limits) -> Floats:
    """Values far off the axes, infinite ones too, brought near enough for a line to run to them."""
    low, high = limits
    return np.clip(values, low - 100 * (high - low), high + 100 * (high - low))
