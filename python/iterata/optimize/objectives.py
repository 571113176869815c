"""Each kind of objective, made ready for the core."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from iterata import _core
from iterata.arguments import floats, numbers_by_name, show, text

if TYPE_CHECKING:
    from iterata.arguments import Floats
    from iterata.optimize.box import Box

    type Function = Callable[[Floats], Any]


class Pool(Protocol):
    """An executor of concurrent.futures, or a pool of multiprocessing."""

    def map(self, function: Callable[[Any], Any], points: Iterable[Any], /) -> Iterable[Any]: ...


def named_by(equations: str, box: Box, params: Mapping[str, float] | None) -> Box:
    """Bounds without names go to the text's unknowns, in alphabetical order."""
    if box.names:
        return box
    fixed = dict(_values(params))
    unknowns = _core.Objective.unknowns(text("the objective", equations))
    names = tuple(name for name in unknowns if name not in fixed)
    if len(names) != len(box.ends):
        raise ValueError(
            f"bounds has length {len(box.ends)}, but the objective's unknowns are "
            f"{show(list(names))}; give each bounds, or a value in params"
        )
    return replace(box, names=names)


def from_text(
    equations: str, box: Box, params: Mapping[str, float] | None, execution: _core.Execution
) -> _core.Objective:
    for name in box.names:
        if not name.isidentifier():
            raise ValueError(f"bounds names {name!r}; a variable's name is a word, such as x or k1")
    equations = text("the objective", equations)
    return _core.Objective.parse(equations, box.names, _values(params), execution)


def from_trace(f: Function, box: Box, execution: _core.Execution) -> _core.Objective:
    """The tracer follows maps, so `f` becomes the first equation of one."""
    from iterata.tracing import TraceError, trace_vector
    from iterata.tracing.errors import CALLBACK

    padding = (0.0,) * (len(box.ends) - 1)

    @functools.wraps(f, updated=())
    def as_map(u: Floats, p: Floats) -> tuple[Any, ...]:
        return (f(u), *padding)

    try:
        traced = trace_vector(as_map, len(box.ends), ())
    except TraceError as error:
        advice = "Without trace=True the function runs as it is, but more slowly."
        raise TraceError(str(error).replace(CALLBACK, advice)) from error.__cause__
    map = _core.Map.declare(traced.equations, ())
    return _core.Objective.of(map, f"{traced.variables[0]}'", execution)


def from_callable(
    f: Function, jac: Function | bool | None, vectorized: bool, pool: Pool | None, threaded: bool
) -> _core.Objective:
    if not (jac is None or jac is True or callable(jac)):
        raise TypeError(
            f"jac must be a function that returns the gradient, or True, not {show(jac)}"
        )
    if pool is not None and not callable(getattr(pool, "map", None)):
        raise TypeError(f"pool must have a method map, as an executor has, not {show(pool)}")
    value = functools.partial(_value_alone, f) if jac is True else f
    gradient = None if jac is None else functools.partial(_with_gradient, f, jac, vectorized)
    if pool is not None:
        return _core.Objective.vectorized(functools.partial(_pooled, pool, value), gradient, False)
    if vectorized:
        return _core.Objective.vectorized(functools.partial(_batch, value), gradient, threaded)
    return _core.Objective.pointwise(value, _one_number, gradient, threaded)


def _values(params: Mapping[str, float] | None) -> list[tuple[str, float]]:
    return [] if params is None else numbers_by_name("params", params)


def _one_number(value: object) -> float:
    array = floats("the result of the objective", value)
    if array.size != 1:
        raise ValueError(f"the objective returned shape {array.shape}; it must return one number")
    return float(array.item())


def _batch(f: Function, points: Floats) -> Floats:
    count, shape = len(points), points.shape
    values = floats("the result of the objective", f(points))
    if values.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"the objective returned shape {values.shape} for points of shape {shape}; "
            f"with vectorized=True it must return shape ({count},), a value for each row"
        )
    return values.reshape(count)


def _pooled(pool: Pool, f: Function, points: Floats) -> Floats:
    return np.array([_one_number(value) for value in pool.map(f, list(points))])


def _pair(f: Function, x: Floats) -> tuple[object, object]:
    both = f(x)
    if not isinstance(both, tuple | list) or len(both) != 2:
        raise TypeError(
            f"with jac=True the objective must return (value, gradient), not {show(both)}"
        )
    return both[0], both[1]


def _value_alone(f: Function, x: Floats) -> object:
    return _pair(f, x)[0]


def _with_gradient(
    f: Function, jac: Function | bool, vectorized: bool, x: Floats
) -> tuple[float, Floats]:
    point = x[np.newaxis] if vectorized else x
    value, slopes = (f(point.copy()), jac(point)) if callable(jac) else _pair(f, point)
    return _one_number(value), floats("the gradient", slopes).reshape(-1)
