"""The map: equations, parameter values and a start."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from iterata import _core
from iterata.arguments import by_name, numbers_by_name, show, text, vector
from iterata.callback import Callbacks, missing

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Floats, Integers, Start
    from iterata.callback import Borders


class Description(TypedDict):
    """A map as plain data. A callback has no equations, and a value not given is None."""

    name: str
    equations: str | None
    x0: dict[str, float | None]
    params: dict[str, float | None]


class Map:
    """An iterated map, from equation text or from a Python function. It never changes.

    >>> henon = Map("x' = 1 - a*x^2 + y; y' = b*x", params={"a": 1.4, "b": 0.3}, x0=(0.1, 0.1))

    A function takes the state as positional arguments and the parameters as keyword-only ones, and
    is traced into equations. `x0` is a sequence, or a dict by name. A parameter with no value here
    must get one from a sweep.
    """

    __slots__ = ("_callbacks", "_core")
    _core: _core.Map
    _callbacks: Callbacks | None

    def __init__(
        self,
        definition: str | Callable[..., Any],
        params: Mapping[str, float] | None = None,
        x0: Start | None = None,
        *,
        name: str | None = None,
    ) -> None:
        if isinstance(definition, str):
            core = _core.Map.declare(text("the equations", definition), [])
            core = core.with_name(_name_of(None, name))
        elif callable(definition) and not isinstance(definition, Map):
            from iterata.tracing import trace_function

            traced = trace_function(definition)
            core = _core.Map.declare(traced.equations, traced.parameters)
            core = core.with_name(_name_of(definition, name))
            core = core.with_params(numbers_by_name("params", traced.defaults))
        else:
            raise TypeError(f"a map is equation text or a function, not {show(definition)}")
        self._core = _started(_with_params(core, params), x0)
        self._callbacks = None

    @classmethod
    def from_vector(
        cls,
        f: Callable[..., Any],
        x0: ArrayLike,
        params: Mapping[str, float] | None = None,
        *,
        name: str | None = None,
    ) -> Map:
        """Traces `f(u, p)` on arrays, with `p` in the order of `params`.

        It may be a numba function. The variables are `u0`, `u1`, ...
        """
        from iterata.tracing import trace_vector

        variables, parameters = _vector_names(f, x0, params)
        core = _core.Map.declare(trace_vector(f, len(variables), parameters).equations, parameters)
        return from_core(_started(_with_params(core.with_name(_name_of(f, name)), params), x0))

    @classmethod
    def from_callback(
        cls,
        f: Callable[..., Any],
        x0: ArrayLike,
        params: Mapping[str, float] | None = None,
        jacobian: Callable[..., Any] | None = None,
        *,
        borders: Borders = None,
        name: str | None = None,
    ) -> Map:
        """Calls `f(u, p)` at every step: slower, on one thread, but it can hold any code.

        Without `jacobian(u, p)`, derivatives are finite differences. `borders` tells `cycles` and
        `follow` where the map changes formula: smooth functions `g(u, p)` that are zero there, as a
        list, a dict by name, or one function that returns them all.
        """
        variables, parameters = _vector_names(f, x0, params)
        d = len(variables)
        plain = _core.Map.from_callback(missing, None, None, [], variables, parameters)
        inputs = np.array(_started(_with_params(plain, params), x0).inputs)
        callbacks = Callbacks.of(f, jacobian, borders, inputs[:d], inputs[d:])
        core = _core.Map.from_callback(*callbacks, variables, parameters)
        core = _started(_with_params(core.with_name(_name_of(f, name)), params), x0)
        return from_core(core, callbacks)

    @property
    def name(self) -> str:
        """For titles and messages; empty for a map from text that was given none."""
        return self._core.name

    @property
    def equations(self) -> str | None:
        """The equation text; None for a callback."""
        return self._core.equations or None

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self._core.variables)

    @property
    def dimension(self) -> int:
        return self._core.dimension

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of all parameters, with or without values."""
        return tuple(self._core.parameters)

    @property
    def params(self) -> dict[str, float]:
        """The parameters that have values."""
        values = zip(self.parameters, self._core.inputs[self.dimension :], strict=True)
        return {name: value for name, value in values if not math.isnan(value)}

    @property
    def x0(self) -> tuple[float, ...] | None:
        """The start, with NaN for a variable that has none; None if none has."""
        start = tuple(self._core.inputs[: self.dimension])
        return None if all(map(math.isnan, start)) else start

    @property
    def angles(self) -> tuple[str, ...]:
        """The variables whose whole equation is a `mod`. Their distances wrap."""
        return tuple(self._core.angles)

    @property
    def borders(self) -> tuple[str, ...]:
        """Each comparison, abs, min, max, floor and mod that depends on the state."""
        return tuple(self._core.borders)

    def with_params(self, params: Mapping[str, float] | None = None, /, **values: float) -> Map:
        """The same map with other parameter values. It shares this one's compiled code."""
        return from_core(_with_params(_with_params(self._core, params), values), self._callbacks)

    def with_x0(self, x0: Start | None) -> Map:
        """The same map with another start. A dict may name only some of the variables."""
        return self if x0 is None else from_core(_started(self._core, x0), self._callbacks)

    def __call__(self, state: ArrayLike) -> Floats:
        """The next state."""
        return self._core.step(vector("the state", state))

    def jacobian(self, state: ArrayLike) -> Floats:
        """The exact Jacobian; on a border, that of the branch which gives the value."""
        return self._core.jacobian(vector("the state", state))

    def region(self, state: ArrayLike) -> Integers:
        """For each of `borders`, a whole number that changes only where the state crosses it."""
        return self._core.region(vector("the state", state)).astype(np.int64)

    def describe(self) -> Description:
        """The map as plain data, which `from_description` turns back into it."""
        values = [None if math.isnan(value) else value for value in self._core.inputs]
        return {
            "name": self.name,
            "equations": self.equations,
            "x0": dict(zip(self.variables, values, strict=False)),
            "params": dict(zip(self.parameters, values[self.dimension :], strict=True)),
        }

    @classmethod
    def from_description(cls, description: Description) -> Map:
        """A callback comes back with its names and values, but cannot be run."""
        return rebuild(description, None)

    def __reduce__(self) -> tuple[object, ...]:
        return rebuild, (self.describe(), self._callbacks)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Map) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash((self.name, self.equations))

    def __repr__(self) -> str:
        lines = (self.equations or "an opaque callback").strip().splitlines()
        shown = "; ".join(line.strip() for line in lines[:8]) + ("; ..." if len(lines) > 8 else "")
        name = f", name={self.name!r}" if self.name else ""
        return f"Map({shown!r}, params={self.params}, x0={show(self.x0)}{name})"


def core_of(map: Map) -> _core.Map:
    if not isinstance(map, Map):
        raise TypeError(
            f"the first argument must be a Map, not {show(map)}; make one with Map(...)"
        )
    return map._core


def callbacks_of(map: Map) -> Callbacks | None:
    return map._callbacks


def from_core(core: _core.Map, callbacks: Callbacks | None = None) -> Map:
    made = object.__new__(Map)
    made._core, made._callbacks = core, callbacks
    return made


def rebuild(description: Description, callbacks: Callbacks | None) -> Map:
    x0, params = description["x0"], description["params"]
    if description["equations"] is None:
        functions = callbacks or Callbacks(missing, None, None, ())
        core = _core.Map.from_callback(*functions, list(x0), list(params))
    else:
        core = _core.Map.declare(description["equations"], list(params))
    given = [{k: v for k, v in values.items() if v is not None} for values in (params, x0)]
    core = _started(_with_params(core.with_name(description["name"]), given[0]), given[1])
    return from_core(core, callbacks)


def _with_params(core: _core.Map, params: Mapping[str, float] | None) -> _core.Map:
    return core if params is None else core.with_params(numbers_by_name("params", params))


def _started(core: _core.Map, x0: Start | None) -> _core.Map:
    if x0 is None:
        return core
    if isinstance(x0, Mapping):
        return core.with_start_of(numbers_by_name("x0", x0))
    return core.with_start(vector("x0", x0).tolist())


def _vector_names(
    f: object, x0: ArrayLike, params: Mapping[str, float] | None
) -> tuple[list[str], Sequence[str]]:
    if not callable(f):
        raise TypeError(f"f must be a function of (u, p), not {show(f)}")
    variables = [f"u{i}" for i in range(len(vector("x0", x0)))]
    if not variables:
        raise ValueError("x0 is empty; it needs a value for each variable")
    return variables, [] if params is None else list(by_name("params", params))


def _name_of(function: object, given: str | None) -> str:
    if given is not None:
        return text("name", given)
    name = str(getattr(function, "__name__", ""))
    return name if name.isidentifier() else ""
