"""What the whole formats hold besides the numbers, and the way back from it to a result."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata import __version__
from iterata.dynamics.grid import Grid
from iterata.dynamics.result import Result
from iterata.map import Map
from iterata.storage.layout import declared

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

FORMAT_VERSION = 1


class FormatError(ValueError):
    """A file that is sound, but not one that this release reads."""


def stamp(result: object) -> dict[str, Any]:
    """What every file begins with."""
    return {
        "format": "iterata",
        "format_version": FORMAT_VERSION,
        "iterata_version": __version__,
        "result": type(result).__name__,
    }


def header_of(result: Result) -> dict[str, Any]:
    """Plain data. An array that the result lacks is None."""
    arrays = {name: getattr(result, name) for name in declared(type(result))}
    return stamp(result) | {
        "map": result.map.describe(),
        "settings": dict(result.settings),
        "grid": {"names": list(result.grid.axes), "scattered": result.grid.scattered},
        "arrays": {
            name: None if values is None else {"dtype": values.dtype.name, "shape": values.shape}
            for name, values in arrays.items()
        },
    }


def check_format(header: object) -> None:
    if not isinstance(header, Mapping) or str(header.get("format")) != "iterata":
        raise FormatError("it was not written by iterata")
    if header["format_version"] > FORMAT_VERSION:
        raise FormatError(
            f"it has format version {header['format_version']}, newer than the version "
            f"{FORMAT_VERSION} that this release reads; upgrade iterata"
        )


def rebuild(
    header: Mapping[str, Any], axes: Mapping[str, ArrayLike], arrays: Mapping[str, ArrayLike]
) -> Result:
    kind = {kind.__name__: kind for kind in _subclasses(Result)}.get(header["result"])
    if kind is None:
        raise FormatError(f"it holds a {header['result']!r}, unknown here; upgrade iterata")
    swept = {name: np.asarray(axes[name], np.float64) for name in header["grid"]["names"]}
    grid = Grid.of(None, swept) if header["grid"]["scattered"] else Grid.of(swept, None)
    map = Map.from_description(header["map"])
    sizes = {"variable": map.dimension}
    found: dict[str, Any] = {}
    for name, field in declared(kind).items():
        form = header["arrays"][name]
        found[name] = values = None if form is None else _restore(name, arrays[name], **form)
        if values is not None:
            leading = grid.shape if field["on_grid"] else ()
            own = zip(field["dims"], values.shape[len(leading) :], strict=True)
            _require_shape(name, values, (*leading, *(sizes.setdefault(*pair) for pair in own)))
    return kind(map=map, grid=grid, settings=dict(header["settings"]), **found)


def _restore(name: str, stored: ArrayLike, dtype: str, shape: list[int]) -> NDArray[Any]:
    if np.dtype(dtype).kind not in "biuf":
        raise ValueError(f"{name} has type {dtype}, which is not a number")
    values = np.asarray(stored, dtype)
    if values.size == 0 and 0 in shape:  # an empty list does not say what its rows would have held
        values = values.reshape(shape)
    _require_shape(name, values, tuple(shape))
    return values


def _require_shape(name: str, values: NDArray[Any], shape: tuple[int, ...]) -> None:
    if values.shape != shape:
        raise ValueError(f"{name} has shape {values.shape}, not {shape}")


def _subclasses(base: type[Result]) -> Iterator[type[Result]]:
    for kind in base.__subclasses__():
        yield kind
        yield from _subclasses(kind)
