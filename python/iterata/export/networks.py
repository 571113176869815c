"""A bee-trained network in ONNX operators."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from iterata.export.builder import Value, side_by_side

if TYPE_CHECKING:
    from iterata.learn import Layer, Network


def forward(network: Network, x: Value) -> Value:
    *hidden, last = network.layers
    x = (x - network.inputs.mean) / network.inputs.scale
    for layer in hidden:
        x = _ACTIVATIONS[network.activation](x @ layer.weights + layer.biases, layer)
    x = x @ last.weights + last.biases
    if network.targets is None:
        return x.apply("Softmax", axis=1)
    return x * network.targets.scale + network.targets.mean


def _host_parasitoid(x: Value, layer: Layer) -> Value:
    width = len(layer.biases)
    hosts, parasitoids = x.columns(range(0, width, 2)), x.columns(range(1, width, 2))
    # ONNX Runtime has no float64 Atan.
    gate = parasitoids.cast(np.float32).apply("Atan").cast(np.float64)
    halves = side_by_side([hosts * gate, hosts * (1 - gate)])
    return halves.columns(np.arange(width).reshape(2, -1).T.ravel().tolist())


_ACTIVATIONS: dict[str, Callable[[Value, Layer], Value]] = {
    "step": lambda x, _: (x > 0).cast(np.float64),
    "linear": lambda x, _: x,
    "sigmoid": lambda x, _: 0.5 + 0.5 * (0.5 * x).apply("Tanh"),
    "tanh": lambda x, _: x.apply("Tanh"),
    "relu": lambda x, _: x.apply("Max", 0),
    "leaky_relu": lambda x, _: (x > 0).choose(x, 0.01 * x),
    "prelu": lambda x, layer: (x > 0).choose(x, x * layer.slopes),
    "hpm": _host_parasitoid,
}
