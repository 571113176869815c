"""The training loop of every study: Adam, with early stopping on held-out data."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from itertools import chain
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from iterata.arguments import show, whole
from iterata.nn.devices import checked_device, seeded
from iterata.nn.history import History
from iterata.nn.layer import MapLayer
from iterata.nn.losses import CLASSIFYING, Criterion, Loss, accuracy, checked_targets, criterion
from iterata.nn.watching import reporting

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from iterata.execution import Progress

    Data: TypeAlias = ArrayLike | Tensor

Pair: TypeAlias = tuple[Tensor, Tensor]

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

    with seeded(seed, place), torch.enable_grad(), reporting("training", progress) as report:
        # A generator of its own gives rival models of one seed the same split and batches.
        order = np.random.default_rng(seed)
        network = _built(model).to(place)
        taught, held = _split(network, (inputs, targets), validation, loss, order)
        if loss == "squared" and isinstance(network, MapLayer):
            loss = network.squared_error
        if any(map(nn.parameter.is_lazy, network.parameters())):
            _outputs(network, taught[0][:2])
        measure = criterion(loss, taught[1], balance=balance)
        judge = criterion(loss, held[1], balance=balance) if held else measure
        optimiser = _Adam(network, weight_decay)
        training_loss, validation_loss, training_accuracy, validation_accuracy = [], [], [], []
        lowest, best_epoch = math.inf, 0
        best_state = latest = _copy_of(network)
        for epoch in range(1, epochs + 1):
            rate = learning_rate * (math.cos(math.pi / 2 * (epoch - 1) / epochs) ** 2) ** anneal
            rows = torch.from_numpy(order.permutation(len(taught[0]))).to(place)
            batches = rows.tensor_split(math.ceil(len(rows) / batch_size))
            mean_loss, outputs = _epoch(network, taught, batches, measure, optimiser, rate)
            training_loss.append(mean_loss)
            if loss in CLASSIFYING:
                training_accuracy.append(accuracy(loss, torch.cat(outputs), taught[1][rows]))
            if held:
                checked = _outputs(network, held[0])
                validation_loss.append(judge(checked, held[1]).item())
                if loss in CLASSIFYING:
                    validation_accuracy.append(accuracy(loss, checked, held[1]))
                if validation_loss[-1] < lowest:
                    lowest, best_epoch = validation_loss[-1], epoch
                    best_state = _copy_of(network)
            elif math.isfinite(mean_loss):
                # An epoch vouches only for the weights that it began with.
                best_epoch, best_state, latest = epoch, latest, _copy_of(network)
            report(epoch / epochs)
            if epoch - best_epoch >= patience or not math.isfinite(training_loss[-1]):
                break
    failed = not best_epoch or not math.isfinite(training_loss[-1])
    network.load_state_dict(best_state if held or failed else latest)
    if failed:
        best_epoch = best_epoch if held else max(0, best_epoch - 1)
        failure = (
            f"the loss is not finite in epoch {epoch}; "
            f"scale the data, or lower learning_rate from {learning_rate}"
        )
        if not best_epoch:
            raise ValueError(failure)
        warnings.warn(f"{failure}. The weights are those of epoch {best_epoch}", stacklevel=2)
    losses = np.array(training_loss), np.array(validation_loss)
    accuracies = np.array(training_accuracy), np.array(validation_accuracy)
    return History(network.eval(), *losses, best_epoch, *accuracies)


def predict(model: nn.Module, inputs: Data, *, batch_size: int | None = None) -> NDArray[Any]:
    """The model's outputs (logits, for a classifier) in evaluation mode, a batch at a time."""
    size = None if batch_size is None else whole("batch_size", batch_size, 1)
    return _outputs(model, _tensor("inputs", inputs, model), size).cpu().numpy()


class _Adam:
    """Fused Adam. On a small network, torch.optim.Adam's bookkeeping costs more than the step."""

    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        self._decay = float(weight_decay)
        self._state = [
            (p, torch.zeros_like(p), torch.zeros_like(p), p.new_zeros((), dtype=torch.float32))
            for p in network.parameters()
            if p.requires_grad
        ]
        if not self._state:
            raise ValueError(f"the model, a {type(network).__name__}, has no parameter to train")

    def step(self, loss: Tensor, rate: float) -> None:
        found = torch.autograd.grad(loss, [row[0] for row in self._state], allow_unused=True)
        # The fused kernel walks through memory, so a gradient must be laid out like its parameter.
        used = [
            (p, g if g.stride() == p.stride() else torch.empty_like(p).copy_(g), *rest)
            for (p, *rest), g in zip(self._state, found, strict=True)
            if g is not None
        ]
        parameters, gradients, means, squares, steps = map(list, zip(*used, strict=True))
        with torch.no_grad():
            adam(
                *(parameters, gradients, means, squares, [], steps),
                fused=True,
                decoupled_weight_decay=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=rate,
                weight_decay=self._decay,
                eps=1e-8,
                maximize=False,
            )


def _epoch(
    network: nn.Module,
    data: Pair,
    batches: tuple[Tensor, ...],
    measure: Criterion,
    optimiser: _Adam,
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


def _copy_of(network: nn.Module) -> dict[str, Tensor]:
    return {key: value.clone() for key, value in network.state_dict().items()}


def _built(model: nn.Module | Callable[[], nn.Module]) -> nn.Module:
    network = model() if callable(model) and not isinstance(model, nn.Module) else model
    if not isinstance(network, nn.Module):
        raise TypeError(f"model must be a module or a function that builds one, not {show(model)}")
    return network


def _tensor(name: str, values: Data, network: nn.Module, *, integers: bool = False) -> Tensor:
    """On the network's device, and of its type unless integers are meant."""
    integers = integers or any(isinstance(each, nn.Embedding) for each in network.modules())
    if isinstance(values, Tensor):
        tensor, integers = values.detach(), True
    elif (array := np.asarray(values)).dtype.kind in "biuf":
        tensor = torch.from_numpy(np.require(array, requirements=("C", "W")))
    else:
        raise TypeError(f"{name} must hold numbers, not {show(values)}")
    if tensor.ndim == 0:
        raise ValueError(f"{name} must have a row for each example, not be {show(values)}")
    weights = (w for w in chain(network.parameters(), network.buffers()) if w.is_floating_point())
    # The narrowest, since a MapLayer keeps its parameters in float64 whatever it is given.
    like = min(weights, key=lambda w: w.dtype.itemsize, default=torch.empty(0))
    if integers and not tensor.is_floating_point():
        return tensor.to(like.device)
    return tensor.to(like.device, like.dtype)


def _pair(prefix: str, data: tuple[Data, Data], network: nn.Module, loss: Loss) -> Pair:
    inputs = _tensor(f"{prefix}inputs", data[0], network)
    targets = _tensor(f"{prefix}targets", data[1], network, integers=True)
    if len(inputs) != len(targets) or not len(inputs):
        raise ValueError(f"{prefix}inputs have {len(inputs)} rows and targets {len(targets)}")
    for name, values in (("inputs", inputs), ("targets", targets)):
        if values.is_floating_point() and not (finite := values.isfinite()).all():
            row = int((~finite).reshape(len(values), -1).any(1).nonzero()[0])
            raise ValueError(f"row {row} of the {prefix}{name} is not finite")
    return inputs, checked_targets(loss, targets)


def _split(
    network: nn.Module,
    data: tuple[Data, Data],
    validation: float | tuple[Data, Data],
    loss: Loss,
    order: np.random.Generator,
) -> tuple[Pair, Pair | None]:
    """The rows to learn from, and those to stop by."""
    inputs, targets = _pair("", data, network, loss)
    if isinstance(validation, tuple | list) and len(validation) == 2:
        return (inputs, targets), _pair("validation ", validation, network, loss)
    if not isinstance(validation, Real) or not 0 <= float(validation) < 1:
        raise ValueError(
            "validation must be a share from 0 to below 1, or (inputs, targets), "
            f"not {show(validation)}"
        )
    if validation == 0:
        return (inputs, targets), None
    strata = targets.cpu().numpy() if loss in CLASSIFYING else np.zeros(len(inputs))
    held = torch.from_numpy(held_out(strata, float(validation), order)).to(inputs.device)
    return (inputs[~held], targets[~held]), (inputs[held], targets[held])


def held_out(strata: NDArray[Any], share: float, order: np.random.Generator) -> NDArray[np.bool_]:
    """Marks a share of each stratum: at least one of its rows, and never all."""
    held = np.zeros(len(strata), bool)
    for stratum in np.unique(strata):
        rows = order.permutation(np.flatnonzero(strata == stratum))
        held[rows[: min(max(1, round(share * len(rows))), len(rows) - 1)]] = True
    if not held.any():
        raise ValueError(f"{len(strata)} rows are too few to hold any out for validation")
    return held
