"""An estimator together with its way of reading a table."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from iterata.training import columns, encoding
from iterata.training.columns import counted, listed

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
        inputs = encoding.learn(examples.inputs)
        X = encoding.encode(inputs, examples.inputs)
        fitted = clone(estimator).fit(X, examples.target.reset_index(drop=True))
        return cls(fitted, inputs, str(examples.target.name), examples.classes)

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
        table = columns.with_text_names(table)
        found = [columns.find(table, each.name, "for the model to use") for each in self.inputs]
        pairs = zip(self.inputs, found, strict=True)
        inputs = pd.DataFrame({each.name: each.read(table, name) for each, name in pairs})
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
