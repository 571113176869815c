"""A converted model, and its check against the source."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import onnx

from iterata import __version__
from iterata.export.runtime import NOTES_KEY, NOTES_VERSION, OnnxModel

if TYPE_CHECKING:
    from numpy.typing import NDArray

    type Arrays = Sequence[NDArray[Any]]

OPSET = 18
_STANDARD = ("", "ai.onnx", "ai.onnx.ml")
_MOST_BYTES = 2**31 - 1


class Disagreement(ValueError):
    """The converted model does not compute what its source does."""


@dataclass(frozen=True)
class Conversion:
    proto: onnx.ModelProto
    example: Arrays
    source: Callable[..., Arrays]
    """The outputs that the source model gives for the same inputs."""
    notes: dict[str, Any] = field(default_factory=dict)

    def serialized(self) -> bytes:
        """Without the exporter's stack traces, which hold the user's paths and source lines."""
        proto = self.proto
        proto.producer_name, proto.producer_version = "iterata", __version__
        for part in (proto, *proto.functions, *_parts(proto.graph)):
            part.ClearField("metadata_props")
            part.ClearField("doc_string")
            if isinstance(part, onnx.NodeProto) and part.domain not in _STANDARD:
                raise ValueError(f"the model needs {part.op_type}, which is no standard operator")
        notes = {"format_version": NOTES_VERSION} | self.notes
        proto.metadata_props.add(key=NOTES_KEY, value=json.dumps(notes, default=str))
        if sum(len(each.raw_data) for each in proto.graph.initializer) > _MOST_BYTES:
            raise ValueError("the model is over 2 GB, the most that one ONNX file can hold")
        return bytes(proto.SerializeToString())

    def check(self, content: bytes, tolerance: float) -> None:
        """On the example, and on other numbers of its rows, since the batch must be free."""
        model, count = OnnxModel(content), len(self.example[0])
        sizes: list[float] = []
        for rows in np.arange(count), np.arange(1), np.arange(5 if count == 3 else 3) % count:
            inputs = [each[rows] for each in self.example]
            expected, found = self.source(*inputs), model(*inputs)
            sizes = sizes or [largest(each) for each in expected]
            for name, ours, theirs, size in zip(
                model.output_names, expected, found, sizes, strict=True
            ):
                if (error := distance(ours, theirs)) > tolerance * size:
                    raise Disagreement(
                        f"in ONNX Runtime, {name} differs from the model's by {error:.3g} on a "
                        f"batch of {len(rows)}, more than tolerance={tolerance:g} times its "
                        f"largest value, {size:.3g}; nothing was written"
                    )


def largest(values: NDArray[Any]) -> float:
    if values.dtype.kind != "f":
        return 0
    return float(np.max(np.abs(values), initial=0, where=np.isfinite(values)))


def distance(ours: NDArray[Any], theirs: NDArray[Any]) -> float:
    if ours.shape != theirs.shape:
        return np.inf
    if ours.dtype.kind != "f":
        return 0 if (ours == theirs).all() else np.inf
    differs = (ours != theirs) & ~(np.isnan(ours) & np.isnan(theirs))
    gaps = np.abs(ours[differs] - theirs[differs].astype(np.float64))
    return float(np.max(np.where(np.isnan(gaps), np.inf, gaps), initial=0))


def _parts(graph: onnx.GraphProto) -> Iterator[Any]:
    yield from (graph, *graph.input, *graph.output, *graph.value_info, *graph.initializer)
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from _parts(attribute.g)
