"""The forecasters' PyTorch modules. Each reads windows of shape (batch, lags, columns)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional

if TYPE_CHECKING:
    from iterata.arguments import Floats


def member_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Each member answers for its own error, so that they are trained independently."""
    return functional.mse_loss(outputs, targets[:, None].expand_as(outputs))


def _silent(hidden: int, variables: int) -> nn.Linear:
    """An output layer that begins at zero, so that training begins at the autoregression."""
    layer = nn.Linear(hidden, variables)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


def _bend(weights: Tensor, biases: Tensor) -> None:
    """With the usual small start, tanh is nearly odd, and is slow to learn an even function."""
    bound = weights.shape[1] ** -0.5
    nn.init.uniform_(weights, -bound, bound)
    nn.init.uniform_(biases, -1, 1)


def _keep(module: nn.Module, **arrays: Floats) -> None:
    for name, array in arrays.items():
        module.register_buffer(name, torch.tensor(array, dtype=torch.float32))


class FeedForward(nn.Module):
    """All the members in two matrix products. In evaluation mode it gives their mean."""

    def __init__(self, inputs: int, hidden: int, variables: int, members: int) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, members * hidden)
        _bend(self.first.weight, self.first.bias)
        self.weights = nn.Parameter(torch.zeros(members, hidden, variables))
        self.biases = nn.Parameter(torch.zeros(members, 1, variables))

    def forward(self, windows: Tensor) -> Tensor:
        hidden = self.first(windows.flatten(1)).tanh().unflatten(1, self.weights.shape[:2])
        each = (hidden.transpose(0, 1) @ self.weights + self.biases).transpose(0, 1)
        return torch.as_tensor(each if self.training else each.mean(1, keepdim=True))


class Recurrent(nn.Module):
    def __init__(self, kind: str, columns: int, hidden: int, variables: int) -> None:
        super().__init__()
        layer = {"rnn": nn.RNN, "lstm": nn.LSTM, "gru": nn.GRU}[kind]
        self.cells = layer(columns, hidden, batch_first=True)
        _bend(self.cells.get_parameter("weight_ih_l0"), self.cells.get_parameter("bias_ih_l0"))
        self.last = _silent(hidden, variables)

    def forward(self, windows: Tensor) -> Tensor:
        outputs: Tensor = self.last(self.cells(windows)[0][:, -1:])
        return outputs


class Temporal(nn.Module):
    """Residual convolutions of width 2, with dilations 1, 2, 4, ...

    Only the last step's output is wanted, and it depends on every second output of each layer. So
    each layer joins neighbouring pairs and halves the length, at a fraction of the cost.
    """

    def __init__(self, lags: int, columns: int, hidden: int, variables: int) -> None:
        super().__init__()
        depth = max(1, (lags - 1).bit_length())
        self.padding = 2**depth - lags
        self.first = nn.Linear(columns, hidden)
        self.layers = nn.ModuleList(nn.Linear(2 * hidden, hidden) for _ in range(depth))
        self.last = _silent(hidden, variables)

    def forward(self, windows: Tensor) -> Tensor:
        steps = self.first(functional.pad(windows, (0, 0, self.padding, 0)))
        for layer in self.layers:
            pairs = steps.unflatten(1, (-1, 2))
            steps = pairs[:, :, 1] + functional.silu(layer(pairs.flatten(2)))
        outputs: Tensor = self.last(steps)
        return outputs


class Affine(nn.Module):
    weights: Tensor
    intercept: Tensor

    def __init__(self, weights: Floats, intercept: Floats) -> None:
        super().__init__()
        _keep(self, weights=weights, intercept=intercept)

    def forward(self, windows: Tensor) -> Tensor:
        return windows.flatten(1) @ self.weights + self.intercept


class Corrected(nn.Module):
    """A linear forecast, plus a network that sees nothing outside `low` to `high`."""

    unit: Tensor
    low: Tensor
    high: Tensor

    def __init__(
        self, linear: Affine, network: nn.Module, unit: Floats, low: Floats, high: Floats
    ) -> None:
        super().__init__()
        self.linear, self.network = linear, network
        _keep(self, unit=unit, low=low, high=high)

    def forward(self, windows: Tensor) -> Tensor:
        correction = self.network(windows.maximum(self.low).minimum(self.high))[:, 0]
        outputs: Tensor = self.linear(windows) + self.unit * correction
        return outputs


class InUnits(nn.Module):
    """A module on scaled values, with the scaling put inside."""

    centre: Tensor
    scale: Tensor
    floor: Tensor

    def __init__(self, scaled: nn.Module, centre: Floats, scale: Floats, floor: Floats) -> None:
        super().__init__()
        self.scaled = scaled
        _keep(self, centre=centre, scale=scale, floor=floor)

    def forward(self, windows: Tensor) -> Tensor:
        width = len(self.floor)
        outputs: Tensor = self.scaled((windows - self.centre) / self.scale)
        return (outputs * self.scale[:width] + self.centre[:width]).maximum(self.floor)
