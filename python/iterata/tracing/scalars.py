"""Numbers that record what is done to them."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from .errors import Refusal
from .graph import Graph

_PLAIN_REAL = (float, int, np.bool_, numbers.Real)
_ARRAY_ATTRIBUTES = {"all", "any", "astype", "clip", "item", "ndim", "shape", "size", "sum"}


class Scalar:
    """A number that depends on the state or the parameters."""

    __slots__ = ()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        from .arrays import call_ufunc

        return call_ufunc(ufunc, method, *inputs, **options)

    def __getattr__(self, name: str) -> Any:
        from .arrays import traced_array

        if name not in _ARRAY_ATTRIBUTES:
            raise AttributeError(f"a traced number has no attribute {name!r}")
        return getattr(traced_array(self), name)

    def __float__(self) -> NoReturn:
        raise Refusal("the state or a parameter goes into code that needs a plain number")

    def __index__(self) -> int:
        raise Refusal("the state or a parameter is used as an index or a count")

    def __hash__(self) -> NoReturn:
        raise Refusal("the state or a parameter is used as a key")

    def __repr__(self) -> str:
        return "<traced number>"

    def __format__(self, spec: str) -> str:
        return repr(self)

    def copy(self, memo: object = None) -> Scalar:
        return self

    __copy__ = __deepcopy__ = copy


def _operator(op: str, name: str) -> Callable[[Real, Any], Any]:
    reflected = name.startswith("__r")
    kind = compare if op in ("<", "<=", ">", ">=", "==", "!=") else apply

    def method(self: Real, other: Any) -> Any:
        if isinstance(other, (Real, *_PLAIN_REAL)):
            return kind(op, other, self) if reflected else kind(op, self, other)
        if is_complex(other) and hasattr(Complex, name):
            return getattr(Complex(self, 0.0), name)(other)
        return NotImplemented

    return method


def node_of(graph: Graph, value: Any) -> int:
    if isinstance(value, Real):
        if value.graph is not graph:
            raise Refusal("it uses a value kept from an earlier call")
        return value.node
    if not isinstance(value, _PLAIN_REAL):
        raise TypeError(f"a real number is needed here, not {value!r}")
    return graph.constant(float(value))


def apply(op: str, *operands: Any) -> Real:
    """Record an operation, at least one of whose operands is a Real."""
    for operand in operands:
        if isinstance(operand, Real):
            graph = operand.graph
            return Real(graph, graph.add(op, *[node_of(graph, each) for each in operands]))
    raise TypeError(f"{op} needs real numbers")


def compare(op: str, *operands: Any) -> Truth:
    result = apply(op, *operands)
    return Truth(result.graph, result.node)


class Real(Scalar):
    __slots__ = ("graph", "node")

    def __init__(self, graph: Graph, node: int) -> None:
        self.graph = graph
        self.node = node

    __add__, __radd__ = _operator("+", "__add__"), _operator("+", "__radd__")
    __sub__, __rsub__ = _operator("-", "__sub__"), _operator("-", "__rsub__")
    __mul__, __rmul__ = _operator("*", "__mul__"), _operator("*", "__rmul__")
    __truediv__, __rtruediv__ = _operator("/", "__truediv__"), _operator("/", "__rtruediv__")
    __floordiv__ = _operator("//", "__floordiv__")
    __rfloordiv__ = _operator("//", "__rfloordiv__")
    __mod__, __rmod__ = _operator("%", "__mod__"), _operator("%", "__rmod__")
    __pow__, __rpow__ = _operator("^", "__pow__"), _operator("^", "__rpow__")
    __lt__, __le__ = _operator("<", "__lt__"), _operator("<=", "__le__")
    __gt__, __ge__ = _operator(">", "__gt__"), _operator(">=", "__ge__")
    __eq__: Any = _operator("==", "__eq__")
    __ne__: Any = _operator("!=", "__ne__")
    __hash__ = Scalar.__hash__

    def __bool__(self) -> bool:
        return self.graph.decide(self.node)

    def __neg__(self) -> Real:
        return apply("neg", self)

    def __pos__(self) -> Real:
        return Real(self.graph, self.node)

    def __abs__(self) -> Real:
        return apply("abs", self)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    def __round__(self, digits: int | None = None) -> Any:
        if not digits:
            return apply("round", self)
        scale = 10.0 ** abs(digits)
        return round(self * scale) / scale if digits > 0 else round(self / scale) * scale

    conjugate = __pos__
    real = property(__pos__)
    imag = 0.0


def _logic(op: str) -> Callable[[Truth, Any], Any]:
    def method(self: Truth, other: Any) -> Any:
        return compare(op, self, other) if is_truth(other) else NotImplemented

    return method


class Truth(Real):
    """The result of a comparison."""

    __slots__ = ()

    __and__ = __rand__ = _logic("and")
    __or__ = __ror__ = _logic("or")
    __xor__ = __rxor__ = _logic("!=")

    def __invert__(self) -> Truth:
        return compare("not", self)

    def __index__(self) -> int:
        return int(bool(self))


def _complex_operator(function: Callable[[Any, Any], Any], reflected: bool = False) -> Any:
    def method(self: Complex, other: Any) -> Any:
        if not isinstance(other, (Scalar, numbers.Complex, np.bool_)):
            return NotImplemented
        z = Complex.of(other)
        return function(z, self) if reflected else function(self, z)

    return method


def _is(value: Any, constant: float) -> bool:
    return not isinstance(value, Scalar) and bool(value == constant)


# Promoting a real to a complex brings zeros and ones that the user never wrote. These drop them.
def _plus(a: Any, b: Any) -> Any:
    return b if _is(a, 0) else a if _is(b, 0) else a + b


def _minus(a: Any, b: Any) -> Any:
    return a if _is(b, 0) else -b if _is(a, 0) else a - b


def _times(a: Any, b: Any) -> Any:
    return 0.0 if _is(a, 0) or _is(b, 0) else b if _is(a, 1) else a if _is(b, 1) else a * b


class Complex(Scalar):
    """Two parts, each a Real or a float. The arithmetic takes CPython's steps, to round alike."""

    __slots__ = ("imag", "real")

    def __init__(self, real: Any, imag: Any) -> None:
        self.real = real
        self.imag = imag

    @staticmethod
    def of(value: Any) -> Complex:
        return Complex(value.real, value.imag)

    def _add(self, z: Complex) -> Complex:
        return Complex(_plus(self.real, z.real), _plus(self.imag, z.imag))

    def _subtract(self, z: Complex) -> Complex:
        return Complex(_minus(self.real, z.real), _minus(self.imag, z.imag))

    def _multiply(self, z: Complex) -> Complex:
        a, b, c, d = self.real, self.imag, z.real, z.imag
        return Complex(_minus(_times(a, c), _times(b, d)), _plus(_times(a, d), _times(b, c)))

    def _divide(self, z: Complex) -> Complex:
        a, b, c, d = self.real, self.imag, z.real, z.imag
        if _is(d, 0):
            return Complex(a / c, b / c)
        # Smith's method: scale by the larger part of the divisor.
        wide = abs(c) >= abs(d)
        large, small = select(wide, c, d), select(wide, d, c)
        ratio = small / large
        size = _plus(large, _times(small, ratio))
        a_scaled, b_scaled = _times(a, ratio), _times(b, ratio)
        real = select(wide, _plus(a, b_scaled), _plus(a_scaled, b))
        imag = select(wide, _minus(b, a_scaled), _minus(b_scaled, a))
        return Complex(real / size, imag / size)

    def _power(self, z: Complex) -> Any:
        n = z.real
        if not _is(z.imag, 0):
            return (z * self.log()).exp()
        if isinstance(n, Scalar) or n != int(n) or abs(n) > 100:
            return Complex.polar(abs(self) ** n, self.phase() * n)
        result, square = Complex(1.0, 0.0), self
        for bit in reversed(f"{abs(int(n)):b}"):
            if bit == "1":
                result *= square
            square *= square
        return result if n >= 0 else 1 / result

    def _equals(self, z: Complex) -> Any:
        return (self.real == z.real) & (self.imag == z.imag)

    __add__, __radd__ = _complex_operator(_add), _complex_operator(_add, True)
    __sub__, __rsub__ = _complex_operator(_subtract), _complex_operator(_subtract, True)
    __mul__, __rmul__ = _complex_operator(_multiply), _complex_operator(_multiply, True)
    __truediv__, __rtruediv__ = _complex_operator(_divide), _complex_operator(_divide, True)
    __pow__, __rpow__ = _complex_operator(_power), _complex_operator(_power, True)
    __eq__ = _complex_operator(_equals)
    __ne__ = _complex_operator(lambda w, z: (w.real != z.real) | (w.imag != z.imag))
    __hash__ = Scalar.__hash__

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __neg__(self) -> Complex:
        return Complex(-self.real, -self.imag)

    def __pos__(self) -> Complex:
        return self

    def __abs__(self) -> Any:
        return call("hypot", self.real, self.imag)

    def conjugate(self) -> Complex:
        return Complex(self.real, -self.imag)

    def phase(self) -> Any:
        return call("atan2", self.imag, self.real)

    @staticmethod
    def polar(radius: Any, angle: Any) -> Complex:
        return Complex(_times(radius, call("cos", angle)), _times(radius, call("sin", angle)))

    def exp(self) -> Complex:
        return Complex.polar(call("exp", self.real), self.imag)

    def log(self) -> Complex:
        return Complex(call("log", abs(self)), self.phase())


# So that np.isscalar, and a user's own checks, take the same branch as for plain numbers.
numbers.Real.register(Real)
numbers.Complex.register(Complex)


def is_complex(value: Any) -> bool:
    return isinstance(value, (Complex, complex, np.complexfloating))


def is_truth(value: Any) -> bool:
    return isinstance(value, (Truth, bool, np.bool_))


def truth(value: Any) -> Any:
    return value if is_truth(value) else value != 0


def call(name: str, *operands: Any) -> Any:
    """A function that `math` and the equations both have under this name."""
    if any(isinstance(operand, Real) for operand in operands):
        return apply(name, *operands)
    return getattr(math, name)(*operands)


def select(condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no`, without making two paths."""
    if not isinstance(condition, Real):
        return yes if condition else no
    if is_complex(yes) or is_complex(no):
        return Complex(select(condition, yes.real, no.real), select(condition, yes.imag, no.imag))
    graph = condition.graph
    node = graph.select(condition.node, node_of(graph, yes), node_of(graph, no))
    return (Truth if is_truth(yes) and is_truth(no) else Real)(graph, node)
