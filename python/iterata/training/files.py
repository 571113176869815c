"""Model files: versioned JSON, which holds data and never code."""

from __future__ import annotations

import json
from os import PathLike
from pathlib import Path
from typing import Any

from iterata import __version__
from iterata.arguments import whole
from iterata.storage.header import FormatError
from iterata.storage.replacement import replacing
from iterata.training import estimators
from iterata.training.model import TableModel

_FORMAT = "iterata-model"
_VERSION = 1
_DAMAGE = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


def save_model(model: TableModel, path: str | PathLike[str]) -> None:
    """An existing file is replaced only when the new one is whole."""
    content = {
        "format": _FORMAT,
        "format_version": _VERSION,
        "iterata_version": __version__,
        **model.describe(),
        "estimator": type(model.estimator).__name__,
        "state": model.estimator.to_dict(),
    }
    with replacing(Path(path).expanduser()) as draft:
        draft.write_text(json.dumps(content, ensure_ascii=False) + "\n", encoding="utf-8")


def load_model(path: str | PathLike[str]) -> TableModel:
    """Reads a file that `save_model` or `iterata train` wrote."""
    try:
        raw = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise type(error)(f"cannot read {path}: {error.strerror}") from None
    try:
        content = _content(raw)
        estimator = estimators.class_named(content["estimator"]).from_dict(content["state"])
        return TableModel.restore(estimator, content)
    except FormatError as error:
        raise ValueError(f"cannot load {path}: {error}") from None
    except _DAMAGE as error:
        detail = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(
            f"cannot load {path}: it is truncated or damaged ({detail}); train the model again"
        ) from error


def _content(raw: bytes) -> Any:
    content = json.loads(raw) if b"{" in raw[:16] else None
    if not isinstance(content, dict) or content.get("format") != _FORMAT:
        raise FormatError("it is not a model; give the .json file that iterata train wrote")
    if (version := whole("format_version", content["format_version"], 1)) > _VERSION:
        raise FormatError(
            f"it has model format version {version}, newer than the version {_VERSION} that this "
            "release reads; upgrade iterata"
        )
    return content
