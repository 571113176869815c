"""Numbers that stand for a missing value."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from iterata.arguments import Floats

_NINES = (999, 9999, 99_999, 999_999, 999.9, 9999.9)
_CUSTOMARY = (-9, -99, -99.9, -99.99, *_NINES, *(-code for code in _NINES), -32_768, 32_767, 65_535)


def without_codes(values: Floats) -> tuple[Floats, list[float]]:
    """The values with NaN in place of any codes, and those codes."""
    seen = values[np.isfinite(values)]
    customary = np.isin(seen, _CUSTOMARY)
    plain = seen[~customary]
    if not plain.size:
        return values, []
    codes = [code for code in np.unique(seen[customary]).tolist() if _is_apart(code, plain)]
    codes += [end for end in (float(plain.min()), float(plain.max())) if _is_filler(end, plain)]
    return np.where(np.isin(values, codes), np.nan, values), codes


def _is_apart(code: float, rest: Floats) -> bool:
    return code < 0 <= float(rest.min()) or _is_beyond(code, rest, 3)


def _is_filler(value: float, values: Floats) -> bool:
    """Whether it recurs exactly, far from values that vary freely, as those of a cycle do not.

    Zero is too often real: a machine is off, or a shop is shut.
    """
    rest = values[values != value]
    return (
        value != 0
        and 0 < rest.size < values.size - 1
        and _is_beyond(value, rest, 100)
        and np.unique(rest).size > 32
    )


def _is_beyond(value: float, rest: Floats, ranges: float) -> bool:
    low, high = float(rest.min()), float(rest.max())
    return max(low - value, value - high) > ranges * (high - low) > 0
