"""Sugeno inference in ONNX operators. Sets of one shape, and rules of one kind, go together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from iterata.export.builder import Value, side_by_side
from iterata.fuzzy.parts import condition

if TYPE_CHECKING:
    from iterata.arguments import Floats
    from iterata.fuzzy import Rule, SugenoSystem


def infer(system: SugenoSystem, x: Value) -> Value:
    """A column for each output."""
    strengths, rules = _strengths(system, x)
    names = [variable.name for variable in system.inputs]
    with_one = side_by_side([_ones(x), x])
    outputs = []
    for output in system.outputs:
        said = [rule.then.get(output.name) for rule in rules]
        coefficients = np.zeros((len(rules), 1 + len(names)))
        for row, linear in zip(coefficients, said, strict=True):
            if linear is not None:
                row[:] = linear.constant, *(linear.slopes.get(name, 0) for name in names)
        value = ((strengths @ coefficients) * with_one).apply("ReduceSum", np.array([1]))
        total = strengths @ np.array([[linear is not None] for linear in said], np.float64)
        if system.defuzzification == "wtaver":
            value = value / total
        silent = total < float(np.finfo(np.float64).tiny)
        outputs.append(silent.choose(output.range[0] / 2 + output.range[1] / 2, value))
    return side_by_side(outputs)


def _ones(x: Value) -> Value:
    return x.columns([0]) * 0 + 1


def _strengths(system: SugenoSystem, x: Value) -> tuple[Value, list[Rule]]:
    """A column for each rule, and the rules in that order."""
    degrees, places = _degrees(system, x)
    # After the sets come a column of ones, and then the complements of all these.
    table = side_by_side([*degrees, _ones(x)])
    table, width = side_by_side([table, 1 - table]), len(places) + 1
    groups: dict[str, list[Rule]] = defaultdict(list)
    for rule in system.rules:
        is_any = rule.connective == "or" and rule.when
        groups[system.or_method if is_any else system.and_method].append(rule)

    parts = []
    for method, rules in groups.items():
        neutral = width - 1 if method in ("prod", "min") else 2 * width - 1
        slots = np.full((max(1, *(len(rule.when) for rule in rules)), len(rules)), neutral)
        for column, rule in enumerate(rules):
            for slot, (name, term) in enumerate(rule.when.items()):
                label, negated = condition(term)
                slots[slot, column] = places[name, label] + width * negated
        joined = reduce(_JOINS[method], (table.columns(slot.tolist()) for slot in slots))
        parts.append(joined * [rule.weight for rule in rules])
    return side_by_side(parts), [rule for rules in groups.values() for rule in rules]


_JOINS: dict[str, Callable[[Value, Value], Value]] = {
    "prod": lambda a, b: a * b,
    "min": lambda a, b: a.apply("Min", b),
    "max": lambda a, b: a.apply("Max", b),
    "probor": lambda a, b: a + b - a * b,
    "sum": lambda a, b: a + b,
}


def _degrees(system: SugenoSystem, x: Value) -> tuple[list[Value], dict[tuple[str, str], int]]:
    """The columns of all sets, and the place of each by its input's name and its own."""
    groups: dict[str, list[tuple[int, tuple[str, str], Sequence[float]]]] = defaultdict(list)
    for column, variable in enumerate(system.inputs):
        for label, each in variable.sets.items():
            groups[each.shape].append((column, (variable.name, label), each.parameters))
    parts = []
    keys: list[tuple[str, str]] = []
    for shape, sets in groups.items():
        columns, names, parameters = zip(*sets, strict=True)
        parts.append(_SHAPES[shape](x.columns(columns), *np.array(parameters).T.copy()))
        keys += names
    return parts, {key: place for place, key in enumerate(keys)}


def _ramp(distance: Value, width: Floats) -> Value:
    """From 0 at the foot to 1 at a distance of `width`. A vertical edge belongs to the set."""
    slanted = (distance / np.where(width > 0, width, 1)).apply("Max", 0)
    return (distance < width).choose(slanted, 1)


def _rise(x: Value, foot: Floats, top: Floats) -> Value:
    return _ramp(x - foot, top - foot)


def _fall(x: Value, top: Floats, foot: Floats) -> Value:
    return _ramp(foot - x, foot - top)


def _smooth(t: Value) -> Value:
    rest = 1 - t
    return (t < 0.5).choose(2 * t * t, 1 - 2 * rest * rest)


def _gaussian(distance: Value, sigma: Floats) -> Value:
    scaled = distance / sigma
    return (-0.5 * scaled * scaled).apply("Exp")


def _sigmoid(x: Value, slope: Floats, centre: Floats) -> Value:
    return 1 / (1 + ((centre - x) * slope).apply("Exp"))


_SHAPES: dict[str, Callable[..., Value]] = {
    "triangular": lambda x, a, b, c: _rise(x, a, b).apply("Min", _fall(x, b, c)),
    "trapezoidal": lambda x, a, b, c, d: _rise(x, a, b).apply("Min", _fall(x, c, d)),
    "gaussian": lambda x, sigma, c: _gaussian(x - c, sigma),
    "bell": lambda x, a, b, c: 1 / (1 + ((x - c) / a).apply("Abs").apply("Pow", 2 * b)),
    "z": lambda x, a, b: _smooth(_fall(x, a, b)),
    "s": lambda x, a, b: _smooth(_rise(x, a, b)),
    "pi": lambda x, a, b, c, d: _smooth(_rise(x, a, b)) * _smooth(_fall(x, c, d)),
    "linear_z": _fall,
    "linear_s": _rise,
    "two_sided_gaussian": lambda x, a, b, c, d: (
        _gaussian((x - b).apply("Min", 0), a) * _gaussian((x - d).apply("Max", 0), c)
    ),
    "sigmoid": _sigmoid,
    "sigmoid_difference": lambda x, a, b, c, d: (_sigmoid(x, a, b) - _sigmoid(x, c, d)).apply(
        "Abs"
    ),
    "sigmoid_product": lambda x, a, b, c, d: _sigmoid(x, a, b) * _sigmoid(x, c, d),
}
