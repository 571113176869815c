"""Gives names to the numbered system that the core fits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from iterata.fuzzy.parts import SHAPES, FuzzySet, Input, Linear, Output, Rule, distinct
from iterata.fuzzy.system import SugenoSystem
from iterata.fuzzy.wording import grades, whereabouts

if TYPE_CHECKING:
    from iterata.arguments import Floats

Extent = tuple[float, float]


def extents(names: Sequence[str], columns: Floats) -> dict[str, Extent]:
    """Each column's range, by a name of its own. A constant column's is widened."""
    result = {}
    for name, low, high in zip(distinct(names), columns.min(0), columns.max(0), strict=True):
        margin = 0.0 if low < high else max(abs(low), 1.0) / 2
        result[name] = float(low - margin), float(high + margin)
    return result


def named_system(
    fit: Mapping[str, Any], inputs: Mapping[str, Extent], outputs: Mapping[str, Extent], grid: bool
) -> SugenoSystem:
    names = list(inputs)
    shapes: dict[str, dict[int, FuzzySet]] = {name: {} for name in names}
    for number, (index, shape, parameters) in enumerate(fit["sets"]):
        shapes[names[index]][number] = FuzzySet(list(SHAPES)[shape], parameters)

    variables = []
    conditions: dict[int, tuple[str, str]] = {}
    for name, own in shapes.items():
        labels = _labels(list(own.values()), inputs[name], grid)
        variables.append(Input(name, inputs[name], dict(zip(labels, own.values(), strict=True))))
        conditions |= {number: (name, label) for number, label in zip(own, labels, strict=True)}

    rules = []
    for numbers, weight, consequents in fit["rules"]:
        then = {
            output: Linear(constant, dict(zip(names, slopes, strict=False)))
            for output, (constant, *slopes) in zip(outputs, consequents, strict=True)
        }
        rules.append(Rule(dict(conditions[number] for number in numbers), then, weight=weight))
    return SugenoSystem(variables, [Output(*pair) for pair in outputs.items()], rules)


def _labels(sets: Sequence[FuzzySet], extent: Extent, grid: bool) -> list[str]:
    if not grid:
        return distinct(whereabouts(shape, extent) or "anything" for shape in sets)
    shapes = {shape.shape for shape in sets}
    bound = "at most " if shapes == {"z"} else "at least " if shapes == {"s"} else ""
    return [bound + grade for grade in grades(len(sets))]
