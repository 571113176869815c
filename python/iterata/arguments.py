"""Turns what users pass into what the core takes. The core checks ranges and names."""

from __future__ import annotations

import os
import reprlib
from collections.abc import Callable, Collection, Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING

import numpy as np

from iterata.phrases import abridged

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    type Floats = NDArray[np.float64]
    type Complexes = NDArray[np.complex128]
    type Integers = NDArray[np.integer]
    type Flags = NDArray[np.bool_]
    type Start = ArrayLike | Mapping[str, float]

show = reprlib.repr


def whole(name: str, value: object, least: int = 0, most: int = 10**15) -> int:
    """A count. A float such as 1e6 will do."""
    if type(value) is not int:
        if isinstance(value, bool) or not isinstance(value, Real):
            raise TypeError(f"{name} must be a whole number, not {show(value)}")
        if not isinstance(value, Integral) and not float(value).is_integer():
            raise ValueError(f"{name} must be a whole number, not {value}")
        value = int(value) if isinstance(value, Integral) else int(float(value))
    if not least <= value <= most:
        bound = f"at least {least}" if value < least else f"at most {most}"
        raise ValueError(f"{name} must be {bound}, not {show(value)}")
    return value


def seed_of(seed: object) -> int:
    """For the core's generators. None draws a new one, short enough for JSON to hold exactly."""
    return int.from_bytes(os.urandom(6)) if seed is None else whole("seed", seed, 0, 2**64 - 1)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {show(value)}")
    return bool(value)


def choice(name: str, value: object, choices: Collection[str]) -> int:
    """The position of `value` among `choices`."""
    if not isinstance(value, str) or value not in choices:
        words = (each if each.isidentifier() else repr(each) for each in choices)
        raise ValueError(
            f"{name} must be one of {abridged(words, 14) or 'none'}, not {show(value)}"
        )
    return list(choices).index(value)


def floats(name: str, values: object) -> Floats:
    """A new array of real numbers, with NaN for any that are masked."""
    try:
        array = np.asanyarray(values)
        if array.dtype.kind in "biuf" or (array.dtype.kind == "O" and None not in array):
            copy = array.astype(np.float64)
            return copy if type(copy) is np.ndarray else np.asarray(np.ma.filled(copy, np.nan))
    except TypeError, ValueError, OverflowError:
        pass
    raise TypeError(f"{name} must hold real numbers, not {show(values)}")


def number(
    name: str,
    value: object,
    form: str = "one number",
    allowed: Callable[[float], bool] = lambda _: True,
) -> float:
    """`form` says in words what is `allowed`."""
    found = value if type(value) is float else floats(name, value)
    if np.ndim(found) != 0 or not allowed(float(found)):
        raise ValueError(f"{name} must be {form}, not {show(value)}")
    return float(found)


def vector(name: str, values: object) -> Floats:
    """A state: a flat sequence, or one number."""
    array = floats(name, values)
    if array.ndim > 1:
        raise ValueError(
            f"{name} must be one state, not an array of shape {array.shape}; "
            "sweep many starts with over or at"
        )
    return array.reshape(-1)


def interval(name: str, values: object) -> tuple[float, float]:
    pair = floats(name, values)
    if pair.shape != (2,):
        raise ValueError(f"{name} must be a pair of numbers, not {show(values)}")
    return float(pair[0]), float(pair[1])


def row_weights(sample_weight: object, rows: int) -> Floats:
    """A weight for each row, from that many, or one for all, or None."""
    weights = floats("sample_weight", 1 if sample_weight is None else sample_weight)
    if weights.shape not in ((), (rows,)):
        raise ValueError(
            f"sample_weight has shape {weights.shape}; it needs one weight for each of the "
            f"{rows} rows"
        )
    return np.full(rows, weights)


def text(name: str, value: object) -> str:
    """A string that can be UTF-8, which one read in the wrong encoding cannot."""
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {show(value)}")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ValueError(f"{name} is not valid text: {show(value)}") from None
    return value


def by_name(name: str, values: object) -> Mapping[str, object]:
    if not isinstance(values, Mapping) or not all(isinstance(key, str) for key in values):
        raise TypeError(f"{name} must be a dict from names to values, not {show(values)}")
    for key in values:
        text(f"a name in {name}", key)
    return values


def numbers_by_name(name: str, values: object) -> list[tuple[str, float]]:
    pairs = []
    for key, value in by_name(name, values).items():
        found = value if type(value) is float else floats(f"{name}[{key!r}]", value)
        if np.ndim(found) != 0:
            raise ValueError(
                f"{name}[{key!r}] must be one number, not {show(value)}; sweep many with over or at"
            )
        pairs.append((key, float(found)))
    return pairs
