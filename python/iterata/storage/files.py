"""Saving and loading, with the kind of file taken from its suffix."""

import os
from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import Any

from iterata.arguments import show
from iterata.dynamics.result import Presentable, Result
from iterata.storage import document, netcdf, table
from iterata.storage.header import FormatError
from iterata.storage.replacement import replacing, require_writable

PICTURES = (".png", ".pdf", ".svg")
_TEXTS = {".json": document.text, ".csv": table.text}
_READERS = {".nc": netcdf.read, ".json": document.read}
_WRITTEN = (".nc", *_TEXTS, *PICTURES)


def save(result: Presentable, path: str | PathLike[str], **options: Any) -> None:
    """Writes a result. An existing file is replaced only when the new one is whole.

    .nc and .json hold everything, and `load` reads them back exactly. .csv is a tidy table.
    .png, .pdf and .svg are pictures of `result.plot(**options)`. Only results on a grid have .nc.
    """
    if not isinstance(result, Presentable):
        raise TypeError(f"save takes a result and then a path, not {show(result)}")
    path, suffix = _writable(path, type(result))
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
            assert isinstance(result, Result)
            netcdf.write(result, draft)


def check_output(path: str | PathLike[str], kind: type[Presentable] = Result) -> None:
    """Raises what `save` would for this path and kind of result, so that no job is run in vain."""
    require_writable(_writable(path, kind)[0])


def load(path: str | PathLike[str]) -> Presentable:
    """Reads a .nc or .json file that `save` wrote. Nothing in the file is run as code."""
    path, suffix = split_suffix(path, "load", _READERS)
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


def _writable(path: str | PathLike[str], kind: type[Presentable]) -> tuple[Path, str]:
    path, suffix = split_suffix(path, "write", _WRITTEN)
    if suffix == ".nc" and not issubclass(kind, Result):
        raise ValueError(
            f"cannot write {path}: NetCDF is for results on a grid; "
            f"save {kind.__name__} as one of {', '.join(_WRITTEN[1:])}"
        )
    return path, suffix


def split_suffix(path: str | PathLike[str], verb: str, known: Collection[str]) -> tuple[Path, str]:
    path = Path(os.path.expanduser(path))
    if (suffix := path.suffix.lower()) not in known:
        raise ValueError(f"cannot {verb} {path}: its suffix must be one of {', '.join(known)}")
    return path, suffix
