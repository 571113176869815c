"""Arguments and wording that the indicators share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from iterata import _core
from iterata.arguments import floats, show, whole

if TYPE_CHECKING:
    from iterata.arguments import Floats, Integers
    from iterata.map import Map

    type Times = int | Sequence[int] | Integers

DEFAULT_TIMES = 200
TRAP_ADVICE = "The values are that cycle's. If a variable underflowed to zero, use its logarithm"


def sample_times(times: object, steps: int) -> Integers:
    """From a list of steps, or from how many to spread over a logarithmic scale."""
    if np.ndim(times) == 0:  # type: ignore[arg-type]
        return np.array(_core.log_spaced(steps, whole("times", times, 1)), np.int64)
    listed = floats("times", times)
    if (
        listed.ndim != 1
        or listed.size == 0
        or not np.all(abs(listed) <= 1e15)
        or np.any(listed % 1)
    ):
        raise ValueError(f"times must be a count or a list of whole numbers, not {show(times)}")
    return listed.astype(np.int64)


def vector_count(map: Map, count: object) -> int:
    return map.dimension if count is None else whole("count", count, 1)


def span(values: Floats | Integers) -> str:
    """The one value, or the range of those that are known."""
    known = values[~np.isnan(values)]
    if known.size == 0:
        return "unknown"
    low, high = f"{known.min():.6g}", f"{known.max():.6g}"
    return low if low == high else f"from {low} to {high}"
