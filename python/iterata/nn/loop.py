"""The training loop of every study: Adam, with early stopping on held-out data."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn

from iterata.arguments import show, whole
from iterata.nn.adam import Adam
from iterata.nn.checkpoints import Checkpoints
from iterata.nn.devices import checked_device, seeded
from iterata.nn.examples import Pair, divided, tensor_for
from iterata.nn.history import History
from iterata.nn.layer import MapLayer
from iterata.nn.losses import CLASSIFYING, Criterion, Loss, accuracy, criterion
from iterata.progress import watching

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from iterata.execution import Progress
    from iterata.nn.examples import Data

_NUMBERS_AT_ONCE = 1 << 17
"""Input numbers in a batch that needs no gradient."""


def train(
    model: nn.Module | Callable[[], nn.Module],
    inputs: Data,
    targets: Data,
    *,
    loss: Loss,
    validation: float | tuple[Data, Data] = 0.2,
    epochs: int = 200,
    patience: int | None = 20,
    batch_size: int = 64,
    learning_rate: float = 1e-3,
    weight_decay: float = 0.0,
    anneal: bool = False,
    balance: bool = False,
    seed: int = 0,
    device: str | torch.device = "cpu",
    progress: Progress = None,
) -> History:
    """Trains a network with Adam, and keeps the weights that did best on the validation data.

    model: a function that builds the module, so that `seed` fixes its first weights too; or a
        module, which is trained in place.
    inputs, targets: a row for each example. Inputs take the model's number type, except that a
        tensor of integers stays as it is.
    loss: "binary" (one logit; targets 0 or 1), "classes" (a logit each; targets 0, 1, ...),
        "squared", or a function of (outputs, targets) that gives the mean loss of a batch.
    validation: the share of the rows to hold out, of each class alike; or held-out
        (inputs, targets). Never the test data. With 0, the last weights are kept.
    patience: stop after this many epochs without a lower validation loss; None never stops.
    weight_decay: decoupled, as in AdamW.
    anneal: lower the learning rate to zero along half a cosine that spans `epochs`.
    balance: each class weighs the same in the loss, however few its rows.
    seed: fixes the split, the order of the rows and dropout. No global generator is disturbed.
    device: "cpu", "cuda", "mps", ... or "auto". The model stays there.
    """
    epochs, batch_size = whole("epochs", epochs, 1), whole("batch_size", batch_size, 1)
    patience = epochs if patience is None else whole("patience", patience, 1)
    if not 0 < learning_rate < math.inf:
        raise ValueError(f"learning_rate must be positive, not {show(learning_rate)}")
    if not 0 <= weight_decay < math.inf:
        raise ValueError(f"weight_decay must be 0 or more, not {show(weight_decay)}")
    seed, place = whole("seed", seed, 0, 2**63 - 1), checked_device(device)

    with seeded(seed, place), torch.enable_grad(), watching("training", progress) as report:
        # A generator of its own gives rival models of one seed the same split and batches.
        order = np.random.default_rng(seed)
        network = _built(model).to(place)
        taught, held = divided(network, (inputs, targets), validation, loss, order)
        if loss == "squared" and isinstance(network, MapLayer):
            loss = network.squared_error
        if any(map(nn.parameter.is_lazy, network.parameters())):
            _outputs(network, taught[0][:2])
        measure = criterion(loss, taught[1], balance=balance)
        judge = criterion(loss, held[1], balance=balance) if held else measure
        optimiser, checkpoints = Adam(network, weight_decay), Checkpoints(network)
        training, validating = _Curves(loss), _Curves(loss)
        for epoch in range(1, epochs + 1):
            rate = learning_rate * (_half_cosine(epoch - 1, epochs) if anneal else 1)
            rows = torch.from_numpy(order.permutation(len(taught[0]))).to(place)
            batches = rows.tensor_split(math.ceil(len(rows) / batch_size))
            mean_loss, outputs = _epoch(network, taught, batches, measure, optimiser, rate)
            training.add(mean_loss, outputs, taught[1][rows])
            finite = math.isfinite(mean_loss)
            if held:
                outputs = [_outputs(network, held[0])]
                validating.add(judge(outputs[0], held[1]).item(), outputs, held[1])
                checkpoints.keep_if_best(epoch, validating.losses[-1])
            elif finite:
                checkpoints.keep_previous(epoch)
            report(epoch / epochs)
            if not finite or (held and epoch - checkpoints.epoch >= patience):
                break
    kept = checkpoints.restore() if held or not finite else epoch
    if not (finite and kept):
        _report_divergence(epoch, kept, learning_rate)
    losses = np.array(training.losses), np.array(validating.losses)
    accuracies = np.array(training.accuracies), np.array(validating.accuracies)
    return History(network.eval(), *losses, kept, *accuracies)


def predict(model: nn.Module, inputs: Data, *, batch_size: int | None = None) -> NDArray[Any]:
    """The model's outputs (logits, for a classifier) in evaluation mode, a batch at a time."""
    size = None if batch_size is None else whole("batch_size", batch_size, 1)
    return _outputs(model, tensor_for("inputs", inputs, model), size).cpu().numpy()


@dataclass
class _Curves:
    """Each epoch's loss on one set of rows, and its accuracy if the loss is one for classes."""

    kind: Loss
    losses: list[float] = field(default_factory=list)
    accuracies: list[float] = field(default_factory=list)

    def add(self, loss: float, outputs: list[Tensor], targets: Tensor) -> None:
        self.losses.append(loss)
        if self.kind in CLASSIFYING:
            self.accuracies.append(accuracy(self.kind, torch.cat(outputs), targets))


def _half_cosine(done: int, epochs: int) -> float:
    """From 1 at the start to 0 at the end."""
    return math.cos(math.pi / 2 * done / epochs) ** 2


def _report_divergence(epoch: int, kept: int, learning_rate: float) -> None:
    failure = (
        f"the loss is not finite in epoch {epoch}; "
        f"scale the data, or lower learning_rate from {learning_rate}"
    )
    if not kept:
        raise ValueError(failure)
    warnings.warn(f"{failure}. The weights are those of epoch {kept}", stacklevel=3)


def _epoch(
    network: nn.Module,
    data: Pair,
    batches: tuple[Tensor, ...],
    measure: Criterion,
    optimiser: Adam,
    rate: float,
) -> tuple[float, list[Tensor]]:
    """The mean loss, and each batch's outputs."""
    network.train()
    losses, outputs = [], []
    for rows in batches:
        output = network(data[0].index_select(0, rows))
        loss = measure(output, data[1].index_select(0, rows))
        outputs.append(output.detach())
        optimiser.step(loss, rate)
        losses.append(loss.detach())
    return torch.stack(losses).mean().item(), outputs


def _outputs(network: nn.Module, inputs: Tensor, batch_size: int | None = None) -> Tensor:
    size = batch_size or max(1, _NUMBERS_AT_ONCE // max(1, math.prod(inputs.shape[1:])))
    modes = [(module, module.training) for module in network.modules()]
    network.eval()
    try:
        with torch.no_grad():
            return torch.cat([network(batch) for batch in torch.split(inputs, size)])
    finally:
        for module, mode in modes:
            module.training = mode


def _built(model: nn.Module | Callable[[], nn.Module]) -> nn.Module:
    network = model() if callable(model) and not isinstance(model, nn.Module) else model
    if not isinstance(network, nn.Module):
        raise TypeError(f"model must be a module or a function that builds one, not {show(model)}")
    return network
