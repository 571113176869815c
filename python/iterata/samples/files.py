"""Samples on disk: plain arrays and a JSON header in NumPy's zip format, with nothing pickled."""

from __future__ import annotations

import json
import zlib
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np

from iterata.dynamics.grid import Grid
from iterata.map import Map
from iterata.storage.replacement import replacing

if TYPE_CHECKING:
    from pathlib import Path

    from iterata.samples.collection import Samples

_FORMAT, _VERSION = "iterata samples", 1
_ARRAYS = ("inputs", "labels", "index")


def write(samples: Samples, path: Path) -> None:
    if path.suffix.lower() == ".csv":
        if samples.inputs.ndim != 2:
            raise ValueError(
                f"cannot write {path}: {samples.settings['kind']} are not a table; "
                f"use a .npz file{' or save_pictures' * (samples.inputs.dtype == np.uint8)}"
            )
        with replacing(path) as draft:
            samples.to_frame().to_csv(draft, index=False)
        return
    if path.suffix.lower() != ".npz":
        raise ValueError(f"cannot write {path}: samples go in a .npz file, or a table in a .csv")
    header = {
        "format": _FORMAT,
        "version": _VERSION,
        "map": samples.map.describe(),
        "axes": list(samples.grid.axes),
        "scattered": samples.grid.scattered,
        "names": list(samples.names.items()),
        "columns": samples.columns,
        "left_out": samples.left_out,
        "settings": samples.settings,
    }
    arrays: dict[str, Any] = {name: getattr(samples, name) for name in _ARRAYS}
    arrays |= {f"axis{k}": values for k, values in enumerate(samples.grid.axes.values())}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, header=json.dumps(header), **arrays)


def write_pictures(samples: Samples, folder: Path) -> None:
    from PIL import Image

    if samples.inputs.dtype != np.uint8:
        raise ValueError(f"only cobwebs and portraits are pictures, not {samples.settings['kind']}")
    if folder.exists() and any(folder.iterdir()):
        raise FileExistsError(f"{folder} is not empty, and two sets of pictures must not mix")
    for name in samples.counts():
        (folder / name).mkdir(parents=True)
    for picture, label, place in zip(samples.inputs, samples.labels, samples.index, strict=True):
        Image.fromarray(picture).save(folder / samples.names[label] / f"{place:06}.png")


def read(path: Path) -> dict[str, Any]:
    """The fields of `Samples`."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            header = json.loads(arrays["header"].item())
            if (header["format"], header["version"]) == (_FORMAT, _VERSION):
                return _fields(header, arrays)
    except (BadZipFile, zlib.error, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a whole .npz file from Samples.save") from error
    raise ValueError(
        f"{path} holds version {header['version']} of {header['format']!r}; "
        f"this iterata reads version {_VERSION} of {_FORMAT!r}"
    )


def _fields(header: dict[str, Any], arrays: Any) -> dict[str, Any]:
    axes = {name: arrays[f"axis{k}"] for k, name in enumerate(header["axes"])}
    return {
        **{name: arrays[name] for name in _ARRAYS},
        "map": Map.from_description(header["map"]),
        "grid": Grid(axes, header["scattered"]),
        "names": dict(header["names"]),
        "columns": tuple(header["columns"]),
        "left_out": header["left_out"],
        "settings": header["settings"],
    }
