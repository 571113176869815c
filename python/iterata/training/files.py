"""Model files: versioned JSON, which holds data and never code."""

from __future__ import annotations

import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from iterata import __version__
from iterata.arguments import text, whole
from iterata.storage.header import FormatError
from iterata.storage.replacement import replacing
from iterata.training import encoding, estimators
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
        "target": model.target,
        "classes": model.classes,
        "inputs": [encoding.describe(each) for each in model.inputs],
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
        return _restore(_content(raw))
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


def _restore(content: Any) -> TableModel:
    model = TableModel(
        estimators.class_named(content["estimator"]).from_dict(content["state"]),
        tuple(map(encoding.restore, content["inputs"])),
        text("target", content["target"]),
        tuple(text("a class", label) for label in content["classes"]),
    )
    if set(model.classes) != set(getattr(model.estimator, "classes_", ())):
        raise ValueError("its classes are not those of its estimator")
    # Parts that do not fit together should fail here, where the file gets the blame.
    gaps = pd.DataFrame({each.name: [np.nan] for each in model.inputs})
    if not np.isfinite(model.outputs(gaps)).all():
        raise ValueError("its predictions are not finite")
    return model
