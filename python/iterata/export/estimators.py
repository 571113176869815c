"""Converts a fitted estimator: what it takes and gives, and which graph stands for it."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from iterata.arguments import floats, show
from iterata.export import fuzzy, networks, scikit
from iterata.export.builder import Builder, Value, side_by_side
from iterata.export.conversion import Conversion, distance, largest
from iterata.fuzzy import SugenoClassifier, SugenoRegressor, SugenoSystem
from iterata.learn import HBMOClassifier, HBMORegressor, Network
from iterata.training import TableModel, encoding

if TYPE_CHECKING:
    import onnx
    from numpy.typing import DTypeLike, NDArray


_OURS = (SugenoClassifier, SugenoRegressor, SugenoSystem, HBMOClassifier, HBMORegressor, Network)

_GROSS = 1e-3
"""A change of the outputs, by rounding the inputs to float32, that makes that type useless."""


def convert(model: Any, example: Any) -> Conversion:
    if isinstance(model, TableModel):
        return _convert_table_model(model, example)
    if hasattr(model, "fit"):
        check_is_fitted(model)
    model = getattr(model, "best_estimator_", model)
    names = _column_names(model)
    rows, outputs = _rows(example, names), _outputs_of(model, names)
    exact = outputs(rows)[0]
    with np.errstate(over="ignore"):
        rounded = rows.astype(np.float32)
    if isinstance(model, _OURS) and (
        not np.isfinite(rounded).all()
        or distance(exact, outputs(rounded)[0]) > _GROSS * largest(exact)
    ):
        message = "float32 cannot tell the example's values apart, so the ONNX model takes float64"
        warnings.warn(message, stacklevel=4)
    else:
        rows = rounded
    notes: dict[str, Any] = {"columns": names} if names else {}
    if hasattr(model, "classes_"):
        notes["classes"] = np.asarray(model.classes_).tolist()
    proto = _proto(model, rows.shape[1], rows.dtype, exact.shape[1:])
    return Conversion(proto, [rows], outputs, notes)


def _convert_table_model(model: TableModel, table: pd.DataFrame) -> Conversion:
    """In float64, so that `iterata predict` gives the same from either file."""
    encoded = encoding.encode(model.inputs, model.read(table))
    names, rows = list(encoded.columns), encoded.to_numpy()
    outputs = _outputs_of(model.estimator, names)
    notes = {
        "columns": names,
        "classes": np.asarray(getattr(model.estimator, "classes_", ())).tolist(),
        "table": model.describe(),
    }
    proto = _proto(model.estimator, rows.shape[1], rows.dtype, outputs(rows[:1])[0].shape[1:])
    return Conversion(proto, [rows], outputs, notes)


def _column_names(model: Any) -> list[str]:
    if isinstance(model, SugenoSystem):
        return [variable.name for variable in model.inputs]
    return [str(name) for name in getattr(model, "feature_names_in_", ())]


def _rows(example: Any, names: list[str]) -> NDArray[Any]:
    if names and isinstance(example, pd.DataFrame):
        if missing := [name for name in names if name not in example.columns]:
            raise ValueError(f"example has no column {missing[0]!r}; the model takes {show(names)}")
        example = example[names]
    rows = floats("example", example)
    if rows.ndim != 2 or rows.size == 0:
        raise ValueError(f"example must be one or more rows of inputs, not of shape {rows.shape}")
    if names and rows.shape[1] != len(names):
        raise ValueError(f"example has {rows.shape[1]} columns, but the model takes {show(names)}")
    return rows


def _outputs_of(model: Any, names: list[str]) -> Callable[[NDArray[Any]], list[NDArray[Any]]]:
    method = getattr(model, "predict_proba", model.predict)

    def outputs(rows: NDArray[Any]) -> list[NDArray[Any]]:
        rows = rows.astype(np.float64)
        return [np.asarray(method(pd.DataFrame(rows, columns=names) if names else rows))]

    return outputs


def _proto(model: Any, columns: int, dtype: DTypeLike, shape: tuple[int, ...]) -> onnx.ModelProto:
    if isinstance(model, Pipeline) and isinstance(model[-1], _OURS):
        ours: Any = model[-1]
        last = _proto(ours, ours.n_features_in_, dtype, shape)
        return scikit.preceded(last, model[:-1], columns) if len(model) > 1 else last
    if not isinstance(model, _OURS):
        return scikit.predictor(model, columns, shape)
    builder = Builder(columns, dtype)
    output = _graph(model, builder.input)
    name = "probabilities" if hasattr(model, "predict_proba") else "output"
    return builder.model(name, output if shape else output.columns(0), shape)


def _graph(model: Any, x: Value) -> Value:
    core = getattr(model, "network_", getattr(model, "system_", model))
    if isinstance(core, Network):
        return networks.forward(core, x)
    scores = fuzzy.infer(core, x)
    if not isinstance(model, SugenoClassifier):
        return scores
    if len(core.outputs) == 1:
        scores = side_by_side([1 - scores, scores])
    return (scores * model.sharpness_).apply("Softmax", axis=1)
