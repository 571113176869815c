"""Forecasters that learn, with a network, what a linear autoregression leaves unexplained."""

from __future__ import annotations

import copy
import math
from abc import abstractmethod
from dataclasses import dataclass
from itertools import starmap
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from iterata.arguments import whole
from iterata.extras import require
from iterata.forecasting.base import Forecaster
from iterata.forecasting.linear import Linear, best_order, examples, most_lags

if TYPE_CHECKING:
    from collections.abc import Callable

    from torch import nn

    from iterata.arguments import Floats
    from iterata.execution import Progress
    from iterata.nn.history import History

_SHORT, _LONG = 3, 10
"""Lags to try: enough for a map of few dimensions, and for a delay or a season."""
_VALIDATION = 0.2
_UPDATES = 3000


class _Trained(NamedTuple):
    lags: int
    linear: Linear
    unit: Floats
    """The size of what the linear part leaves, in which the network answers."""
    history: History
    error: float
    """On the validation steps."""


@dataclass(kw_only=True, eq=False)
class Network(Forecaster):
    """The last fifth of the series decides when to stop, and between a short and a long window.

    lags: by default 3, or else the autoregression's order but at least 10.
    hidden: the units in a hidden layer.
    epochs: at most. By default, those that make about 3,000 updates.
    After `fit`, `history_` has the learning curves.
    """

    lags: int | None = None
    hidden: int = 16
    epochs: int | None = None
    learning_rate: float = 0.01
    seed: int = 0
    device: str = "cpu"

    @abstractmethod
    def _build(self, lags: int, columns: int) -> nn.Module:
        """From (batch, lags, columns) to (batch, members, variables)."""

    def _learn(self, rows: Floats, progress: Progress) -> int:
        require("torch", f"the forecaster {self.name}")
        from iterata.progress import watching

        whole("hidden", self.hidden, 1, 4096)
        if self.lags is None:
            most, order = most_lags(rows, self._width), best_order(rows, self._width)
            choices = sorted({min(_SHORT, most), min(max(order, _LONG), most)})
        else:
            choices = [whole("lags", self.lags, 1)]
        # The same steps judge every choice.
        held = math.ceil(_VALIDATION * len(examples(rows, self._width, choices[-1])[0]))
        self._range = np.nanmin(rows, axis=0), np.nanmax(rows, axis=0)
        with watching(self.name, progress) as report:

            def attempt(k: int, lags: int) -> _Trained:
                return self._train(rows, lags, held, lambda s: report((k + s) / len(choices)))

            self._trained = min(starmap(attempt, enumerate(choices)), key=lambda each: each.error)
        self.history_ = self._trained.history
        return self._trained.lags

    def _train(
        self, rows: Floats, lags: int, held: int, report: Callable[[float], object]
    ) -> _Trained:
        from iterata.forecasting.modules import member_loss
        from iterata.nn.loop import predict, train

        windows, targets = examples(rows, self._width, lags)
        linear = Linear.fitted(windows, targets)
        left = targets - linear(windows)
        unit = np.maximum(left.std(axis=0), 1e-12)
        batch = int(np.clip(len(windows) // 16, 32, 256))
        epochs = self.epochs
        if epochs is None:
            epochs = int(np.clip(_UPDATES * batch // (len(windows) - held), 3, 300))
        history = train(
            lambda: self._build(lags, rows.shape[1]),
            windows[:-held],
            left[:-held] / unit,
            loss=member_loss,
            validation=(windows[-held:], left[-held:] / unit),
            epochs=epochs,
            patience=max(10, whole("epochs", epochs, 1) // 4),
            batch_size=batch,
            learning_rate=self.learning_rate,
            anneal=True,
            seed=self.seed,
            device=self.device,
            progress=report,
        )
        misses = left[-held:] - unit * predict(history.model.cpu(), windows[-held:])[:, 0]
        # The linear part has seen these steps, which favours a long window by Akaike's factor.
        size = len(linear.weights) + 1
        error = np.mean(misses**2) * (len(windows) + size) / (len(windows) - size)
        return _Trained(lags, linear, unit, history, float(error))

    def _next(self, windows: Floats) -> Floats:
        from iterata.nn.loop import predict

        # Beyond the values that it has seen, the network holds still and the linear part goes on.
        _, linear, unit, history, _ = self._trained
        correction = predict(history.model, windows.clip(*self._range))[:, 0]
        return np.asarray(linear(windows) + unit * correction)

    def _module(self) -> nn.Module:
        from iterata.forecasting.modules import Affine, Corrected

        _, linear, unit, history, _ = self._trained
        affine = Affine(linear.weights, linear.intercept)
        return Corrected(affine, copy.deepcopy(history.model), unit, *self._range)


@dataclass(kw_only=True, eq=False)
class Ensemble(Network):
    """The mean of feed-forward networks with one hidden layer, from different random starts."""

    name = "ensemble"
    members: int = 20

    def _build(self, lags: int, columns: int) -> nn.Module:
        from iterata.forecasting.modules import FeedForward

        members = whole("members", self.members, 1, 1000)
        return FeedForward(lags * columns, int(self.hidden), self._width, members)


class _Recurrent(Network):
    def _build(self, lags: int, columns: int) -> nn.Module:
        from iterata.forecasting.modules import Recurrent

        return Recurrent(self.name, columns, int(self.hidden), self._width)


class RNN(_Recurrent):
    """Elman's recurrent network, run over the window."""

    name = "rnn"


class LSTM(_Recurrent):
    """Long short-term memory, run over the window."""

    name = "lstm"


class GRU(_Recurrent):
    """A gated recurrent unit, run over the window."""

    name = "gru"


class TCN(Network):
    """A temporal CNN: causal convolutions whose reach doubles until it spans the window."""

    name = "tcn"

    def _build(self, lags: int, columns: int) -> nn.Module:
        from iterata.forecasting.modules import Temporal

        return Temporal(lags, columns, int(self.hidden), self._width)
