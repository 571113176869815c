"""Estimators measured on the same folds, and the words and figures that compare them."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from iterata.plot.palette import GUIDE, LINES
from iterata.training import scores, validation
from iterata.training.examples import Examples, examples_of
from iterata.training.model import TableModel

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Floats
    from iterata.datasets import Dataset

READING = """\
A result is the mean over the folds ± their standard deviation. Medians for gaps, scaling and tuning
use each fold's training rows alone. A difference is paired by fold, and its 95% interval allows for
the overlap of the folds (Nadeau and Bengio 2003), but not for the number of comparisons. A claim
that one method beats another holds only if that interval excludes zero, so "fails" can mean that
the data are too few to tell."""


@dataclass(frozen=True)
class Problem:
    name: str
    credit: str
    examples: Examples
    folds: Sequence[validation.Fold]

    @classmethod
    def of(cls, name: str, data: Dataset, repeats: int, inputs: Sequence[str] = ()) -> Problem:
        """With five folds, shuffled afresh for each repeat."""
        examples = examples_of(data.frame, data.y.name, inputs=inputs or list(data.X.columns))
        folds = [fold for seed in range(repeats) for fold in validation.split(examples, 5, seed)]
        return cls(name, data.credit, examples, folds)

    def trial(self, estimator: Any) -> pd.DataFrame:
        """A row of measures for each fold. The seed varies too, and adds to the spread."""
        rows = []
        for seed, fold in enumerate(self.folds):
            seeds = {key: seed for key in estimator.get_params() if key.endswith("random_state")}
            train, test = map(self.examples.take, fold)
            start = time.process_time()
            model = TableModel.fit(clone(estimator).set_params(**seeds), train)
            seconds = time.process_time() - start
            outputs = model.outputs(test.inputs)
            errors = {
                "training MSE": _mse(train, model.outputs(train.inputs)),
                "test MSE": _mse(test, outputs),
            }
            rows.append(scores.overall(test, outputs) | errors | {"seconds": seconds})
        return pd.DataFrame(rows)

    def gap(self, first: pd.DataFrame, second: pd.DataFrame, measure: str) -> validation.Difference:
        return validation.difference(first[measure], second[measure], self.folds)


def _mse(examples: Examples, outputs: Floats) -> float:
    """For classes, that of their probabilities, which for two is Brier's score."""
    truth = scores.truth_of(examples)
    wanted = truth[:, None] == np.arange(len(examples.classes)) if examples.classes else truth
    return float(np.mean((outputs - wanted) ** 2))


def spread(values: Sequence[float] | Floats) -> str:
    mean = f"{np.mean(values):.3f}"
    return f"{mean} ± {np.std(values, ddof=1):.3f}" if len(values) > 1 else mean


def interval(gap: validation.Difference) -> str:
    low, high = gap.mean - gap.margin, gap.mean + gap.margin
    return f"{gap.mean:+.3f} ({low:+.3f} to {high:+.3f})".replace("-", "−")


def credits(problems: Sequence[Problem]) -> str:
    return "\n".join(
        f"- {each.name}: {len(each.examples.target)} rows, {each.examples.inputs.shape[1]} inputs "
        f"that vary, {len(each.folds)} folds. {each.credit}."
        for each in problems
    )


def draw(ax: Axes, groups: Sequence[str], series: Mapping[str, Sequence[pd.Series]]) -> None:
    """For each group and series, a faint dot for each fold and a bar at their mean."""
    width = 0.8 / len(series)
    for k, (name, samples) in enumerate(series.items()):
        places = np.arange(len(groups)) + width * (k - (len(series) - 1) / 2)
        for place, sample in zip(places, samples, strict=True):
            across = place + width * np.linspace(-0.2, 0.2, len(sample))
            ax.plot(across, sample, ".", color=LINES[k], alpha=0.4, markeredgewidth=0)
        means = [sample.mean() for sample in samples]
        ends = places - 0.45 * width, places + 0.45 * width
        ax.hlines(means, *ends, color=LINES[k], linewidth=2.5, label=name)
    ax.set_xticks(range(len(groups)), groups, fontsize="small")
    ax.grid(axis="y", color=GUIDE, alpha=0.2)


def legend_below(ax: Axes) -> None:
    """One legend for the figure, since its panels share their series."""
    handles, names = ax.get_legend_handles_labels()
    ax.figure.legend(handles, names, loc="outside lower center", ncols=len(names), frameon=False)
