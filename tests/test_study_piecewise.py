"""The piecewise-smooth study, made small. Its full results are measured apart."""

import re
from dataclasses import replace

import numpy as np
import pytest

import iterata as it
from iterata import samples
from iterata.studies import piecewise
from iterata.studies.piecewise import chart, contest, periods

pytest.importorskip("torch")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    effort = contest.Effort(1, 1, training=0.02, resolution=32, points=100, resnet=str(folder))
    report = piecewise.conduct(folder, effort)
    report.write()
    return report


def test_claims_about_the_maps(report):
    found = {claim.words: claim.findings[0] for claim in report.claims}
    for words, holds, truth in [
        ("fixed points hit the border", False, "μ = 0 and 0.1"),
        ("becomes chaotic", False, f"−{np.log(2):.4f}"),
        ("tent map has border collisions", True, "μ = −1 and 1"),
        ("periods 2 to 16", False, "Stable periods: 1."),
        ("a = 1.1 is regular", True, "Regular and chaotic"),
    ]:
        (finding,) = (finding for claim, finding in found.items() if words in claim)
        assert finding.holds == holds
        assert truth in finding.truth


def test_report_is_whole_and_says_what_it_skipped(report):
    text = report.path.read_text(encoding="utf-8")
    linked = set(re.findall(r"\]\((.+\.png)\)", text))
    assert linked == {path.name for path in report.path.parent.glob("*.png")}
    assert text.count("| *majority* |") == text.count("| random: balanced |") == 6
    assert f"| normal form | 2 | {1 / 30:.10f} |" in text
    assert "ResNet-50 was skipped" in text
    assert "ResNet-50 was skipped" in report.summary()
    assert "| ResNet-50 |" not in text


def test_a_contest_finds_the_tents_collisions_and_names_constant_predictors():
    table = samples.periods(it.maps.tent, over={"mu": np.linspace(-1.5, 1.5, 200)})
    models = {"tree": {}, "svm": {"C": 1e-9}}
    held = contest.Contest.hold(table, {}, models, 0.2, 1)
    assert periods.predicted_collisions(held, "tree", "random") == pytest.approx([-1, 1], abs=0.03)
    assert held.remark().endswith("Constant predictors: SVM (random), SVM (blocks).")
    assert (held.leads("tree").holds, held.leads("svm").holds) == (True, False)


def test_interior_cells():
    cells = samples.regimes(
        it.maps.nf1, over={"a": np.linspace(0, 0.4, 5), "b": np.linspace(0, 0.4, 5)}
    )
    marked = replace(cells, labels=np.arange(25) == 0)[:-1]
    assert np.flatnonzero(chart.interior(marked)).tolist() == [7, 8, 11, 12, 13, 16, 17]


def test_a_missing_device_is_refused_before_any_work(run, tmp_path):
    assert "'abacus'" in run("study piecewise --device abacus", code=2).err
    assert not list(tmp_path.iterdir())
