"""Trains every variant and baseline on the same splits, and measures them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import torch
from sklearn.metrics import log_loss

from iterata.nn.history import History
from iterata.nn.loop import predict, train
from iterata.studies.spect import measures
from iterata.studies.spect.networks import VARIANTS, Network, Probabilities
from iterata.studies.spect.problems import Problem, Split
from iterata.training import estimators, validation

if TYPE_CHECKING:
    from iterata.arguments import Floats

BASELINES = ("logistic regression", "majority")


@dataclass(frozen=True)
class Trainer:
    epochs: int
    patience: int
    device: torch.device

    def fit(self, name: str, problem: Problem, split: Split) -> History:
        classes = len(problem.classes)
        wanted = np.eye(classes)[problem.y][:, (classes == 2) :]
        taught = torch.from_numpy(problem.inputs[split.train])
        return train(
            lambda: Network(VARIANTS[name], taught, classes),
            taught,
            wanted[split.train],
            loss=torch.nn.functional.binary_cross_entropy_with_logits,
            validation=(problem.inputs[split.validation], wanted[split.validation]),
            epochs=self.epochs,
            patience=self.patience,
            batch_size=32,
            learning_rate=learning_rate(problem),
            seed=split.seed,
            device=self.device,
            progress=False,
        )


def learning_rate(problem: Problem) -> float:
    """Adam's usual rate, lowered for a wide dense layer, in which all the steps add up."""
    return 1e-3 * min(1, 256 / np.prod(problem.inputs.shape[1:3]).item())


@dataclass(frozen=True)
class Contest:
    problem: Problem
    splits: Sequence[Split]
    trainer: Trainer
    outputs: dict[str, list[Floats]] = field(default_factory=dict)
    """For each method and split, the probabilities on its test rows."""
    losses: dict[str, list[float]] = field(default_factory=dict)
    """For each network and split, the validation loss."""
    curves: dict[str, History] = field(default_factory=dict)
    """Each network on the first split."""
    _resampled: dict[str, pd.DataFrame] = field(default_factory=dict)

    def run(self, names: Sequence[str], report: Callable[[float], object]) -> None:
        for done, (split, name) in enumerate(product(self.splits, names), 1):
            history = self.trainer.fit(name, self.problem, split)
            logits = torch.from_numpy(predict(history.model, self.problem.inputs[split.test]))
            self.outputs.setdefault(name, []).append(Probabilities()(logits.double()).numpy())
            self.losses.setdefault(name, []).append(history.best_loss)
            self.curves.setdefault(name, history)
            report(done / (len(self.splits) * len(names)))
        # The baselines draw no random numbers, so a split that recurs is fitted once.
        distinct = {split.train.tobytes(): split for split in self.splits}
        fitted = {key: _baselines(self.problem, split) for key, split in distinct.items()}
        for k, name in enumerate(BASELINES):
            self.outputs[name] = [fitted[split.train.tobytes()][k] for split in self.splits]

    def scores(self, name: str) -> pd.DataFrame:
        """A row for each split."""
        pairs = zip(self.splits, self.outputs[name], strict=True)
        rows = [measures.of(self.problem.y[split.test], outputs) for split, outputs in pairs]
        return pd.DataFrame(rows, columns=measures.NAMES)

    def gap(self, first: str, second: str, measure: str) -> validation.Difference:
        ours, theirs = self.scores(first)[measure], self.scores(second)[measure]
        if self.problem.parts is None:
            folds = [validation.Fold(np.r_[s.train, s.validation], s.test) for s in self.splits]
            return validation.difference(ours, theirs, folds)
        for name in {first, second} - self._resampled.keys():
            truth = self.problem.y[self.splits[0].test]
            rows = measures.resampled(truth, np.array(self.outputs[name]))
            self._resampled[name] = pd.DataFrame(rows, columns=measures.NAMES)
        redrawn = self._resampled[first][measure] - self._resampled[second][measure]
        return measures.difference((ours - theirs).to_numpy(), redrawn.to_numpy())

    @property
    def winner(self) -> str:
        """The network with the least validation loss. Test scores play no part."""
        return min(self.losses, key=lambda name: np.mean(self.losses[name]))

    def best_model(self) -> torch.nn.Module:
        """From raw inputs to probabilities. With a fixed split it is the winner's best seed."""
        best = self.splits[int(np.argmin(self.losses[self.winner]))]
        history = self.trainer.fit(self.winner, self.problem, self.problem.final_split(best.seed))
        return torch.nn.Sequential(history.model, Probabilities()).cpu().eval()


def _baselines(problem: Problem, split: Split) -> tuple[Floats, Floats]:
    """The penalty is chosen on the validation rows, and then those are learned from as well."""
    x, y = problem.inputs.reshape(len(problem.y), -1), problem.y
    linear, majority = estimators.baselines(True).values()

    def validation_loss(strength: float) -> float:
        linear.set_params(logisticregression__alpha=strength).fit(x[split.train], y[split.train])
        chances = linear.predict_proba(x[split.validation])
        return float(log_loss(y[split.validation], chances, labels=linear.classes_))

    linear.set_params(logisticregression__alpha=min((1000, 100, 10, 1), key=validation_loss))
    rest = np.r_[split.train, split.validation]
    first, second = (
        m.fit(x[rest], y[rest]).predict_proba(x[split.test]) for m in (linear, majority)
    )
    return first, second
