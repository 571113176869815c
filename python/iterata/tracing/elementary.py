"""The elementary functions of traced numbers, under the names each library gives them."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from .scalars import Complex, Real, apply, call, compare, is_complex, is_truth, select, truth

Table = dict[str, Callable[..., Any]]


def _extreme(op: str, keeps_nan: bool) -> Callable[[Any, Any], Any]:
    def may_be_nan(value: Any) -> bool:
        return isinstance(value, Real) and not value.graph.is_leaf(value.node)

    def extreme(a: Any, b: Any) -> Any:
        # Python's min and max keep a NaN that comes first, and drop one that comes second.
        if may_be_nan(a) != may_be_nan(b) and may_be_nan(b) == keeps_nan:
            a, b = b, a
        return (compare if is_truth(a) and is_truth(b) else apply)(op, a, b)

    return extreme


_minimum, _maximum = _extreme("min", keeps_nan=True), _extreme("max", keeps_nan=True)


def _subtract(a: Any, b: Any) -> Any:
    if is_truth(a) and is_truth(b):
        raise TypeError("NumPy does not subtract booleans; convert them with astype(float)")
    return a - b


def _sin(z: Complex) -> Complex:
    x, y = z.real, z.imag
    return Complex(call("sin", x) * call("cosh", y), call("cos", x) * call("sinh", y))


def _cos(z: Complex) -> Complex:
    x, y = z.real, z.imag
    return Complex(call("cos", x) * call("cosh", y), -call("sin", x) * call("sinh", y))


def _tanh(z: Complex) -> Any:
    # Unlike sinh/cosh, this does not overflow.
    a, b = call("tanh", z.real), call("tan", z.imag)
    return Complex(a, b) / Complex(1.0, a * b)


_OF_COMPLEX: Table = {
    "exp": Complex.exp,
    "log": Complex.log,
    "sqrt": lambda z: Complex.polar(call("sqrt", abs(z)), z.phase() / 2),
    "sin": _sin,
    "cos": _cos,
    "tan": lambda z: -1j * _tanh(1j * z),
    "sinh": lambda z: -1j * _sin(1j * z),
    "cosh": lambda z: _cos(1j * z),
    "tanh": _tanh,
}


def _real_or_complex(name: str) -> Callable[[Any], Any]:
    return lambda x: _OF_COMPLEX[name](x) if is_complex(x) else apply(name, x)


def _direct(*names: str) -> Table:
    return {name: functools.partial(apply, name) for name in names}


_INVERSES = _direct("asin", "acos", "atan", "atan2", "asinh", "acosh", "atanh")
_SHARED: Table = {
    **_direct("floor", "ceil", "trunc", "fmod", "cbrt", "expm1", "log1p", "log2", "log10"),
    "exp2": lambda x: 2.0**x,
    "fabs": abs,
    "copysign": lambda x, y: select(y < 0, -abs(x), abs(x)),
    "degrees": lambda x: x * (180 / math.pi),
    "radians": lambda x: x * (math.pi / 180),
    "isnan": lambda x: x != x,
    "isinf": lambda x: abs(x) == math.inf,
    "isfinite": lambda x: abs(x) < math.inf,
}


def _hypot(*sides: Any) -> Any:
    return functools.reduce(functools.partial(call, "hypot"), sides[1:], abs(sides[0]))


MATH: Table = {
    **_direct(*_OF_COMPLEX, "erf"),
    **_INVERSES,
    **_SHARED,
    "log": lambda x, base=None: (
        call("log", x) if base is None else call("log", x) / call("log", base)
    ),
    "pow": operator.pow,
    "hypot": lambda *sides: call("hypot", *sides) if len(sides) == 2 else _hypot(*sides),
    "dist": lambda p, q: _hypot(*[a - b for a, b in zip(p, q, strict=True)]),
    "modf": lambda x: (x - apply("trunc", x), apply("trunc", x)),
    "fsum": sum,
    "prod": math.prod,
}


def _promoting(function: Callable[[Complex], Any]) -> Callable[[Any], Any]:
    return lambda z: function(Complex.of(z))


CMATH: Table = {
    **{name: _promoting(function) for name, function in _OF_COMPLEX.items()},
    "phase": _promoting(Complex.phase),
    "polar": _promoting(lambda z: (abs(z), z.phase())),
    "rect": Complex.polar,
}

UFUNCS: Table = {
    **{name: _real_or_complex(name) for name in _OF_COMPLEX},
    **{"arc" + name[1:]: function for name, function in _INVERSES.items()},
    **_SHARED,
    **_direct("sign", "hypot", "clip"),
    # NumPy keeps the sum and the product of two booleans boolean.
    "add": lambda a, b: a | b if is_truth(a) and is_truth(b) else a + b,
    "multiply": lambda a, b: a & b if is_truth(a) and is_truth(b) else a * b,
    "subtract": _subtract,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "divmod": divmod,
    "power": operator.pow,
    "float_power": operator.pow,
    "negative": operator.neg,
    "positive": operator.pos,
    "absolute": abs,
    "rint": round,
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "conjugate": lambda x: x.conjugate(),
    "deg2rad": _SHARED["radians"],
    "rad2deg": _SHARED["degrees"],
    "minimum": _minimum,
    "maximum": _maximum,
    "fmin": _extreme("min", keeps_nan=False),
    "fmax": _extreme("max", keeps_nan=False),
    "heaviside": lambda x, at_zero: select(x > 0, 1, select(x < 0, 0, at_zero)),
    "logaddexp": lambda a, b: _maximum(a, b) + call("log1p", call("exp", -abs(a - b))),
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "logical_and": lambda a, b: truth(a) & truth(b),
    "logical_or": lambda a, b: truth(a) | truth(b),
    "logical_xor": lambda a, b: truth(a) ^ truth(b),
    "logical_not": lambda a: ~truth(a),
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "invert": operator.invert,
}
