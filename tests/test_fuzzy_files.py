"""MATLAB's .fis files."""

import runpy
import tracemalloc
from pathlib import Path

import fuzzy_reference as reference
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from iterata.fuzzy import SugenoRegressor, read_fis, write_fis

TIPPER = """\
[System]
Name='tipper'
Type='sugeno'
Version=2.0
NumInputs=2
NumOutputs=2
NumRules=3
AndMethod='min'
OrMethod='max'
ImpMethod='prod'
AggMethod='sum'
DefuzzMethod='wtaver'

[Input1]
Name='service'
Range=[0 10]
NumMFs=2
MF1='poor':'gaussmf',[1.5 0]
MF2='good':'gbellmf',[2 1.5 6]

[Input2]
Name='food'
Range=[0 10]
NumMFs=2
MF1='rancid':'trapmf',[0 0 1 3]
MF2='tasty':'smf',[6 9]

[Output1]
Name='tip'
Range=[0 30]
NumMFs=3
MF1='cheap':'linear',[0 0 5]
MF2='mf2':'linear',[0.5 -0.25 10]
MF3='mf3':'linear',[0 0 25]

[Output2]
Name='stars'
Range=[1 5]
NumMFs=1
MF1='mf1':'constant',[5]

[Rules]
1 1, 1 0 (1) : 2
2 0, 2 0 (1) : 1
-1 2, 3 1 (0.5) : 1
"""
SYSTEM = reference.tipper(and_method="min", or_method="max")
ROWS = np.random.default_rng(1).uniform(0, 10, (40, 2))


@pytest.fixture
def read(tmp_path):
    def run(source):
        (tmp_path / "a.fis").write_bytes(source if isinstance(source, bytes) else source.encode())
        return read_fis(tmp_path / "a.fis")

    return run


@pytest.mark.parametrize(
    "source",
    [
        TIPPER,
        "\ufeff" + TIPPER.replace("\n", " \r\n"),
        "% a comment\n" + TIPPER.replace("=", " = ").replace("[0 10]", "[0, 1e1]"),
        TIPPER.replace("-1 2, 3 1 (0.5) : 1", "-1.000 2.000 , 3.000 1.000 (0.500) : 1"),
        TIPPER.replace("'good'", "'poor'").replace("'food'", "'service'"),
        TIPPER.replace("'good'", "'chef's: [très] bon'").replace("'food'", "''"),
    ],
    ids=["plain", "windows", "loose", "decimals", "repeated names", "odd names"],
)
def test_reading(read, source):
    expected = [reference.outputs(SYSTEM, row) for row in ROWS]
    assert_allclose(read(source).predict(ROWS), expected, rtol=1e-13)


def test_writing(read, tmp_path):
    for system in (SYSTEM, read(TIPPER)):
        write_fis(system, tmp_path / "b.fis")
        assert (tmp_path / "b.fis").read_text() == TIPPER


@pytest.mark.parametrize("membership", ["gaussian", "triangular", "z_s"])
def test_a_fitted_system_survives_a_file_even_far_from_its_data(membership, tmp_path):
    model = SugenoRegressor(membership, max_evals=30, random_state=0).fit(ROWS, np.sin(ROWS))
    write_fis(model.system_, tmp_path / "b.fis")
    rows = np.vstack([ROWS, 1e9 * ROWS])
    assert_array_equal(read_fis(tmp_path / "b.fis").predict(rows), model.predict(rows))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("'sugeno'", "'mamdani'", "Type is 'mamdani'"),
        ("'min'", "'mine'", "AndMethod must be one of prod, min, not 'mine'"),
        ("gaussmf", "custom", "line 18: .* not 'custom'"),
        ("[1.5 0]", "[1,5 0]", "line 18: .* be 2 numbers"),
        ("[1.5 0]", "[pi/2 0]", "line 18: expected numbers"),
        ("[0 0 25]", "[0 25]", "line 34: expected 3 numbers"),
        ("-1 2, 3 1 (0.5) : 1\n", "", "NumRules is 3, but 2 are given"),
        ("-1 2,", "-1 3,", "line 45: the set of 'food' must be at most 2, not 3"),
        ("-1 2,", "-1 1.2,", "whole number, not 1.2"),
        ("3 1 (", "-3 1 (", "at least 0, not -3"),
        ("(0.5)", "(5)", "from 0 to 1, not 5"),
        ("NumInputs=2", "NumInputs=1e12", "but 2 are given"),
        ("[Input2]", "[Input1]", "a second"),
        ("Range=[1 5]\n", "", r"\[Output2\] has no Range"),
        (TIPPER, "", r"no \[System\]"),
        ("[1 5]", "[1 5_0]", "line 38: expected numbers"),
        ("[1 5]", "[1,,5]", "line 38: expected numbers"),
        ("[0 30]", "[0 3", "line 30: expected numbers"),
        ("[1 5]", "]1 5[", "line 38: expected numbers"),
        ("'food'", "'food' % per plate", "line 22: Name must end with its closing quote"),
        ("'food'", "'", "line 22: Name must end with its closing quote"),
        ("1 1, 1 0 (1)", "0 0, 1 0 (7)", "line 43: weight must be from 0 to 1, not 7"),
        ("Version=2.0", "TypeReductionMethod='eiasc'", "only type-1 systems"),
    ],
)
def test_mistakes_are_located(read, old, new, message):
    with pytest.raises(ValueError, match=rf"a\.fis: .*{message}"):
        read(TIPPER.replace(old, new))


def test_other_encodings_are_refused(read):
    with pytest.raises(ValueError, match="save it as UTF-8"):
        read(TIPPER.encode("utf-16"))


def test_a_system_without_rules_or_outputs_is_refused_in_the_files_terms(read):
    head = TIPPER[: TIPPER.index("1 1, 1 0")].replace("NumRules=3", "NumRules=0")
    with pytest.raises(ValueError, match=r"\[Rules\] is empty"):
        read(head)
    with pytest.raises(ValueError, match=r"no \[Output1\] section"):
        read(head[: head.index("[Output1]")].replace("NumOutputs=2", "NumOutputs=0"))


@pytest.mark.parametrize(
    ("old", "new", "end"),
    [
        ("NumInputs=2", "NumInputs=" + "1" * 9999, "is the file whole"),
        ("[Rules]", "[" + "x" * 9999 + "]\na=1\na=1", "twice"),
        ("'stars'\nRange=[1 5]", "'" + "x " * 9999 + "'\nRange=[5 1]", "must be finite"),
    ],
    ids=["count", "section", "name"],
)
def test_a_message_stays_short_and_keeps_its_cause(read, old, new, end):
    with pytest.raises(ValueError, match=rf"a\.fis: line \d+: .{{,300}}{end}.{{,50}}$"):
        read(TIPPER.replace(old, new))


@pytest.mark.parametrize(
    ("old", "piece", "message"),
    [("[Rules]", "\nab", "more than 500000 lines"), ("[6 ", "10 ", "be 2 numbers")],
)
def test_a_flood_is_refused_without_an_object_for_each_piece(
    old, piece, message, tmp_path, monkeypatch
):
    monkeypatch.setattr("iterata.fuzzy.fis._MOST_BYTES", 2**21)  # which reading sets aside
    source = TIPPER.replace(old, old + piece * 600_000)
    (tmp_path / "a.fis").write_text(source)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=message):
            read_fis(tmp_path / "a.fis")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 12 * len(source)


def test_the_fuzz_targets_seed_is_a_good_file(read, tmp_path):
    target = runpy.run_path(Path(__file__).parents[1] / "fuzz" / "fis_files.py")
    target["examine"](target["SEED"], tmp_path)
    assert len(read(target["SEED"]).rules) == 2
