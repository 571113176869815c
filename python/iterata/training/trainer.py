"""Cross-validates a model beside its baselines, and then fits it to every row."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from iterata.arguments import whole
from iterata.phrases import listed
from iterata.training import estimators, report, scores, validation
from iterata.training.examples import Examples, examples_of
from iterata.training.model import TableModel

if TYPE_CHECKING:
    from iterata.arguments import Floats

# Between the target and an input. Real measurements seldom come so close.
_SUSPECT_CORRELATION = 0.9999


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    """Its text is the report of `iterata train`."""

    name: str
    model: TableModel
    """Fitted to every row."""
    examples: Examples
    folds: Sequence[validation.Fold]
    held_out: Mapping[str, Floats]
    """For the model and each baseline, each row's outputs from the fold that left it out."""
    notes: tuple[str, ...]

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each measure, and a column for the model and each baseline."""
        return pd.DataFrame({k: scores.overall(self.examples, v) for k, v in self.held_out.items()})

    @property
    def by_class(self) -> pd.DataFrame | None:
        outputs = self.held_out[self.name]
        return scores.by_class(self.examples, outputs) if self.examples.classes else None

    @property
    def headline(self) -> str:
        """The measure by which models are compared."""
        return "balanced accuracy" if self.examples.classes else "RMSE"

    def fold_scores(self, name: str) -> list[float]:
        return [
            scores.overall(self.examples.take(test), self.held_out[name][test])[self.headline]
            for _, test in self.folds
        ]

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data."""
        return report.data(self)

    def __repr__(self) -> str:
        return report.page(self)


def train(
    table: pd.DataFrame,
    target: str,
    model: str = "sugeno",
    *,
    options: Mapping[str, object] | None = None,
    task: str = "auto",
    inputs: Sequence[str] | None = None,
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    group: str | None = None,
    folds: float = 5,
    seed: int = 0,
    progress: Callable[[float], object] | None = None,
) -> Training:
    """Learns the column `target` from the others, and measures the result on held-out rows.

    model: "sugeno", "hbmo" or "ehbmo". options: keywords of its estimator.
    task: "classification" or "regression"; by default it is found from the target.
    inputs, ignore: the columns to use, or to leave out. By default identifiers are left out.
    categorical: columns whose numbers are codes.
    group: a column, such as the patient, whose rows stay together in a fold.
    progress: called with the share done.
    """
    count, seed = whole("folds", folds, 2), whole("seed", seed, 0, 2**32 - 1)
    examples = examples_of(
        table, target, task=task, inputs=inputs, ignore=ignore, categorical=categorical, group=group
    )
    classifies = bool(examples.classes)
    estimator = estimators.make(model, classifies, seed, options or {})
    parts = validation.split(examples, count, seed)
    order = np.argsort(np.concatenate([fold.test for fold in parts]))
    held_out = {}
    for name, rival in {model: estimator, **estimators.baselines(classifies)}.items():
        pieces = []
        for piece in validation.held_out(rival, examples, parts):
            pieces.append(piece)
            if progress and rival is estimator:
                progress(len(pieces) / (len(parts) + 1))
        held_out[name] = np.concatenate(pieces)[order]
    notes = (*examples.notes, *_doubts(examples, len(parts), count))
    return Training(model, TableModel.fit(estimator, examples), examples, parts, held_out, notes)


def _doubts(examples: Examples, folds: int, asked: int) -> Iterator[str]:
    """Reasons not to take the scores at face value."""
    if folds < asked:
        yield f"the rows are enough for {folds} folds, not {asked}"
    sizes = examples.target.value_counts()
    if rare := [label for label in examples.classes if sizes[label] < folds]:
        yield f"classes with fewer rows than there are folds score unreliably: {listed(rare)}"
    if copies := [name for name, cells in examples.inputs.items() if _restates(cells, examples)]:
        yield f"the target can be read off {listed(copies)}; ignore what is not known beforehand"


def _restates(cells: pd.Series, examples: Examples) -> bool:
    filled = cells.notna()
    cells, target = cells[filled], examples.target[filled]
    if 2 * len(cells) < len(filled) or target.nunique() < 2 or cells.nunique() < 2:
        return False
    if examples.classes:
        return bool(cells.nunique() == target.nunique() == len({*zip(cells, target, strict=True)}))
    return bool(cells.dtype != object and abs(cells.corr(target)) > _SUSPECT_CORRELATION)
