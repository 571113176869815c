"""The paper's network, and its variants."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn

from iterata.nn import HPM, HPMHead

_FILTERS = 32


class Step(nn.Module):
    """1 above zero, else 0. No gradient passes, so the filters stay as they began."""

    def forward(self, z: Tensor) -> Tensor:
        return (z > 0).to(z.dtype)


@dataclass(frozen=True)
class Variant:
    hidden: Callable[[], nn.Module] = nn.ReLU
    head: Callable[[], nn.Module] = nn.Identity
    """From z to a logit, which for the sigmoid is z itself."""


REFERENCE, HPM_HEAD, HIDDEN_HPM = "ReLU, sigmoid head", "par head", "hidden HPM"
HEADS = {
    HPM_HEAD: Variant(head=HPMHead),
    **{
        f"{form} head": Variant(head=partial(HPMHead, form))
        for form in ("par_mixed", "share", "share_mixed", "host")
    },
    "share head, learned σ": Variant(head=partial(HPMHead, "share", learn=True)),
}
COMMON = {
    "hidden sigmoid": Variant(nn.Sigmoid),
    "hidden tanh": Variant(nn.Tanh),
    "hidden leaky ReLU": Variant(nn.LeakyReLU),
    "hidden PReLU": Variant(nn.PReLU),
}
HIDDEN = {
    HIDDEN_HPM: Variant(HPM),
    **COMMON,
    "hidden linear": Variant(nn.Identity),
    "hidden step": Variant(Step),
}
VARIANTS = {REFERENCE: Variant(), **HEADS, **HIDDEN}


class Network(nn.Module):
    """32 filters of width 3, the hidden activation, one dense layer and the head. It gives logits.

    It takes raw rows like those of `taught`, and scales them as it would those: each feature, or
    each colour. Two classes share one output. More have one each, against the rest.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, variant: Variant, taught: Tensor, classes: int) -> None:
        super().__init__()
        axes = (0, 1, 2) if taught.ndim > 2 else (0,)
        deviation, mean = torch.std_mean(taught, axes)
        self.register_buffer("mean", mean)
        self.register_buffer("deviation", torch.where(deviation > 0, deviation, 1))
        # A row of features is a picture one pixel high.
        self.shape = (*taught.shape[1:], 1)[:3] if taught.ndim > 2 else (1, taught.shape[1], 1)
        height, width, colours = self.shape
        kernel = min(3, height), min(3, width)
        places = math.prod((height - kernel[0] + 1, width - kernel[1] + 1))
        self.filters = nn.Conv2d(colours, _FILTERS, kernel)
        self.dense = nn.Linear(_FILTERS * places, 1 if classes == 2 else classes)
        self.hidden, self.head = variant.hidden(), variant.head()

    def forward(self, raw: Tensor) -> Tensor:
        height, width, colours = self.shape
        scaled = ((raw - self.mean) / self.deviation).reshape(-1, height * width, colours)
        # Left with the colours last in memory, the maps would be copied again to flatten them.
        planes = scaled.transpose(1, 2).flatten(1).reshape(-1, colours, height, width)
        maps = self.hidden(self.filters(planes))
        logits: Tensor = self.head(self.dense(maps.flatten(1)))
        return logits


class Probabilities(nn.Module):
    """From a `Network`'s logits to a column for each class."""

    def forward(self, logits: Tensor) -> Tensor:
        if logits.shape[1] == 1:
            return torch.cat([-logits, logits], 1).sigmoid()
        # The logarithm of the sigmoid, in a form that ONNX Runtime keeps finite.
        return (-nn.functional.softplus(-logits)).softmax(1)
