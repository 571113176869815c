"""iterata train and iterata predict, and the file between them."""

import csv
import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from iterata.training import load_model, save_model, train

DATA = Path(__file__).parent / "data"
QUICK = "--tuning none -o m.json"


def patients(rows=60):
    """level is 2 dose + 3 for a smoker, and a dose over 5 is a risk."""
    dose = np.random.default_rng(0).permutation(np.r_[1 : 4 : rows / 2 * 1j, 6 : 9 : rows / 2 * 1j])
    smoker = np.resize(["no", "yes", "no"], rows)
    columns = {"id": range(rows), "dose": dose, "smoker": smoker}
    level = 2 * dose + 3 * (smoker == "yes")
    return pd.DataFrame(columns | {"level": level, "risk": np.where(dose > 5, "high", "low")})


@pytest.fixture
def run(run):
    """Runs a command line in a folder that holds p.csv."""
    patients().to_csv("p.csv", index=False)
    return run


def column(text, name):
    return [row[name] for row in csv.DictReader(text.splitlines())]


@pytest.mark.parametrize("model", ["sugeno", "hbmo", "ehbmo"])
def test_classification(run, model):
    shown = run(f"train p.csv --target risk --ignore level --folds 3 --model {model}")
    for words in "TP rate", "FP rate", "MCC", "ROC area", "balanced accuracy", "majority", "linear":
        assert words in shown.out
    assert ("IF " in shown.out) == (model == "sugeno")
    assert "left out 'id'" in shown.err
    Path("new.csv").write_text("smoker;ward;Dose\nno;A;1,5\nyes;B;8,5\n")
    found = run(f"predict p-{model}.json new.csv").out
    assert column(found, "predicted risk") == ["low", "high"]
    assert column(found, "ward") == ["A", "B"]


def test_regression_with_gaps_and_new_labels(run):
    report = json.loads(run(f"train p.csv --target level --ignore risk --json {QUICK}").out)
    assert report["task"] == "regression"
    assert report["scores"]["sugeno"]["R2"] == pytest.approx(1, abs=1e-4)
    Path("new.csv").write_text("id,dose,smoker\n1,2,Yes\n2,?,no\n3,2,pipe\n4,,\n5,900,no\n")
    warned = run("predict m.json new.csv -o out.csv").err
    found = pd.read_csv("out.csv")["predicted level"][:4].tolist()
    # The median dose is 5, and a third smoke.
    assert found == pytest.approx([7, 10, 5, np.nan], abs=0.05, nan_ok=True)
    for words in "1 missing cell in 'dose'", "'pipe'", "no prediction for 1 row", "such as 900":
        assert words in warned


def test_text_never_becomes_a_formula(run):
    table = patients().replace({"high": "=1+1", "low": "-1"}).assign(**{"@note": "+A1", "n": -2.5})
    table.to_csv("p.csv", index=False)
    run(f"train p.csv --target risk --task classification {QUICK}")
    found = run("predict m.json p.csv").out
    assert set(column(found, "predicted risk")) == {"'=1+1", "-1"}
    assert set(column(found, "'@note") + column(found, "n")) == {"'+A1", "-2.5"}


def test_a_mistyped_number_is_not_a_category(run):
    run(f"train p.csv --target risk {QUICK}")
    table = patients().astype(object)
    table.loc[5, "dose"] = "1O.5"
    table.to_csv("p.csv", index=False)
    for line in "train p.csv --target risk", "train p.csv --target dose", "predict m.json p.csv":
        assert "line 7 of p.csv has '1O.5'" in run(line, 2).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target rsk", "the nearest is 'risk'"),
        ("--target risk --model tree", "--model must be one of sugeno, hbmo, ehbmo, not 'tree'"),
        ("--target risk --task guess", "--task must be one of"),
        ("--target risk --task regression", "line 2 of p.csv has"),
        ("--target risk --folds 1", "--folds must be at least 2"),
        ("--target risk --inputs dose,risk", "leave it out of --inputs"),
        ("--target risk --hidden 4", "sugeno has no option"),
        ("--target risk --membership round", "'round'"),
        ("--target risk --set method=guess", "--set method must be"),
        ("--target risk --order 0 --set order=1", "keep one"),
        # The wrong target shows that the path is checked first.
        ("--target none -o no/m.json", "there is no folder"),
        ("--target none -o m.pkl", "suffix must be .json"),
        ("--target none -o p.csv", "would overwrite p.csv"),
    ],
)
def test_mistakes(run, options, message):
    assert message in run(f"train p.csv {options}", 2).err
    assert [path.name for path in Path().iterdir()] == ["p.csv"]


@pytest.mark.parametrize("model", ["sugeno", "hbmo"])
@pytest.mark.parametrize("target", ["level", "risk"])
def test_a_saved_model_predicts_the_same(tmp_path, model, target):
    table = patients(20)
    trained = train(table, target, model, folds=2).model
    save_model(trained, tmp_path / "m.json")
    assert load_model(tmp_path / "m.json").predict(table).equals(trained.predict(table))


def test_files_of_version_1_still_load():
    new = pd.DataFrame({"dose": [2, 8], "smoker": ["yes", "no"]})
    levels = load_model(DATA / "model_sugeno_v1.json").predict(new)["predicted level"]
    assert levels.tolist() == pytest.approx([7, 16], abs=0.05)
    risks = load_model(DATA / "model_hbmo_v1.json").predict(new)["predicted risk"]
    assert risks.tolist() == ["low", "high"]


@pytest.mark.parametrize("name", ["sugeno", "hbmo"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "version 2, newer than"),
        ({"format": "iterata"}, "not a model"),
        ({"estimator": "os.system"}, "not 'os.system'"),
        ({"state": {}}, "damaged"),
        ({"state": None}, "damaged"),
        ({"inputs": []}, "damaged"),
        ({"inputs": [{"name": "dose", "kind": "category", "shares": [["a", 1]]}]}, "damaged"),
        ({"classes": ["a", "b"]}, "damaged"),
    ],
)
def test_damaged_files(run, name, change, message):
    content = json.loads((DATA / f"model_{name}_v1.json").read_text())
    Path("m.json").write_text(json.dumps(content | change))
    assert message in run("predict m.json p.csv", 2).err


def test_other_files(run):
    Path("m.json").write_text((DATA / "model_hbmo_v1.json").read_text()[:200])
    assert "truncated" in run("predict m.json p.csv", 2).err
    assert "not a model" in run("predict p.csv m.json", 2).err
    Path("new.csv").write_text("dose\n1\n")
    model = shlex.quote(str(DATA / "model_hbmo_v1.json"))
    assert "no column 'smoker'" in run(f"predict {model} new.csv", 2).err


def test_other_commands_do_not_wait_for_scikit_learn():
    code = "import sys, iterata.cli; sys.exit(bool({'sklearn', 'pandas'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_columns_that_are_only_copied_keep_their_text(run):
    run(f"train p.csv --target risk --inputs dose {QUICK}")
    codes = ["007", "1E5", "1.10", "12345678901234567891", "NA", "-3"]
    Path("new.csv").write_text("code,dose\n" + "".join(f"{code},2\n" for code in codes))
    assert column(run("predict m.json new.csv").out, "code") == codes


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_codes_that_are_one_number_are_kept_apart(run, separator, mark):
    def save(name, **columns):
        text = pd.DataFrame(columns).to_csv(index=False, sep=separator)
        Path(name).write_text(text.replace(".", mark))

    codes = ["250.1", "250.10", "401.90"]
    save("p.csv", icd=codes * 20, cost=[1.5, 7.5, 4.5] * 20)
    run(f"train p.csv --target cost --task regression --categorical icd {QUICK}")
    save("new.csv", icd=codes[1:], ward=["a", "b"])
    costs = column(run("predict m.json new.csv").out, "predicted cost")
    assert [*map(float, costs)] == pytest.approx([7.5, 4.5], abs=0.5)

    save("p.csv", icd=codes[:2] * 20, cost=[1.5, 7.5] * 20)
    run(f"train p.csv --target icd {QUICK}")
    assert column(run("predict m.json p.csv").out, "predicted icd") == codes[:2] * 20


@pytest.mark.parametrize(
    ("trained", "given"),
    [(["True", "False"], [1, 0]), (["TRUE", "FALSE"], [1.0, 0.0]), ([1, 0], ["true", "False"])],
)
def test_true_and_false_are_one_and_zero(run, trained, given):
    pd.DataFrame({"smokes": trained * 20, "y": ["ill", "well"] * 20}).to_csv("p.csv", index=False)
    run(f"train p.csv --target y {QUICK}")
    pd.DataFrame({"smokes": given, "ward": [3, 4]}).to_csv("new.csv", index=False)
    outcome = run("predict m.json new.csv")
    assert (column(outcome.out, "predicted y"), outcome.err) == (["ill", "well"], "")


def test_an_identifier_that_repeats_keeps_its_rows_in_one_fold():
    table = pd.concat([patients(20)] * 3, ignore_index=True)
    for fold in train(table, "risk", options={"tuning": "none"}).folds:
        assert not set(table.id[fold.train]) & set(table.id[fold.test])


def test_an_identifier_in_camel_case_is_left_out():
    table = patients().assign(PatientNumber=np.arange(60) ** 2)
    assert "PatientNumber" not in train(table, "risk", options={"tuning": "none"}).examples.inputs
