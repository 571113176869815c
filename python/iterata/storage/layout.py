"""The arrays of any result, with the names and coordinates of their axes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.dynamics.regimes import Regime
from iterata.skeleton.attraction import Basins

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from iterata.dynamics.result import Result

# Arrays whose values stand for words.
_CODES = {"regime": Regime, "attractor_regime": Regime}
# Properties with a value a point. They are written for other programs, and never read back.
_DERIVED = ("escaped", "kaplan_yorke")


@dataclass(frozen=True)
class Array:
    name: str
    values: NDArray[Any]
    dims: tuple[str, ...] = ()
    on_grid: bool = True

    @property
    def words(self) -> dict[int, str]:
        """What each value means, if the values are codes."""
        return {code.value: code.name.lower() for code in _CODES.get(self.name, ())}


def declared(kind: type[Result]) -> dict[str, dict[str, Any]]:
    """The `dims` and `on_grid` of each array field. A class's own come before those it inherits."""
    own = [name for base in kind.__mro__ for name in vars(base).get("__annotations__", ())]
    found = sorted(fields(kind), key=lambda field: own.index(field.name))
    return {field.name: dict(field.metadata) for field in found if "dims" in field.metadata}


def arrays_of(result: Result) -> list[Array]:
    axes = declared(type(result)) | {name: {"on_grid": True} for name in _DERIVED}
    found = {name: getattr(result, name, None) for name in axes}
    arrays = [Array(k, np.asarray(v), **axes[k]) for k, v in found.items() if v is not None]
    if isinstance(result, Basins):
        arrays.append(Array("fractions", result.fractions, ("attractor",), on_grid=False))
    return arrays


def coordinates(result: Result, arrays: Iterable[Array]) -> dict[str, NDArray[Any]]:
    """The labels along each axis that is not the grid's."""
    sizes = {
        dim: size
        for array in arrays
        for dim, size in zip(reversed(array.dims), reversed(array.values.shape), strict=False)
    }
    return {dim: _labels(result, dim, size) for dim, size in sizes.items()}


def _labels(result: Result, dim: str, size: int) -> NDArray[Any]:
    if dim == "variable":
        return np.array(result.map.variables)
    if dim == "step":
        last = result.settings["transient"] + result.settings["steps"]
        return np.arange(last + 1 - size, last + 1)
    if dim == "bin" and (edges := getattr(result, "edges", None)) is not None:
        return np.asarray((edges[:-1] + edges[1:]) / 2)
    if dim in ("attractor", "sample"):  # labels count from 0
        return np.arange(size)
    return np.arange(1, size + 1)


def claim(name: str, taken: set[str]) -> str:
    """The name, with underscores after it until it is free. It is then added to `taken`."""
    while name in taken:
        name += "_"
    taken.add(name)
    return name
