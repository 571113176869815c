"""Saving and loading, with the kind of file taken from its suffix."""

import os
from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import Any

from iterata.arguments import show
from iterata.dynamics.result import Result
from iterata.storage import document, netcdf, table
from iterata.storage.header import FormatError
from iterata.storage.replacement import draft_for, replacing

PICTURES = (".png", ".pdf", ".svg")
_TEXTS = {".json": document.text, ".csv": table.text}
_READERS = {".nc": netcdf.read, ".json": document.read}
_WRITTEN = (".nc", *_TEXTS, *PICTURES)


def save(result: Result, path: str | PathLike[str], **options: Any) -> None:
    """Writes a result. An existing file is replaced only when the new one is whole.

    .nc and .json hold everything, and `load` reads them back exactly. .csv is a tidy table.
    .png, .pdf and .svg are pictures of `result.plot(**options)`.
    """
    if not isinstance(result, Result):
        raise TypeError(f"save takes a result and then a path, not {show(result)}")
    path, suffix = _split(path, "write", _WRITTEN)
    if options and suffix not in PICTURES:
        raise TypeError(f"{', '.join(options)}: only pictures take options, and {path} is not one")
    with replacing(path) as draft:
        if suffix in PICTURES:
            from iterata.plot.figures import detached_figure

            detached_figure(result, **options).savefig(draft, format=suffix[1:], dpi="figure")
        elif suffix in _TEXTS:
            with draft.open("w", encoding="utf-8", newline="") as file:
                file.writelines(_TEXTS[suffix](result))
        else:
            netcdf.write(result, draft)


def check_output(path: str | PathLike[str]) -> None:
    """Raises what `save` would for this path, so that no long job is run in vain."""
    with draft_for(_split(path, "write", _WRITTEN)[0]):
        pass


def load(path: str | PathLike[str]) -> Result:
    """Reads a .nc or .json file that `save` wrote. Nothing in the file is run as code."""
    path, suffix = _split(path, "load", _READERS)
    with path.open("rb") as file:
        try:
            return _READERS[suffix](file)
        except FormatError as error:
            raise ValueError(f"cannot load {path}: {error}") from None
        except (
            ArithmeticError,
            AttributeError,
            LookupError,
            OSError,
            RuntimeError,
            TypeError,
            ValueError,
        ) as error:
            detail = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(
                f"cannot load {path}: it is truncated, damaged or not written by iterata ({detail})"
            ) from error


def _split(path: str | PathLike[str], verb: str, known: Collection[str]) -> tuple[Path, str]:
    path = Path(os.path.expanduser(path))
    if (suffix := path.suffix.lower()) not in known:
        raise ValueError(f"cannot {verb} {path}: its suffix must be one of {', '.join(known)}")
    return path, suffix
