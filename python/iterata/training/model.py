"""An estimator together with its way of reading a table."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from iterata.arguments import text
from iterata.phrases import counted, listed
from iterata.training import columns, encoding

if TYPE_CHECKING:
    from iterata.arguments import Floats
    from iterata.training.examples import Examples


@dataclass(frozen=True, eq=False)
class TableModel:
    estimator: Any
    inputs: tuple[encoding.Input, ...]
    target: str
    classes: tuple[str, ...]
    """Empty in regression."""

    @classmethod
    def fit(cls, estimator: Any, examples: Examples) -> TableModel:
        """Fits a copy of the estimator. Medians and levels come from these examples alone."""
        from sklearn.base import clone  # running an ONNX file does without it

        inputs = encoding.learn(examples.inputs)
        X = encoding.encode(inputs, examples.inputs)
        fitted = clone(estimator).fit(X, examples.target.reset_index(drop=True))
        return cls(fitted, inputs, str(examples.target.name), examples.classes)

    @classmethod
    def restore(cls, estimator: Any, data: Mapping[str, Any]) -> TableModel:
        """From what `describe` gave."""
        model = cls(
            estimator,
            tuple(map(encoding.restore, data["inputs"])),
            text("target", data["target"]),
            tuple(text("a class", label) for label in data["classes"]),
        )
        if set(model.classes) != set(getattr(estimator, "classes_", ())):
            raise ValueError("its classes are not those of its estimator")
        # Parts that do not fit together should fail here, where the file gets the blame.
        gaps = pd.DataFrame({each.name: [np.nan] for each in model.inputs})
        if not np.isfinite(model.outputs(gaps)).all():
            raise ValueError("its predictions are not finite")
        return model

    def describe(self) -> dict[str, Any]:
        """All but the estimator, as plain data."""
        inputs = [encoding.describe(each) for each in self.inputs]
        return {"target": self.target, "classes": self.classes, "inputs": inputs}

    def columns_in(self, table: pd.DataFrame) -> list[str]:
        """The table's spelling of each input."""
        return [columns.find(table, each.name, "for the model to use") for each in self.inputs]

    def codes_in(self, table: pd.DataFrame) -> list[str]:
        """Those of `columns_in` that hold labels."""
        pairs = zip(self.inputs, self.columns_in(table), strict=True)
        return [name for each, name in pairs if isinstance(each, encoding.Category)]

    def read(self, table: pd.DataFrame) -> pd.DataFrame:
        """The model's inputs from a table, as in `Examples`."""
        table = columns.with_text_names(table)
        pairs = zip(self.inputs, self.columns_in(table), strict=True)
        return pd.DataFrame({each.name: each.read(table, name) for each, name in pairs})

    def outputs(self, inputs: pd.DataFrame) -> Floats:
        """For columns as in `Examples`: a value a row, or a probability for each class."""
        X = encoding.encode(self.inputs, inputs)
        if not self.classes:
            return np.asarray(self.estimator.predict(X), np.float64)
        # A fold's training rows may lack a rare class.
        seen = [self.classes.index(label) for label in self.estimator.classes_]
        probabilities = np.zeros((len(X), len(self.classes)))
        probabilities[:, seen] = self.estimator.predict_proba(X)
        return probabilities

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """The predicted target of each row, and then the probability of each class.

        Columns are matched by name. A row with none of the inputs gets NaN. Gaps, new labels and
        values far outside those of training raise a UserWarning.
        """
        inputs = self.read(table)
        blank = inputs.isna().all(axis=1).to_numpy()
        for note in self._notes(inputs[~blank], int(blank.sum())):
            warnings.warn(note, stacklevel=2)

        outputs, title = self.outputs(inputs), f"predicted {self.target}"
        if self.classes:
            result = pd.DataFrame(outputs, table.index, [f"P({label})" for label in self.classes])
            result.insert(0, title, np.array(self.classes, object)[outputs.argmax(axis=1)])
        else:
            result = pd.DataFrame({title: outputs}, table.index)
        result.loc[blank] = np.nan
        return result

    def _notes(self, inputs: pd.DataFrame, blank: int) -> Iterator[str]:
        if blank:
            yield f"no prediction for {counted(blank, 'row')} with none of the model's inputs"
        if (gaps := inputs.isna().sum()).any():
            yield (
                f"filled {counted(gaps.sum(), 'missing cell')} in {listed(gaps.index[gaps > 0])} "
                "with typical values from training"
            )
        yield from filter(None, (each.surprise(inputs[each.name]) for each in self.inputs))
