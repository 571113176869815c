"""Intervals from samples."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from iterata.arguments import number

if TYPE_CHECKING:
    from iterata.arguments import Floats


def checked_level(level: object) -> float:
    return number("level", level, "between 0 and 1, such as 0.95", lambda share: 0 < share < 1)


def least_samples(level: float) -> int:
    """With fewer, even the smallest and the largest would not span the interval."""
    return int(np.ceil(2 / (1 - level) - 1 - 1e-9))


def central(samples: Floats, level: float) -> Floats:
    """The lower and upper ends, from order statistics along the first axis. NaN is left out.

    One more sample would fall between them with a chance of at least `level`.
    """
    if len(samples) == 0:
        return np.full((2, *samples.shape[1:]), np.nan)
    counts = np.count_nonzero(~np.isnan(samples), axis=0)
    rank = np.maximum(np.floor((counts + 1) * (1 - level) / 2 + 1e-9), 1).astype(np.int64)
    places = np.stack([rank - 1, counts - rank])
    return np.take_along_axis(np.sort(samples, axis=0), places, axis=0)
