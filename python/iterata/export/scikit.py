"""scikit-learn's own estimators and transformers in ONNX operators, by way of skl2onnx."""

from __future__ import annotations

import copy
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from onnx import compose, helper, numpy_helper
from sklearn.base import is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from iterata.export.conversion import OPSET
from iterata.extras import require

if TYPE_CHECKING:
    import onnx


def predictor(model: Any, columns: int, shape: tuple[int, ...]) -> onnx.ModelProto:
    """`shape` is that of a row of the output."""
    return _one_output(model, _converted(model, columns), shape)


def preceded(last: onnx.ModelProto, transformers: Pipeline, columns: int) -> onnx.ModelProto:
    """The transformers, and then a model that is converted already."""
    first = compose.add_prefix(_converted(transformers, columns), "first_", rename_inputs=False)
    last = compose.add_prefix(last, "last_", rename_outputs=False)
    first.ir_version = last.ir_version
    for opset in first.opset_import:
        opset.version = opset.version if opset.domain else OPSET
    return compose.merge_models(first, last, [(first.graph.output[0].name, "last_input")])


def _converted(model: Any, columns: int) -> onnx.ModelProto:
    require("onnx", "export_onnx of a scikit-learn model")
    from skl2onnx import to_onnx
    from skl2onnx.common.data_types import FloatTensorType

    model = _by_position(model)
    last = model[-1] if isinstance(model, Pipeline) else model
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            proto: onnx.ModelProto = to_onnx(
                model,
                initial_types=[("input", FloatTensorType([None, columns]))],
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
    row = pd.DataFrame([places], columns=getattr(model, "feature_names_in_", None))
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
