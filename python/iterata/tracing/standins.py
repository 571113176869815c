"""Stand-ins for the builtins and number types that would otherwise demand a plain number."""

import builtins
from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import cast, is_traced, lift, lower, traced_array
from .routines import unwrap
from .scalars import Complex, Real, Truth, apply, is_complex


class _StandIn(type):
    """The class of a type's stand-in, which still serves for `isinstance` and as a dtype."""

    original: type
    traced: type | None
    convert: Callable[..., Any]

    def __call__(cls, *args: Any, **options: Any) -> Any:
        return cls.convert(*args, **options)

    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, cls.original) or type(value) is cls.traced

    def __subclasscheck__(cls, other: type) -> bool:
        return issubclass(getattr(other, "original", other), cls.original)

    def __getattr__(cls, name: str) -> Any:
        return np.dtype(cls.original) if name == "dtype" else getattr(cls.original, name)


def _stand_in(original: type, convert: Callable[..., Any], traced: type | None = None) -> type:
    members = {"original": original, "convert": staticmethod(convert), "traced": traced}
    return _StandIn(original.__name__, (), members)


def _number_type(original: type, traced: type | None = None) -> type:
    def convert(*args: Any, **options: Any) -> Any:
        if not is_traced((args, list(options.values()))):
            return lift(original(*lower(args), **options))
        if traced is Complex:
            return _complex(*map(unwrap, args), **options)
        (value,) = args
        if is_complex(value) and original is not bool:
            raise TypeError(f"{original.__name__}() of a complex number")
        return unwrap(cast(traced_array(value), original))

    return _stand_in(original, convert, traced)


def _complex(real: Any = 0.0, imag: Any = 0.0) -> Any:
    return Complex.of(real) + 1j * Complex.of(imag)


def _type(*args: Any) -> Any:
    kind: Any = type(*args)
    return STAND_INS.get({Real: float, Truth: bool, Complex: complex}.get(kind, kind), kind)


def _extreme(name: str) -> Callable[..., Any]:
    def extreme(*args: Any, **options: Any) -> Any:
        values = [unwrap(value) for value in (args[0] if len(args) == 1 else args)]
        if len(values) > 1 and not options.get("key") and any(isinstance(v, Real) for v in values):
            return apply(name, *values)
        return getattr(builtins, name)(values, **options)

    return extreme


STAND_INS: dict[Any, Any] = {
    **{kind: _number_type(kind, Real) for kind in (float, np.float64, np.floating)},
    **{kind: _number_type(kind, Complex) for kind in (complex, np.complex128)},
    **{kind: _number_type(kind, Truth) for kind in (bool, np.bool_)},
    **{kind: _number_type(kind) for kind in (int, np.int64)},
    type: _stand_in(type, _type),
    min: _extreme("min"),
    max: _extreme("max"),
}
