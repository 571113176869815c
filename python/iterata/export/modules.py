"""Converts torch modules, with torch's own exporter."""

from __future__ import annotations

import copy
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves

from iterata.arguments import floats
from iterata.export.conversion import OPSET, Conversion
from iterata.extras import require
from iterata.nn.layer import MapLayer

if TYPE_CHECKING:
    from numpy.typing import NDArray


def convert(module: nn.Module, example: Any, *, one_step: bool = False) -> Conversion:
    """A copy is exported: on the CPU, in float32 and in evaluation mode."""
    require("torch", "export_onnx of a torch module", "onnxscript")
    module = _copy_of(module).to("cpu", torch.float32).eval()
    for layer in _iterating(module) if one_step else ():
        layer.steps = 1
    arrays = [_array(each) for each in (example if _is_several(example) else [example])]
    if len({len(each) for each in arrays}) != 1:
        shapes = ", ".join(str(each.shape) for each in arrays)
        raise ValueError(f"the arrays of example must share their first axis, not be {shapes}")

    def outputs(*inputs: NDArray[Any]) -> list[NDArray[Any]]:
        with torch.no_grad():
            return [each.numpy() for each in tree_leaves(module(*map(torch.tensor, inputs)))]

    # The exporter takes a batch of one for a fixed size.
    pair = [each[np.arange(2) % len(each)] for each in arrays]
    try:
        count = len(outputs(*pair))
    except (RuntimeError, IndexError) as error:
        raise ValueError(
            f"the model fails on example, whose first axis must be the batch: {error}"
        ) from error
    batch = torch.export.Dim("batch")
    try:
        with _quiet():
            program = torch.onnx.export(
                _Flat(module).eval(),
                tuple(map(torch.tensor, pair)),
                input_names=_names("input", len(arrays)),
                output_names=_names("output", count),
                dynamic_shapes={"inputs": tuple({0: batch} for _ in arrays)},
                opset_version=OPSET,
                dynamo=True,
                optimize=False,  # it takes x + 1e-9 for x
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        reason = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ValueError(f"torch cannot export the model with a free batch: {reason}") from error
    assert program is not None
    _tidy(program.model)
    names = list(getattr(example, "columns", ()))
    notes = {"columns": names} if names and all(isinstance(n, str) for n in names) else {}
    return Conversion(program.model_proto, arrays, outputs, notes)


def _copy_of(module: nn.Module) -> nn.Module:
    """deepcopy alone refuses a module that keeps a result of its last pass."""
    kept = (each for part in module.modules() for each in tree_leaves(vars(part)))
    results = (each for each in kept if isinstance(each, Tensor) and not each.is_leaf)
    return copy.deepcopy(module, {id(each): each.detach() for each in results})


def _tidy(model: Any) -> None:
    from onnxscript import optimizer

    optimizer.inline(model)
    optimizer.fold_constants(model, onnx_shape_inference=True)
    optimizer.remove_unused_nodes(model)


def iterates(module: nn.Module) -> bool:
    """Whether the module takes several steps of a map, which may magnify rounding errors."""
    return bool(_iterating(module))


def _iterating(module: nn.Module) -> list[MapLayer]:
    return [each for each in module.modules() if isinstance(each, MapLayer) and each.steps > 1]


class _Flat(nn.Module):
    """Gives every module the same signature, so that its free axes can be named."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        return tree_leaves(self.model(*inputs))


def _is_several(example: object) -> bool:
    return isinstance(example, tuple) and all(hasattr(each, "shape") for each in example)


def _array(example: Any) -> NDArray[Any]:
    """Only a tensor of integers stays one: it may hold indices."""
    if isinstance(example, Tensor):
        tensor = example.detach().cpu()
        array = (tensor.float() if tensor.is_floating_point() else tensor).numpy()
    else:
        array = floats("example", example).astype(np.float32)
    if array.ndim == 0 or array.size == 0:
        raise ValueError(
            f"example must be a batch of one or more inputs, not of shape {array.shape}"
        )
    return array


def _names(word: str, count: int) -> list[str]:
    return [word] if count == 1 else [f"{word}_{i}" for i in range(count)]


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter talks of its own internals; the check says whether the result is right."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
