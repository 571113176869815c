"""A result as labelled arrays."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.storage.header import header_of
from iterata.storage.layout import Array, arrays_of, claim, coordinates

if TYPE_CHECKING:
    import xarray

    from iterata.dynamics.result import Result


def to_dataset(result: Result) -> xarray.Dataset:
    """The result's arrays, not copied, with the swept names as coordinates.

    A swept name that an array or an axis already has gets an underscore after it. Attributes hold
    the map and the settings, as JSON.
    """
    import xarray

    grid, arrays = result.grid, arrays_of(result)
    coords: dict[str, Any] = coordinates(result, arrays)
    taken = {*coords, *(array.name for array in arrays)}
    # A callback's parameters can have any text as a name, and NetCDF's variables cannot.
    labels = {name: claim(re.sub(r"\W|^$", "_", name), taken) for name in grid.axes}
    dims = tuple(labels.values())
    if grid.scattered:
        rank = len(grid.shape)
        dims = tuple(claim("point" if rank == 1 else f"point_{i}", taken) for i in range(rank))
    for name, label in labels.items():
        coords[label] = (dims if grid.scattered else label, grid[name], {"long_name": name})

    header = header_of(result)
    header["grid"]["coordinates"] = labels
    attrs = {
        key: json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value
        for key, value in header.items()
    }
    variables = {
        array.name: ((dims if array.on_grid else ()) + array.dims, array.values, _flags(array))
        for array in arrays
    }
    return xarray.Dataset(variables, coords, attrs | {"equations": result.map.equations or ""})


def _flags(array: Array) -> dict[str, object]:
    """The attributes that the CF conventions give to codes."""
    if not (words := array.words):
        return {}
    return {
        "flag_values": np.array(list(words), array.values.dtype),
        "flag_meanings": " ".join(word.replace(" ", "_") for word in words.values()),
    }
