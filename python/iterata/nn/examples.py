"""Users' arrays as a network's tensors: checked, and divided for training and validation."""

from __future__ import annotations

from itertools import chain
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn

from iterata.arguments import show
from iterata.nn.losses import CLASSIFYING, Loss, checked_targets

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    type Data = ArrayLike | Tensor

type Pair = tuple[Tensor, Tensor]
"""Inputs and targets."""


def tensor_for(name: str, values: Data, network: nn.Module, *, integers: bool = False) -> Tensor:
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
    inputs = tensor_for(f"{prefix}inputs", data[0], network)
    targets = tensor_for(f"{prefix}targets", data[1], network, integers=True)
    if len(inputs) != len(targets) or not len(inputs):
        raise ValueError(f"{prefix}inputs have {len(inputs)} rows and targets {len(targets)}")
    for name, values in (("inputs", inputs), ("targets", targets)):
        if values.is_floating_point() and not (finite := values.isfinite()).all():
            row = int((~finite).reshape(len(values), -1).any(1).nonzero()[0])
            raise ValueError(f"row {row} of the {prefix}{name} is not finite")
    return inputs, checked_targets(loss, targets)


def divided(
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
