"""Rules and sets in words."""

from __future__ import annotations

import math
from collections.abc import Mapping

from iterata.arguments import whole
from iterata.fuzzy.parts import FuzzySet, Input, Linear, Rule, condition


def sentence(rule: Rule, inputs: Mapping[str, Input], digits: int) -> str:
    digits = whole("digits", digits, 1, 17)
    clauses = []
    for name, term in rule.when.items():
        label, negated = condition(term)
        place = whereabouts(inputs[name].sets[label], inputs[name].range)
        words = label if not place or label.startswith(place) else f"{label} ({place})"
        clauses.append(f"{name} is {'NOT ' * negated}{words}")
    premise = f" {rule.connective.upper()} ".join(clauses) or "anything"
    results = ", ".join(f"{name} = {_formula(then, digits)}" for name, then in rule.then.items())
    weight = "" if rule.weight == 1 else f" [weight {rule.weight:g}]"
    return f"IF {premise} THEN {results or 'nothing'}{weight}"


def _formula(linear: Linear, digits: int) -> str:
    words = f"{linear.constant:.{digits}g}"
    for name, slope in linear.slopes.items():
        if slope != 0:
            words += f" {'-' if slope < 0 else '+'} {abs(slope):.{digits}g}*{name}"
    return f"{linear.name} ({words})" if linear.name else words


def whereabouts(shape: FuzzySet, extent: tuple[float, float]) -> str:
    """Where the set holds fully, such as "near 4.2" or "up to 7"; nothing if that is not simple."""
    p = shape.parameters
    match shape.shape:
        case "triangular" | "gaussian":
            first = last = p[1]
        case "bell":
            first = last = p[2]
        case "trapezoidal" | "pi":
            first, last = p[1], p[2]
        case "two_sided_gaussian":
            first, last = p[1], p[3]
        case "z" | "linear_z":
            first, last = -math.inf, p[0]
        case "s" | "linear_s":
            first, last = p[1], math.inf
        case _:
            return ""
    span = extent[1] - extent[0]
    if first >= last:
        return f"near {_rounded(first / 2 + last / 2, span)}"
    from_below, to_above = first < extent[0] - span, last > extent[1] + span
    if from_below:
        return "" if to_above else f"up to {_rounded(last, span)}"
    if to_above:
        return f"from {_rounded(first, span)}"
    return f"{_rounded(first, span)} to {_rounded(last, span)}"


def _rounded(value: float, span: float) -> str:
    """To a hundredth of the span or finer, however far from zero the span lies."""
    decimals = 2 - math.floor(math.log10(min(span, 1e308)))
    return f"{round(value, decimals) + 0.0:.15g}"


def grades(count: int) -> list[str]:
    """Names for that many sets, from the lowest to the highest."""
    lower = {1: [""], 2: ["very ", ""], 3: ["very ", "", "fairly "]}.get(count // 2)
    if lower is None:
        return [f"level {number}" for number in range(1, count + 1)]
    return [
        *(f"{how}low" for how in lower),
        *["medium"] * (count % 2),
        *(f"{how}high" for how in reversed(lower)),
    ]
