"""Reading a table's columns, the folds and the scores."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

import iterata as it
from iterata.training import TableModel, encoding, scores, train, validation
from iterata.training.examples import examples_of

ROWS = 40
QUICK = {"options": {"tuning": "none"}}


@pytest.fixture
def table():
    x, z = np.random.default_rng(0).normal(size=(2, ROWS))
    return pd.DataFrame({"x": x, "z": z, "y": np.where(x + z > 0, "ill", "well")})


@pytest.mark.parametrize("count", [2, 4])
def test_class_scores_agree_with_scikit_learn(count):
    random = np.random.default_rng(count)
    truth = random.choice(count, 200, p=np.arange(1, count + 1) / sum(range(count + 1)))
    # Whole numbers make ties, which the ROC area must halve.
    weights = random.integers(1, 5, (200, count)) + np.eye(count)[truth]
    weights[:, 0] *= 1 if count == 2 else 0.01  # Of four classes, one is never predicted.
    chances = weights / weights.sum(axis=1, keepdims=True)
    examples = examples_of(pd.DataFrame({"x": random.random(200), "y": truth}), "y")
    called = chances.argmax(axis=1)

    each = scores.by_class(examples, chances)
    for k, (tn, fp, _, _) in enumerate(
        metrics.multilabel_confusion_matrix(truth, called).reshape(-1, 4)
    ):
        row = each.loc[str(k)]
        assert row["FP rate"] == pytest.approx(fp / (fp + tn))
        assert row["MCC"] == pytest.approx(metrics.matthews_corrcoef(truth == k, called == k))
        assert row["ROC area"] == pytest.approx(metrics.roc_auc_score(truth == k, chances[:, k]))

    found = scores.overall(examples, chances)
    *wanted, _ = metrics.precision_recall_fscore_support(
        truth, called, average="weighted", zero_division=0
    )
    assert [found[name] for name in ("precision", "recall", "F")] == pytest.approx(wanted)
    assert found["accuracy"] == found["TP rate"] == pytest.approx(np.mean(truth == called))
    balanced = metrics.balanced_accuracy_score(truth, called)
    assert found["balanced accuracy"] == pytest.approx(balanced)


def test_regression_scores(table):
    x, z = table["x"].to_numpy(), table["z"].to_numpy()
    assert scores.overall(examples_of(table, "x"), z) == pytest.approx(
        {
            "RMSE": metrics.mean_squared_error(x, z) ** 0.5,
            "MAE": metrics.mean_absolute_error(x, z),
            "R2": metrics.r2_score(x, z),
        }
    )


def test_gaps_are_filled_inside_the_folds(table):
    table.loc[::3, "z"] = np.nan
    examples = examples_of(table, "x", inputs=["z"])
    folds = validation.split(examples, 5, 0)
    peer = make_pipeline(SimpleImputer(strategy="median"), LinearRegression())
    wanted = cross_val_predict(peer, table[["z"]], table["x"], cv=folds)
    outputs = validation.held_out(LinearRegression(), examples, folds)
    for fold, found in zip(folds, outputs, strict=True):
        assert found == pytest.approx(wanted[fold.test])


def test_the_interval_is_students_widened_for_overlap(table):
    folds = validation.split(examples_of(table, "y"), 5, 0)
    first, second = np.random.default_rng(1).random((2, 5))
    low, high = stats.ttest_rel(first, second).confidence_interval()
    gap = validation.difference(first, second, folds)
    assert gap == pytest.approx(((low + high) / 2, (high - low) / 2 * np.sqrt(1 + 5 / 4)))


@pytest.mark.parametrize("target", ["x", "y"])
def test_groups_stay_whole(table, target):
    table["family"] = np.arange(ROWS) // 4
    examples = examples_of(table, target, group="family")
    assert "family" not in examples.inputs
    folds = validation.split(examples, 5, 0)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(ROWS))
    assert not any({*(fold.train // 4)} & {*(fold.test // 4)} for fold in folds)


@pytest.mark.parametrize(
    ("values", "task", "classes"),
    [
        ([10, 2, 1, 1], "auto", ("1", "2", "10")),
        ([0.5, 1.5], "auto", ("0.5", "1.5")),
        ([True, False], "auto", ("False", "True")),
        ([0.5, 1.5, 2.5, 3.5], "auto", ()),
        (range(20), "auto", ()),
        ([1, 2, 3, 4], "regression", ()),
        (["1", "2", "3", "3b"], "classification", ("1", "2", "3", "3b")),
    ],
)
def test_the_task_is_found_from_the_target(table, values, task, classes):
    table["y"] = list(values) * (ROWS // len(values))
    assert examples_of(table, "y", task=task).classes == classes


def test_identifiers_are_left_out_unless_asked_for(table):
    table = table.assign(
        n=range(ROWS),
        PatientID=np.arange(ROWS) // 2 * 7,
        name=[f"N{i}" for i in range(ROWS)],
        site="north",
        remark=np.nan,
        lipid=np.random.default_rng(0).permutation(ROWS) * 3,
    )
    assert list(examples_of(table, "y").inputs) == ["x", "z", "lipid"]
    assert list(examples_of(table, "y", inputs=["n"]).inputs) == ["n"]


def test_a_gap_or_a_new_label_takes_the_mean_of_the_indicators():
    seen = pd.DataFrame({"ward": ["a", "a", "b", "c"], "sex": ["f", "f", "f", "m"]}, dtype=object)
    new = pd.DataFrame({"ward": ["b", "d", np.nan], "sex": ["m", "f", np.nan]}, dtype=object)
    assert encoding.encode(encoding.learn(seen), new).to_dict("list") == {
        "ward=a": [0, 0.5, 0.5],
        "ward=b": [1, 0.25, 0.25],
        "ward=c": [0, 0.25, 0.25],
        "sex=m": [1, 0, 0.25],
    }


def test_codes_match_whether_they_are_read_as_text_or_numbers():
    table = pd.DataFrame({"stage": ["1", "2", "2b"] * 4, "y": [0.5, 1.5, 4.5] * 4})
    model = TableModel.fit(LinearRegression(), examples_of(table, "y", categorical=["stage"]))
    found = model.predict(pd.DataFrame({"Stage": [2.0, 1.0]}, index=[7, 7]))
    assert found["predicted y"].tolist() == pytest.approx([1.5, 0.5])


def test_a_class_of_one_row_is_never_found(table):
    table.loc[0, "y"] = "dead"
    table.loc[1, "y"] = np.nan
    training = train(table, "y", **QUICK)
    assert training.by_class.loc["dead", ["rows", "recall"]].tolist() == [1, 0]
    assert training.by_class["rows"].sum() == ROWS - 1
    assert [note for note in training.notes if "unreliably: 'dead'" in note]


def test_the_majority_baseline_is_chance(table):
    table["y"] = ["a", "a", "a", "b"] * (ROWS // 4)
    majority = train(table, "y", **QUICK).scores["majority"]
    measures = ["accuracy", "balanced accuracy", "MCC", "ROC area"]
    assert majority[measures].tolist() == pytest.approx([0.75, 0.5, 0, 0.5])


def test_long_rules_are_abridged_in_the_text_alone(table):
    training = train(table.rename(columns={"z": "z" * 600}), "y", **QUICK)
    assert max(map(len, str(training).splitlines()[2:])) <= 500
    assert any("z" * 600 in rule for rule in training.to_dict()["rules"])


def test_a_label_that_reads_as_a_gap_is_pointed_out():
    table = pd.DataFrame({"drug": ["none", "iron"] * 4, "y": np.arange(8) / 3})
    model = TableModel.fit(LinearRegression(), examples_of(table, "y"))
    with pytest.warns(UserWarning, match="'drug'|no prediction") as caught:
        model.predict(pd.DataFrame({"drug": [np.nan]}))
    assert "nothing but 'none'" in str(caught[-1].message)


def test_doubts(table):
    table["code"] = (table["y"] == "ill") * 1
    table["sex"] = ["m", "M", "f", "f"] * (ROWS // 4)
    table["dose"] = ["5 mg", "10 mg"] * (ROWS // 2)
    notes = "\n".join(train(table, "y", **QUICK).notes)
    assert "can be read off 'code'" in notes
    assert "'M', 'm', which count as different" in notes
    assert "'dose' is taken as categories" in notes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": "ill"}, "'y' is ill in every row"),
        ({"y": np.nan}, "a value in 0 rows"),
        ({"y": [f"N{i}" for i in range(ROWS)]}, "only one row each"),
        ({"x": 1, "z": np.nan}, "no column is left"),
        ({"x": [np.inf, *range(ROWS - 1)]}, "'x' has inf in row 1"),
    ],
)
def test_hopeless_tables(table, change, message):
    with pytest.raises(ValueError, match=message):
        train(table.assign(**change), "y")


def test_an_onnx_file_predicts_for_a_table_whose_index_repeats(tmp_path):
    pytest.importorskip("onnx")
    rows = np.random.default_rng(0).normal(size=(20, 2))
    estimator = it.learn.HBMORegressor(alpha=1, max_evals=100).fit(rows, rows.sum(axis=1))
    it.export_onnx(estimator, tmp_path / "model.onnx", rows)
    table = pd.DataFrame([rows[0], [np.nan, 1], rows[2]], index=[7, 7, 7])
    with pytest.warns(UserWarning, match="1 row with a gap"):
        found = it.training.load_onnx(tmp_path / "model.onnx").predict(table)
    assert found.index.tolist() == [7, 7, 7]
    expected = estimator.predict(rows[:3]) * [1, np.nan, 1]
    np.testing.assert_allclose(found["output"], expected, rtol=1e-4)
