"""The values of options, from their text."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from iterata import _core
from iterata.arguments import whole
from iterata.map import Map

if TYPE_CHECKING:
    from iterata.arguments import Floats

# No point takes less: its result, and the copies of its coordinates.
_BYTES_A_POINT = 40.0


def number(option: str, text: str) -> float:
    """From a number, or from a constant expression such as `pi/2`."""
    # Text copied from a paper has the typeset minus.
    plain = text.replace("−", "-")
    try:
        value = float(plain)
    except ValueError:
        value = _constant(plain)
    if not math.isfinite(value):
        raise ValueError(f"{option} needs a finite number, not {text!r}")
    return value


def _constant(expression: str) -> float:
    """NaN unless it is one expression, with no name that lacks a value."""
    if re.search(r"[;#\n\r]|\b_value\b", expression):
        return math.nan
    try:
        return float(Map(f"_value' = {expression}")(0)[0])
    except ValueError:
        return math.nan


def complexes(option: str, text: str) -> list[complex]:
    """From `0.5,0.3+0.4j`."""

    def one(item: str) -> complex:
        try:
            return complex(re.sub("i$", "j", item.replace("−", "-").replace(" ", "")))
        except ValueError:
            return number(option, item)

    return [one(item) for item in _items([text])]


def matrix(option: str, text: str) -> Floats:
    """A number, a row `1,2`, or rows `1,2;3,4`."""
    rows = [[number(option, item) for item in _items([row])] for row in text.split(";")]
    if len(set(map(len, rows))) > 1:
        raise ValueError(f"{option} needs rows of one length, not {text!r}")
    return np.array(rows) if len(rows) > 1 else np.squeeze(rows)


def points(option: str, text: str, dimension: int) -> Floats:
    """From `x,y;x,y`. Commas will do throughout."""
    given = matrix(option, text)
    if given.size % dimension or (given.ndim == 2 and given.shape[1] != dimension):
        raise ValueError(f"{option} takes points of {dimension} numbers each, not {text!r}")
    return given.reshape(-1, dimension)


def names(text: str | None) -> list[str] | None:
    """From `x,y`."""
    return None if text is None else [name.strip() for name in text.split(",")]


def assignments(option: str, texts: Iterable[str]) -> dict[str, float]:
    """From `a=1,b=2`, in any number of pieces."""
    items = named(option, _items(texts), "NAME=VALUE, with commas between pairs")
    return {name: number(f"{option} {name}", value) for name, value in items.items()}


def start(texts: Iterable[str]) -> list[float] | dict[str, float] | None:
    """From `0.1,0.2` or `x=0.1,y=0.2`."""
    items = _items(texts)
    if any("=" in item for item in items):
        return assignments("--x0", items)
    return [number("--x0", item) for item in items] or None


def interval(option: str, text: str) -> tuple[float, float]:
    """From `lo:hi` or `lo,hi`."""
    ends = text.split(":" if ":" in text else ",")
    if len(ends) != 2:
        raise ValueError(f"{option} takes LO:HI, not {text!r}")
    return number(option, ends[0]), number(option, ends[1])


def ranges(option: str, texts: Iterable[str]) -> dict[str, tuple[float, float]]:
    """From `x=lo:hi,y=lo:hi`, in any number of pieces."""
    items = named(option, _items(texts), "NAME=LO:HI")
    return {name: interval(f"{option} {name}", text) for name, text in items.items()}


def axes(texts: Iterable[str]) -> dict[str, Floats]:
    """From `a=lo:hi:n` or `a=1,2,3`, an axis a piece."""
    given = named("--over", texts, "NAME=LO:HI:N or NAME=V1,V2,...")
    options = {name: f"--over {name}" for name in given}
    spans = {name: _span(options[name], text) for name, text in given.items() if ":" in text}
    points = math.prod(float(count) for _, _, count in spans.values())
    _core.require_memory(_BYTES_A_POINT * points, f"the {points:.3g} points of --over", "use fewer")
    return {
        name: np.linspace(*spans[name])
        if name in spans
        else np.array([number(options[name], item) for item in _items([text])])
        for name, text in given.items()
    }


def corners(axes: Mapping[str, Floats]) -> dict[str, list[float]]:
    """The least grid with the same extent."""
    return {name: sorted({axis.min(), axis.max()}) for name, axis in axes.items()}


def _span(option: str, text: str) -> tuple[float, float, int]:
    parts = text.split(":")
    if len(parts) != 3:
        raise ValueError(
            f"{option} takes LO:HI:N, for N values from LO to HI, not {text!r}; "
            "give each axis its own --over"
        )
    lowest, highest, count = (number(option, part) for part in parts)
    return lowest, highest, whole(f"N, the number of values in {option}=LO:HI:N,", count, 1)


def _items(texts: Iterable[str]) -> list[str]:
    """Split at the commas outside brackets, which leaves `atan2(1,2)` whole."""
    items: list[str] = []
    for text in texts:
        depth = 0
        for piece in text.split(","):
            items.append(f"{items.pop()},{piece}" if depth > 0 else piece)
            depth += piece.count("(") - piece.count(")")
    return items


def named(option: str, items: Iterable[str], form: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for item in items:
        name, equals, value = map(str.strip, item.partition("="))
        if not (name and equals):
            raise ValueError(f"{option} takes {form}, not {item!r}")
        if name in pairs:
            raise ValueError(f"{option} names {name!r} twice")
        pairs[name] = value
    return pairs
