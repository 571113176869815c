"""The networks of Vismaya, Nair and Muni (2024). Each takes raw inputs, and gives a logit a class.

Where the paper ends in a softmax or sigmoid, that is left to the loss. The first argument holds the
training inputs, from which a network takes its shape and its scaling.
"""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

type Examples = NDArray[np.float32]

_DROPOUT = 0.2
_FILTERS = 32
_STRIPS = 8
_OCTAVES = 6


class Standardised(nn.Module):
    """Gives each column of the last axis mean 0 and deviation 1 on the training inputs."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, inputs: Examples) -> None:
        super().__init__()
        rows = torch.tensor(inputs, dtype=torch.float64).flatten(0, -2)
        deviation, mean = torch.std_mean(rows, 0, correction=0)
        self.register_buffer("mean", mean.float())
        self.register_buffer("deviation", deviation.float().where(deviation.float() > 0, 1))

    def forward(self, inputs: Tensor) -> Tensor:
        return (inputs - self.mean) / self.deviation


class Octaves(nn.Module):
    """Turns a row of parameters into a sequence that places it ever more finely.

    Each step holds the values, and their sines and cosines at twice the last step's frequency.
    """

    frequencies: Tensor

    def __init__(self) -> None:
        super().__init__()
        # Values spread evenly with deviation 1 span sqrt(12): half a turn at the first step.
        lowest = math.pi / math.sqrt(12)
        self.register_buffer("frequencies", lowest * 2.0 ** torch.arange(_OCTAVES)[:, None])

    def forward(self, rows: Tensor) -> Tensor:
        values = rows[:, None]
        phases = values * self.frequencies
        return torch.cat([values.expand_as(phases), phases.sin(), phases.cos()], 2)


class Recurrence(nn.Module):
    """Recurrent layers, each followed by dropout. Gives the last one's final output."""

    def __init__(
        self, kind: type[nn.LSTM | nn.RNN], inputs: int, units: int, layers: int, dropout: float
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            kind(units if k else inputs, units, batch_first=True) for k in range(layers)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, sequences: Tensor) -> Tensor:
        for layer in self.layers:
            sequences = self.dropout(layer(sequences)[0])
        return sequences[:, -1]


class Convolution(nn.Module):
    """32 filters of 3 x 3, ReLU and 2 x 2 pooling, from greys of 0 to 255 to a flat row."""

    def __init__(self, height: int, width: int) -> None:
        super().__init__()
        self.filters = nn.Conv2d(1, _FILTERS, 3)
        self.features = _FILTERS * ((height - 2) // 2) * ((width - 2) // 2)

    def forward(self, pictures: Tensor) -> Tensor:
        # Pooling is several times faster with the channels last, and it commutes with ReLU.
        greys = (pictures / 255)[..., None].permute(0, 3, 1, 2)
        pooled = functional.max_pool2d(self.filters(greys), 2).relu()
        return pooled.permute(0, 2, 3, 1).flatten(1)


class Strips(nn.Module):
    """Cuts a picture into a sequence of strips from the top, and convolves each alike."""

    def __init__(self, height: int, width: int) -> None:
        super().__init__()
        self.count = min(_STRIPS, height // 4)
        self.height = math.ceil(height / self.count)
        self.padding = self.count * self.height - height
        self.convolution = Convolution(self.height, width)

    def forward(self, pictures: Tensor) -> Tensor:
        padded = functional.pad(pictures, (0, 0, 0, self.padding))
        rows: Tensor = self.convolution(padded.reshape(-1, self.height, pictures.shape[2]))
        return rows.reshape(-1, self.count, self.convolution.features)


def cnn(pictures: Examples, classes: int) -> nn.Module:
    first = Convolution(*pictures.shape[1:])
    hidden = (*_dense(first.features, 256), nn.Dropout(0.5), *_dense(256, 512))
    return nn.Sequential(first, *hidden, nn.Linear(512, classes))


def conv_lstm(pictures: Examples, classes: int) -> nn.Module:
    """The paper does not say what its time steps are. Here they are strips of the picture."""
    strips = Strips(*pictures.shape[1:])
    memory = Recurrence(nn.LSTM, strips.convolution.features, 64, 1, 0)
    return nn.Sequential(strips, memory, nn.Linear(64, classes))


def resnet_head(features: Examples, classes: int) -> nn.Module:
    """What follows the frozen ResNet's pooled features."""
    hidden = (*_dense(features.shape[1], 256, 256), nn.Dropout(0.5))
    return nn.Sequential(*hidden, nn.Linear(256, classes))


def feed_forward(inputs: Examples, classes: int) -> nn.Module:
    hidden = [
        layer
        for sizes in pairwise((inputs[0].size, 64, 32, 16))
        for layer in (*_dense(*sizes), nn.Dropout(_DROPOUT))
    ]
    return nn.Sequential(Standardised(inputs), nn.Flatten(), *hidden, nn.Linear(16, classes))


def lstm(inputs: Examples, classes: int) -> nn.Module:
    """For windows (n, length, variables), or for the parameters (n, columns) of a chart."""
    return _recurrent(inputs, nn.LSTM, (138, 64, 32), classes)


def rnn(inputs: Examples, classes: int) -> nn.Module:
    """For the same inputs as `lstm`."""
    return _recurrent(inputs, nn.RNN, (64, 32), classes)


def _recurrent(
    inputs: Examples, kind: type[nn.LSTM | nn.RNN], sizes: tuple[int, ...], classes: int
) -> nn.Module:
    reading: list[nn.Module] = [Standardised(inputs)]
    width = inputs.shape[-1]
    if inputs.ndim == 2:
        reading, width = [*reading, Octaves()], 3 * width
    memory = Recurrence(kind, width, sizes[0], 2, _DROPOUT)
    return nn.Sequential(*reading, memory, *_dense(*sizes), nn.Linear(sizes[-1], classes))


def _dense(*sizes: int) -> list[nn.Module]:
    return [layer for pair in pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU())]
