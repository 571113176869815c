"""How well a model labels samples, beside what a constant answer would get."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.recognition.task import Task
from iterata.samples.collection import Samples, checked

if TYPE_CHECKING:
    from iterata.arguments import Integers


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    samples: Samples
    predicted: Integers

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.predicted == self.samples.labels))

    @property
    def recall(self) -> Mapping[str, float]:
        """For each class of the samples, the share that was recognised."""
        labels, names = self.samples.labels, self.samples.names
        present = np.unique(labels).tolist()
        return {names[k]: float(np.mean(self.predicted[labels == k] == k)) for k in present}

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall. A constant answer gets at most one over the number of classes."""
        return float(np.mean([*self.recall.values()]))

    @property
    def majority(self) -> float:
        """The accuracy of the best constant answer."""
        return max(self.samples.counts().values()) / len(self.samples)

    @property
    def constant(self) -> bool:
        """Whether every example got the same label."""
        return not np.ptp(self.predicted)

    def __repr__(self) -> str:
        return (
            f"<Score on {len(self.samples)} examples: accuracy {self.accuracy:.3f}, balanced "
            f"{self.balanced_accuracy:.3f}, majority {self.majority:.3f}"
            f"{'; the answer is constant' if self.constant else ''}>"
        )


def score(model: Any, samples: Samples) -> Score:
    """Compares the predictions of any fitted classifier with the labels.

    A model from `fit` is refused samples of another kind than those it learned from.
    """
    given = Task.of(checked(samples))
    getattr(model, "task_", given).require(given)
    return Score(samples, np.asarray(model.predict(samples.inputs)))
