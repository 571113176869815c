"""A private copy of a function and of all it can reach, in which `math` and NumPy trace.

Nothing is patched, so other threads see no change, and whatever the function stores between
calls lands in the copy, where it is noticed.
"""

import abc
import array
import builtins
import collections
import contextlib
import copy
import functools
import io
import itertools
import operator
import sys
import types
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn

import numpy as np

from .arrays import elementwise, lift, read_only
from .errors import PURE, Place, Refusal
from .handlers import numeric_handler
from .routines import Routine
from .standins import STAND_INS

_NUMERICAL = {"math", "cmath", "numpy", "scipy"}
# These run as they are. Any other code counts as the user's, wherever it is installed.
_LIBRARIES = {*sys.stdlib_module_names, *_NUMERICAL, "iterata", "numba", "jax", "torch"}
_LIBRARIES |= {"matplotlib", "mpmath", "pandas", "sklearn", "sympy", "tqdm", "xarray"}
_RANDOM = ("random.", "_random.", "secrets.", "uuid.", "numpy.random.", "jax.random.")
_DRAWS = f"it draws random numbers; {PURE}"
_IMMUTABLE = {type(None), bool, int, float, complex, str, bytes, np.float64}
_CONTAINERS = (list, dict, set, collections.deque, bytearray, array.array)
_METHODS = (types.MethodType, types.BuiltinMethodType, types.MethodWrapperType)
_CACHED = type(functools.cache(len))
_NOT_MIRRORED = {"__dict__", "__weakref__", "__init_subclass__", "__del__", "_abc_impl"}
_NOT_MIRRORED |= {"__annotate_func__", "__annotations_cache__"}


class _Forbidden:
    """Something that may be within reach, but must not be used."""

    def __init__(self, cause: str) -> None:
        self._cause = cause

    def __getattr__(self, name: str) -> _Forbidden:
        if name.startswith("__") and name != "__next__":
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **options: Any) -> NoReturn:
        raise Refusal(self._cause)

    __iter__ = __next__ = __call__


class Namespace(dict[str, Any]):
    """A module's globals, each copied when it is first read."""

    def __init__(self, original: dict[str, Any], sandbox: Sandbox) -> None:
        super().__init__(__builtins__=sandbox.builtins)
        self.update({k: original.get(k) for k in ("__name__", "__package__", "__spec__")})
        self.as_read = dict(self)
        self._original, self._sandbox = original, sandbox

    def __missing__(self, name: str) -> Any:
        self[name] = self.as_read[name] = self._sandbox.copy(self._original[name])
        return self[name]

    def is_changed(self) -> bool:
        # The warnings module keeps its own notes among a caller's globals.
        self.pop("__warningregistry__", None)
        return not _same(_items(self), _items(self.as_read))


def _proxy(read: Callable[[str], Any]) -> Any:
    class Proxy:
        def __getattribute__(self, name: str) -> Any:
            return read(name)

        def __setattr__(self, name: str, value: Any) -> NoReturn:
            raise Refusal(f"it keeps state between calls, in {name!r}; {PURE}")

        def __call__(self, *args: Any, **options: Any) -> Any:
            return read("__call__")(*args, **options)

    return Proxy()


class Sandbox:
    def __init__(self) -> None:
        # Keyed by id. Each entry holds its original, so that the id is not reused.
        self._copies: dict[int, tuple[Any, Any]] = {}
        self._namespaces: dict[int, Namespace] = {}
        self.watches: dict[int, Callable[[], bool]] = {}
        self.builtins = {
            **vars(builtins),
            **{kind.__name__: new for kind, new in STAND_INS.items() if _package(kind) != "numpy"},
            "__import__": lambda *args, **options: self.copy(__import__(*args, **options)),
        }

    def changed(self) -> int | None:
        """The id of an original whose copy has changed."""
        return next((key for key, is_changed in self.watches.items() if is_changed()), None)

    def copy(self, value: Any) -> Any:
        if type(value) in _IMMUTABLE:
            return value
        if id(value) not in self._copies:
            self._keep(value, self._copy(value))
        return self._copies[id(value)][1]

    def _keep(self, original: Any, clone: Any) -> Any:
        """Note a copy before it is filled, since its contents may lead back to it."""
        self._copies[id(original)] = (original, clone)
        return clone

    def _watch(self, original: Any, contents: Callable[[], Iterable[Any]]) -> None:
        before = list(contents())
        self.watches[id(original)] = lambda: not _same(before, list(contents()))

    def _copy(self, value: Any) -> Any:
        if isinstance(value, type | types.BuiltinFunctionType) and value in STAND_INS:
            return STAND_INS[value]
        if _is_random(value):
            return _Forbidden(_DRAWS)
        if isinstance(value, types.ModuleType):
            return self._module(value)
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, np.ndarray):
            return read_only(lift(value))
        if isinstance(value, _CONTAINERS):
            return self._container(value)
        if type(value) is tuple:
            return tuple(map(self.copy, value))
        if isinstance(value, types.SimpleNamespace) or self._class(type(value)) is not type(value):
            return self._instance(value)
        if isinstance(value, Iterator) and not isinstance(value, io.IOBase):
            return _Forbidden(f"it keeps state between calls, in an iterator; {PURE}")
        if _package(type(value)) == "scipy" and hasattr(value, "rvs"):
            return _proxy(
                lambda name: _Forbidden(_DRAWS) if name == "rvs" else getattr(value, name)
            )
        return self._callable(value)

    def _callable(self, value: Any) -> Any:
        owner = value.__self__ if isinstance(value, _METHODS) else None
        if owner is not None and not isinstance(owner, types.ModuleType):
            if isinstance(value, types.MethodType) and not _is_random(owner):
                method = self._copy_if_users(value.__func__)
                return types.MethodType(method, self.copy(owner)) if method else self._bound(value)
            return self._bound(value)
        if isinstance(value, functools.partial):
            keywords = self.copy(value.keywords)
            return functools.partial(self.copy(value.func), *self.copy(value.args), **keywords)
        if isinstance(value, staticmethod | classmethod):
            return type(value)(self.copy(value.__func__))
        if isinstance(value, property):
            return property(*self.copy((value.fget, value.fset, value.fdel)))
        if isinstance(value, functools.cached_property):
            return property(self.copy(value.func))
        if isinstance(value, _CACHED):
            return self.copy(value.__wrapped__)
        if isinstance(value, np.vectorize) and not (value.signature or value.excluded):
            return functools.partial(elementwise, self.copy(value.pyfunc))
        if _package(type(value)) == "numba":
            return self._numba(value)
        if function := self._copy_if_users(value):
            return function
        if isinstance(value, np.ufunc):
            return Routine(value, "numpy")
        if callable(value) and _package(value) in _NUMERICAL and hasattr(value, "__name__"):
            return Routine(value, _package(value))
        if _package(value) == "time" and callable(value) and value.__name__ != "sleep":
            return _Forbidden(f"it reads the clock; {PURE}")
        return value

    def _bound(self, method: Any) -> Any:
        owner = self.copy(method.__self__)
        return method if owner is method.__self__ else getattr(owner, method.__name__)

    def _numba(self, value: Any) -> Any:
        if hasattr(value, "py_func"):
            return self.copy(value.py_func)
        if type(value).__name__ == "DUFunc":
            return functools.partial(elementwise, self.copy(value.__wrapped__))
        if getattr(value, "name", None) in ("float64", "int64", "complex128"):
            return self.copy(getattr(np, value.name))
        return value

    def _namespace(self, original: dict[str, Any]) -> Namespace:
        if id(original) not in self._namespaces:
            namespace = self._namespaces[id(original)] = Namespace(original, self)
            self.watches[id(original)] = namespace.is_changed
        return self._namespaces[id(original)]

    def _module(self, module: types.ModuleType) -> Any:
        return _proxy(lambda name: self.copy(getattr(module, name)))

    def _copy_if_users(self, f: Any) -> Any:
        if not isinstance(f, types.FunctionType):
            return None
        if id(f) in self._copies and isinstance(self._copies[id(f)][1], types.FunctionType):
            return self._copies[id(f)][1]
        if _is_users(f):
            if place := numeric_handler(f.__code__):
                cause = "an `except` hides a branch from tracing; test for the case with `if`"
                return _refusing(cause, place)
            return self._function(f, self._namespace(f.__globals__))
        # A library's decorator, such as np.errstate, has the user's function in its closure.
        if _is_users(getattr(f, "__wrapped__", None)):
            return self._function(f, f.__globals__)
        return None

    def _function(self, f: types.FunctionType, namespace: dict[str, Any]) -> Any:
        cells = f.__closure__ or ()
        new = [cell for cell in cells if id(cell) not in self._copies]
        for cell in new:
            self._keep(cell, types.CellType())
        closure = tuple(map(self.copy, cells))
        clone = self._keep(f, types.FunctionType(f.__code__, namespace, f.__name__, None, closure))
        for cell in new:
            for contents in _cell_contents(cell):
                self.copy(cell).cell_contents = self.copy(contents)
            self._watch(cell, functools.partial(_cell_contents, self.copy(cell)))
        clone.__defaults__ = self.copy(f.__defaults__)
        clone.__kwdefaults__ = self.copy(f.__kwdefaults__)
        vars(clone).update({name: self.copy(value) for name, value in vars(f).items()})
        self._watch(f, lambda: _items(vars(clone)))
        return clone

    def _container(self, value: Any) -> Any:
        clone = self._keep(value, copy.copy(value))
        if isinstance(value, dict):
            clone.clear()
            for key, item in list(value.items()):
                clone[self.copy(key)] = self.copy(item)
            self._watch(value, lambda: _items(clone))
        elif isinstance(value, list | collections.deque):
            clone.clear()
            clone.extend(map(self.copy, list(value)))
            self._watch(value, lambda: clone)
        else:
            before = copy.copy(value)
            self.watches[id(value)] = lambda: clone != before
        return clone

    def _class(self, cls: type) -> Any:
        """A class like the user's, with copied methods. Any other class stays itself."""
        plain = type(cls) in (type, abc.ABCMeta) and not issubclass(cls, BaseException)
        if _package(cls) in _LIBRARIES or not plain or not _is_written_in_python(cls):
            return cls
        bases = tuple(map(self._class, cls.__bases__))
        # Copying a base may have led back here.
        if id(cls) in self._copies:
            return self._copies[id(cls)][1]
        members = vars(cls)
        layout = {key: members[key] for key in ("__slots__", "__orig_bases__") if key in members}
        mirror = self._keep(cls, type(cls)(cls.__name__, bases, layout))
        for name, member in members.items():
            if name not in _NOT_MIRRORED and not isinstance(member, types.MemberDescriptorType):
                setattr(mirror, name, self.copy(member))
        self._watch(cls, lambda: _items(vars(mirror)))
        return mirror

    def _instance(self, value: Any) -> Any:
        mirror = self._class(type(value))
        if id(value) in self._copies:
            return self._copies[id(value)][1]
        if isinstance(value, tuple):
            clone = tuple.__new__(mirror, map(self.copy, value))
        elif isinstance(value, types.SimpleNamespace):
            clone = types.SimpleNamespace.__new__(mirror)
        else:
            try:
                clone = object.__new__(mirror)
            except TypeError:  # It extends a type written in C, whose contents cannot be copied.
                return value
        self._keep(value, clone)
        attributes = getattr(clone, "__dict__", {})
        for name, attribute in list(getattr(value, "__dict__", {}).items()):
            attributes[name] = self.copy(attribute)
        for name, attribute in _slots(value).items():
            object.__setattr__(clone, name, self.copy(attribute))
        self._watch(value, lambda: _items(attributes) + _items(_slots(clone)))
        return clone


def _refusing(cause: str, place: Place) -> Callable[..., NoReturn]:
    def refuse(*args: Any, **options: Any) -> NoReturn:
        raise Refusal(cause, place)

    return refuse


def _package(value: Any) -> str:
    return str(getattr(value, "__module__", "")).partition(".")[0]


def _is_users(f: Any) -> bool:
    if not isinstance(f, types.FunctionType):
        return False
    return str(f.__globals__.get("__name__")).partition(".")[0] not in _LIBRARIES


def _is_written_in_python(cls: type) -> bool:
    heap_type, immutable_type = 1 << 9, 1 << 8
    return cls.__flags__ & (heap_type | immutable_type) == heap_type


def _is_random(value: Any) -> bool:
    homes = [kind.__module__ for kind in type(value).__mro__]
    if isinstance(value, types.ModuleType):
        homes.append(value.__name__)
    elif callable(value):
        homes.append(str(getattr(value, "__module__", "")))
    from_system = isinstance(value, types.BuiltinFunctionType) and value.__name__.endswith("random")
    return from_system or any(f"{home}.".startswith(_RANDOM) for home in homes)


def _slots(value: Any) -> dict[str, Any]:
    return {
        name: getattr(value, name)
        for cls in filter(_is_written_in_python, type(value).__mro__)
        for name, member in vars(cls).items()
        if isinstance(member, types.MemberDescriptorType) and hasattr(value, name)
    }


def _cell_contents(cell: types.CellType) -> list[Any]:
    with contextlib.suppress(ValueError):
        return [cell.cell_contents]
    return []


def _items(mapping: Any) -> list[Any]:
    return list(itertools.chain.from_iterable(mapping.items()))


def _same(before: list[Any], after: list[Any]) -> bool:
    return len(before) == len(after) and all(map(operator.is_, before, after, strict=True))
