"""Tells one callback from another, by what it gives and by the code and data that it reaches."""

from __future__ import annotations

import inspect
import sysconfig
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.cluster.identity import digest
from iterata.map import Map, callbacks_of

if TYPE_CHECKING:
    from iterata.dynamics.grid import Grid

type Inputs = dict[str, float]

_STEPS_TRIED = 4
_DEEPEST = 40
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


def samples_of(grid: Grid) -> list[Inputs]:
    """The first point and the middle one."""
    return [
        {name: float(values.flat[values.size // 2 * half]) for name, values in grid.axes.items()}
        for half in (0, 1)
    ]


def behaviour(map: Map, samples: Sequence[Inputs]) -> dict[str, str]:
    """The first steps from each sample. Empty for a map with equations, which say it all."""
    if (callbacks := callbacks_of(map)) is None:
        return {}
    seen = []
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        for sample in samples:
            start = zip(map.variables, map.x0 or (), strict=True)
            state = np.array([sample.get(name, value) for name, value in start])
            p = np.array([sample.get(name, value) for name, value in map.params.items()])
            if callbacks.jacobian is not None:
                seen.append(callbacks.jacobian(state.copy(), p.copy()))
            for _ in range(_STEPS_TRIED):
                if np.all(np.abs(state) <= 1e150):
                    state = callbacks.step(state.copy(), p.copy()).ravel()
                    seen.append(state)
    return {"the callback's results": digest(*seen)}


def fingerprint(map: Map, samples: Sequence[Inputs]) -> dict[str, str]:
    """The behaviour, and each function and named value within reach of the callbacks.

    A value that the calls themselves keep changing, such as a counter, is left out.
    """
    if (callbacks := callbacks_of(map)) is None:
        return {}
    first, second = (behaviour(map, samples) | _Reach(callbacks._asdict()).found for _ in range(2))
    return {name: value for name, value in first.items() if second.get(name) == value}


class _Reach:
    """Follows closures, globals and attributes through the user's code, but not into libraries."""

    def __init__(self, roots: Mapping[str, object]) -> None:
        self.found: dict[str, str] = {}
        self._seen: dict[int, tuple[int, object]] = {}
        for role, root in roots.items():
            self._name(f"the callback's {role}", getattr(root, "function", root), 0)

    def _name(self, name: str, value: object, depth: int) -> None:
        content = digest(*self._parts(value, depth + 1))
        self.found[name] = digest((self.found.get(name, "") + content).encode())

    def _parts(self, value: Any, depth: int) -> Iterator[bytes]:
        if value is None or isinstance(value, str | bytes | Number | np.generic | PurePath | Enum):
            yield repr(value).encode()
        elif depth > _DEEPEST:
            return
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            yield f"{value.dtype}{value.shape}{digest(value.tobytes())}".encode()
        elif isinstance(value, set | frozenset):
            yield from sorted(b"".join(self._parts(each, depth + 1)) for each in value)
        elif id(value) in self._seen:
            yield b"@%d" % self._seen[id(value)][0]
        else:
            # Whether equal constants are one object is Python's choice, so they are not marked.
            if not isinstance(value, tuple | CodeType):
                self._seen[id(value)] = len(self._seen), value
            yield b"("
            for each in self._members(value, depth):
                yield from self._parts(each, depth + 1)
                yield b","
            yield b")"

    def _members(self, value: Any, depth: int) -> list[object]:
        if isinstance(value, list | tuple):
            return list(value)
        if isinstance(value, dict):
            return list(value.items())
        if isinstance(value, Map):
            return [value.describe(), callbacks_of(value)]
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, FunctionType):
            return self._function(value, depth)
        if isinstance(value, type):
            return [value.__qualname__, *_own_members(value)]
        if isinstance(value, ModuleType | np.ufunc) or inspect.isbuiltin(value):
            return [value.__name__]
        if isinstance(value, property):
            return [value.fget]
        if hasattr(type(value), "__array__"):
            with suppress(TypeError, ValueError, RuntimeError):
                table = np.asarray(value)
                return [table.tolist() if table.dtype.hasobject else table]
        if (wrapped := getattr(value, "__dict__", {}).get("__wrapped__")) is not None:
            return [wrapped]
        if _is_users(type(value)):
            for name, member in _attributes(value):
                self._name(f"{type(value).__name__}.{name} in the callback", member, depth)
            return [type(value)]
        # Of a library's object, such as an interpolator, the arrays say the most.
        held = getattr(value, "__dict__", {}).values()
        return [type(value), *(each for each in held if isinstance(each, np.ndarray | float))]

    def _function(self, function: FunctionType, depth: int) -> list[object]:
        if not _is_users(function):
            return [function.__code__, getattr(function, "__wrapped__", None)]
        code, names = function.__code__, _names(function.__code__)
        used = {name: function.__globals__[name] for name in names if name in function.__globals__}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # a cell that is still empty
                used[name] = cell.cell_contents
        for name, module in list(used.items()):
            if isinstance(module, ModuleType) and _is_users(module):
                used |= {f"{name}.{key}": vars(module)[key] for key in names if key in vars(module)}
        for name, value in used.items():
            self._name(f"{name} in the callback", value, depth)
        return [code, function.__defaults__, function.__kwdefaults__]


def _names(code: CodeType) -> list[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return sorted(set(code.co_names).union(*inner))


def _attributes(value: object) -> Iterator[tuple[str, object]]:
    """Without running any property."""
    for name, member in inspect.getmembers_static(value):
        if not name.startswith("__"):
            yield name, getattr(value, name, None) if inspect.ismemberdescriptor(member) else member


def _own_members(kind: type) -> list[object]:
    return [
        getattr(member, "__func__", member)
        for base in filter(_is_users, kind.__mro__)
        for member in vars(base).values()
        if isinstance(member, FunctionType | property | staticmethod | classmethod)
    ]


def _is_users(thing: Any) -> bool:
    module = inspect.getmodule(thing)
    if module is None or module.__name__ == "__main__":
        return True
    return not (getattr(module, "__file__", None) or _LIBRARIES[0]).startswith(_LIBRARIES)
