"""The record of what a function computed."""

import math
from collections.abc import Callable

from .errors import Refusal

MAX_NODES = 1_000_000

Node = tuple[str, tuple[int, ...]]


def literal(value: float) -> str:
    """The shortest text that reads back as exactly `value`."""
    size = abs(value)
    text = {math.pi: "pi", math.tau: "2*pi"}.get(size) or repr(size).removesuffix(".0")
    return "-" + text if math.copysign(1, value) < 0 and not math.isnan(value) else text


class Graph:
    """Operations, each after its operands. A leaf is its own text.

    Equal operations share one number, so results of different paths can be compared with `==`.
    """

    # Answers an `if` on a node, for the path being followed.
    decide: Callable[[int], bool]

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.constants: dict[int, float] = {}
        self._numbers: dict[Node, int] = {}

    def add(self, op: str, *operands: int) -> int:
        node = (op, operands)
        number = self._numbers.setdefault(node, len(self.nodes))
        if number == len(self.nodes):
            if number == MAX_NODES:
                raise Refusal(f"it takes more than {MAX_NODES:,} operations")
            self.nodes.append(node)
        return number

    def constant(self, value: float) -> int:
        number = self.add(literal(value))
        self.constants[number] = value
        return number

    def is_leaf(self, number: int) -> bool:
        return not self.nodes[number][1]

    def select(self, condition: int, yes: int, no: int) -> int:
        if yes == no:
            return yes
        (yes_op, a), (no_op, b) = self.nodes[yes], self.nodes[no]
        # Only an outermost mod makes a variable an angle, so a common one moves outside.
        if yes_op == no_op == "%" and a[1] == b[1]:
            return self.add("%", self.add("if", condition, a[0], b[0]), a[1])
        return self.add("if", condition, yes, no)
