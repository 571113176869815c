"""Prepares a user's opaque function for the core to call."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.arguments import floats

if TYPE_CHECKING:
    from iterata.arguments import Floats

# How the math module words its domain errors, before and from Python 3.14.
_DOMAIN_ERRORS = ("math domain error", "expected a ")


@dataclass(frozen=True)
class Guarded:
    """Calls `f(u, p)`. Where `math` would raise it gives what the same equations give as text."""

    function: Callable[..., Any]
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
        if values.size != self.shape[0] ** len(self.shape):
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


def missing(state: Floats, parameters: Floats) -> Floats:
    """Stands for the callback of a map that was read from a file."""
    raise ValueError(
        "this map was an opaque callback, which files do not hold; "
        "make it again with Map.from_callback to compute with it"
    )
