"""A multilayer network, as plain arrays. The core checks and evaluates it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from iterata import _core
from iterata.arguments import choice, floats
from iterata.execution import executing

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Floats

ACTIVATIONS = ("step", "linear", "sigmoid", "tanh", "relu", "leaky_relu", "prelu", "hpm")
"""In the order of the core's enumeration."""


def activation_code(name: object) -> int:
    return choice("activation", name, ACTIVATIONS)


def real_array(name: str, values: object, dimensions: int) -> Floats:
    """Copies only if it must, since a table may be large."""
    is_ready = isinstance(values, np.ndarray) and values.dtype == np.float64
    array = np.asarray(values) if is_ready else floats(name, values)
    if array.ndim != dimensions:
        raise ValueError(f"{name} must be {dimensions}-dimensional, not of shape {array.shape}")
    return np.ascontiguousarray(array)


class Layer(NamedTuple):
    weights: Floats
    """A row for each input, and a column for each unit."""
    biases: Floats
    slopes: Floats
    """Each unit's slope below zero in a hidden layer of `prelu`, and otherwise empty."""


class Standardization(NamedTuple):
    """A column's standard form is `(value - mean) / scale`."""

    mean: Floats
    scale: Floats


@dataclass(frozen=True, eq=False)
class Network:
    """Standardises its inputs, and passes them through the layers.

    All layers but the last apply `activation`. A regressor then undoes the standardisation of
    its `targets`; a classifier has none, and ends in a softmax.
    """

    activation: str
    inputs: Standardization
    layers: tuple[Layer, ...]
    targets: Standardization | None = None

    def __post_init__(self) -> None:
        _core.check_network(self._fields())

    def __repr__(self) -> str:
        sizes = [len(self.inputs.mean), *(len(layer.biases) for layer in self.layers)]
        output = "softmax" if self.targets is None else "linear"
        return f"<Network {'-'.join(map(str, sizes))}: {self.activation}, {output} output>"

    def predict(self, rows: ArrayLike, *, threads: int | None = None) -> Floats:
        """For each row, its targets or the probability of each class."""
        with executing("predict", threads, progress=False) as execution:
            return _core.run_network(self._fields(), real_array("rows", rows, 2), execution)

    def loss_and_gradient(
        self,
        rows: ArrayLike,
        targets: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        alpha: float = 0.0,
    ) -> tuple[float, tuple[Layer, ...]]:
        """What training minimises. A classifier's `targets` are classes, counting from 0."""
        with executing("loss", progress=False) as execution:
            loss, gradient = _core.network_loss(
                self._fields(), *examples(rows, targets, sample_weight), alpha, execution
            )
        return loss, tuple(Layer(*layer) for layer in gradient)

    def _fields(self) -> tuple[Any, ...]:
        return activation_code(self.activation), self.inputs, self.layers, self.targets


def examples(rows: object, targets: object, weights: object) -> tuple[Floats, Floats, Floats]:
    """As the core takes them."""
    columns = floats("targets", targets)
    return (
        real_array("rows", rows, 2),
        real_array("targets", columns[:, None] if columns.ndim == 1 else columns, 2),
        np.empty(0) if weights is None else real_array("sample_weight", weights, 1),
    )
