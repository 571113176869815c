"""Classifiers that learn what a map is doing from `iterata.samples`.

>>> train, test = it.samples.cobwebs(it.maps.tent, over={"mu": values}).split()
>>> model = it.recognition.fit("cnn", train)
>>> it.recognition.score(model, test)
"""

from iterata.recognition.models import MODELS, fit
from iterata.recognition.networks import NetworkClassifier
from iterata.recognition.scoring import Score, score

__all__ = ["MODELS", "NetworkClassifier", "Score", "fit", "score"]
