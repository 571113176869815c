"""Several models on the same splits of one set of samples."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from iterata import recognition
from iterata.progress import watching
from iterata.recognition import Score
from iterata.recognition.networks import RECIPES
from iterata.studies.report import Finding
from iterata.studies.trials import spread

if TYPE_CHECKING:
    from iterata.arguments import Integers
    from iterata.nn.history import History
    from iterata.samples import Samples

type Split = Literal["random", "blocks"]

SPLITS: tuple[Split, ...] = ("random", "blocks")
SEED = 42
"""Its split of the normal form has the majority share 0.685, as the paper's appears to."""
NEAREST = "nearest parameter"
TITLES = {
    "tree": "decision tree",
    "logistic": "logistic regression",
    "neighbours": "nearest neighbours",
    "forest": "random forest",
    "svm": "SVM",
    "cnn": "CNN",
    "resnet": "ResNet-50",
    "conv_lstm": "ConvLSTM",
    "feed_forward": "feed-forward",
    "lstm": "LSTM",
    "rnn": "RNN",
    NEAREST: f"*{NEAREST}*",
}


@dataclass(frozen=True)
class Effort:
    table_splits: int
    network_splits: int
    training: float
    """The share of the paper's epochs."""
    resolution: int
    """Of the ResNet's input."""
    points: int = 1000
    """Along a line. A plane has a tenth as many each way."""
    resnet: str = "microsoft/resnet-50"
    device: str = "cpu"

    def on(self, device: str) -> Effort:
        from iterata.nn.devices import checked_device

        return replace(self, device=str(checked_device(device)))

    def networks(self, *names: str, **options: Any) -> dict[str, dict[str, Any]]:
        """The options of each network."""
        shared = {"device": self.device, "progress": False, **options}
        return {
            n: {"epochs": max(1, round(self.training * RECIPES[n].epochs)), **shared} for n in names
        }


FULL = Effort(table_splits=20, network_splits=2, training=1, resolution=224)
QUICK = Effort(table_splits=3, network_splits=1, training=0.2, resolution=96)


@dataclass(frozen=True)
class Trial:
    """One model on one split."""

    score: Score
    everywhere: Integers
    """Its labels for all the samples, those of training included."""
    model: Any
    """Kept for the first split alone."""

    @property
    def history(self) -> History:
        history: History = self.model.history_
        return history


@dataclass(frozen=True)
class Contest:
    samples: Samples
    paper: Mapping[str, float]
    """The accuracy that the paper gives for each model."""
    trials: Mapping[tuple[str, Split], Sequence[Trial]]

    @classmethod
    def hold(
        cls,
        samples: Samples,
        paper: Mapping[str, float],
        models: Mapping[str, Mapping[str, Any]],
        test: float,
        repeats: int,
    ) -> Contest:
        """`models` holds the options of each."""
        entries = [*product([*models, NEAREST], SPLITS)]
        trials: dict[tuple[str, Split], list[Trial]] = {entry: [] for entry in entries}
        with watching(f"{samples.settings['kind']} of {samples.map.name}", None) as bar:
            for k, (seed, (name, by)) in enumerate(product(range(SEED, SEED + repeats), entries)):
                bar(k / (repeats * len(entries)))
                seen = _by_parameters(samples) if name == NEAREST else samples
                train, held = seen.split(test, by, seed=seed)
                if name == NEAREST:
                    model = KNeighborsClassifier(1).fit(train.inputs, train.labels)
                else:
                    model = recognition.fit(name, train, seed=seed, **models[name])
                labels = model.predict(seen.inputs)
                score = Score(held, labels[np.isin(seen.index, held.index)])
                trials[name, by].append(Trial(score, labels, model if seed == SEED else None))
        return cls(samples, paper, trials)

    @property
    def models(self) -> list[str]:
        return [name for name, by in self.trials if by == "random" and name != NEAREST]

    def first(self, name: str, by: Split = "random") -> Trial:
        return self.trials[name, by][0]

    def scores(self, name: str, by: Split = "random") -> list[Score]:
        return [trial.score for trial in self.trials[name, by]]

    def accuracy(self, name: str) -> float:
        return float(np.mean([score.accuracy for score in self.scores(name)]))

    def table(self) -> tuple[list[str], Iterator[list[str]]]:
        measures = [f"{by}: {what}" for by in SPLITS for what in ("accuracy", "balanced")]
        return ["model", "paper", *measures], self._rows()

    def reaches(self, figure: float) -> Finding:
        best = max(self.models, key=self.accuracy)
        mean = self.accuracy(best)
        return Finding(round(mean, 9) >= figure, f"The best, {TITLES[best]}, has {mean:.4f}")

    def leads(self, name: str) -> Finding:
        ranked = sorted(self.models, key=self.accuracy, reverse=True)
        truth = ", ".join(f"{TITLES[each]} {self.accuracy(each):.3f}" for each in ranked)
        return Finding(round(self.accuracy(name), 3) == round(self.accuracy(ranked[0]), 3), truth)

    def remark(self) -> str:
        """The classes, what was left out, and any constant predictor."""
        classes, left_out = (
            ", ".join(f"{name} ({count})" for name, count in counts.items())
            for counts in (self.samples.counts(), self.samples.left_out)
        )
        constant = [
            f"{TITLES[name]} ({by})"
            for name, by in product(self.models, SPLITS)
            if any(not np.ptp(trial.everywhere) for trial in self.trials[name, by])
        ]
        return (
            f"The classes are {classes}. Left out: {left_out or 'none'}. Splits of each kind: "
            f"{len(self.scores(NEAREST))}. Constant predictors: {', '.join(constant) or 'none'}."
        )

    def _rows(self) -> Iterator[list[str]]:
        for name in [*self.models, NEAREST]:
            cells = [
                spread([getattr(score, measure) for score in self.scores(name, by)])
                for by in SPLITS
                for measure in ("accuracy", "balanced_accuracy")
            ]
            yield [TITLES[name], f"{self.paper[name]:.3f}" if name in self.paper else "", *cells]
        cells = []
        for by in SPLITS:
            scores = self.scores(NEAREST, by)
            cells += [
                spread([s.majority for s in scores]),
                spread([1 / len(s.recall) for s in scores]),
            ]
        yield ["*majority*", "", *cells]


def mean_recall(scores: Sequence[Score], name: str) -> float:
    """Over the test sets that hold the class; NaN if none does."""
    recalls = [score.recall[name] for score in scores if name in score.recall]
    return float(np.mean(recalls)) if recalls else np.nan


def _by_parameters(samples: Samples) -> Samples:
    """With the swept values as inputs, each in units of its range."""
    values = np.column_stack([*samples.points.values()])
    return replace(samples, inputs=values / np.ptp(values, axis=0))
