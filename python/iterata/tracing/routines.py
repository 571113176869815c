"""Stand-ins for the functions of NumPy and other numerical libraries."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import (
    TracedArray,
    call_ufunc,
    cast,
    dot,
    elementwise,
    is_traced,
    lift,
    lower,
    objects,
    traced_array,
)
from .elementary import CMATH, MATH, Table
from .errors import Refusal
from .scalars import Scalar, is_complex, is_truth, select

# NumPy's own code is right for arrays of objects in these. Much of the rest looks at the dtype
# and would go wrong quietly, so it is refused.
_REARRANGING = """
    append array_split atleast_1d atleast_2d block broadcast_arrays broadcast_to column_stack
    concatenate convolve copyto correlate cross delete diag diagonal einsum expand_dims
    fill_diagonal flip fliplr flipud hstack inner insert isscalar kron meshgrid moveaxis ndim outer
    pad polyval ravel repeat reshape roll shape size split squeeze stack swapaxes take tensordot
    tile trace transpose tril triu vstack
"""
_ON_FIRST_ARGUMENT = """
    all amax amin any argmax argmin argsort around average copy cumprod cumsum diff imag max mean
    min prod ptp real round sort std sum trapezoid var
"""


def _of_one_type(value: Any, dtype: Any) -> Any:
    """In an array, a comparison beside a number is a number, and a real beside a complex is one."""
    mixed = isinstance(value, np.ndarray) and is_traced(value)
    if dtype is None and mixed and not all(map(is_truth, value.flat)):
        dtype = complex if any(map(is_complex, value.flat)) else float
    return cast(value, dtype)


def _array(value: Any, dtype: Any = None, *, copy: Any = True, ndmin: int = 0, **_: Any) -> Any:
    array = traced_array(value)
    if ndmin > array.ndim:
        array = traced_array(array.reshape((1,) * (ndmin - array.ndim) + array.shape))
    return _of_one_type(array.copy() if copy else array, dtype)


def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return _array(np.broadcast_to(objects(fill_value), shape), dtype)


def _like(make: Callable[..., Any]) -> Callable[..., Any]:
    def like(model: Any, *args: Any, **options: Any) -> Any:
        kind = bool if is_traced(model) and all(map(is_truth, objects(model).flat)) else float
        return make(np.zeros(np.shape(model), kind), *args, **options)

    return like


def _clip(a: Any, a_min: Any = None, a_max: Any = None, out: Any = None, **bounds: Any) -> Any:
    low, high = bounds.pop("min", a_min), bounds.pop("max", a_max)
    return traced_array(a).clip(low, high, out=out, **bounds)


def _select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = elementwise(select, condition, choice, default)
    return default


def _piecewise(x: Any, condlist: Any, funclist: Any) -> Any:
    conditions = [condlist] if isinstance(condlist, Scalar) else list(condlist)
    if np.ndim(x) and not np.ndim(conditions[0]):
        conditions = [condlist]
    values = [piece(x) if callable(piece) else piece for piece in funclist]
    default = values.pop() if len(values) > len(conditions) else 0.0
    # Here the last true condition wins.
    return _select(conditions[::-1], values[::-1], default)


def _interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    x = traced_array(x)
    conditions, lines = [x < xp[0]], [fp[0] if left is None else left]
    for i in range(len(xp) - 1):
        conditions.append(x < xp[i + 1])
        lines.append((fp[i + 1] - fp[i]) / (xp[i + 1] - xp[i]) * (x - xp[i]) + fp[i])
    return _select(
        conditions, lines, fp[-1] if right is None else _select([x > xp[-1]], [right], fp[-1])
    )


def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x = traced_array(x)
    over: dict[str, Any] = {"axis": axis, "keepdims": keepdims}
    if ord is not None and not (x.ndim == 1 or isinstance(axis, int)):
        raise Refusal(f"equations have no counterpart of the matrix norm {ord!r}")
    if ord is None or ord == 2:
        return np.sqrt((x.conj() * x).real.sum(**over))
    if ord in (np.inf, -np.inf):
        return abs(x).max(**over) if ord > 0 else abs(x).min(**over)
    if ord in (0, 1):
        return (abs(x) if ord else x != 0).sum(**over)
    return (abs(x) ** ord).sum(**over) ** (1 / ord)


def _unchanged(function: Callable[..., Any]) -> Callable[..., Any]:
    def routine(*args: Any, **options: Any) -> Any:
        dtype = options.pop("dtype", None)
        return _of_one_type(function(*args, **options), dtype)

    return routine


def _on_array(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda a, *args, **options: function(traced_array(a), *args, **options)


_NUMPY: Table = {
    **{name: _unchanged(getattr(np, name)) for name in _REARRANGING.split()},
    **{n: _on_array(getattr(np, n)) for n in _ON_FIRST_ARGUMENT.split() if hasattr(np, n)},
    **dict.fromkeys(
        ["asarray", "asanyarray", "ascontiguousarray"], functools.partial(_array, copy=False)
    ),
    "array": _array,
    "full": _full,
    "full_like": lambda a, fill_value, dtype=float: _full(np.shape(a), fill_value, dtype),
    "zeros_like": _like(np.zeros_like),
    "ones_like": _like(np.ones_like),
    "empty_like": _like(np.empty_like),
    "where": lambda condition, x, y: elementwise(select, condition, x, y),
    "select": _select,
    "piecewise": _piecewise,
    "interp": _interp,
    "clip": _clip,
    "count_nonzero": lambda a, axis=None: (traced_array(a) != 0).sum(axis),
    "angle": lambda z: elementwise(CMATH["phase"], z),
    "dot": dot,
    "norm": _norm,
}
_TABLES = {"numpy": _NUMPY, "math": MATH, "cmath": CMATH}


class Routine:
    """A library's function: itself on constants, and its traced counterpart on anything else."""

    def __init__(self, function: Any, module: str) -> None:
        self._function = function
        self._module = module
        self.__name__: str = getattr(function, "__name__", "")

    def __getattr__(self, name: str) -> Any:
        if name in ("reduce", "accumulate", "reduceat", "outer", "at"):
            return functools.partial(call_ufunc, self._function, name)
        return getattr(self._function, name)

    def __call__(self, *args: Any, **options: Any) -> Any:
        if isinstance(self._function, np.ufunc):
            return call_ufunc(self._function, "__call__", *args, **options)
        if self.__name__ in ("fsum", "prod") and self._module == "math":
            args = (list(args[0]), *args[1:])
        if not is_traced((args, list(options.values()))):
            return self._on_constants(args, options)
        if self._module in ("math", "cmath"):
            args = tuple(map(unwrap, args))
        # np.emath.sqrt and np.polynomial's polyval share only a name with what the table has.
        home = {"numpy": np.linalg if self.__name__ == "norm" else np}.get(self._module)
        traced = _TABLES.get(self._module, {}).get(self.__name__)
        if traced is None or (home and getattr(home, self.__name__) is not self._function):
            raise Refusal(f"equations have no counterpart of {self._module}'s {self.__name__}")
        return _blank_if_empty(self.__name__, lift(traced(*args, **options)))

    def _on_constants(self, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
        plain = lower(args)
        result = self._function(*plain, **{key: lower(value) for key, value in options.items()})
        # A change in place, or a view, has to be of the user's array and not of its plain copy.
        first = result[0] if isinstance(result, list | tuple) and result else result
        in_place = result is None or isinstance(options.get("out"), TracedArray)
        if args and isinstance(args[0], TracedArray):
            viewed = isinstance(first, np.ndarray) and np.may_share_memory(first, plain[0])
            if in_place or viewed:
                result = _NUMPY.get(self.__name__, self._function)(*args, **options)
        return _blank_if_empty(self.__name__, lift(result))


def _blank_if_empty(name: str, result: Any) -> Any:
    """Keep whatever was in memory out of the equations."""
    if name in ("empty", "empty_like") and isinstance(result, TracedArray):
        result.fill(np.nan)
    return result


def unwrap(value: Any) -> Any:
    """The number in an array of no dimensions."""
    return value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value
