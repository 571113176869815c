"""The studies' measures and verdicts, and their reports on small made-up problems."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

import iterata as it
from iterata.studies import bees, fuzzy
from iterata.studies.trials import Problem


def problem(classifies, folds=2):
    """A quarter of the rows are in class 1."""
    x = np.linspace(-1, 1, 40)
    y = pd.Series(x > 0.5 if classifies else x**2, name="y") * 1
    whole = Problem.of("toy", it.datasets.Dataset(pd.DataFrame({"x": x}), y, "Made up"), 1)
    return replace(whole, folds=whole.folds[:folds])


def test_the_mse_of_a_constant_probability_is_the_variance():
    measured = problem(True, 5).trial(DummyClassifier(strategy="prior"))
    assert measured[["training MSE", "test MSE"]].to_numpy() == pytest.approx(0.25 * 0.75)


@pytest.mark.parametrize(
    ("gains", "holds"),
    [
        ([0.1, 0.11, 0.09, 0.1, 0.1], True),
        ([0.3, -0.2, 0.3, -0.2, 0.3], False),
        ([-0.1, -0.11, -0.09, -0.1, -0.1], False),
        ([0, 0, 0, 0, 0], False),
    ],
)
def test_a_claim_needs_a_clear_gain(gains, holds):
    low = pd.DataFrame({"score": [0.5] * 5})
    high = low.add(gains, axis=0)
    hive = bees._Results(problem(True, 5), {"EHBMO": high, "HBMO": low})
    assert bees._finding(hive, "score").holds == holds
    systems = fuzzy._Results(hive.problem, {("z", "all"): low, ("z", "none"): high}, {})
    assert fuzzy._finding(systems, "z", "score").holds == holds


@pytest.mark.parametrize(("name", "tasks"), [("fuzzy", [True, False]), ("bees", [True])])
def test_reports(name, tasks, tmp_path, monkeypatch):
    monkeypatch.setattr(f"iterata.studies.{name}._problems", lambda: list(map(problem, tasks)))
    text = it.studies.run(name, tmp_path).path.read_text(encoding="utf-8")
    assert not re.search(r"\bnan\b", text)
    assert "Made up" in text
    pictures = re.findall(r"\]\((\w+\.png)\)", text)
    assert pictures
    assert all((tmp_path / picture).read_bytes().startswith(b"\x89PNG") for picture in pictures)


@pytest.mark.parametrize("name", ["fuzzy", "bees"])
def test_missing_data_leaves_nothing_behind(name, tmp_path, monkeypatch):
    monkeypatch.delenv("ITERATA_DATA", raising=False)
    with pytest.raises(FileNotFoundError, match="ITERATA_DATA"):
        it.studies.run(name, tmp_path / "out")
    assert not list(tmp_path.iterdir())
