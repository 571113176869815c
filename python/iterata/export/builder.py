"""Writes an ONNX graph as arithmetic on values, in float64."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from iterata.export.conversion import OPSET

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

    type Operand = Value | ArrayLike


@dataclass(frozen=True, eq=False)
class Value:
    """A matrix with a row for each example."""

    builder: Builder
    name: str

    __array_ufunc__ = None  # so that NumPy leaves `array * value` to the value

    def apply(self, op: str, *others: Operand, **attributes: Any) -> Value:
        return self.builder.node(op, self, *others, **attributes)

    def cast(self, dtype: DTypeLike) -> Value:
        return self.apply("Cast", to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def columns(self, indices: int | Sequence[int]) -> Value:
        return self.apply("Gather", np.array(indices, np.int64), axis=1)

    def choose(self, yes: Operand, no: Operand) -> Value:
        return self.apply("Where", yes, no)

    def __add__(self, other: Operand) -> Value:
        return self.apply("Add", other)

    def __sub__(self, other: Operand) -> Value:
        return self.apply("Sub", other)

    def __rsub__(self, other: Operand) -> Value:
        return self.builder.node("Sub", other, self)

    def __mul__(self, other: Operand) -> Value:
        return self.apply("Mul", other)

    def __truediv__(self, other: Operand) -> Value:
        return self.apply("Div", other)

    def __rtruediv__(self, other: Operand) -> Value:
        return self.builder.node("Div", other, self)

    def __matmul__(self, other: Operand) -> Value:
        return self.apply("MatMul", other)

    def __lt__(self, other: Operand) -> Value:
        return self.apply("Less", other)

    def __gt__(self, other: Operand) -> Value:
        return self.apply("Greater", other)

    __radd__ = __add__
    __rmul__ = __mul__


class Builder:
    def __init__(self, columns: int, dtype: DTypeLike) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._columns, self._dtype = columns, np.dtype(dtype)
        self.input = Value(self, "input").cast(np.float64)

    def node(self, op: str, *operands: Operand, **attributes: Any) -> Value:
        name = f"{op.lower()}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(op, [*map(self._name, operands)], [name], **attributes))
        return Value(self, name)

    def model(self, name: str, output: Value, shape: Sequence[int]) -> onnx.ModelProto:
        """`shape` is that of a row of the output."""
        output.cast(self._dtype)
        self._nodes[-1].output[0] = name
        kind = helper.np_dtype_to_tensor_dtype(self._dtype)
        graph = helper.make_graph(
            self._nodes,
            "iterata",
            [helper.make_tensor_value_info("input", kind, ["batch", self._columns])],
            [helper.make_tensor_value_info(name, kind, ["batch", *shape])],
            self._constants,
        )
        return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", OPSET)])

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, Value):
            return operand.name
        array = operand if isinstance(operand, np.ndarray) else np.array(operand, np.float64)
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return self._constants[-1].name


def side_by_side(parts: Sequence[Value]) -> Value:
    return parts[0].apply("Concat", *parts[1:], axis=1) if len(parts) > 1 else parts[0]
