"""Strict JSON: the header's keys, `axes`, and each array or field under its own name."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from iterata.dynamics.result import Presentable, Result
from iterata.storage import records
from iterata.storage.header import check_format, header_of, rebuild, stamp
from iterata.storage.layout import arrays_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Numbers turned into text at a time. This bounds the memory, and the wait after Ctrl-C.
_BLOCK = 50_000


def text(result: Presentable) -> Iterator[str]:
    """The document, in pieces."""
    yield from _object(_content(result), "\n  ")
    yield "\n"


def _content(result: Presentable) -> dict[str, Any]:
    if not isinstance(result, Result):
        return stamp(result) | records.fields_of(result)
    arrays = arrays_of(result)
    meanings = {array.name: array.words for array in arrays if array.words}
    content = header_of(result) | ({"meanings": meanings} if meanings else {})
    return content | {"axes": result.grid.axes} | {array.name: array.values for array in arrays}


def read(file: BinaryIO) -> Presentable:
    content = json.load(file)
    check_format(content)
    if kind := records.KINDS.get(content["result"]):
        record: Presentable = records.from_fields(kind, content)
        return record
    return rebuild(content, content["axes"], content)


def _object(content: Mapping[Any, object], indent: str = "") -> Iterator[str]:
    yield "{"
    for i, (key, value) in enumerate(content.items()):
        yield f"{',' if i else ''}{indent or (' ' if i else '')}{json.dumps(str(key))}: "
        yield from _value(value)
    yield indent[:1] + "}"


def _value(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from _object(value)
    elif isinstance(value, np.ndarray):
        yield from _array(value)
    elif isinstance(value, list):
        yield "["
        for i, item in enumerate(value):
            yield ", " if i else ""
            yield from _value(item)
        yield "]"
    else:
        yield json.dumps(value, allow_nan=False)


def _array(values: NDArray[Any]) -> Iterator[str]:
    if values.size <= _BLOCK:
        yield _numbers(values)
        return
    rows = _BLOCK // values[0].size
    for start in range(0, len(values), rows or 1):
        yield "," if start else "["
        if rows:
            yield _numbers(values[start : start + rows])[1:-1]
        else:
            yield from _array(values[start])
    yield "]"


def _numbers(values: NDArray[Any]) -> str:
    """JSON has no NaN or infinity. NumPy turns each of these stand-ins back into the same bits."""
    if not np.isfinite(values).all():
        plain = values.astype(object)
        plain[np.isnan(values)] = None
        plain[np.isnan(values) & np.signbit(values)] = "-NaN"
        plain[values == np.inf] = "Infinity"
        plain[values == -np.inf] = "-Infinity"
        values = plain
    return json.dumps(values.tolist(), separators=(",", ":"), check_circular=False)
