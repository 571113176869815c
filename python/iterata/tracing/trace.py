"""From a function's signature to its equations, or to an error at the line that prevents them."""

import contextlib
import functools
import inspect
import keyword
import numbers
import sys
import traceback
from annotationlib import Format
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from iterata.phrases import abridged, counted

from .arrays import read_only, traced_array
from .errors import PURE, BadResult, Place, Refusal, TraceError, trace_error
from .graph import Graph
from .paths import Results, follow_paths
from .routines import unwrap
from .sandbox import Namespace, Sandbox
from .scalars import Real, is_complex, node_of
from .text import write_equations

_CONSTANTS = ("pi", "π", "inf", "nan")
_KEEPS_STATE = f"it keeps state between calls, by changing something that outlives the call; {PURE}"
_USED_AS_ARRAY = ("is not subscriptable", "non-iterable Real", "is not iterable", "has no len()")

# Calls the function, given the traced variables and parameters.
Caller = Callable[[Any, list[Real], list[Real]], Any]


@dataclass(frozen=True)
class Traced:
    """A map as equation text. `parameters` includes those that the equations do not use."""

    equations: str
    variables: tuple[str, ...]
    parameters: tuple[str, ...]
    defaults: dict[str, float]


def trace_function(f: Callable[..., Any]) -> Traced:
    """Trace `f(x, y, *, a, b=0.3)`: the state is positional, and parameters are keyword-only.

    An argument whose default is not a number, such as `sin=math.sin`, keeps that default.
    """
    try:
        arguments = list(inspect.signature(f, annotation_format=Format.STRING).parameters.values())
    except TypeError, ValueError:
        raise _error(f, "it is not a function with named arguments") from None
    if isinstance(f, np.ufunc):
        arguments = arguments[: f.nin]
    for argument in arguments:
        if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
            example = "def f(x, y, *, a, b)"
            raise _error(f, f"it takes {argument}; name each argument, as in `{example}`")

    inputs = [a for a in arguments if a.default is a.empty or _is_number(a.default)]
    state = [a for a in inputs if a.kind is not a.KEYWORD_ONLY]
    named = [
        a for a in arguments if a.kind is a.KEYWORD_ONLY and (a in inputs or a.default is None)
    ]
    if not state:
        raise _error(f, "it has no positional arguments, so the map would have no state")
    variables, parameters = tuple(a.name for a in state), tuple(a.name for a in named)
    # Variables that come after a fixed argument have to be passed by name.
    leading = sum(a is b for a, b in zip(arguments, state, strict=False))

    def call(function: Any, x: list[Real], p: list[Real]) -> Any:
        names = variables[leading:] + parameters
        return function(*x[:leading], **dict(zip(names, x[leading:] + p, strict=True)))

    def count_advice(count: int) -> str:
        if not 0 < count < len(state):
            return ""
        parts = [a.name if a.default is a.empty else f"{a.name}={a.default}" for a in state + named]
        parts.insert(count, "*")
        name = _name(f) if _name(f).isidentifier() else "f"
        return f"; parameters go after a star: `def {name}({', '.join(parts)})`"

    equations = _Tracer(f, call, variables, parameters, count_advice).equations()
    defaults = {a.name: float(a.default) for a in named if _is_number(a.default)}
    return Traced(equations, variables, parameters, defaults)


def trace_vector(f: Callable[..., Any], dimension: int, parameters: Sequence[str]) -> Traced:
    """Trace `f(u, p)` on arrays. The variables are u0, u1, ..., and `p` holds `parameters`."""
    if dimension < 1:
        raise ValueError(f"a map needs at least one variable, not {dimension}")
    variables, names = tuple(f"u{i}" for i in range(dimension)), tuple(parameters)

    def call(function: Any, u: list[Real], p: list[Real]) -> Any:
        # A change to p would last until the next step.
        return function(traced_array(u), read_only(traced_array(p)))

    return Traced(_Tracer(f, call, variables, names).equations(), variables, names, {})


class _StateChanged(BaseException):
    def __init__(self, key: int) -> None:
        self.key = key


@dataclass(frozen=True)
class _Tracer:
    f: Callable[..., Any]
    call: Caller
    variables: tuple[str, ...]
    parameters: tuple[str, ...]
    count_advice: Callable[[int], str] = lambda count: ""

    def equations(self) -> str:
        self._check_names()
        graph = Graph()
        try:
            results = self._follow(graph, Sandbox())
        except _StateChanged as change:
            raise _error(self.f, _KEEPS_STATE, self._last_line(change.key)) from None
        except BadResult as bad:
            raise _error(self.f, str(bad), self._last_line()) from None
        except Refusal as refusal:
            raise _error(self.f, str(refusal), refusal.place or _raised_at(refusal)) from None
        except Exception as error:
            raise _error(self.f, _explain(error), _raised_at(error)) from error
        return write_equations(graph, results, self.variables, self.parameters)

    def _check_names(self) -> None:
        seen = set()
        for name in self.variables + self.parameters:
            if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name):
                raise _error(self.f, f"{name!r} is not a valid name for a parameter")
            if name in seen or name in _CONSTANTS:
                raise _error(self.f, f"the name {name!r} is taken in equations; choose another")
            seen.add(name)

    def _follow(self, graph: Graph, sandbox: Sandbox) -> Results:
        function = sandbox.copy(self.f)
        state = [Real(graph, graph.add(name)) for name in self.variables]
        parameters = [Real(graph, graph.add(name)) for name in self.parameters]

        def run() -> Results:
            value = self.call(function, state, parameters)
            if (key := sandbox.changed()) is not None:
                raise _StateChanged(key)
            return self._results(graph, value)

        return follow_paths(graph, run)

    def _results(self, graph: Graph, value: Any) -> Results:
        value = unwrap(value)
        values = list(value) if isinstance(value, tuple | list | np.ndarray) else [value]
        nodes = []
        for item in map(unwrap, values):
            if is_complex(item):
                raise BadResult("it returns a complex number; return `z.real, z.imag` instead")
            if not isinstance(item, numbers.Real | np.bool_):
                what = "an array" if isinstance(item, np.ndarray) else repr(item)
                raise BadResult(f"it returns {what} where a number is needed")
            nodes.append(node_of(graph, item))
        count, dimension = len(nodes), len(self.variables)
        if count != dimension:
            raise BadResult(
                f"it returns {counted(count, 'value')} for {counted(dimension, 'state variable')} "
                f"({abridged(self.variables, 6)}){self.count_advice(count)}"
            )
        return tuple(nodes)

    def _last_line(self, watched: int | None = None) -> Place | None:
        """Fail again, line by line, to place a fault that showed only after the call returned."""
        sandbox = Sandbox()
        place: Place | None = None
        found = False

        def step(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal place, found
            if found or not isinstance(frame.f_globals, Namespace):
                return None
            found = watched in sandbox.watches and sandbox.watches[watched]()
            if not found:
                place = frame.f_code.co_filename, frame.f_lineno
            return step

        previous = sys.gettrace()
        sys.settrace(step)
        try:
            with contextlib.suppress(Exception, Refusal, _StateChanged):
                self._follow(Graph(), sandbox)
        finally:
            sys.settrace(previous)
        return place


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _explain(error: Exception) -> str:
    text = str(error)
    if isinstance(error, ValueError) and "read-only" in text:
        return _KEEPS_STATE
    if "Real" in text and any(sign in text for sign in _USED_AS_ARRAY):
        return "it uses a number as an array; for a function f(u, p) on arrays use Map.from_vector"
    first_line = text.strip().partition("\n")[0]
    return f"it raised {type(error).__name__}" + (f": {first_line}" if first_line else "")


def _raised_at(error: BaseException) -> Place | None:
    """The innermost line of the user's own code."""
    place = None
    for frame, line in traceback.walk_tb(error.__traceback__):
        if isinstance(frame.f_globals, Namespace):
            place = frame.f_code.co_filename, line
    return place


def _innermost(f: Any) -> Any:
    while isinstance(f, functools.partial):
        f = f.func
    return inspect.unwrap(f)


def _name(f: Any) -> str:
    f = _innermost(f)
    return str(getattr(f, "__name__", type(f).__name__))


def _error(f: Any, cause: str, place: Place | None = None) -> TraceError:
    inner = _innermost(f)
    code = getattr(inner if inspect.isroutine(inner) else type(inner).__call__, "__code__", None)
    definition = (code.co_filename, code.co_firstlineno) if code else None
    return trace_error(_name(f), cause, place or definition)
