from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy import stats
from sklearn import metrics

import iterata as it
from iterata.studies.spect import measures, problems

torch = pytest.importorskip("torch")
pytest.importorskip("onnxscript")

from iterata.export import OnnxModel  # noqa: E402
from iterata.studies.spect.contest import Contest, Trainer  # noqa: E402
from iterata.studies.spect.networks import REFERENCE, VARIANTS  # noqa: E402

rng = np.random.default_rng(0)
BRIEFLY = Trainer(2, 2, torch.device("cpu"))


@pytest.mark.parametrize("classes", [2, 3])
def test_measures_agree_with_scikit_learn(classes):
    truth = rng.integers(0, classes, 60)
    chances = rng.integers(1, 5, (60, classes)) / 1.0  # with ties
    chances = chances[:, :1] * [1, -1] / 8 + [0, 1] if classes == 2 else chances
    chances /= chances.sum(axis=1, keepdims=True)
    scores = chances[:, 1] if classes == 2 else chances
    expected = [
        metrics.accuracy_score(truth, chances.argmax(1)),
        metrics.balanced_accuracy_score(truth, chances.argmax(1)),
        metrics.roc_auc_score(truth, scores, multi_class="ovr"),
    ]
    np.testing.assert_allclose(measures.of(truth, chances), expected)


def test_the_interval_on_a_fixed_test_set_has_both_sources_of_luck():
    gaps = rng.normal(size=5)
    low, high = stats.ttest_1samp(gaps, 0).confidence_interval()
    assert measures.difference(gaps, np.zeros(9)).margin == pytest.approx((high - low) / 2)
    truth = np.arange(400) % 2
    chances = np.eye(2)[np.where(np.arange(400) < 100, 1 - truth, truth)]
    draws = measures.resampled(truth, chances[None])[:, 0]
    binomial = 1.96 * np.sqrt(0.25 * 0.75 / 400)
    assert measures.difference(np.zeros(1), draws).margin == pytest.approx(binomial, rel=0.15)


def test_test_rows_have_no_say_in_any_variant():
    problem = problems.features()[1]
    split = problem.splits(1)[0]
    inputs, y = problem.inputs.copy(), problem.y.copy()
    inputs[split.test] *= 50
    y[split.test] = 1 - y[split.test]
    contests = [
        Contest(p, [split], BRIEFLY) for p in (problem, replace(problem, inputs=inputs, y=y))
    ]
    for contest in contests:
        contest.run(list(VARIANTS), lambda share: None)
    assert contests[0].losses == contests[1].losses
    assert len({loss for (loss,) in contests[0].losses.values()}) == len(VARIANTS)
    assert contests[0].scores("host head")["balanced accuracy"][0] == 0.5
    assert contests[0].scores(REFERENCE)["AUC"][0] > 0.6


def test_without_data_the_report_says_how_to_get_pictures(tmp_path, monkeypatch):
    monkeypatch.delenv("ITERATA_DATA", raising=False)
    chosen, absence = it.studies.spect._problems(tmp_path, None, quick=False)
    assert [problem.name for problem in chosen] == ["SPECT", "SPECTF"]
    assert "https://medmnist.com" in absence


def test_the_command_on_a_folder(run, tmp_path, monkeypatch):
    names = ["$\\bad{$", "*green*|<b>", "_blue"]
    for k, name in enumerate(names):
        (folder := tmp_path / "scans" / name).mkdir(parents=True)
        for number in range(8):
            pixels = rng.integers(0, 80, (6, 6, 3)) + 150 * np.eye(3)[k]
            Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{number}.png")
    monkeypatch.setattr(problems, "features", list)
    monkeypatch.setattr(it.studies.spect, "_limits", lambda *_: (8, 8))
    assert "inside scans" in run("study spect --images scans -o scans/out", code=2).err

    assert "The HPM head" in run("study spect --quick --seeds 1 --images scans").out
    report = (tmp_path / "spect-study/report.md").read_text(encoding="utf-8")
    assert r"\$\\bad\{\$, \*green\*\|\<b\>, \_blue" in report
    assert "| images | logistic regression | 1.000 ± 0.000 |" in report
    model = OnnxModel("spect-study/images.onnx")
    assert model.notes["classes"] == names
    pictures = [it.datasets.read_picture(f"scans/{name}/0.png", (6, 6, 3)) for name in names]
    (chances,) = model(pictures)
    assert chances.argmax(axis=1).tolist() == [0, 1, 2]
    np.testing.assert_allclose(chances.sum(axis=1), 1, rtol=1e-5)
