"""Trains, calibrates and exports the network."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax
from torch import Tensor, nn

from iterata.export import export_onnx
from iterata.learn.series.model import LABELS, NOTES
from iterata.nn.loop import predict, train

if TYPE_CHECKING:
    from iterata.arguments import Floats, Integers


class _Scaling(nn.Module):
    """Standardises, and clips so that an odd series does not take the network far from its data."""

    def __init__(self, features: Floats) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.tensor(features.mean(0), dtype=torch.float32))
        self.spread = nn.Buffer(torch.tensor(features.std(0) + 1e-6, dtype=torch.float32))

    def forward(self, features: Tensor) -> Tensor:
        return ((features - self.mean) / self.spread).clamp(-6, 6)


def trained(features: Floats, labels: Integers, seed: int) -> nn.Sequential:
    """From features to logits."""

    def build() -> nn.Sequential:
        return nn.Sequential(
            *(_Scaling(features), nn.Dropout(0.05)),
            *(nn.Linear(features.shape[1], 256), nn.SiLU(), nn.Dropout(0.1)),
            *(nn.Linear(256, 128), nn.SiLU()),
            *(nn.Linear(128, 64), nn.SiLU()),
            nn.Linear(64, len(LABELS)),
        )

    history = train(
        build,
        features,
        labels,
        loss="classes",
        validation=0,
        epochs=24,
        batch_size=256,
        learning_rate=3e-3,
        weight_decay=0.1,
        anneal=True,
        balance=True,
        seed=seed,
    )
    assert isinstance(history.model, nn.Sequential)
    return history.model


def calibrate(network: nn.Sequential, features: Floats, labels: Integers) -> None:
    """Scales and shifts the logits to fit unseen families, with the labels equally likely."""
    logits = predict(network, features).astype(np.float64)
    weights = 1 / np.bincount(labels)[labels]

    def loss(change: Floats) -> float:
        logs = log_softmax(change[0] * logits + np.r_[0, change[1:]], 1)
        return float(-weights @ logs[np.arange(len(labels)), labels])

    scale, *shifts = minimize(loss, [1.0, 0.0, 0.0]).x.tolist()
    with torch.no_grad():
        weight, bias = network[-1].parameters()
        weight.mul_(scale)
        bias.mul_(scale).add_(torch.tensor([0, *shifts]))


def save(network: nn.Sequential, example: Floats, path: Path) -> None:
    export_onnx(nn.Sequential(network, nn.Softmax(1)), path, example, notes=NOTES)
