"""Sugeno inference from the definitions, one row at a time, and a system with every feature."""

import math
from functools import reduce

from iterata.fuzzy import FuzzySet, Input, Linear, Not, Output, Rule, SugenoSystem


def up(x, a, b):
    return 1.0 if x >= b else 0.0 if x <= a else (x - a) / (b - a)


def down(x, a, b):
    return up(-x, -b, -a)


def s_curve(x, a, b):
    t = up(x, a, b)
    return 2 * t * t if t < 0.5 else 1 - 2 * (1 - t) ** 2


def gaussian(x, sigma, c):
    return math.exp(-((x - c) ** 2) / (2 * sigma**2))


def sigmoid(x, a, c):
    return (1 + math.tanh(a * (x - c) / 2)) / 2


DEGREES = {
    "triangular": lambda x, a, b, c: min(up(x, a, b), down(x, b, c)),
    "trapezoidal": lambda x, a, b, c, d: min(up(x, a, b), down(x, c, d)),
    "gaussian": gaussian,
    "bell": lambda x, a, b, c: 1 / (1 + abs((x - c) / a) ** (2 * b)),
    "z": lambda x, a, b: s_curve(-x, -b, -a),
    "s": s_curve,
    "pi": lambda x, a, b, c, d: s_curve(x, a, b) * s_curve(-x, -d, -c),
    "linear_z": down,
    "linear_s": up,
    "two_sided_gaussian": lambda x, s, a, t, b: (
        gaussian(min(x, a), s, a) * gaussian(max(x, b), t, b)
    ),
    "sigmoid": sigmoid,
    "sigmoid_difference": lambda x, a, b, c, d: abs(sigmoid(x, a, b) - sigmoid(x, c, d)),
    "sigmoid_product": lambda x, a, b, c, d: sigmoid(x, a, b) * sigmoid(x, c, d),
}
JOINS = {
    "prod": lambda a, b: a * b,
    "min": min,
    "max": max,
    "probor": lambda a, b: 1 - (1 - a) * (1 - b),
    "sum": lambda a, b: a + b,
}


def strengths(system, row):
    variables = {v.name: (v, x) for v, x in zip(system.inputs, row, strict=True)}

    def degree(name, term):
        if isinstance(term, Not):
            return 1 - degree(name, term.name)
        variable, x = variables[name]
        return DEGREES[variable.sets[term].shape](x, *variable.sets[term].parameters)

    result = []
    for rule in system.rules:
        join = JOINS[system.and_method if rule.connective == "and" else system.or_method]
        result.append(rule.weight * reduce(join, [degree(*c) for c in rule.when.items()] or [1]))
    return result


def outputs(system, row):
    values = {v.name: x for v, x in zip(system.inputs, row, strict=True)}
    result = []
    for output in system.outputs:
        total = weighted = 0
        for rule, strength in zip(system.rules, strengths(system, row), strict=True):
            if then := rule.then.get(output.name):
                total += strength
                weighted += strength * then.constant
                weighted += strength * sum(k * values[name] for name, k in then.slopes.items())
        if total == 0:
            result.append(sum(output.range) / 2)
        else:
            result.append(weighted / total if system.defuzzification == "wtaver" else weighted)
    return result


def tipper(**methods):
    service = {"poor": FuzzySet("gaussian", (1.5, 0)), "good": FuzzySet("bell", (2, 1.5, 6))}
    food = {"rancid": FuzzySet("trapezoidal", (0, 0, 1, 3)), "tasty": FuzzySet("s", (6, 9))}
    return SugenoSystem(
        [Input("service", (0, 10), service), Input("food", (0, 10), food)],
        [Output("tip", (0, 30)), Output("stars", (1, 5))],
        [
            Rule({"service": "poor", "food": "rancid"}, {"tip": Linear(5, name="cheap")}, "or"),
            Rule({"service": "good"}, {"tip": Linear(10, {"service": 0.5, "food": -0.25})}),
            Rule({"service": Not("poor"), "food": "tasty"}, {"tip": 25, "stars": 5}, weight=0.5),
        ],
        name="tipper",
        **methods,
    )
