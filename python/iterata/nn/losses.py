"""What the training loop minimises, and the targets in the form that each loss takes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional

from iterata.arguments import show

type Criterion = Callable[[Tensor, Tensor], Tensor]
type Loss = Literal["binary", "classes", "squared"] | Criterion

CLASSIFYING = ("binary", "classes")


def checked_targets(loss: Loss, targets: Tensor) -> Tensor:
    """Classes as a vector of whole numbers; anything else as it is."""
    if not callable(loss) and loss not in (*CLASSIFYING, "squared"):
        raise ValueError(
            f'loss must be "binary", "classes", "squared" or a function, not {show(loss)}'
        )
    if loss not in CLASSIFYING:
        return targets
    if targets.numel() != len(targets):
        raise ValueError(f"targets must be one class a row, not of shape {tuple(targets.shape)}")
    classes = targets.long()
    wrong = (classes != targets) | (classes < 0) | ((classes > 1) & (loss == "binary"))
    if wrong.any():
        allowed = "0 or 1" if loss == "binary" else "0, 1, 2, ..."
        raise ValueError(f"targets must be {allowed}, not {targets[wrong][0].item()}")
    return classes.reshape(-1)


def criterion(loss: Loss, targets: Tensor, *, balance: bool) -> Criterion:
    """The mean loss of a batch. With `balance`, each class of `targets` weighs the same in all."""
    if loss not in CLASSIFYING:
        if balance:
            raise ValueError(f'balance needs loss="binary" or "classes", not {show(loss)}')
        return _guarded(loss) if callable(loss) else _squared
    counts = torch.bincount(targets)
    weights = len(targets) / (counts.count_nonzero() * counts.clamp(min=1))

    def mean_loss(outputs: Tensor, classes: Tensor) -> Tensor:
        if loss == "binary":
            wanted = _shaped_like(outputs, classes)
            weight = weights[classes].view_as(outputs) if balance else None
            return functional.binary_cross_entropy_with_logits(outputs, wanted, weight)
        if outputs.ndim != 2 or outputs.shape[1] < len(counts):
            raise ValueError(
                f"the model must give a logit for each of {len(counts)} classes, "
                f"not an output of shape {tuple(outputs.shape)}"
            )
        if not balance:
            return functional.cross_entropy(outputs, classes)
        each = functional.cross_entropy(outputs, classes, reduction="none")
        return (each * weights[classes]).mean()

    return mean_loss


def accuracy(loss: Loss, logits: Tensor, classes: Tensor) -> float:
    chosen = logits.flatten() > 0 if loss == "binary" else logits.argmax(1)
    return (chosen == classes).float().mean().item()


def _guarded(loss: Criterion) -> Criterion:
    """One target a row gets the shape and type of one output a row, so nothing broadcasts."""

    def mean_loss(outputs: Tensor, targets: Tensor) -> Tensor:
        is_column = outputs.shape[1:] in ((), (1,)) and targets.shape[1:] in ((), (1,))
        return loss(outputs, _shaped_like(outputs, targets) if is_column else targets)

    return mean_loss


def _squared(outputs: Tensor, targets: Tensor) -> Tensor:
    return functional.mse_loss(outputs, _shaped_like(outputs, targets))


def _shaped_like(outputs: Tensor, targets: Tensor) -> Tensor:
    """Never by broadcasting, which would compare every row with every other."""
    if outputs.shape != targets.shape:
        if outputs.squeeze().shape != targets.squeeze().shape:
            raise ValueError(
                f"the model's output for a batch has shape {tuple(outputs.shape)}, "
                f"but its targets have shape {tuple(targets.shape)}"
            )
        targets = targets.reshape(outputs.shape)
    return targets.to(outputs.dtype)
