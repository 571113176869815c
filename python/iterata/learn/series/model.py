"""The trained network: an ONNX graph from features to calibrated probabilities."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from iterata.export import OnnxModel
from iterata.learn.series import features

if TYPE_CHECKING:
    from iterata.arguments import Floats

LABELS = ("regular", "chaotic", "noise")
SHIPPED = Path(__file__).with_name("model.onnx")
NOTES = {"series_features": features.VERSION, "classes": list(LABELS)}
"""What a model's metadata must say."""


class Model:
    def __init__(self, path: Path) -> None:
        # The network is too small to gain from threads, and without them it survives a fork.
        self._network = OnnxModel(path, threads=1)
        found = {key: self._network.notes.get(key) for key in NOTES}
        if found != NOTES:
            raise ValueError(f"{path} is marked {found}, but this iterata needs {NOTES}")

    def probabilities(self, windows: Floats) -> Floats:
        """A row for each window, and a column for each label."""
        found = self._network(features.describe(windows))[0].astype(np.float64)
        shares: Floats = found / found.sum(1, keepdims=True)
        return shares


@cache
def shipped() -> Model:
    return Model(SHIPPED)
