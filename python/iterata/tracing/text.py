"""Write a graph as equation text."""

import re
from collections.abc import Sequence

from .graph import Graph

# A longer operand gets a line of its own. This also keeps the nesting far below the parser's
# limit, and the time linear.
_LONGEST_OPERAND = 120

_IF, _OR, _AND, _NOT, _COMPARE, _SUM, _PRODUCT, _NEGATE, _POWER, _ATOM = range(10)
_INFIX = {
    "or": _OR,
    "and": _AND,
    **dict.fromkeys(["<", "<=", ">", ">=", "==", "!="], _COMPARE),
    **dict.fromkeys(["+", "-"], _SUM),
    **dict.fromkeys(["*", "/", "%", "//"], _PRODUCT),
}

# Text, and how tightly its outermost operator binds.
_Phrase = tuple[str, int]


def write_equations(
    graph: Graph, results: Sequence[int], variables: Sequence[str], parameters: Sequence[str]
) -> str:
    prefix = "t"
    while any(re.fullmatch(prefix + r"\d+", name) for name in (*variables, *parameters)):
        prefix += "_"

    lines: list[str] = []
    phrases: dict[int, _Phrase] = {}
    roots = set(results)
    for number, uses in enumerate(_count_uses(graph, results)):
        if not uses:
            continue
        op, operands = graph.nodes[number]
        phrase = _phrase(op, [phrases[operand] for operand in operands])
        too_long = len(phrase[0]) > _LONGEST_OPERAND and number not in roots
        if operands and (uses > 1 or too_long):
            name = f"{prefix}{len(lines) + 1}"
            lines.append(f"{name} = {phrase[0]}")
            phrase = (name, _ATOM)
        phrases[number] = phrase
    lines += [f"{x}' = {phrases[root][0]}" for x, root in zip(variables, results, strict=True)]
    return "\n".join(lines)


def _count_uses(graph: Graph, results: Sequence[int]) -> list[int]:
    uses = [0] * len(graph.nodes)
    for number in results:
        uses[number] += 1
    for number in reversed(range(len(uses))):
        if uses[number]:
            for operand in graph.nodes[number][1]:
                uses[operand] += 1
    return uses


def _phrase(op: str, operands: list[_Phrase]) -> _Phrase:
    def part(index: int, level: int) -> str:
        text, binding = operands[index]
        after_operator = index > 0 and op in ("+", "-", "*", "/") and text.startswith("-")
        return f"({text})" if binding < level or after_operator else text

    if not operands:
        return op, _PRODUCT if "*" in op else _NEGATE if op.startswith("-") else _ATOM
    if op in _INFIX:
        level = _INFIX[op]
        gap = "" if op in ("*", "/") else " "
        # Comparisons chain, so one inside another needs parentheses on the left too.
        left = part(0, level + 1 if level == _COMPARE else level)
        return f"{left}{gap}{op}{gap}{part(1, level + 1)}", level
    match op:
        case "^":
            return f"{part(0, _ATOM)}^{part(1, _ATOM)}", _POWER
        case "neg":
            return f"-{part(0, _POWER)}", _NEGATE
        case "not":
            return f"not {part(0, _NOT)}", _NOT
        case "if":
            return f"{part(1, _OR)} if {part(0, _OR)} else {part(2, _IF)}", _IF
    return f"{op}({', '.join(text for text, _ in operands)})", _ATOM
