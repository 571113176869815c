"""Converts fitted estimators: ours directly, and scikit-learn's own with skl2onnx."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from onnx import compose, helper, numpy_helper
from sklearn.base import is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_is_fitted

from iterata.arguments import floats, show
from iterata.export import fuzzy, networks
from iterata.export.builder import Builder, Value, side_by_side
from iterata.export.conversion import OPSET, Conversion, distance, largest
from iterata.extras import require
from iterata.fuzzy import SugenoClassifier, SugenoRegressor, SugenoSystem
from iterata.learn import HBMOClassifier, HBMORegressor, Network
from iterata.training import TableModel, encoding

if TYPE_CHECKING:
    import onnx
    from numpy.typing import NDArray


OURS = (SugenoClassifier, SugenoRegressor, SugenoSystem, HBMOClassifier, HBMORegressor, Network)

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
    if isinstance(model, OURS) and (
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
    return Conversion(_proto(model, rows, exact.shape[1:]), [rows], outputs, notes)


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
    proto = _proto(model.estimator, rows, outputs(rows[:1])[0].shape[1:])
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


def _proto(model: Any, rows: NDArray[Any], shape: tuple[int, ...]) -> onnx.ModelProto:
    if isinstance(model, Pipeline) and isinstance(model[-1], OURS):
        return _joined(model, rows, shape)
    if not isinstance(model, OURS):
        return _one_output(model, _by_skl2onnx(model, rows), shape)
    builder = Builder(rows.shape[1], rows.dtype)
    output = _graph(model, builder.input)
    name = "probabilities" if hasattr(model, "predict_proba") else "output"
    return builder.model(name, output if shape else output.columns(0), shape)


def _joined(pipeline: Pipeline, rows: NDArray[Any], shape: tuple[int, ...]) -> onnx.ModelProto:
    """scikit-learn's transformers, and then an estimator of ours."""
    last = _proto(pipeline[-1], np.empty((0, pipeline[-1].n_features_in_), rows.dtype), shape)
    if len(pipeline) == 1:
        return last
    first = compose.add_prefix(_by_skl2onnx(pipeline[:-1], rows), "first_", rename_inputs=False)
    last = compose.add_prefix(last, "last_", rename_outputs=False)
    first.ir_version = last.ir_version
    for opset in first.opset_import:
        opset.version = opset.version if opset.domain else OPSET
    return compose.merge_models(first, last, [(first.graph.output[0].name, "last_input")])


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


def _by_skl2onnx(model: Any, rows: NDArray[Any]) -> onnx.ModelProto:
    require("onnx", "export_onnx of a scikit-learn model")
    from skl2onnx import to_onnx
    from skl2onnx.common.data_types import FloatTensorType

    model = _by_position(model)
    last = model[-1] if isinstance(model, Pipeline) else model
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            proto: onnx.ModelProto = to_onnx(
                model,
                initial_types=[("input", FloatTensorType([None, rows.shape[1]]))],
                target_opset={"": OPSET, "ai.onnx.ml": 3},
                options={id(last): {"zipmap": False}} if hasattr(last, "predict_proba") else None,
            )
    except (KeyError, RuntimeError) as error:
        reason = str(error).partition("\n")[0]
        raise TypeError(f"{type(model).__name__} cannot be exported: {reason}") from None
    return proto


def _by_position(model: Any) -> Any:
    """With numbers for the names by which a first step picks columns, since the input has none."""
    if not (isinstance(model, Pipeline) and isinstance(model[0], ColumnTransformer)):
        return model
    model = copy.deepcopy(model)
    places = np.arange(model[0].n_features_in_)
    row = pd.DataFrame([places], columns=_column_names(model) or None)
    model[0].transformers_ = [
        (name, step, np.ravel(_safe_indexing(row, columns, axis=1)).tolist())
        for name, step, columns in model[0].transformers_
    ]
    return model


def _one_output(model: Any, proto: onnx.ModelProto, shape: tuple[int, ...]) -> onnx.ModelProto:
    """As for ours: the probabilities, or else what `predict` gives, in its shape."""
    graph = proto.graph
    if is_classifier(model):
        del graph.output[0 if hasattr(model, "predict_proba") else 1]
        return proto
    graph.initializer.append(numpy_helper.from_array(np.array([-1, *shape]), "output_shape"))
    graph.node.append(
        helper.make_node("Reshape", [graph.output[0].name, "output_shape"], ["output"])
    )
    kind = graph.output[0].type.tensor_type.elem_type
    del graph.output[:]
    graph.output.append(helper.make_tensor_value_info("output", kind, ["batch", *shape]))
    for opset in proto.opset_import:  # a lone tree asks for the first version
        opset.version = opset.version if opset.domain else max(opset.version, 5)
    return proto
