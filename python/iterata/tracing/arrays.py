"""NumPy arrays of traced numbers, and ufuncs on them."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .elementary import UFUNCS
from .errors import Refusal
from .scalars import Complex, Real, Scalar, Truth, apply, is_complex, is_truth, select, truth

Array = np.ndarray[Any, np.dtype[Any]]

# Larger arrays of constants stay as they are: no graph could use all their entries.
_LARGEST_LIFTED = 1 << 20


class TracedArray(Array):
    """An array of objects that stands for an array of doubles, so any entry can be traced."""

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **options: Any) -> Any:
        return call_ufunc(ufunc, method, *inputs, **options)

    def __getitem__(self, index: Any) -> Any:
        return super().__getitem__(_plain_index(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        value = objects(value)[()]
        if self.size and not is_truth(self.flat[0]) and any(map(is_truth, objects(value).flat)):
            value = cast(value, float)
        if _is_traced_mask(index) and np.shape(index) == self.shape and np.ndim(value) == 0:
            index, value = ..., elementwise(select, index, value, self)
        super().__setitem__(_plain_index(index), value)

    def _part(self, name: str) -> Any:
        if name == "real" and not any(map(is_complex, self.flat)):
            return self
        return read_only(elementwise(operator.attrgetter(name), self))

    real: Any = property(lambda self: self._part("real"))
    imag: Any = property(lambda self: self._part("imag"))

    def astype(self, dtype: Any, *args: Any, **options: Any) -> Any:
        return cast(self.copy(), dtype)

    def round(self, decimals: Any = 0, out: Any = None) -> Any:
        return np.positive(elementwise(lambda x: _round(x, decimals), self), out=out)

    def dot(self, other: Any) -> Any:  # type: ignore[override]
        return dot(self, other)


def is_traced(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        kinds = set(map(type, value.flat)) if value.dtype == object else ()
        return any(issubclass(kind, Scalar) for kind in kinds)
    if isinstance(value, list | tuple):
        return any(map(is_traced, value))
    return isinstance(value, Scalar)


def objects(value: Any) -> Array:
    """`value` as a base-class array of objects, on which NumPy does not call back."""
    if isinstance(value, np.ndarray) and type(value) not in (np.ndarray, TracedArray):
        raise Refusal(f"only plain arrays can be traced, not a {type(value).__name__}")
    if isinstance(value, list | tuple) and value:
        return np.stack([objects(item) for item in value])
    return np.asarray(value, dtype=object)


def traced_array(value: Any) -> TracedArray:
    return value if isinstance(value, TracedArray) else objects(value).view(TracedArray)


def read_only(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    return value


def lift(value: Any) -> Any:
    """Make the arrays that a library returned able to hold traced numbers."""
    if type(value) in (list, tuple):
        return type(value)(map(lift, value))
    if type(value) is not np.ndarray:
        return value
    if value.dtype in (float, complex) and value.size <= _LARGEST_LIFTED:
        value = np.fromiter(value.flat, object, value.size).reshape(value.shape)
    return value.view(TracedArray) if value.dtype == object else value


def lower(value: Any) -> Any:
    """Undo `lift`, for arrays that hold only constants."""
    if type(value) in (list, tuple):
        return type(value)(map(lower, value))
    if not isinstance(value, TracedArray):
        return value
    if value.dtype != object:
        return np.asarray(value)
    plain = np.array(value.tolist()).reshape(value.shape)
    return plain.astype(float) if plain.dtype.kind == "i" else plain


def elementwise(function: Callable[..., Any], *operands: Any) -> Any:
    return lift(np.frompyfunc(function, len(operands), 1)(*map(objects, operands)))


def cast(value: Any, dtype: Any) -> Any:
    """Convert the entries as NumPy would. An array that needs no change is not copied."""
    if dtype is None or (kind := np.dtype(dtype)) == np.dtype(object):
        return value
    if not is_traced(value):
        return lift(np.asarray(lower(value)).astype(kind)[()])
    if kind == np.dtype(float):
        if not any(is_truth(x) or is_complex(x) for x in objects(value).flat):
            return value
        return elementwise(lambda x: x.real, value)
    if kind == np.dtype(complex):
        if all(map(is_complex, objects(value).flat)):
            return value
        return elementwise(lambda x: Complex.of(x) if is_traced(x) else complex(x), value)
    if kind == np.dtype(bool):
        return elementwise(truth, value)
    if kind in (np.dtype(np.int64), np.dtype(np.int32)):
        return elementwise(_truncate, value)
    raise Refusal(f"equations work in float64, not {kind}")


def _native(x: Any) -> Any:
    """A Python number for a NumPy scalar, whose operators would lead back to the ufunc."""
    return x.item() if isinstance(x, np.generic) else x


def _truncate(x: Any) -> Any:
    return +x if isinstance(x, Truth) else apply("trunc", x) if is_traced(x) else int(x)


def _round(x: Any, decimals: int) -> Any:
    return round(x, decimals) if is_traced(x) else np.round(x, decimals)


def _is_traced_mask(index: Any) -> bool:
    return isinstance(index, np.ndarray) and is_traced(index) and all(map(is_truth, index.flat))


def _plain_index(index: Any) -> Any:
    if isinstance(index, tuple):
        return tuple(map(_plain_index, index))
    if not is_traced(index):
        return lower(index)
    if _is_traced_mask(index):
        # The size of the selection depends on each entry, so each makes two paths.
        return np.asarray(index, dtype=bool)
    raise Refusal("the state or a parameter is used as an index")


def _pairwise_sum(terms: list[Any]) -> Any:
    """Add in the order NumPy does, so that the rounding is the same."""
    count = len(terms)
    if count > 128:
        half = count // 16 * 8
        return _pairwise_sum(terms[:half]) + _pairwise_sum(terms[half:])
    if count >= 8:
        whole = count // 8 * 8
        s = [functools.reduce(operator.add, terms[lane:whole:8]) for lane in range(8)]
        terms = [((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7])), *terms[whole:]]
    return functools.reduce(operator.add, terms)


def _sum(array: Array, axis: Any = 0, keepdims: bool = False, **options: Any) -> Any:
    if options or not (axis is None or axis in (-1, array.ndim - 1)):
        add = np.frompyfunc(operator.add, 2, 1, identity=0)
        return add.reduce(array, axis, keepdims=keepdims, **options)
    kept = () if axis is None else array.shape[:-1]
    sums = np.empty(kept, object)
    for row in np.ndindex(kept):
        sums[row] = +_pairwise_sum(array[(*row, ...)].ravel().tolist())
    return sums.reshape(kept + (1,) * (array.ndim - len(kept))) if keepdims else sums[()]


def _inner(left: Array, right: Array) -> Any:
    # Coupling matrices are mostly zeros and ones, which would swell the graph and its derivatives.
    terms = []
    for pair in zip(left.tolist(), right.tolist(), strict=True):
        a, b = pair[::-1] if isinstance(pair[0], Scalar) else pair
        if isinstance(a, Scalar):
            terms.append(b * a)
        elif a != 0:
            terms.append(+b if a == 1 and isinstance(b, Real) else _native(a) * b)
    return functools.reduce(operator.add, terms) if terms else 0.0


def dot(a: Any, b: Any) -> Any:
    if not is_traced((a, b)):
        return lift(np.dot(lower(a), lower(b)))
    a, b = objects(a), objects(b)
    if not (0 < a.ndim <= 2 and 0 < b.ndim <= 2):
        return lift(np.dot(a, b))
    if a.shape[-1] != b.shape[0]:
        raise ValueError(f"shapes {a.shape} and {b.shape} are not aligned")
    entries = [[_inner(row, column) for column in np.atleast_2d(b.T)] for row in np.atleast_2d(a)]
    return lift(np.array(entries, dtype=object).reshape(a.shape[:-1] + b.shape[1:])[()])


def _traced_ufunc(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], **options: Any) -> Any:
    name = ufunc.__name__
    if method == "at":
        operands = [objects(inputs[0]), _plain_index(inputs[1]), *map(objects, inputs[2:])]
    elif method == "reduceat":
        operands = [objects(inputs[0]), inputs[1]]
    else:
        operands = [objects(value) for value in inputs]
    if name == "matmul":
        return dot(*operands) if {a.ndim for a in operands} <= {1, 2} else np.matmul(*operands)
    if name == "add" and method == "reduce":
        return _sum(operands[0], **options)
    # Other libraries have ufuncs too, some with NumPy's names and other meanings.
    if name not in UFUNCS or (name != "clip" and getattr(np, name) is not ufunc):
        raise Refusal(f"equations have no counterpart of {name}")
    traced = operator.add if name == "add" and method == "accumulate" else UFUNCS[name]

    def scalar(*values: Any) -> Any:
        return traced(*map(_native, values)) if is_traced(values) else ufunc(*values)

    function = np.frompyfunc(scalar, ufunc.nin, ufunc.nout, identity=ufunc.identity)
    return getattr(function, method)(*operands, **options)


def call_ufunc(ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
    out = options.pop("out", None)
    out = out[0] if isinstance(out, tuple) else out
    if method == "__call__" and len(inputs) > ufunc.nin:
        *operands, out = inputs
        inputs = tuple(operands)
    dtype = options.pop("dtype", None)
    options.pop("casting", None)
    mask = options.pop("where", True)
    if method == "reduce" and mask is not True:
        options["where"], mask = _plain_index(mask), True
    if method == "at" and not inputs[0].flags.writeable:
        raise ValueError("assignment destination is read-only")

    if is_traced(inputs) or (method == "at" and isinstance(inputs[0], TracedArray)):
        result = cast(lift(_traced_ufunc(ufunc, method, inputs, **options)), dtype)
    else:
        if dtype is not None and np.dtype(dtype) != np.dtype(object):
            options["dtype"] = dtype
        result = lift(getattr(ufunc, method)(*lower(inputs), **options))

    if not isinstance(out, np.ndarray):
        return result
    out[...] = result if mask is True else elementwise(select, mask, result, out)
    return out
