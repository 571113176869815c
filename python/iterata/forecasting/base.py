"""What every forecaster does: scale, learn one step, and feed its forecasts back for more."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from iterata.arguments import whole
from iterata.extras import require
from iterata.forecasting.windows import as_columns, by_label, labels_of, rows_of, windows_before

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from torch import nn

    from iterata.arguments import Floats, Integers
    from iterata.execution import Progress

MOST_STEPS = 100_000


@dataclass(kw_only=True, eq=False)
class Forecaster(ABC):
    """After `fit`, `lags_` is the number of past steps that a forecast reads."""

    name: ClassVar[str]

    def fit(
        self, series: ArrayLike, inputs: ArrayLike | None = None, *, progress: Progress = None
    ) -> Self:
        """Learns from evenly spaced steps, in any units, with NaN in the gaps.

        series: (steps,) or (steps, variables).
        inputs: what drives the series and is known in advance, with a row for each of its steps.
        """
        values = as_columns("series", series)
        known = np.empty((len(values), 0)) if inputs is None else as_columns("inputs", inputs)
        if len(known) != len(values):
            raise ValueError(f"series has {len(values)} steps, but inputs has {len(known)}")
        rows = rows_of(values, known)
        if (empty := np.isnan(rows).all(axis=0)).any():
            raise ValueError(f"column {empty.argmax()} of the series and inputs has no value")
        vars(self).pop("lags_", None)
        self._past, self._flat, self._width = (values, known), np.ndim(series) == 1, values.shape[1]
        self._labels = labels_of(series), labels_of(inputs)
        self._centre, spread = np.nanmean(rows, axis=0), np.nanstd(rows, axis=0)
        # The spread of a constant can be a rounding error, and that of tiny numbers can underflow.
        span = np.nanmax(rows, axis=0) - np.nanmin(rows, axis=0)
        scale = np.where(spread > 0, spread, span)
        self._scale = np.where(span > 0, scale, 1)
        counts = ((values >= 0) & (values % 1 == 0) | np.isnan(values)).all(axis=0)
        self._floor = np.where(counts, 0, -np.inf)
        self.lags_ = self._learn((rows - self._centre) / self._scale, progress)
        return self

    def predict(
        self, steps: int = 1, inputs: ArrayLike | None = None, *, history: ArrayLike | None = None
    ) -> Floats:
        """The steps after the fitted series, or after another `history`, in the series' shape.

        inputs: a row for each of those steps; with `history`, first a row for each of its own.
        """
        steps = whole("steps", steps, 1, MOST_STEPS)
        rows, end = self._rows(history, inputs, steps)
        future: Floats = self._roll(rows, np.array([end]), steps)[0]
        return future[:, 0] if self._flat else future

    def backtest(
        self, series: ArrayLike, inputs: ArrayLike | None = None, *, starts: ArrayLike, steps: int
    ) -> Floats:
        """(starts, steps, variables): what `predict` gives for each history `series[:start]`.

        Steps beyond the end of the series are NaN.
        """
        steps = whole("steps", steps, 1, MOST_STEPS)
        rows, end = self._rows(series, inputs, 0)
        at = np.array([whole("starts", s, self.lags_, end) for s in np.ravel(starts)], int)
        ahead = self._roll(np.pad(rows, ((0, steps), (0, 0))), at, steps)
        ahead[at[:, None] + np.arange(steps) >= end] = np.nan
        return ahead

    def windows(self, series: ArrayLike | None = None, inputs: ArrayLike | None = None) -> Floats:
        """What the exported model takes: (count, lags_, variables + inputs), in order of time.

        A row has the series at one step, and then the inputs at the next. Without inputs, the
        last window is that of the step after the series. By default the series is the fitted one.
        """
        self._require_fitted()
        if series is None:
            series, inputs = self._past[0], self._past[1] if self._past[1].size else None
        rows, end = self._rows(series, inputs, 0)
        return windows_before(rows, np.arange(self.lags_, end + (inputs is None)), self.lags_)

    def to_torch(self) -> nn.Module:
        """From windows to (batch, variables) one step ahead, both in the series' own units."""
        require("torch", "to_torch")
        from iterata.forecasting.modules import InUnits

        self._require_fitted()
        return InUnits(self._module(), self._centre, self._scale, self._floor).eval()

    @abstractmethod
    def _learn(self, rows: Floats, progress: Progress) -> int:
        """From scaled rows. Returns the lags."""

    @abstractmethod
    def _next(self, windows: Floats) -> Floats:
        """From scaled windows to the scaled values that follow them."""

    @abstractmethod
    def _module(self) -> nn.Module:
        """`_next` in PyTorch."""

    def _require_fitted(self) -> None:
        if not hasattr(self, "lags_"):
            raise ValueError(f"this {type(self).__name__} has not been fitted; call fit first")

    def _rows(
        self, history: ArrayLike | None, inputs: ArrayLike | None, steps: int
    ) -> tuple[Floats, int]:
        """Rows that reach `steps` beyond the history, with its gaps filled, and its length."""
        self._require_fitted()
        values, known = self._past
        history = by_label("history", history, self._labels[0])
        inputs = by_label("inputs", inputs, self._labels[1])
        if history is not None:
            values, known = as_columns("history", history, self._width), known[:0]
        if len(values) < self.lags_:
            raise ValueError(f"history needs at least {self.lags_} steps, not {len(values)}")
        wanted, count = len(values) + steps - len(known), known.shape[1]
        if inputs is not None and not count:
            raise ValueError("inputs were given, but the forecaster was fitted without any")
        if inputs is None and count:
            raise ValueError(f"the forecaster was fitted with inputs, so it needs {wanted} rows")
        given = np.empty((wanted, 0)) if inputs is None else as_columns("inputs", inputs, count)
        if len(given) != wanted:
            whose = "the steps ahead" if history is None else "the history and any steps ahead"
            raise ValueError(f"inputs needs {wanted} rows, for {whose}, not {len(given)}")
        rows = rows_of(values, np.concatenate([known, given]))
        self._fill(rows, len(values))
        return rows, len(values)

    def _fill(self, rows: Floats, end: int) -> None:
        """A gap takes the forecast from the steps before it, so that nothing later is used."""
        # Only at the very start is there nothing to go by but the mean.
        for part in np.s_[: self.lags_, :], np.s_[:, self._width :]:
            np.copyto(rows[part], self._centre[part[1]], where=np.isnan(rows[part]))
        for step in np.flatnonzero(np.isnan(rows[:end]).any(axis=1)):
            values = rows[step, : self._width]
            guess = self._step(rows[None, step - self.lags_ : step])[0]
            np.copyto(values, guess, where=np.isnan(values))

    def _step(self, windows: Floats) -> Floats:
        scaled = self._next((windows - self._centre) / self._scale)
        values = scaled * self._scale[: self._width] + self._centre[: self._width]
        return np.asarray(np.maximum(values, self._floor))

    def _roll(self, rows: Floats, starts: Integers, steps: int) -> Floats:
        lags, width = self.lags_, self._width
        paths = windows_before(rows, starts + steps, lags + steps)
        # A forecast that explodes becomes infinite, which says enough.
        with np.errstate(over="ignore", invalid="ignore"):
            for k in range(steps):
                paths[:, lags + k, :width] = self._step(paths[:, k : k + lags])
        return paths[:, lags:, :width].copy()
