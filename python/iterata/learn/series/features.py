"""What the network is told about a series. Each function takes a row for each series."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from iterata import _core
from iterata.learn.series import periodicity
from iterata.learn.series.periodicity import log
from iterata.learn.series.views import canonical, ranked, standardised, surrogate

if TYPE_CHECKING:
    from iterata.arguments import Floats, Integers

VERSION = 1
"""Of the features. A model records the one that it was trained on."""


def describe(series: Floats) -> Floats:
    """A row of features for each row of 100 to 1,024 finite points."""
    z = canonical(series)
    ranks = ranked(z)
    changes = ranked(np.diff(z))
    periods = periodicity.best_period(z)
    return np.column_stack(
        [
            np.full(len(z), math.log(z.shape[1])),
            _shape(z),
            _shape(standardised(np.diff(z))),
            _ordinal_patterns(z),
            _regressions(z),
            _regressions(ranks),
            periodicity.spectrum(z),
            periodicity.spectrum(ranks),
            periodicity.waveform(z),
            periodicity.returns(z),
            periodicity.returns(ranks),
            periodicity.bands(z, periods),
            _neighbours(z, (1, 2, 3, 5, 9, 20), (1, 2, 4, 8, 20, 50)),
            _neighbours(z, (1, 3), (1, 2, 4), periods),
            _neighbours(ranks, (1, 2, 3, 4, 6), (1, 2, 5)),
            _neighbours(surrogate(ranks), (2, 4), (1, 2, 5)),
            _neighbours(ranks[:, ::-1], (1, 3), (1,)),
            _neighbours(changes, (1, 2, 4), (1, 3)),
        ]
    )


def _neighbours(
    z: Floats, dimensions: Sequence[int], horizons: Sequence[int], delays: Integers | None = None
) -> Floats:
    steps = [1] * len(z) if delays is None else delays.tolist()
    return _core.neighbour_errors(z, steps, dimensions, horizons)


def _shape(z: Floats) -> Floats:
    """Skewness, tails, and how much the values are bunched."""
    ordered = np.sort(z)
    spacings = np.diff(ordered)
    squares = z * z
    return np.column_stack(
        [
            np.arcsinh((squares * z).mean(1)),
            (z > 0).mean(1),
            log((squares * squares).mean(1)),
            log(abs(z).mean(1)),
            log(spacings.max(1)),
            log(ordered[:, 8:] - ordered[:, :-8]).mean(1),
            (spacings < 2e-5).mean(1),
        ]
    )


def _ordinal_patterns(z: Floats) -> Floats:
    """The entropy of the orderings of 3, 4 and 5 points in a row, and the share that occur."""
    columns = []
    codes = np.zeros(z.shape, np.int64)
    for size in range(2, 6):
        points = sliding_window_view(z, size, 1)
        place = sum(points[..., i] < points[..., -1] for i in range(size - 1))
        codes = size * codes[:, :-1] + place
        kinds = math.factorial(size)
        apart = codes + kinds * np.arange(len(z))[:, None]
        counts = np.bincount(apart.ravel(), minlength=kinds * len(z)).reshape(len(z), -1)
        shares = counts / len(codes[0])
        if size > 2:
            columns += [-(shares * log(shares)).sum(1), (shares > 0).mean(1)]
    return np.column_stack(columns)


def _regressions(z: Floats) -> Floats:
    """What is left unexplained by linear, and then by polynomial, terms in the past.

    These see determinism in more dimensions, and under more noise, than neighbours do.
    """
    lags = 12
    past = sliding_window_view(z, lags + 1, 1).transpose(0, 2, 1)[:, ::-1]
    bent = sliding_window_view(np.tanh(z / 2), lags + 1, 1).transpose(0, 2, 1)[:, -2::-1]
    squares = bent * bent
    first, second = np.array(list(combinations(range(4), 2))).T
    blocks = [
        np.ones_like(past[:, :1]),
        past[:, 1:],
        squares,
        bent[:, first] * bent[:, second],
        squares[:, :6] * bent[:, :6],
        past[:, :1],
    ]
    terms = np.concatenate(blocks, 1)
    count = terms.shape[2]
    moments = terms @ terms.transpose(0, 2, 1) / count + 1e-8 * np.eye(terms.shape[1])
    # The last row of the factor holds what each term adds to those before it.
    gains = np.linalg.cholesky(moments)[:, -1] ** 2
    left = gains[:, ::-1].cumsum(1)[:, ::-1]
    errors = np.log(left / (1 - np.arange(terms.shape[1]) / count))
    linear = errors[:, [2, 3, 5, 7, 13]]
    curved = errors[:, [14, 15, 17, 25, 31, 37]] - errors[:, 13:14]
    best_square = log((gains[:, 13:25] / left[:, 13:25]).max(1))
    return np.column_stack([linear, np.arcsinh(10 * curved), best_square])
