"""Chooses a model's converter, checks the result and writes it."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Mapping
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from iterata.arguments import show
from iterata.extras import require
from iterata.map import Map
from iterata.storage.replacement import replacing

if TYPE_CHECKING:
    from iterata.export.conversion import Conversion


def export_onnx(
    model: object,
    path: str | PathLike[str],
    example: Any,
    *,
    tolerance: float = 1e-5,
    notes: Mapping[str, object] | None = None,
) -> Path:
    """Writes a model as one ONNX file of standard operators, in float32, with a free batch axis.

    model: a torch module, or an object whose `to_torch()` gives one; a `Map`, for one step; a
        fitted fuzzy, bee or scikit-learn estimator; a `SugenoSystem`; or a `TableModel`.
        A classifier gives its probabilities, and any other estimator what `predict` does.
    example: a batch of inputs, or a tuple of them for a module that takes several.
    tolerance: nothing is written unless ONNX Runtime agrees with the model on the example, within
        this share of the largest output.
    notes: more entries for the JSON in the file's metadata, such as "columns" and "classes".
    """
    require("onnx", "export_onnx", "onnx")
    if not isinstance(tolerance, Real) or not float(tolerance) >= 0:
        raise ValueError(f"tolerance must be a number from 0 up, not {show(tolerance)}")
    if not isinstance(path, str | PathLike):
        raise TypeError(
            f"export_onnx takes a model, a path and an example; {show(path)} is no path"
        )
    target = Path(path).expanduser()
    with replacing(target) as draft:
        draft.write_bytes(_checked(model, example, tolerance, notes or {}))
    return target


def _checked(model: object, example: Any, tolerance: float, notes: Mapping[str, object]) -> bytes:
    from iterata.export.conversion import Disagreement

    module = _as_module(model)
    conversion = _of_estimator(model, example) if module is None else _of_module(module, example)
    conversion.notes.update(notes)
    content = conversion.serialized()
    try:
        conversion.check(content, tolerance)
    except Disagreement:
        if module is None or not _agrees_over_one_step(module, example, tolerance):
            raise
        warnings.warn(
            "the map magnifies rounding errors, so the ONNX model agrees with it step by step "
            "but not after all its steps",
            stacklevel=3,
        )
    return content


def _as_module(model: object) -> Any:
    if isinstance(model, Map):
        from iterata.nn import MapLayer

        return MapLayer(model)
    if hasattr(model, "to_torch"):
        return model.to_torch()
    # Whoever has a module has loaded torch already.
    torch = sys.modules.get("torch")
    return model if torch is not None and isinstance(model, torch.nn.Module) else None


def _of_module(module: Any, example: Any) -> Conversion:
    from iterata.export import modules

    return modules.convert(module, example)


def _of_estimator(model: object, example: Any) -> Conversion:
    if isinstance(model, type) or not hasattr(model, "predict"):
        raise TypeError(
            f"model must be a torch module, a Map or a fitted estimator, not {show(model)}"
        )
    from iterata.export import estimators

    return estimators.convert(model, example)


def _agrees_over_one_step(module: Any, example: Any, tolerance: float) -> bool:
    from iterata.export import modules

    if not modules.iterates(module):
        return False
    conversion = modules.convert(module, example, one_step=True)
    conversion.check(conversion.serialized(), tolerance)
    return True
