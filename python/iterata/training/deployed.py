"""Predictions for a table from an ONNX file."""

from __future__ import annotations

import math
import warnings
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from iterata.export.runtime import OnnxModel
from iterata.phrases import counted, listed
from iterata.training import columns
from iterata.training.model import TableModel

if TYPE_CHECKING:
    from numpy.typing import NDArray


def load_onnx(path: str | PathLike[str]) -> TableModel | NumericModel:
    """A model that was trained on a table reads it as it did then, gaps and labels included."""
    model = OnnxModel(path)
    if len(model.inputs) != 1 or not model.inputs[0].shape:
        raise ValueError(f"{path} does not take one batch of inputs, so a table cannot feed it")
    try:
        if "table" in model.notes:
            return TableModel.restore(_Estimator(model), model.notes["table"])
        return NumericModel(model)
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(f"the metadata of {path} is damaged ({error})") from None


class _Estimator:
    def __init__(self, model: OnnxModel) -> None:
        self._model = model
        self.classes_ = model.notes["classes"]

    def predict(self, rows: pd.DataFrame) -> NDArray[Any]:
        return self._model.in_batches(rows.to_numpy())[0]

    predict_proba = predict


class NumericModel:
    """Any model with one input. Each row of the table is one example, flattened."""

    def __init__(self, model: OnnxModel) -> None:
        self._model = model
        self._names = [str(name) for name in model.notes.get("columns", ())]
        self._classes = list(model.notes.get("classes", ()))

    def columns_in(self, table: pd.DataFrame) -> list[str]:
        """By name if the file names them, and otherwise all that hold numbers, in order."""
        if self._names:
            return [columns.find(table, name, "for the model to use") for name in self._names]
        found = [name for name, cells in table.items() if columns.holds_numbers(cells)]
        shape = self._model.inputs[0].shape[1:]
        size = math.prod(length or 1 for length in shape)
        if not found or (len(found) % size if None in shape else len(found) != size):
            raise ValueError(
                f"the model takes {counted(size, 'number')} a row and does not name them, but the "
                f"table has {counted(len(found), 'column')} of numbers ({listed(found)}); "
                "give only the inputs, in order"
            )
        return found

    def codes_in(self, table: pd.DataFrame) -> list[str]:
        return []

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """A column for each number of each output. A row with a gap gets NaN, and a warning."""
        table = columns.with_text_names(table)
        rows = np.column_stack([columns.numbers(table, name) for name in self.columns_in(table)])
        whole = ~np.isnan(rows).any(axis=1)
        if not whole.any():
            raise ValueError("every row has a missing input, and this model cannot fill gaps")
        if gaps := int(np.count_nonzero(~whole)):
            warnings.warn(f"no prediction for {counted(gaps, 'row')} with a gap", stacklevel=2)
        shape = [length or -1 for length in self._model.inputs[0].shape[1:]]
        outputs = self._model.in_batches(rows[whole].reshape(len(rows) - gaps, *shape))
        parts = map(self._frame, self._model.output_names, outputs, strict=True)
        result = pd.concat(parts, axis=1).set_axis(np.flatnonzero(whole))
        # By position, since a table's index may repeat.
        return result.reindex(range(len(table))).set_axis(table.index)

    def _frame(self, name: str, output: NDArray[Any]) -> pd.DataFrame:
        values = output.reshape(len(output), -1)
        if values.dtype == np.float32:  # by its shortest spelling, without digits that it lacks
            values = values.astype(str).astype(np.float64)
        count = values.shape[1]
        if count == len(self._classes) > 1 and np.allclose(values.sum(axis=1), 1, atol=1e-3):
            frame = pd.DataFrame(values, columns=[f"P({label})" for label in self._classes])
            frame.insert(0, "predicted", np.array(self._classes, object)[values.argmax(axis=1)])
            return frame
        names = [name] if count == 1 else [f"{name} {i + 1}" for i in range(count)]
        return pd.DataFrame(values, columns=names)
