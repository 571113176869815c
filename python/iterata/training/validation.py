"""Cross-validation, with everything that is learned from the data kept inside the folds."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from iterata.training.model import TableModel

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Floats, Integers
    from iterata.training.examples import Examples


class Fold(NamedTuple):
    train: Integers
    test: Integers


class Difference(NamedTuple):
    mean: float
    margin: float
    """Half the width of the 95% interval."""

    @property
    def clear(self) -> bool:
        return abs(self.mean) > self.margin


def split(examples: Examples, count: int, seed: int) -> list[Fold]:
    """Shuffled folds that keep classes in proportion and groups whole. There may be fewer."""
    # Here, since a command that only predicts should not wait for it.
    from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold

    rows = len(examples.target)
    strata = examples.target.to_numpy(str) if examples.classes else np.zeros(rows, int)
    count = min(count, int(np.unique(strata, return_counts=True)[1].max()))
    kind, groups = StratifiedKFold if examples.classes else KFold, None
    if examples.groups is not None:
        kind, groups = StratifiedGroupKFold, examples.groups.to_numpy(str)
        count = min(count, examples.groups.nunique())
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        pairs = kind(count, shuffle=True, random_state=seed).split(strata, strata, groups)
        folds = [Fold(train, test) for train, test in pairs if len(test)]
    for fold in folds if examples.classes else ():
        if len(left := set(strata[fold.train].tolist())) < 2:
            raise ValueError(
                f"holding out a group leaves only the class {left.pop()!r} to learn from; "
                "each class needs rows in several groups"
            )
    return folds


def held_out(estimator: Any, examples: Examples, folds: Sequence[Fold]) -> Iterator[Floats]:
    """For each fold, the outputs on its test rows of a model that has not seen them."""
    for fold in folds:
        model = TableModel.fit(estimator, examples.take(fold.train))
        yield model.outputs(examples.inputs.iloc[fold.test])


def difference(first: ArrayLike, second: ArrayLike, folds: Sequence[Fold]) -> Difference:
    """First minus second, from scores on the same folds.

    Folds share training rows, so the plain standard error is too small. This is the corrected one
    of Nadeau and Bengio (2003).
    """
    from scipy import stats

    gaps = np.asarray(first, float) - np.asarray(second, float)
    overlap = sum(len(fold.test) for fold in folds) / sum(len(fold.train) for fold in folds)
    error = np.sqrt((1 / len(gaps) + overlap) * gaps.var(ddof=1))
    return Difference(float(gaps.mean()), float(stats.t.ppf(0.975, len(gaps) - 1) * error))
