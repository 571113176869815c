"""The arrays of any result, with the names and coordinates of their axes."""

from __future__ import annotations

from annotationlib import Format, get_annotations
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.dynamics.regimes import Regime
from iterata.indicators import CovariantVectors, EscapeTimes, FiniteTimeExponents
from iterata.skeleton.attraction import Basins

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from iterata.dynamics.result import Result

REGIME_WORDS = {regime.value: regime.name.lower() for regime in Regime}
# Properties with a value a point. They are written for other programs, and never read back.
_DERIVED = ("escaped", "kaplan_yorke")


@dataclass(frozen=True)
class Array:
    name: str
    values: NDArray[Any]
    dims: tuple[str, ...] = ()
    on_grid: bool = True
    words: Mapping[int, str] = field(default_factory=dict)
    """What each value means, if the values are codes."""


def declared(kind: type[Result]) -> dict[str, dict[str, Any]]:
    """The `dims` and `on_grid` of each array field. A class's own come before those it inherits."""
    own = [name for base in kind.__mro__ for name in get_annotations(base, format=Format.STRING)]
    found = sorted(fields(kind), key=lambda each: own.index(each.name))
    return {each.name: dict(each.metadata) for each in found if "dims" in each.metadata}


def arrays_of(result: Result) -> list[Array]:
    axes = declared(type(result)) | {name: {"on_grid": True} for name in _DERIVED}
    found = {name: getattr(result, name, None) for name in axes}
    words = {"regime": REGIME_WORDS, "attractor_regime": REGIME_WORDS}
    words |= {"exit": result.exits} if isinstance(result, EscapeTimes) else {}
    arrays = [
        Array(name, np.asarray(values), words=words.get(name, {}), **axes[name])
        for name, values in found.items()
        if values is not None
    ]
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
        last -= isinstance(result, CovariantVectors)  # they are those before each step
        return np.arange(last + 1 - size, last + 1)
    if dim == "bin" and (edges := getattr(result, "edges", None)) is not None:
        return np.asarray((edges[:-1] + edges[1:]) / 2)
    if dim == "time" and (times := getattr(result, "times", None)) is not None:
        return np.asarray(times)
    if dim == "window" and isinstance(result, FiniteTimeExponents):
        return result.starts
    if dim in ("attractor", "sample", "vertex", "curve", "saddle"):  # labels count from 0
        return np.arange(size)
    return np.arange(1, size + 1)


def claim(name: str, taken: set[str]) -> str:
    """The name, with underscores after it until it is free. It is then added to `taken`."""
    while name in taken:
        name += "_"
    taken.add(name)
    return name
