"""A tidy CSV table: a row for each point, or for each step or bin of each point."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata import _core
from iterata.dynamics.regimes import Regime
from iterata.dynamics.result import Presentable, Result
from iterata.indicators import Manifolds
from iterata.skeleton.attraction import Basins
from iterata.storage.layout import REGIME_WORDS, Array, arrays_of, claim, coordinates
from iterata.storage.rows import line, lines

if TYPE_CHECKING:
    from numpy.typing import NDArray

# These axes, which come last, are spread across columns. The others run down the rows.
_ACROSS = ("variable", "exponent", "vector", "pair")
# Cells turned into text at a time. This bounds the memory, and the wait after Ctrl-C.
_BLOCK = 200_000


@dataclass(frozen=True)
class _Column:
    title: str
    values: NDArray[Any]
    """They broadcast to the shape of the rows."""
    words: Mapping[int, str] = field(default_factory=dict)


def text(result: Presentable) -> Iterator[str]:
    """The table, in pieces."""
    if isinstance(result, Result) and not isinstance(result, Manifolds):
        return _grid_text(result)
    return lines(result)


def _grid_text(result: Result) -> Iterator[str]:
    columns = _columns(result)
    yield line([column.title for column in columns])
    shape = np.broadcast_shapes(*(column.values.shape for column in columns))
    # A word may hold a user's expression.
    spread = [
        (
            np.broadcast_to(c.values, shape),
            {code: line([word])[:-1] for code, word in c.words.items()},
        )
        for c in columns
    ]
    rows = max(1, _BLOCK // len(columns))
    for start in range(0, spread[0][0].size, rows):
        cells = [_cells(values.flat[start : start + rows], words) for values, words in spread]
        yield _core.csv_lines(cells, False)


def _columns(result: Result) -> list[_Column]:
    arrays = [array for array in arrays_of(result) if array.on_grid]
    if isinstance(result, Basins):
        arrays += _fates(result)
    labels = coordinates(result, arrays)
    down = max(map(_down, arrays), key=len)
    # A bifurcation diagram's values, or its bins, are those of the user's expression.
    shown = getattr(result, "variable", None)
    titles = {"values": shown, "bin": shown} if shown else {}

    places = np.ix_(*(labels[dim] for dim in down))
    columns = [_Column(dim, values) for dim, values in zip(down, places, strict=True)]
    for array in arrays:
        if _down(array) == down:
            columns += _spread(array, labels)
    taken: set[str] = set()
    columns = [replace(c, title=claim(titles.get(c.title, c.title), taken)) for c in columns]
    return [*_swept(result, len(down), taken), *columns]


def _fates(result: Basins) -> list[Array]:
    """Each start's regime and period, since a table has no room for the list of attractors."""
    # The labels -2 and -1 index from the end.
    regimes = np.r_[result.attractor_regime, Regime.UNDECIDED, Regime.ESCAPED]
    periods = np.r_[result.attractor_period, 0, 0]
    return [
        Array("regime", regimes[result.labels], words=REGIME_WORDS),
        Array("period", periods[result.labels]),
    ]


def _down(array: Array) -> tuple[str, ...]:
    return tuple(dim for dim in array.dims if dim not in _ACROSS)


def _spread(array: Array, labels: Mapping[str, NDArray[Any]]) -> list[_Column]:
    if _down(array) == array.dims:
        return [_Column(array.name, array.values, array.words)]
    prefix = {"states": "", "exponents": "exponent_"}.get(array.name, f"{array.name}_")
    across = [labels[dim] for dim in array.dims if dim in _ACROSS]
    leading = array.values.shape[: -len(across)]
    values = array.values.reshape(*leading, math.prod(map(len, across)))
    return [
        _Column(prefix + "_".join(map(str, names)), values[..., i], array.words)
        for i, names in enumerate(product(*across))
    ]


def _swept(result: Result, trailing: int, taken: set[str]) -> Iterator[_Column]:
    grid = result.grid
    places = grid.axes.values() if grid.scattered else np.ix_(*grid.axes.values())
    for name, values in zip(grid.axes, places, strict=True):
        title = f"{name}_start" if name in taken and name in result.map.variables else name
        yield _Column(claim(title, taken), values.reshape(values.shape + (1,) * trailing))


def _cells(values: NDArray[Any], words: Mapping[int, str]) -> NDArray[Any] | list[str]:
    if not words and values.dtype.kind in "fiu":
        return values.astype(np.float64 if values.dtype.kind == "f" else np.int64)
    return list(map(words.__getitem__ if words else repr, values.tolist()))
