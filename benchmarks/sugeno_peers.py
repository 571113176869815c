"""One grid of first-order rules on three inputs, as each contender is best given it."""

from itertools import product

import numpy as np

from iterata.fuzzy import FuzzySet, Input, Linear, Output, Rule, SugenoSystem

NAMES = ("a", "b", "c")
CENTRES = np.array([-1.0, 0.0, 1.0])
SIGMA = 0.45
REACH = 1.2
CELLS = list(product(range(3), repeat=3))
COEFFICIENTS = np.random.default_rng(0).uniform(-1, 1, (27, 4))
"""For each rule, three slopes and a constant."""


def parameters(shape, centre):
    return (SIGMA, centre) if shape == "gaussian" else (centre - REACH, centre, centre + REACH)


def with_iterata(shape):
    sets = {f"s{i}": FuzzySet(shape, parameters(shape, c)) for i, c in enumerate(CENTRES)}
    rules = [
        Rule(
            {name: f"s{i}" for name, i in zip(NAMES, cell, strict=True)},
            {"y": Linear(constant, dict(zip(NAMES, slopes, strict=True)))},
        )
        for cell, (*slopes, constant) in zip(CELLS, COEFFICIENTS, strict=True)
    ]
    system = SugenoSystem([Input(n, (-1, 1), sets) for n in NAMES], [Output("y", (-4, 4))], rules)
    return lambda X: system.predict(X, threads=1)


def with_numpy(shape, block=2048):
    """In blocks that fit the cache, in place, and summing the rules by one matrix product.

    It also uses what only a full grid allows: the strengths are an outer product.
    """
    mixer = np.vstack([COEFFICIENTS.T, np.ones(27)])

    def predict(X):
        result = np.empty(len(X))
        for first in range(0, len(X), block):
            x = np.ascontiguousarray(X[first : first + block].T)
            degrees = x[:, None] - CENTRES[:, None]
            if shape == "gaussian":
                degrees *= degrees
                degrees *= -0.5 / SIGMA**2
                np.exp(degrees, out=degrees)
            else:
                np.abs(degrees, out=degrees)
                degrees *= -1 / REACH
                degrees += 1
                np.maximum(degrees, 0, out=degrees)
            a, b, c = degrees
            sums = mixer @ ((a[:, None] * b)[:, :, None] * c).reshape(27, -1)
            sums[:3] *= x
            np.divide(sums[:4].sum(axis=0), sums[4], out=result[first : first + block])
        return result

    return predict


def with_pyfuzzylite(shape):
    """Its vectorised interface, which takes all the rows at once."""
    import fuzzylite as fl

    def term(i, centre):
        if shape == "gaussian":
            return fl.Gaussian(f"s{i}", centre, SIGMA)
        return fl.Triangle(f"s{i}", *parameters(shape, centre))

    inputs = [
        fl.InputVariable(n, terms=[term(*pair) for pair in enumerate(CENTRES)]) for n in NAMES
    ]
    output = fl.OutputVariable(
        "y",
        defuzzifier=fl.WeightedAverage("TakagiSugeno"),
        terms=[fl.Linear(f"f{i}", list(row)) for i, row in enumerate(COEFFICIENTS)],
    )
    rules = [
        fl.Rule.create(f"if a is s{a} and b is s{b} and c is s{c} then y is f{i}")
        for i, (a, b, c) in enumerate(CELLS)
    ]
    block = fl.RuleBlock(conjunction=fl.AlgebraicProduct(), activation=fl.General(), rules=rules)
    engine = fl.Engine(input_variables=inputs, output_variables=[output], rule_blocks=[block])

    def predict(X):
        engine.input_values = X
        engine.process()
        return output.value

    return predict


def with_simpful(shape):
    import simpful

    def fuzzy_set(i, centre):
        if shape == "gaussian":
            return simpful.GaussianFuzzySet(centre, SIGMA, f"s{i}")
        return simpful.TriangleFuzzySet(*parameters(shape, centre), f"s{i}")

    system = simpful.FuzzySystem(["AND_PRODUCT"], show_banner=False, verbose=False)
    for name in NAMES:
        sets = [fuzzy_set(*pair) for pair in enumerate(CENTRES)]
        system.add_linguistic_variable(name, simpful.LinguisticVariable(sets, name, [-1, 1]))
    for i, (a, b, c) in enumerate(CELLS):
        system.set_output_function(f"f{i}", "{}*a + {}*b + {}*c + {}".format(*COEFFICIENTS[i]))
        system.add_rules([f"IF (a IS s{a}) AND (b IS s{b}) AND (c IS s{c}) THEN (y IS f{i})"])

    def predict_row(row):
        for name, value in zip(NAMES, row, strict=True):
            system.set_variable(name, value)
        return system.Sugeno_inference(["y"])["y"]

    return lambda X: np.array([predict_row(row) for row in X])
