"""The bee-trained classifier and regressor."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from interrupts import assert_ctrl_c_stops
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_iris
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from iterata.learn import ACTIVATIONS, HBMOClassifier, HBMORegressor

X, Y = load_iris(return_X_y=True)
both = pytest.mark.parametrize("kind", [HBMOClassifier, HBMORegressor])


def outputs(model, rows):
    return getattr(model, "predict_proba", model.predict)(rows)


@parametrize_with_checks(
    [HBMOClassifier(), HBMORegressor(), HBMOClassifier((6, 4), "hpm", method="ehbmo")]
)
def test_conformance(estimator, check):
    check(estimator)


def test_without_hidden_layers_it_is_logistic_regression():
    model = HBMOClassifier((), alpha=2, max_evals=1000, random_state=0).fit(X, Y)
    reference = LogisticRegression(alpha=2, tol=1e-12, max_iter=1000).fit(scale(X), Y)
    assert_allclose(model.predict_proba(X), reference.predict_proba(scale(X)), atol=1e-5)


def test_without_hidden_layers_it_is_ridge_regression():
    inputs, targets = X[:, :2], X[:, 2:]
    model = HBMORegressor((), alpha=7, random_state=0).fit(inputs, targets)
    reference = Ridge(7).fit(scale(inputs), targets)
    assert_allclose(model.predict(inputs), reference.predict(scale(inputs)), atol=1e-6)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("method", ["hbmo", "ehbmo"])
def test_only_a_nonlinear_network_learns_exclusive_or(activation, method):
    rows = np.random.default_rng(0).uniform(-1, 1, (800, 2))
    labels = rows.prod(axis=1) > 0
    model = HBMOClassifier(activation=activation, method=method, alpha=0.1, random_state=0)
    accuracy = model.fit(rows[:400], labels[:400]).score(rows[400:], labels[400:])
    assert accuracy < 0.75 if activation == "linear" else accuracy > 0.85


def test_digits():
    train, test, known, unknown = train_test_split(*load_digits(return_X_y=True), random_state=0)
    assert HBMOClassifier(random_state=0).fit(train, known).score(test, unknown) >= 0.93


def test_the_chosen_penalty_grows_with_the_noise():
    rng = np.random.default_rng(0)
    rows = rng.uniform(-2, 2, (800, 2))
    wave = np.sin(2 * rows[:, 0]) * rows[:, 1]
    clean = HBMORegressor(random_state=0).fit(rows[:150], wave[:150])
    noisy = HBMORegressor(random_state=0).fit(rows, wave + 3 * rng.normal(size=800))
    assert clean.score(rows[150:], wave[150:]) > 0.95
    assert clean.alpha_ < 1 <= noisy.alpha_


@pytest.mark.parametrize("activation", ["relu", "step"])
@pytest.mark.parametrize("scouting", [0, 0.25, 1])
@pytest.mark.parametrize("budget", [1, 4, 200])
def test_the_record_of_the_search(activation, scouting, budget):
    model = HBMOClassifier(8, activation, max_evals=budget, scouting=scouting, random_state=0)
    model.fit(X, Y)
    evaluations, losses = model.history_.T
    assert evaluations[-1] <= model.n_evals_ == budget
    assert (model.n_gradients_ > 0) == (budget == 200 and scouting < 1)
    assert (np.diff(evaluations) > 0).all()
    assert (np.diff(losses) < 0).all()
    loss, _ = model.network_.loss_and_gradient(X, Y, alpha=model.alpha_)
    assert losses[-1] == model.loss_ == pytest.approx(loss)


@both
def test_only_the_seed_and_the_method_change_the_result(kind):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(6000, 30))
    labels = rows[:, 0] > rows[:, 1] ** 2

    def fitted(order=slice(None), **changes):
        model = kind(**{"alpha": 1, "max_evals": 100, "random_state": 5, "threads": 1, **changes})
        return outputs(model.fit(rows[order], labels[order]), rows)

    first = fitted()
    assert_array_equal(fitted(rng.permutation(6000), threads=3), first)
    assert not np.array_equal(fitted(random_state=6), first)
    assert not np.array_equal(fitted(method="ehbmo"), first)


@both
def test_weights_are_repeat_counts(kind):
    counts = np.random.default_rng(0).integers(4, size=len(X)) * (Y != 1)
    weighted = kind(random_state=0).fit(X, Y, sample_weight=counts)
    repeated = kind(random_state=0).fit(X.repeat(counts, axis=0), Y.repeat(counts))
    assert_array_equal(outputs(weighted, X), outputs(repeated, X))


@both
def test_units_do_not_matter(kind):
    scaled = X * [2.0**900, 2.0**-900, 1, 1024]  # exactly, so that no bit changes
    plain = kind(random_state=0).fit(X, Y)
    assert_array_equal(outputs(kind(random_state=0).fit(scaled, Y), scaled), outputs(plain, X))
    assert kind(random_state=0).fit(X + 1e9, Y).score(X + 1e9, Y) > 0.93


@both
def test_a_constant_column_is_ignored(kind):
    model = kind(random_state=0).fit(np.insert(X, 1, 0.1, axis=1), Y)
    plain = kind(random_state=0).fit(X, Y)
    assert_array_equal(outputs(model, np.insert(X, 1, 1e6, axis=1)), outputs(plain, X))


def test_constant_inputs_or_targets_give_the_mean():
    ones = np.ones((4, 2))
    shares = HBMOClassifier(random_state=0).fit(ones, [0, 1, 1, 1]).predict_proba(ones)
    assert_allclose(shares, [[0.25, 0.75]] * 4, atol=1e-4)
    assert_allclose(HBMORegressor(random_state=0).fit(ones, [1, 2, 3, 6]).predict(ones), 3, 1e-4)
    assert_allclose(HBMORegressor(random_state=0).fit(X, [1e-9] * 150).predict(X), 1e-9)


def test_a_grid_search_over_a_pipeline_of_a_frame_with_gaps():
    frame = pd.DataFrame(X, columns=list("abcd")).mask(np.eye(150, 4, dtype=bool))
    names = pd.Series(np.array(["setosa", "versicolor", "virginica"])[Y])
    pipeline = make_pipeline(SimpleImputer(), HBMOClassifier(random_state=0))
    search = GridSearchCV(pipeline, {"hbmoclassifier__max_evals": [1, 400]}, cv=3)
    restored = pickle.loads(pickle.dumps(search.fit(frame, names)))
    assert restored.best_params_ == {"hbmoclassifier__max_evals": 400}
    assert (restored.predict(frame) == names).mean() > 0.93


@pytest.mark.parametrize("activation", ["prelu", "hpm"])
@pytest.mark.parametrize(
    ("kind", "targets"),
    [
        (HBMOClassifier, Y),
        (HBMOClassifier, Y > 0),
        (HBMOClassifier, pd.Series(Y).map({0: "α", 1: "β", 2: "γ"})),
        (HBMORegressor, Y),
        (HBMORegressor, X[:, :2]),
    ],
)
def test_through_json(kind, targets, activation):
    frame = pd.DataFrame(X, columns=list("abcd"))
    model = kind((np.int64(6), 4), activation, max_evals=60, random_state=1).fit(frame, targets)
    restored = kind.from_dict(json.loads(json.dumps(model.to_dict(), allow_nan=False)))
    assert restored.get_params() == model.get_params()
    assert restored.to_dict() == model.to_dict()
    assert_array_equal(outputs(restored, frame), outputs(model, frame))
    assert_array_equal(restored.predict(frame), model.predict(frame))
    with pytest.raises(ValueError, match="feature names should match"):
        restored.predict(frame[list("dcba")])


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        (["version"], 2, "version is 2, but HBMOClassifier reads 1"),
        (["model"], "HBMORegressor", "model is 'HBMORegressor'"),
        (["extra"], 1, "unknown entry 'extra'"),
        (["settings"], {}, "settings has no entry 'activation'"),
        (["settings", "method"], "adam", "not 'adam'"),
        (["feature_names"], ["a"], "feature_names has 1 entries; the network needs 4"),
        (["outputs", "classes"], [0, 1], "classes has 2 entries; the network needs 3"),
        (["outputs", "classes"], [0, 1, 1], "must be distinct"),
        (["outputs", "classes"], [0, "b", {}], "all text, all numbers or all flags"),
        (["network"], None, "network must be a dict"),
        (["network", "activation"], "prelu", "slopes in layer 0 is 0; the network needs 2"),
        (["network", "layers"], [], "no layers"),
        (["network", "layers", 0, "weights"], [[1, 2]], "rows of weights in layer 0 is 1"),
        (["network", "layers", 0, "weights"], [[1], [1, 2]], "must hold real numbers"),
        (["network", "layers", 1, "biases"], [0, 0, float("inf")], "finite, not inf"),
        (["network", "inputs", "scale"], [1, 1, 0, 1], "scales must be positive, not 0"),
        (["network", "targets"], {"mean": [0] * 3, "scale": [1] * 3}, "they must be null"),
    ],
)
def test_damaged_data_is_refused(path, value, words):
    data = place = HBMOClassifier(2, max_evals=1).fit(X, Y).to_dict()
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    with pytest.raises(ValueError, match=words):
        HBMOClassifier.from_dict(data)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"activation": "gelu"}, "one of step, .*, not 'gelu'"),
        ({"method": "black_hole"}, "one of hbmo, ehbmo, not 'black_hole'"),
        ({"hidden_layer_sizes": (4, 0)}, "at least 1, not 0"),
        ({"hidden_layer_sizes": "32"}, "whole number, not '32'"),
        ({"hidden_layer_sizes": 5000}, "4096, not 5000"),
        ({"hidden_layer_sizes": [2] * 17}, "16, not 17"),
        ({"hidden_layer_sizes": (600, 600)}, "365403 parameters, and may have 250000"),
        ({"hidden_layer_sizes": 5, "activation": "hpm"}, "5 units; hpm pairs them"),
        ({"alpha": -1}, "from 0 to 1e100, not -1"),
        ({"alpha": "best"}, "a number or 'auto', not 'best'"),
        ({"max_evals": 0}, "at least 1, not 0"),
        ({"scouting": 1.5}, "from 0 to 1, not 1.5"),
        ({"threads": 0}, "at least 1, not 0"),
    ],
)
def test_bad_settings(settings, words):
    with pytest.raises((ValueError, TypeError), match=words):
        HBMOClassifier(**settings).fit(X, Y)


@pytest.mark.parametrize(
    ("weights", "words"),
    [(-1, "weight is -1"), (np.nan, "weight is nan"), (0, "all zero"), (Y == 2, "one class, 2")],
)
def test_bad_weights(weights, words):
    with pytest.raises(ValueError, match=words):
        HBMOClassifier().fit(X, Y, sample_weight=weights)


def test_weights_that_are_shares_get_a_warning():
    with pytest.warns(UserWarning, match="sum to 1; they are repeat counts"):
        HBMOClassifier(max_evals=1).fit(X, Y, sample_weight=np.full(150, 1 / 150))


def test_scikit_learn_loads_late_and_training_can_be_interrupted():
    script = """
import sys, threading, numpy as np, iterata as it
assert "sklearn" not in sys.modules
model = it.learn.HBMORegressor(max_evals=10**9)
rows = np.random.default_rng(0).normal(size=(5000, 10))
threading.Timer(0.2, print, ["training"], {"flush": True}).start()
model.fit(rows, rows[:, 0])
"""
    assert_ctrl_c_stops(script)
