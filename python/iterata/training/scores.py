"""Measures of predictions. Classes are indices, and the most probable one is the prediction."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Flags, Floats, Integers
    from iterata.training.examples import Examples


def truth_of(examples: Examples) -> Floats | Integers:
    if examples.classes:
        return np.asarray(pd.Index(examples.classes).get_indexer(examples.target))
    return np.asarray(examples.target, np.float64)


def overall(examples: Examples, outputs: Floats) -> dict[str, float]:
    """Measures of single classes are averaged, with each class weighted by its size."""
    truth = truth_of(examples)
    if not examples.classes:
        error, variance = np.mean((outputs - truth) ** 2), np.var(truth)
        return {
            "RMSE": float(np.sqrt(error)),
            "MAE": float(np.mean(np.abs(outputs - truth))),
            "R2": float(1 - error / variance) if variance else np.nan,
        }
    each = by_class(examples, outputs)
    each = each[each["rows"] > 0]
    rows = each.pop("rows")
    means = {str(name): float(np.average(each[name], weights=rows)) for name in each}
    return {"accuracy": means["recall"], "balanced accuracy": float(each["recall"].mean()), **means}


def confusion(examples: Examples, probabilities: Floats) -> Integers:
    """Counts, with a row for each true class and a column for each predicted one."""
    counts = np.zeros((len(examples.classes),) * 2, int)
    np.add.at(counts, (truth_of(examples).astype(int), probabilities.argmax(axis=1)), 1)
    return counts


def by_class(examples: Examples, probabilities: Floats) -> pd.DataFrame:
    """Each class against the rest. A ratio of 0 to 0 counts as 0."""
    counts, truth = confusion(examples, probabilities).astype(float), truth_of(examples)
    hits, actual, called, total = counts.diagonal(), counts.sum(1), counts.sum(0), counts.sum()
    spread = np.sqrt(actual * called * (total - actual) * (total - called))
    measures = {
        "rows": actual.astype(int),
        "TP rate": _ratio(hits, actual),
        "FP rate": _ratio(called - hits, total - actual),
        "precision": _ratio(hits, called),
        "recall": _ratio(hits, actual),
        "F": _ratio(2 * hits, actual + called),
        "MCC": _ratio(total * hits - actual * called, spread),
        "ROC area": [_roc_area(truth == k, scores) for k, scores in enumerate(probabilities.T)],
    }
    return pd.DataFrame(measures, list(examples.classes))


def _ratio(above: ArrayLike, below: Floats) -> Floats:
    ratios = np.zeros(len(below))
    np.divide(np.asarray(above), below, out=ratios, where=below > 0)
    return ratios


def _roc_area(member: Flags, scores: Floats) -> float:
    """The chance that a member outscores another row, with ties as half (Mann and Whitney's U)."""
    inside, outside = int(member.sum()), int((~member).sum())
    if not (inside and outside):
        return np.nan
    return float((pd.Series(scores).rank().to_numpy()[member].mean() - (inside + 1) / 2) / outside)
