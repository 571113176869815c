"""The two baselines, which need no PyTorch."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from iterata.arguments import whole
from iterata.forecasting.base import Forecaster
from iterata.forecasting.windows import depths, windows_before

if TYPE_CHECKING:
    from torch import nn

    from iterata.arguments import Floats
    from iterata.execution import Progress

FEWEST_WINDOWS = 10
_MOST_LAGS = 30
_MOST_NUMBERS = 300_000_000


@dataclass(frozen=True)
class Linear:
    """An affine function of a window."""

    weights: Floats
    """(lags × columns, variables)"""
    intercept: Floats

    @classmethod
    def fitted(cls, windows: Floats, targets: Floats) -> Linear:
        design = np.column_stack([np.ones(len(windows)), windows.reshape(len(windows), -1)])
        # Columns that agree to the precision of float32 would get huge weights that cancel.
        solution = np.asarray(np.linalg.lstsq(design, targets, rcond=1e-6)[0], np.float64)
        return cls(solution[1:], solution[0])

    def __call__(self, windows: Floats) -> Floats:
        return np.asarray(windows.reshape(-1, len(self.weights)) @ self.weights + self.intercept)


class _Affine(Forecaster):
    _linear: Linear

    def _next(self, windows: Floats) -> Floats:
        return self._linear(windows)

    def _module(self) -> nn.Module:
        from iterata.forecasting.modules import Affine

        return Affine(self._linear.weights, self._linear.intercept)


@dataclass(kw_only=True, eq=False)
class Persistence(_Affine):
    """Every step ahead repeats the last value."""

    name = "persistence"

    def _learn(self, rows: Floats, progress: Progress) -> int:
        self._linear = Linear(np.eye(rows.shape[1], self._width), np.zeros(self._width))
        return 1


@dataclass(kw_only=True, eq=False)
class Autoregression(_Affine):
    """Least squares on the last `lags` steps of every variable and input.

    By default `lags` is the number up to 30 with the least corrected Akaike criterion.
    """

    name = "autoregression"
    lags: int | None = None

    def _learn(self, rows: Floats, progress: Progress) -> int:
        lags = best_order(rows, self._width) if self.lags is None else whole("lags", self.lags, 1)
        self._linear = Linear.fitted(*examples(rows, self._width, lags))
        return lags


def examples(rows: Floats, width: int, lags: int) -> tuple[Floats, Floats]:
    """Every window without a gap, and the values that follow it, in order of time."""
    steps = np.flatnonzero(depths(rows, width) >= lags)
    if len(steps) < (needed := max(FEWEST_WINDOWS, lags * rows.shape[1] + 3)):
        raise ValueError(
            f"the series is too short or has too many gaps: of the {len(rows)} steps to learn "
            f"from, {len(steps)} follow {lags} with no gap, and {needed} are needed"
        )
    if len(steps) * lags * rows.shape[1] > _MOST_NUMBERS:
        raise ValueError(
            f"{len(steps)} windows of {lags} steps and {rows.shape[1]} columns are more than "
            f"{_MOST_NUMBERS} numbers; give fewer lags, or a shorter series"
        )
    return windows_before(rows, steps, lags), rows[steps, :width]


def most_lags(rows: Floats, width: int) -> int:
    """The most that leave three windows for each weight, and half the windows of one lag."""
    found = depths(rows, width)
    lags = np.arange(1, _MOST_LAGS + 1)
    counts = np.array([np.count_nonzero(found >= lag) for lag in lags])
    enough = np.maximum(3 * lags * rows.shape[1], max(FEWEST_WINDOWS, counts[0] / 2))
    fits = (counts >= enough) & (counts * lags * rows.shape[1] <= _MOST_NUMBERS / 10)
    return max(1, int(fits.sum()))


def best_order(rows: Floats, width: int) -> int:
    """All orders are judged on the same steps, from one factorisation."""
    most = most_lags(rows, width)
    if most == 1:
        return 1
    windows, targets = examples(rows, width, most)
    count, columns = len(windows), rows.shape[1]
    newest_first = windows[:, ::-1].reshape(count, -1)
    table = np.column_stack([np.ones(count), newest_first, targets])
    triangle = np.asarray(np.linalg.qr(table, mode="r"))

    def criterion(order: int) -> float:
        design, wanted = triangle[:, : 1 + order * columns], triangle[:, -width:]
        solution, _, rank, _ = np.linalg.lstsq(design, wanted, rcond=1e-6)
        # Below the floor a fit is exact, and a longer one only follows the rounding.
        variances = np.maximum(((design @ solution - wanted) ** 2).sum(axis=0) / count, 1e-20)
        return float(np.log(variances).mean() + 2 * (rank + 1) / (count - rank - 2))

    return min(range(1, most + 1), key=criterion)
