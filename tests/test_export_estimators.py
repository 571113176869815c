"""Estimators as ONNX files, and `iterata predict` on such files."""

import io
import itertools
import subprocess
import sys

import fuzzy_reference
import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from test_fuzzy_systems import SETS
from test_training_commands import patients

import iterata as it
from iterata.export import OnnxModel
from iterata.fuzzy import (
    FuzzySet,
    Input,
    Output,
    Rule,
    SugenoClassifier,
    SugenoRegressor,
    SugenoSystem,
)
from iterata.fuzzy.system import METHODS
from iterata.learn import ACTIVATIONS, HBMOClassifier, HBMORegressor

X, UNSEEN = np.random.default_rng(0).normal(size=(2, 120, 3)) * [1, 50, 1e-3] + [0, 200, 0]
Y = np.sin(X[:, 0]) + X[:, 1] / 50
LABELS = np.array(["a", "b", "c"])[np.digitize(Y, [3.5, 4.5])]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def run_file(path, rows):
    (output,) = onnxruntime.InferenceSession(path).run(None, {"input": rows})
    return output


def assert_exports(model, path, example=X[:2], unseen=UNSEEN):
    it.export_onnx(model, path, example)
    onnx.checker.check_model(path, full_check=True)
    rows = np.asarray(unseen, np.float32)
    expected = getattr(model, "predict_proba", model.predict)(rows.astype(np.float64))
    found = run_file(path, rows)
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-5 * np.abs(expected).max())


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_networks(path, activation):
    options = {"activation": activation, "max_evals": 300, "hidden_layer_sizes": (4, 6)}
    assert_exports(HBMOClassifier(**options).fit(X, LABELS), path)
    assert_exports(HBMOClassifier(**options).fit(X, Y > 4), path)
    assert_exports(HBMORegressor(**options).fit(X, Y), path)
    assert_exports(HBMORegressor(**options).fit(X, np.c_[Y, -Y]), path)
    assert {node.domain for node in onnx.load(path).graph.node} == {""}


@pytest.mark.parametrize("order", [0, 1])
@pytest.mark.parametrize("membership", ["triangular", "trapezoidal", "gaussian", "bell"])
def test_fuzzy_estimators(path, membership, order):
    options = {"membership": membership, "order": order, "tuning": "none"}
    far = np.r_[UNSEEN, UNSEEN * 8, UNSEEN * 30, UNSEEN * 1e4]
    for targets in Y, Y[:, None], np.c_[Y, -Y]:
        model = SugenoRegressor(**options).fit(X, targets)
        assert_exports(model, path)
        assert_exports(model, path, unseen=far)
    for labels in LABELS, Y > 4:
        assert_exports(SugenoClassifier(**options).fit(X, labels), path, unseen=far)


@pytest.mark.parametrize(("shape", "parameters"), SETS)
def test_every_shape_of_set(path, shape, parameters):
    inputs = [Input("x", (-5, 5), {"s": FuzzySet(shape, parameters)})]
    rules = [Rule({"x": "s"}, {"y": 1}), Rule({}, {"y": 0}, "or")]
    system = SugenoSystem(inputs, [Output("y", (0, 1))], rules, defuzzification="wtsum")
    assert_exports(system, path, [[0.0]], np.arange(-5, 5, 0.125)[:, None])


def test_every_method_of_inference(path):
    rows = np.random.default_rng(0).uniform(-1, 11, (100, 2))
    for methods in itertools.product(*METHODS.values()):
        system = fuzzy_reference.tipper(**dict(zip(METHODS, methods, strict=True)))
        assert_exports(system, path, rows[:1], rows)


def test_scikit_learn(path):
    assert_exports(make_pipeline(StandardScaler(), LogisticRegression()).fit(X, LABELS), path)
    assert_exports(make_pipeline(StandardScaler(), HBMORegressor(max_evals=300)).fit(X, Y), path)
    assert_exports(RandomForestRegressor(5, random_state=0).fit(X, Y), path)
    machine = make_pipeline(StandardScaler(), SVC()).fit(X, LABELS)
    it.export_onnx(machine, path, X)
    assert (run_file(path, UNSEEN.astype(np.float32)) == machine.predict(UNSEEN)).all()


def test_searches_and_columns_by_name(path):
    frame = pd.DataFrame(X, columns=list("abc"))
    picking = make_column_transformer((StandardScaler(), ["c", "a"]), remainder="passthrough")
    pipeline = make_pipeline(picking, HBMOClassifier(max_evals=300))
    model = GridSearchCV(pipeline, {"hbmoclassifier__alpha": [0.1]}, cv=2).fit(frame, LABELS)
    it.export_onnx(model, path, frame)
    (found,) = OnnxModel(path)(frame[["c", "a", "b"]])
    np.testing.assert_allclose(found, model.predict_proba(frame), atol=1e-5)


def test_values_that_float32_cannot_tell_apart(path):
    seconds = 1.7e9 + np.arange(100.0)[:, None]
    model = SugenoRegressor(tuning="none").fit(seconds, np.arange(100.0))
    with pytest.warns(UserWarning, match="takes float64"):
        it.export_onnx(model, path, seconds)
    np.testing.assert_allclose(run_file(path, seconds), model.predict(seconds), atol=1e-3)


def test_an_estimator_must_be_fitted(path):
    with pytest.raises(ValueError, match="not fitted"):
        it.export_onnx(HBMORegressor(), path, X)
    assert not path.exists()


def table(text):
    return pd.read_csv(io.StringIO(text))


@pytest.mark.parametrize(("model", "target"), [("sugeno", "risk"), ("hbmo", "level")])
def test_either_file_of_a_trained_model_predicts_the_same(run, tmp_path, model, target):
    patients().to_csv("p.csv", index=False)
    (tmp_path / "new.csv").write_text("smoker;Dose;level;risk\nno;1,5;3;low\n;8,5;;high\n")
    for name in "m.json", "m.ONNX":
        run(f"train p.csv --target {target} --model {model} --folds 2 -o {name}")
    first, second = (run(f"predict {name} new.csv") for name in ("m.json", "m.ONNX"))
    pd.testing.assert_frame_equal(table(first.out), table(second.out))
    assert first.err == second.err != ""


def test_columns_are_found_by_name_or_in_order(run):
    frame = pd.DataFrame(X, columns=["u", "v", "w"])
    named = HBMOClassifier(max_evals=300).fit(frame, LABELS)
    it.export_onnx(named, "named.onnx", frame[["w", "v", "u"]])
    frame.assign(id=7)[["id", "w", "v", "u"]].to_csv("t.csv", index=False)
    assert list(table(run("predict named.onnx t.csv").out)["predicted"]) == list(
        named.predict(frame)
    )

    bare = HBMORegressor(max_evals=300).fit(X, Y)
    it.export_onnx(bare, "bare.onnx", X)
    assert "takes 3 numbers a row" in run("predict bare.onnx t.csv", code=2).err
    frame.iloc[1, 1] = np.nan
    frame.assign(ward="A").to_csv("t.csv", index=False)
    shown = run("predict bare.onnx t.csv")
    expected = np.where(np.arange(len(X)) == 1, np.nan, bare.predict(X))
    np.testing.assert_allclose(table(shown.out)["output"], expected, rtol=1e-5)
    assert "1 row with a gap" in shown.err


def test_files_that_cannot_be_run(run, path):
    pd.DataFrame(X).to_csv("t.csv", index=False)
    assert "cannot read" in run("predict model.onnx t.csv", code=2).err
    path.write_text("no model")
    assert "cannot load" in run("predict model.onnx t.csv", code=2).err
    it.export_onnx(HBMORegressor(max_evals=300).fit(X, Y), path, X)
    path.write_bytes(path.read_bytes().replace(b'"format_version": 1', b'"format_version": 2'))
    assert "upgrade iterata" in run("predict model.onnx t.csv", code=2).err


def test_without_the_extras(path):
    model = HBMORegressor(max_evals=300).fit(X, Y)
    it.export_onnx(model, path, X)
    pd.DataFrame(X, columns=list("uvw")).to_csv(path.with_name("t.csv"), index=False)
    code = """
from importlib.machinery import PathFinder
find = PathFinder.find_spec
absent = "torch", "onnx", "sklearn"
PathFinder.find_spec = lambda name, *rest: None if name in absent else find(name, *rest)
import iterata as it, iterata.cli, pytest
with pytest.raises(ImportError, match="extra 'torch'"):
    it.nn.hpm
with pytest.raises(ImportError, match="extra 'onnx'"):
    it.export_onnx(it.maps.henon, "unwritten.onnx", [[0, 0]])
iterata.cli.main(["predict", "model.onnx", "t.csv"])
"""
    shown = subprocess.check_output([sys.executable, "-c", code], cwd=path.parent, text=True)
    np.testing.assert_allclose(table(shown)["output"], model.predict(X), rtol=1e-5)
