"""Scores for many sets of predictions at once, and intervals for a fixed test set."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy import stats

from iterata.training.validation import Difference

if TYPE_CHECKING:
    from iterata.arguments import Floats, Integers

NAMES = ("accuracy", "balanced accuracy", "AUC")
_RESAMPLES = 200


def of(truth: Integers, probabilities: Floats) -> Floats:
    """(..., rows, classes) gives (..., 3). AUC is the mean over classes, each against the rest."""
    member = truth[:, None] == np.arange(probabilities.shape[-1])
    sizes = member.sum(axis=0)
    hits = probabilities.argmax(axis=-1) == truth
    mean_ranks = (stats.rankdata(probabilities, axis=-2) * member).sum(axis=-2) / sizes
    areas = (mean_ranks - (sizes + 1) / 2) / (len(truth) - sizes)
    return np.stack([each.mean(axis=-1) for each in (hits, hits @ (member / sizes), areas)], -1)


def resampled(truth: Integers, probabilities: Floats) -> Floats:
    """The mean over seeds, on test sets redrawn within each class. All calls draw alike."""
    order = np.random.default_rng(0)
    classes = [np.flatnonzero(truth == k) for k in np.unique(truth)]
    draws = (
        np.concatenate([order.choice(rows, len(rows)) for rows in classes])
        for _ in range(_RESAMPLES)
    )
    return np.array([of(truth[rows], probabilities[:, rows]).mean(axis=0) for rows in draws])


def difference(by_seed: Floats, by_draw: Floats) -> Difference:
    """Seeds alone would miss the luck of the test set, so the two variances are added.

    The degrees of freedom are Welch and Satterthwaite's.
    """
    count = len(by_seed)
    of_seeds = by_seed.var(ddof=1) / count if count > 1 else 0
    variance = of_seeds + by_draw.var(ddof=1)
    freedom = (count - 1) * (variance / of_seeds) ** 2 if of_seeds else np.inf
    return Difference(float(by_seed.mean()), float(stats.t.ppf(0.975, freedom) * np.sqrt(variance)))
