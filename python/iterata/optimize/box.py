"""Bounds, in the forms that people write them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from iterata import _core
from iterata.arguments import by_name, floats, numbers_by_name, show

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Floats, Start

    class SciPyBounds(Protocol):
        lb: ArrayLike
        ub: ArrayLike

    type Bounds = ArrayLike | Mapping[str, tuple[float, float]] | SciPyBounds

_FORMS = "a (lower, upper) pair of finite numbers for each variable, as in [(-5, 5), (0, 1)]"


@dataclass(frozen=True)
class Box:
    """A row of `ends` for each variable. `names` is empty if they have none."""

    ends: Floats
    names: tuple[str, ...] = ()

    @classmethod
    def of(cls, bounds: Bounds) -> Box:
        if isinstance(bounds, Mapping):
            return cls(_ends(list(bounds.values()), bounds), tuple(by_name("bounds", bounds)))
        if hasattr(bounds, "lb") and hasattr(bounds, "ub"):
            return cls(_ends(np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub)), bounds))
        return cls(_ends(bounds, bounds))

    def core(self) -> _core.Bounds:
        return _core.Bounds(self.ends[:, 0], self.ends[:, 1], self.names)

    def start(self, x0: Start) -> Floats:
        if not isinstance(x0, Mapping):
            start = np.atleast_1d(floats("x0", x0))
            if start.ndim != 1 or start.size == 0:
                raise ValueError(f"x0 must be one point, not {show(x0)}")
            return start
        given = dict(numbers_by_name("x0", x0))
        if not given or given.keys() != set(self.names):
            raise ValueError(
                f"x0 names {show(list(given))}, but the bounds name {show(list(self.names))}; "
                "give a value for each variable"
            )
        return np.array([given[name] for name in self.names])


def _ends(pairs: object, given: object) -> Floats:
    message = f"bounds must hold {_FORMS}, not {show(given)}"
    try:
        ends = floats("bounds", pairs)
    except TypeError:
        # Ragged pairs, or SciPy's None for no bound, are wrong values of a right type.
        raise (ValueError if isinstance(pairs, list | tuple) else TypeError)(message) from None
    if ends.ndim != 2 or ends.shape[1] != 2 or ends.size == 0:
        raise ValueError(message)
    return ends
