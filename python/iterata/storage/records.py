"""Results that have no grid, as nested plain data. Their annotations say how to read them back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from iterata.dynamics.result import Presentable
from iterata.map import Map
from iterata.skeleton.continuation import Continuation, Curve
from iterata.skeleton.control import Controller
from iterata.skeleton.curves import Curves
from iterata.skeleton.periodic import Cycles

KINDS: Mapping[str, type[Presentable]] = {
    kind.__name__: kind for kind in (Cycles, Continuation, Curve, Curves, Controller)
}

# Annotations use these names, which their modules import only for the type checker.
_ARRAYS = {"Floats": np.float64, "Complexes": np.complex128, "Flags": np.bool_}
_NAMES = {**_ARRAYS, "Map": Map, "Bounds": Mapping[str, tuple[float, float]]}
# Properties that are written for other programs, and never read back.
_DERIVED = ("period", "stable")


def fields_of(record: object) -> dict[str, object]:
    """Dicts, lists, text and real arrays. A complex array gains a last axis: real, imaginary."""
    kind: type = type(record)
    names = [*_hints(kind), *_DERIVED]
    fields = {name: getattr(record, name) for name in names if hasattr(record, name)}
    if isinstance(record, Cycles):
        fields["cycles"] = list(record)
    return {name: _plain(value) for name, value in fields.items()}


def from_fields(kind: type, content: Mapping[str, Any]) -> Any:
    """A field that an older file lacks takes its default."""
    hints = _hints(kind)
    fields = {name: _restore(hints[name], content[name]) for name in hints if name in content}
    return Cycles(fields.pop("cycles"), **fields) if kind is Cycles else kind(**fields)


@cache
def _hints(kind: type) -> dict[str, Any]:
    if kind is not Cycles:
        return get_type_hints(kind, localns=_NAMES)
    hints = get_type_hints(Cycles.__init__, localns=_NAMES)
    del hints["return"]
    hints["cycles"] = hints.pop("found")
    return hints


def _plain(value: object) -> object:
    if isinstance(value, Map):
        return value.describe()
    if isinstance(value, Enum):
        return value.name.lower()
    if isinstance(value, np.ndarray | np.number | np.bool_ | float):
        array = np.asarray(value)
        return np.stack([array.real, array.imag], axis=-1) if np.iscomplexobj(array) else array
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return fields_of(value) if is_dataclass(value) else value


def _restore(hint: Any, stored: Any) -> Any:
    origin, inner = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        (present,) = set(inner) - {NoneType}
        return None if stored is None else _restore(present, stored)
    if origin is Mapping:
        return {key: _restore(inner[1], item) for key, item in stored.items()}
    if origin in (list, Iterable):
        return [_restore(inner[0], item) for item in stored]
    if origin is tuple:
        hints = inner[:1] * len(stored) if inner[-1] is ... else inner
        return tuple(_restore(*pair) for pair in zip(hints, stored, strict=True))
    if origin is Literal:
        if stored not in inner:
            raise ValueError(f"{stored!r} is not one of {inner}")
        return stored
    return _restore_class(hint, stored)


def _restore_class(kind: type, stored: Any) -> Any:
    if kind is Map:
        return Map.from_description(stored)
    if issubclass(kind, Enum):
        return kind[stored.upper()]
    if kind is np.complex128:
        return np.asarray(stored, np.float64).view(np.complex128).squeeze(axis=-1)
    if kind in _ARRAYS.values():
        return np.asarray(stored, kind)
    if kind is float:
        return np.asarray(stored, np.float64).item()
    if is_dataclass(kind):
        return from_fields(kind, stored)
    if type(stored) is not kind:
        raise ValueError(f"{stored!r} is not of type {kind.__name__}")
    return stored
