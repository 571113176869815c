"""One way to fit every model."""

from __future__ import annotations

from typing import Any

from iterata.arguments import choice, whole
from iterata.recognition import classical, networks
from iterata.recognition.task import Task
from iterata.samples.collection import Samples, checked

MODELS = (*classical.NAMES, *networks.RECIPES)


def fit(model: str, samples: Samples, *, seed: int = 0, **options: Any) -> Any:
    """A fitted scikit-learn classifier, which `export_onnx` takes. It predicts from `.inputs`.

    model: for tables, "tree", "logistic", "neighbours", "forest" or "svm"; for pictures, "cnn",
        "resnet" or "conv_lstm"; for windows and tables, "feed_forward", "lstm" or "rnn".
    options: those of scikit-learn's estimator, or of `NetworkClassifier`.
    """
    choice("model", model, MODELS)
    if len(classes := checked(samples).counts()) < 2:
        raise ValueError(
            f"there is nothing to tell apart: the samples are {' '.join(classes) or 'empty'} "
            "throughout; sweep a range in which the behaviour changes"
        )
    seed = whole("seed", seed, 0, 2**32 - 1)
    if model in classical.NAMES:
        fitted = classical.fit(model, samples.inputs, samples.labels, seed, options)
    elif networks.RECIPES[model].pictures and samples.inputs.dtype != "uint8":
        raise ValueError(f"{model} takes cobwebs or portraits, not {samples.settings['kind']}")
    else:
        network = networks.NetworkClassifier(model, random_state=seed, **options)
        fitted = network.fit(samples.inputs, samples.labels)
    fitted.task_ = Task.of(samples)
    return fitted
