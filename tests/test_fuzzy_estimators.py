"""Fitted Sugeno systems."""

import json
import pickle
import signal
import subprocess
import sys

import fuzzy_reference as reference
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from iterata.fuzzy import SugenoClassifier, SugenoRegressor
from iterata.fuzzy.estimators import MEMBERSHIPS

QUICK = {"max_evals": 45, "random_state": 0}


def wave(rows, columns=2, seed=0, noise=0.05):
    random = np.random.default_rng(seed)
    X = random.uniform(-2, 2, (rows, columns))
    return X, np.sin(2 * X[:, 0]) + X[:, 0] * X[:, 1] + noise * random.normal(size=rows)


@parametrize_with_checks([SugenoRegressor(max_evals=30), SugenoClassifier(max_evals=30)])
def test_conformance(estimator, check):
    check(estimator)


def ridge(design, y, weights, penalties):
    return np.linalg.solve(
        (design.T * weights) @ design + np.diag(penalties), design.T @ (weights * y)
    )


def refitted_without_each_row(design, y, weights, penalties):
    return np.array(
        [
            design[row] @ ridge(design, y, weights * (np.arange(len(y)) != row), penalties)
            for row in range(len(y))
        ]
    )


@pytest.mark.parametrize("tuning", ["none", "premises"])
@pytest.mark.parametrize("order", [0, 1])
def test_the_consequents_are_those_that_refitting_without_each_row_prefers(order, tuning):
    X, y = wave(70, noise=0.5)
    counts = np.random.default_rng(0).integers(1, 4, len(y))
    model = SugenoRegressor(order=order, tuning=tuning, n_sets=2, **QUICK).fit(X, y, counts)

    weights = counts / counts.mean()
    centred = X - weights @ X / len(y)
    standard = centred / np.sqrt(weights @ centred**2 / len(y))
    linear = np.c_[np.ones(len(y)), standard][:, : 3 if order else 1]
    strengths = np.array([reference.strengths(model.system_, row) for row in X])
    shares = strengths / strengths.sum(axis=1, keepdims=True)
    design = np.hstack([linear, *(share[:, None] * linear for share in shares.T[:-1])])

    def best(columns, fixed, tolerance=0):
        free = columns.shape[1] - len(fixed)
        trials = [[*fixed, *[10**power] * free] for power in np.arange(5, -6.1, -0.5)]
        held_out = np.array([refitted_without_each_row(columns, y, weights, t) for t in trials])
        errors = (y - held_out) ** 2 @ weights
        return trials[np.argmax(errors <= errors.min() * (1 + tolerance))]

    penalties = best(design, best(linear, [0]), 14 / len(y) if tuning == "premises" else 0)
    assert model.ridge_ == pytest.approx(penalties[-1])
    assert_allclose(model.predict(X), design @ ridge(design, y, weights, penalties), atol=1e-8)


@pytest.mark.parametrize("membership", MEMBERSHIPS)
@pytest.mark.parametrize("columns", [2, 8], ids=["grid", "clustered"])
def test_every_shape_learns_a_curve_among_irrelevant_columns(membership, columns):
    model = SugenoRegressor(membership, max_evals=300, random_state=0).fit(*wave(200, columns))
    assert model.partition_ == ("grid" if columns == 2 else "clustered")
    # No linear model scores above 0.1.
    assert model.score(*wave(500, columns, seed=1)) > 0.85
    assert np.isfinite(model.predict(np.full((2, columns), [[1e12], [-1e12]]))).all()


@pytest.mark.parametrize("order", [0, 1])
def test_tuning_moves_a_set_to_a_step(order):
    X = np.linspace(0, 1, 200)[:, None]
    y = np.tanh(30 * (X[:, 0] - 0.7))
    untuned, tuned = (
        1
        - SugenoRegressor(order=order, n_sets=2, tuning=tuning, random_state=0)
        .fit(X, y)
        .score(X, y)
        for tuning in ("none", "premises")
    )
    assert tuned < untuned / 4


@pytest.mark.parametrize("method", ["black_hole", "textbook_black_hole"])
def test_searching_for_everything_improves_on_the_linear_model(method):
    X, y = wave(100)
    model = SugenoRegressor(tuning="all", n_sets=2, method=method, max_evals=5000, random_state=0)
    assert model.fit(X, y).score(X, y) > 0.5
    assert model.n_evals_ == 5000


def test_a_linear_target_is_recovered_in_its_own_units():
    X = wave(60)[0] * [1e-3, 1e4] + [5, -2e4]
    model = SugenoRegressor(**QUICK).fit(X, 7 + X @ [2000, -3e-4])
    for rule in model.system_.rules:
        assert_allclose(list(rule.then["y"].slopes.values()), [2000, -3e-4], rtol=1e-4)
    assert model.predict([[6, 1e6]]) == pytest.approx(7 + 12000 - 300, rel=1e-6)


def test_units_and_constant_columns_change_nothing():
    X, y = wave(90)
    other = np.c_[np.full(90, 3.3), X * [1e-9, 1e100] + [1e-6, 0], np.zeros((90, 3))]
    expected = SugenoRegressor(**QUICK).fit(X, y).predict(X)
    scaled = SugenoRegressor(**QUICK).fit(other, 1e6 * y - 5e6).predict(other)
    assert_allclose(scaled / 1e6 + 5, expected, atol=1e-7)


@pytest.mark.parametrize("partition", ["grid", "clustered"])
def test_degenerate_tables(partition):
    model = SugenoRegressor(partition=partition, **QUICK)
    assert model.fit(np.ones((4, 2)), [1, 2, 3, 6]).predict([[0, 9]]) == pytest.approx(3)
    assert model.fit(wave(30)[0], np.full(30, 2.5)).predict([[0, 9]]) == 2.5
    assert model.fit([[1, 2]], [4]).predict([[0, 9]]) == 4


@pytest.mark.parametrize("rows", [60, 3000])
def test_weights_are_repeat_counts_whatever_the_order_and_threads(rows):
    X, y = wave(rows)
    random = np.random.default_rng(2)
    counts = random.integers(0, 5, rows)
    repeated = random.permutation(np.repeat(np.arange(rows), counts))
    weighted = SugenoRegressor(threads=1, **QUICK).fit(X, y, counts)
    assert (
        weighted.system_
        == SugenoRegressor(threads=3, **QUICK).fit(X[repeated], y[repeated]).system_
    )
    assert weighted.score(*wave(200, seed=1)) > 0.9


def test_the_global_random_state_is_left_alone():
    before = pickle.dumps(np.random.get_state())
    SugenoRegressor(max_evals=20).fit(*wave(30))
    assert pickle.dumps(np.random.get_state()) == before


def test_rules_use_the_names_and_units_of_the_table():
    table = pd.DataFrame({"hb (g/dl)": np.linspace(8, 16, 41)})
    dose = pd.Series(abs(table["hb (g/dl)"] - 12), name="dose")
    lines = SugenoRegressor(n_sets=3, tuning="none").fit(table, dose).rules().splitlines()
    assert [line.split(" THEN dose = ")[0] for line in lines] == [
        "IF hb (g/dl) is low (near 8)",
        "IF hb (g/dl) is medium (near 12)",
        "IF hb (g/dl) is high (near 16)",
        "IF anything",
    ]


def flowers():
    iris = load_iris(as_frame=True)
    return iris.data, iris.target_names[iris.target]


def test_string_labels_in_a_grid_search_of_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), SugenoClassifier(**QUICK))
    search = GridSearchCV(pipeline, {"sugenoclassifier__order": [0, 1]}, cv=3).fit(*flowers())
    assert search.best_score_ > 0.92


def test_probabilities_are_near_the_true_ones():
    random = np.random.default_rng(0)
    X = random.uniform(-2, 2, (3000, 1))
    truth = 1 / (1 + np.exp(1 - X[:, 0] ** 2))
    model = SugenoClassifier(**QUICK).fit(X, random.random(3000) < truth)
    assert np.mean(abs(model.predict_proba(X)[:, 1] - truth)) < 0.04


@pytest.fixture(scope="module")
def classifier():
    return SugenoClassifier(**QUICK).fit(*flowers())


def test_models_survive_json(classifier):
    X, y = wave(50, 6)
    regressor = SugenoRegressor("bell", **QUICK).fit(X, y[:, None])
    binary = SugenoClassifier(**QUICK).fit(X, y > 0)
    for model, rows in ((classifier, flowers()[0]), (regressor, X), (binary, X)):
        copy = type(model).from_dict(json.loads(json.dumps(model.to_dict(), sort_keys=True)))
        assert copy.get_params() == model.get_params()
        assert copy.rules() == model.rules()
        assert_array_equal(copy.predict(rows), model.predict(rows))


def test_damage_anywhere_in_a_saved_model_is_a_value_error(classifier):
    def damaged(node):
        for key in list(node)[:12] if isinstance(node, dict) else range(min(len(node), 2)):
            kept = node[key]
            for node[key] in (None, [[]], {"a": 1}, float("nan")):
                yield
            node[key] = kept
            if isinstance(kept, dict | list):
                yield from damaged(kept)

    data = SugenoClassifier(order=0, n_rules=2, **QUICK).fit(*flowers()).to_dict()
    del data["params"]
    for _ in damaged(data):
        with pytest.raises(ValueError, match="not a saved SugenoClassifier"):
            SugenoClassifier.from_dict(data | {"params": {}})
    with pytest.raises(ValueError, match="its version is 2"):
        SugenoClassifier.from_dict(classifier.to_dict() | {"version": 2})
    with pytest.raises(ValueError, match="its kind is 'SugenoClassifier'"):
        SugenoRegressor.from_dict(classifier.to_dict())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"membership": "round"}, "s, z_s, not 'round'"),
        ({"order": 2}, "at most 1, not 2"),
        ({"n_sets": 1}, "at least 2, not 1"),
        ({"n_sets": 3}, "729 rules .* use fewer sets"),
        ({"n_rules": 3, "partition": "grid"}, "a grid takes n_sets"),
    ],
)
def test_bad_options_are_quoted(options, message):
    with pytest.raises(ValueError, match=message):
        SugenoRegressor(**options).fit(*wave(30, 6))


def test_negative_weights_are_refused():
    with pytest.raises(ValueError, match="zero or more, not -1"):
        SugenoRegressor().fit(*wave(3), sample_weight=[1, -1, 1])


def test_ctrl_c_stops_a_fit():
    code = """
import os, signal, threading
import numpy as np
from iterata.fuzzy import SugenoRegressor
X = np.random.default_rng(0).random((100, 2))
threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
SugenoRegressor(max_evals=10**12).fit(X, X[:, 0] ** 2)
"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60, check=False)
    assert run.returncode == -signal.SIGINT
