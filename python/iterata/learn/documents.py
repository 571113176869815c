"""The parts of a fitted estimator as JSON-able data, and back. What is read is never trusted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.arguments import by_name, show, text
from iterata.learn.network import Layer, Network, Standardization, real_array

if TYPE_CHECKING:
    from numpy.typing import NDArray


def entries(name: str, data: object, keys: Sequence[str]) -> Mapping[str, Any]:
    """A dict with exactly these keys."""
    found = by_name(name, data)
    if wrong := sorted(set(found) ^ set(keys)):
        fault = "an unknown" if wrong[0] in found else "no"
        raise ValueError(f"{name} has {fault} entry {show(wrong[0])}; it needs {', '.join(keys)}")
    return found


def network_to_dict(network: Network) -> dict[str, Any]:
    return {
        "activation": network.activation,
        "inputs": _lists(network.inputs),
        "layers": [_lists(layer) for layer in network.layers],
        "targets": None if network.targets is None else _lists(network.targets),
    }


def network_from_dict(data: object) -> Network:
    found = entries("network", data, ("activation", "inputs", "layers", "targets"))
    return Network(
        found["activation"],
        Standardization(*_arrays("inputs", found["inputs"], Standardization._fields)),
        tuple(
            Layer(*_arrays(f"layer {i}", layer, Layer._fields))
            for i, layer in enumerate(_list("layers", found["layers"]))
        ),
        None
        if found["targets"] is None
        else Standardization(*_arrays("targets", found["targets"], Standardization._fields)),
    )


def labels_from_list(data: object, count: int) -> NDArray[Any]:
    labels = _list("classes", data, count)
    if {type(label) for label in labels} not in ({str}, {int}, {float}, {bool}, {int, float}):
        raise ValueError(f"classes must be all text, all numbers or all flags, not {show(data)}")
    if len(set(labels)) != count:
        raise ValueError(f"classes must be distinct, not {show(data)}")
    return np.array(labels)


def names_from_list(data: object, count: int) -> NDArray[np.object_]:
    names = _list("feature_names", data, count)
    return np.array([text("a feature name", name) for name in names], dtype=object)


def _lists(arrays: Layer | Standardization) -> dict[str, Any]:
    return {key: array.tolist() for key, array in arrays._asdict().items()}


def _arrays(name: str, data: object, keys: Sequence[str]) -> list[NDArray[np.float64]]:
    found = entries(name, data, keys)
    return [real_array(f"{key} of {name}", found[key], 1 + (key == "weights")) for key in keys]


def _list(name: str, data: object, count: int | None = None) -> list[Any]:
    if not isinstance(data, list):
        raise TypeError(f"{name} must be a list, not {show(data)}")
    if count not in (None, len(data)):
        raise ValueError(f"{name} has {len(data)} entries; the network needs {count}")
    return data
