"""Hand-built Sugeno systems: inference, wording and plots."""

import dataclasses
import itertools
import pickle

import fuzzy_reference as reference
import numpy as np
import pandas as pd
import pytest
from fuzzy_reference import tipper
from numpy.testing import assert_allclose, assert_array_equal

from iterata.fuzzy import FuzzySet, Input, Linear, Not, Output, Rule, SugenoSystem
from iterata.plot.figures import detached_figure

ROWS = np.random.default_rng(0).uniform(-1, 11, (131, 2))
SETS = [
    ("triangular", (-1, 0.5, 3)),
    ("triangular", (1, 1, 3)),
    ("triangular", (2, 2, 2)),
    ("trapezoidal", (-2, 0, 1, 1)),
    ("gaussian", (0.7, 1)),
    ("bell", (2, 1.3, 1)),
    *((shape, (-1, 2)) for shape in ("z", "s", "linear_z", "linear_s", "sigmoid")),
    ("z", (1, 1)),
    ("pi", (-3, -1, 0, 4)),
    ("two_sided_gaussian", (1, -1, 0.5, 2)),
    ("sigmoid_difference", (5, -1, 4, 2)),
    ("sigmoid_product", (5, -1, -4, 2)),
]


@pytest.mark.parametrize(("shape", "parameters"), SETS)
def test_memberships_follow_their_definitions(shape, parameters):
    x = np.append(np.arange(-5, 5, 0.125), [-1e9, 1e9])
    expected = [reference.DEGREES[shape](value, *parameters) for value in x]
    assert_allclose(FuzzySet(shape, parameters)(x), expected, atol=1e-15, rtol=1e-13)


def test_a_peak_is_exactly_one():
    assert 49 * (1 / 49) < 1
    assert FuzzySet("triangular", (0, 49, 98))(49) == 1


@pytest.mark.parametrize(
    ("and_method", "or_method", "defuzzification"),
    list(itertools.product(["prod", "min"], ["probor", "max", "sum"], ["wtaver", "wtsum"])),
)
def test_inference_follows_its_definition(and_method, or_method, defuzzification):
    system = tipper(and_method=and_method, or_method=or_method, defuzzification=defuzzification)
    expected = [reference.outputs(system, row) for row in ROWS]
    assert_allclose(system.predict(ROWS), expected, rtol=1e-12, atol=1e-14)


def test_where_no_rule_fires_the_output_is_the_middle_of_its_range():
    assert tipper().predict([5, 2])[0, 1] == 3


def test_the_order_of_rules_and_shared_consequents_do_not_matter():
    system = tipper()
    backwards = dataclasses.replace(system, rules=system.rules[::-1])
    assert_allclose(backwards.predict(ROWS), system.predict(ROWS), rtol=1e-14)
    halves = [dataclasses.replace(rule, weight=rule.weight / 2) for rule in system.rules]
    split = dataclasses.replace(system, rules=[*system.rules[:2], halves[2], halves[2]])
    assert_allclose(split.predict(ROWS), system.predict(ROWS), rtol=1e-14)


def test_a_row_does_not_depend_on_threads_or_neighbours():
    rows = np.tile(ROWS, (1000, 1))
    expected = np.tile([tipper().predict(row)[0] for row in ROWS], (1000, 1))
    assert_array_equal(tipper().predict(rows, threads=3), expected)
    assert tipper().predict(np.empty((0, 2))).shape == (0, 2)


def test_columns_are_found_by_name():
    table = pd.DataFrame({"note": "a", "food": ROWS[:, 1], "service": ROWS[:, 0]})
    assert_array_equal(tipper().predict(table), tipper().predict(ROWS))
    with pytest.raises(ValueError, match="no column 'food'"):
        tipper().predict(table.drop(columns="food"))


def test_pickle():
    assert_array_equal(pickle.loads(pickle.dumps(tipper())).predict(ROWS), tipper().predict(ROWS))


def test_rules_read_as_sentences():
    assert tipper().sentences() == [
        "IF service is poor (near 0) OR food is rancid (0 to 1) THEN tip = cheap (5)",
        "IF service is good (near 6) THEN tip = 10 + 0.5*service - 0.25*food",
        "IF service is NOT poor (near 0) AND food is tasty (from 9) THEN tip = 25, stars = 5"
        " [weight 0.5]",
    ]


def with_rule(*arguments, **options):
    return dataclasses.replace(tipper(), rules=[Rule(*arguments, **options)])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: FuzzySet("round", (1, 2)), "not 'round'"),
        (lambda: FuzzySet("triangular", (3, 2, 1)), r"ascending order, not \[3, 2, 1\]"),
        (lambda: FuzzySet("gaussian", (0, 1)), "width that is not zero"),
        (lambda: FuzzySet("bell", (1, 2)), "be 3 numbers"),
        (lambda: FuzzySet("z", (1, np.nan)), "be finite"),
        (lambda: Output("y", (1, 1)), r"range of 'y'.*not \(1, 1\)"),
        (lambda: with_rule({"wine": "poor"}, {"tip": 1}), "rule 1, an input .* not 'wine'"),
        (lambda: with_rule({"food": Not("poor")}, {"tip": 1}), "rancid, tasty, not 'poor'"),
        (lambda: with_rule({}, {"tip": Linear(1, {"wine": 2})}), "not 'wine'"),
        (lambda: with_rule({}, {"tip": np.inf}), "finite number, not inf"),
        (lambda: with_rule({}, {"tip": 1}, weight=2), "from 0 to 1, not 2"),
        (lambda: tipper(and_method="mean"), "one of prod, min, not 'mean'"),
        (lambda: tipper().predict([[1, 2, 3]]), r"not the shape \(1, 3\)"),
        (lambda: tipper().predict([[1, 2], [3, np.nan]]), "row 1, column 1"),
        (lambda: detached_figure(tipper(), kind="surface", at={"wine": 1}), "not 'wine'"),
    ],
)
def test_mistakes_are_quoted(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_plots_show_the_sets_and_the_output():
    service, food = detached_figure(tipper()).axes
    assert [text.get_text() for text in food.get_legend().get_texts()] == ["rancid", "tasty"]
    x, y = service.lines[0].get_data()
    assert_allclose(y, np.exp(-(x**2) / 4.5))
    slice_ = detached_figure(tipper(), kind="surface", inputs="food", at={"service": 3}).axes[0]
    x, y = slice_.lines[0].get_data()
    assert_allclose(y, [reference.outputs(tipper(), (3, value))[0] for value in x])


@pytest.mark.parametrize("kind", ["memberships", "surface"])
def test_names_are_drawn_as_text(kind):
    odd = r"$\bad{$"
    inputs = [Input(odd + end, (0, 1), {odd: FuzzySet("z", (0, 1))}) for end in "abc"]
    system = SugenoSystem(inputs, [Output(odd, (0, 1))], [Rule({odd + "a": odd}, {odd: 1})])
    detached_figure(system, kind=kind).draw_without_rendering()
