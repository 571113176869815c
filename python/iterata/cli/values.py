"""The values of options, from their text."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from iterata import _core
from iterata.arguments import whole

if TYPE_CHECKING:
    from iterata.arguments import Floats

# No point takes less: its result, and the copies of its coordinates.
_BYTES_A_POINT = 40.0


def number(option: str, text: str) -> float:
    try:
        # Text copied from a paper has the typeset minus.
        value = float(text.replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{option} needs a finite number, not {text!r}")
    return value


def assignments(option: str, texts: Iterable[str]) -> dict[str, float]:
    """From `a=1,b=2`, in any number of pieces."""
    items = _named(option, _items(texts), "NAME=VALUE, with commas between pairs")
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


def axes(texts: Iterable[str]) -> dict[str, Floats]:
    """From `a=lo:hi:n` or `a=1,2,3`, an axis a piece."""
    given = _named("--over", texts, "NAME=LO:HI:N or NAME=V1,V2,...")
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
    return [item for text in texts for item in text.split(",")]


def _named(option: str, items: Iterable[str], form: str) -> dict[str, str]:
    named: dict[str, str] = {}
    for item in items:
        name, equals, value = map(str.strip, item.partition("="))
        if not (name and equals):
            raise ValueError(f"{option} takes {form}, not {item!r}")
        if name in named:
            raise ValueError(f"{option} names {name!r} twice")
        named[name] = value
    return named
