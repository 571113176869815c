"""Prepares a user's opaque function for the core to call."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from iterata.arguments import floats, show, text

if TYPE_CHECKING:
    from iterata.arguments import Floats

type Function = Callable[..., Any]
type Borders = Function | Sequence[Function] | Mapping[str, Function] | None

# The two ways in which the math module words its domain errors.
_DOMAIN_ERRORS = ("math domain error", "expected a ")


@dataclass(frozen=True)
class Guarded:
    """Calls `f(u, p)`. Where `math` would raise it gives what the same equations give as text."""

    function: Function
    role: str
    shape: tuple[int, ...]

    def __call__(self, state: Floats, parameters: Floats) -> Floats:
        try:
            result = self.function(state, parameters)
        except OverflowError:
            return np.full(self.shape, np.inf)
        except ValueError as error:
            if not str(error).startswith(_DOMAIN_ERRORS):
                raise
            return np.full(self.shape, np.nan)
        values = floats(f"the result of the {self.role}", result)
        if values.size != math.prod(self.shape):
            raise ValueError(
                f"the {self.role} returned shape {values.shape}; "
                f"for this x0 it must return shape {self.shape}"
            )
        return values

    def require_repeatable(self, state: Floats, parameters: Floats) -> None:
        first, *others = (self(state.copy(), parameters.copy()) for _ in range(4))
        if not all(np.array_equal(first, other, equal_nan=True) for other in others):
            raise ValueError(
                f"the {self.role} gives different results for the same state, so it draws random "
                "numbers or keeps hidden state, and its exponents would be wrong; "
                "make everything that changes a variable of the map"
            )


@dataclass(frozen=True)
class _Together:
    """Several functions as one. Unlike a closure, it pickles."""

    functions: tuple[Function, ...]

    def __call__(self, state: Floats, parameters: Floats) -> Floats:
        return np.hstack([function(state.copy(), parameters) for function in self.functions])


class Callbacks(NamedTuple):
    step: Function
    jacobian: Function | None
    borders: Function | None
    border_names: tuple[str, ...]

    @classmethod
    def of(
        cls, step: Function, jacobian: Function | None, borders: Borders, state: Floats, p: Floats
    ) -> Callbacks:
        """Guards the user's functions, and tries each at the start."""
        if jacobian is not None and not callable(jacobian):
            raise TypeError(f"jacobian must be a function of (u, p), not {show(jacobian)}")
        d, names = len(state), _border_names(borders, state, p)
        if isinstance(borders, Mapping | Sequence):
            borders = _Together(
                tuple(borders.values() if isinstance(borders, Mapping) else borders)
            )
        guarded = (
            Guarded(step, "callback", (d,)),
            None if jacobian is None else Guarded(jacobian, "jacobian", (d, d)),
            Guarded(borders, "borders", (len(names),)) if borders and names else None,
        )
        for function in filter(None, guarded):
            function.require_repeatable(state, p)
        return cls(*guarded, names)


def _border_names(borders: Borders, state: Floats, parameters: Floats) -> tuple[str, ...]:
    if borders is None:
        return ()
    functions = list(borders.values()) if isinstance(borders, Mapping) else borders
    if callable(functions):
        count = np.size(functions(state.copy(), parameters.copy()))
    elif isinstance(functions, Sequence) and all(map(callable, functions)):
        count = len(functions)
    else:
        raise TypeError(f"borders must be functions of (u, p), not {show(borders)}")
    if isinstance(borders, Mapping):
        return tuple(text("a name in borders", name) for name in borders)
    return tuple(f"border {i}" for i in range(count))


def missing(state: Floats, parameters: Floats) -> Floats:
    """Stands for the callback of a map that was read from a file."""
    raise ValueError(
        "this map was an opaque callback, which files do not hold; "
        "make it again with Map.from_callback to compute with it"
    )
