"""The host-parasitoid study, against closed forms."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.optimize import brentq

import iterata as it
from iterata import studies
from iterata.cli import main
from iterata.studies.hpm import control, equilibria
from iterata.studies.hpm.model import MAPS, at
from iterata.studies.report import Finding, Report


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return studies.run("hpm", tmp_path_factory.mktemp("study") / "new" / "folder")


def truths(report, words):
    (claim,) = (claim for claim in report.claims if words in claim.words)
    return [finding.truth for finding in claim.findings]


def decimals(text):
    return [float(number) for number in re.findall(r"-?\d+\.\d+", text)]


def rows(text, start):
    return [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith(start)]


def exact(name, s1, s2):
    """E1, and its multipliers from the largest in size."""
    n = 1 if name == "hpm" else 2
    p = math.tan(n / s1)
    h = n * s1 * p / (s2 * (s1 - n))
    k = s2 * h / (1 + p * p)
    roots = np.roots([1, k - 1, -s1 * k] if name == "hpm" else [1, k, -1 - (s1 - 1) * k])
    return [h, p, *sorted(roots, key=abs, reverse=True)]


def test_the_verdicts(report):
    holding = {
        claim.words: [finding.holds for finding in claim.findings]
        for claim in report.claims
        if any(finding.holds for finding in claim.findings)
    }
    assert len(report.claims) == 16
    assert holding == {
        "Both eigenvalues of the origin are −1": [False, True],
        "The origin is asymptotically stable": [True, False],
        "E1 is a source at s1 = 1.1, s2 = 1.3": [True, False],
        "The model is chaotic at some parameters": [True, True],
        "The control law (sign corrected) takes every start to the origin": [True, False],
    }


@pytest.mark.parametrize(("s1", "s2"), [(5, 4), (1.1, 1.3), (1, 1), (1.5, 1.5)])
def test_e1_at_the_papers_parameters(report, s1, s2):
    for n, map, truth in zip((1, 2), MAPS, truths(report, f"at s1 = {s1}, s2 = {s2}"), strict=True):
        if s1 > 2 * n / math.pi and s1 != n:
            assert decimals(truth) == approx(exact(map.name, s1, s2), rel=1e-5)
        else:
            assert truth == "There is no E1"


def test_the_printed_eigenvalues_are_coordinates(report):
    assert ["coordinates" in truth for truth in truths(report, "E1 has the eigen")] == [False, True]


def test_the_only_bifurcation_of_e1_is_a_flip(report):
    flip = brentq(lambda s: s * (s + 1) * math.sin(2 / s) - 4 * (s - 1), 2, 4)
    plain, delta = truths(report, "Neimark-Sacker")
    assert f"has a flip at s1 = {flip:.8g}. Its multipliers are real" in plain
    assert "no bifurcation. Its multipliers are real" in delta
    for map in MAPS:
        for branch in equilibria.follow_coexistence(at(map, 5, 4)).branches:
            expected = np.array([exact(map.name, s1, 4)[2:] for s1 in branch.values])
            assert np.sort(branch.multipliers.real) == approx(np.sort(expected))


def test_the_windows(report):
    found = {row[1].split(" at ")[0]: row for row in rows(report.markdown(), "| hpm | period")}
    for period, fold, flip, chaos in (
        (5, 0.8843441, 0.8881017, [0.8903, 0.8923]),
        (4, 0.9994885, 1.0195050, [1.0298, 1.0398]),
        (3, 1.8438202, 1.8593113, [1.9071, 1.9091]),
    ):
        row = found[f"period {period}"]
        assert decimals(row[2] + " " + row[3]) == approx([fold, flip], abs=1e-7)
        assert decimals(row[4]) == approx(chaos, abs=4e-4)
    # Long transients blur the crisis that ends this window.
    delta = rows(report.markdown(), "| hpm_delta | period 4")[0]
    assert decimals(delta[4]) == approx([4.298, 4.455], abs=0.015)
    assert all("always with negative" in truth for truth in truths(report, "is chaotic"))


def test_s2_leaves_the_exponents_alone(report):
    for truth, exponent in zip(truths(report, "grows with s2"), (0.0952, 0.117), strict=True):
        assert decimals(truth)[1:3] == approx([exponent] * 2, abs=2e-3)


@pytest.mark.parametrize("map", MAPS, ids=lambda map: map.name)
def test_the_closed_loops_are_the_papers_equations(map):
    map, x = at(map, 1.3, 0.7), np.array([0.4, 0.9])
    law = -x[0] * np.array([1.3 * math.atan(x[1]), 0.7 * (1 - math.atan(x[1]))])
    loops = control.loops(map)
    assert loops["as printed"](x) == approx(map(x) - law)
    assert loops["sign corrected"](x) == approx(map(x) + law)
    assert loops["with a target"](x) == approx((x + np.array([2, 1])) / 2)


def test_only_a_target_keeps_the_species_alive(report):
    assert [re.findall(r"\d+%", truth) for truth in truths(report, "alive")] == [["0%", "100%"]] * 2


def test_the_folder_holds_the_report_and_its_figures(report):
    text = report.path.read_text(encoding="utf-8")
    assert text == report.markdown()
    figures = re.findall(r"!\[.*\]\((.*)\)", text)
    assert {path.name for path in report.path.parent.iterdir()} == {"report.md", *figures}


def test_the_manual_has_the_same_verdicts(report):
    page = (Path(__file__).parent.parent / "docs" / "hpm-study.md").read_text(encoding="utf-8")
    assert [row[:3] for row in rows(page, "| ")[1:]] == [
        [claim.words, *(finding.verdict for finding in claim.findings)] for claim in report.claims
    ]


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["study", *arguments])
    return stop.value.code, "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hmp"], "the studies are hpm"),
        (["hpm", "-o", "file"], "cannot make the folder file"),
        (["hpm", "-o", "file/below"], "cannot make the folder file/below"),
        (["hpm", "-o", "."], "control.png: it is a folder"),
    ],
)
def test_mistakes_are_reported_before_the_work(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(equilibria, "add_to")
    Path("file").touch()
    Path("control.png").mkdir()
    code, printed = command(capsys, *arguments)
    assert code == 2
    assert message in printed


def test_files_are_replaced_only_by_a_whole_study(tmp_path, monkeypatch, capsys):
    def study(folder):
        report = Report(folder, "# Title", ["map"], ["orbit"])
        report.claim("|x| < 1", [Finding(True, "So it is")])
        with report.figure("orbit", "An orbit.", 1, 1) as axes:
            it.orbit(it.maps.logistic, steps=5).plot(axes[0, 0])
        if interrupted:
            raise KeyboardInterrupt
        return report

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(studies.hpm, "study", study)
    files = [Path("hpm-study", name) for name in ("orbit.png", "report.md")]
    files[0].parent.mkdir()
    for file in files:
        file.write_bytes(b"old")
    interrupted = True
    assert command(capsys, "hpm")[0] == 130
    assert [file.read_bytes() for file in sorted(files[0].parent.iterdir())] == [b"old"] * 2
    interrupted = False
    code, printed = command(capsys, "hpm")
    assert (code, "holds  |x| < 1" in printed) == (0, True)
    assert files[0].read_bytes().startswith(b"\x89PNG")
    assert r"| \|x\| < 1 | **Holds.** So it is |" in files[1].read_text()
