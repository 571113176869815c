"""`iterata classify-series`, and series in tables."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import iterata as it

CHAOS = it.orbit(it.maps.tinkerbell, transient=100, steps=299).states[:, 0].round(6)
NOISE = np.random.default_rng(0).normal(size=300).round(6)
STEPS = np.arange(300)
DAYS = pd.date_range("2020-01-01", periods=300)


def save(columns, **options):
    pd.DataFrame(columns).to_csv("x.csv", index=False, **options)


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"x": CHAOS}, {}),
        ({"x": CHAOS}, {"header": False}),
        ({"t": STEPS / 8, "x": CHAOS}, {"header": False}),
        ({"Year": 1700 + STEPS, "x": CHAOS}, {"sep": ";", "decimal": ","}),
        ({"x": CHAOS, "date": DAYS}, {}),
        ({"when": DAYS, "site": "A", "x": CHAOS}, {"date_format": "%d.%m.%Y"}),
        ({"n": np.arange(302), "x": np.r_[np.nan, CHAOS, np.nan]}, {}),
        ({"date": DAYS, "T": CHAOS}, {}),
        ({"T": CHAOS, "year": 1700 + STEPS}, {}),
        ({"date": DAYS, "x": CHAOS}, {"date_format": "%Y%m%d"}),
        ({"year": 2000 + STEPS // 12, "month": 1 + STEPS % 12, "x": CHAOS}, {}),
        ({"day": pd.bdate_range("2020", periods=300), "x": CHAOS}, {}),
        ({"site": "A", "Time (s)": STEPS + 0.04 * NOISE, "x": CHAOS}, {}),
        ({"flag": np.where(STEPS % 20, "ok", "late"), "x": CHAOS}, {}),
        ({"weekday": DAYS.day_name(), "x": CHAOS}, {}),
        (CHAOS[None], {"header": False}),
    ],
)
def test_layouts_give_the_same_result(run, columns, options):
    save(columns, **options)
    found = json.loads(run("classify-series x.csv --json").out)
    assert found["probabilities"] == pytest.approx(it.learn.classify_series(CHAOS).probabilities)
    assert (found["label"], found["points"]) == ("chaotic", 300)


def test_choosing_a_column(run):
    save({"t": STEPS, "a": CHAOS, "b": NOISE})
    assert "'b') holds the series; name it with --column" in run("classify-series x.csv", 2).err
    assert run("classify-series x.csv --column B").out.startswith("noise (300 points)\n  regular")
    assert "no column 'c'" in run("classify-series x.csv --column c", 2).err
    assert it.learn.classify_series("x.csv", column="a").label == "chaotic"


@pytest.mark.parametrize("clock", [{"t": STEPS}, {"sample": STEPS}, {"stamp": DAYS}])
def test_a_missing_time_is_a_gap(run, clock):
    save(pd.DataFrame({**clock, "x": CHAOS}).drop(40))
    assert "missing 1 of 300 values, first at point 41" in run("classify-series x.csv", 2).err
    assert run("classify-series x.csv --time none").out.startswith("chaotic (299 points)")


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"t": STEPS, "x": np.where(STEPS == 7, np.nan, CHAOS)}, "point 8 (time 7)"),
        ({"t": STEPS**1.5, "x": CHAOS}, "with --time none"),
        ({"t": STEPS % 150, "x": CHAOS}, "give --where"),
        ({"t": STEPS}, "no numbers for a series"),
        ({"day": pd.bdate_range("2020", periods=301).delete(9), "x": CHAOS}, "With --time none"),
        ({"t": STEPS, "x": np.where(STEPS % 50 == 7, -9999, CHAOS)}, "marked by -9999"),
        ({"x": CHAOS[:50]}, "too short"),
        ({"t": STEPS, "x": [*CHAOS[:-1], "oops"]}, "line 301"),
    ],
)
def test_refusals(run, columns, message):
    save(columns)
    assert message in run("classify-series x.csv", 2).err


@pytest.mark.parametrize("counter", [{}, {"row": np.arange(600)}])
def test_several_series_without_times(run, counter):
    save({**counter, "site": ["A", "B"] * 300, "x": np.c_[CHAOS, STEPS % 3].ravel()})
    for command in "classify-series", "forecast":
        assert "column 'site' seems to name several" in run(f"{command} x.csv", 2).err
    assert run("classify-series x.csv --where site=A").out.startswith("chaotic (300 points)")
    assert run("classify-series x.csv --where site=B").out.startswith("regular (300 points)")


def test_numbered_series_and_an_empty_column():
    table = {"Site ID": [1, 2] * 300, "x": np.c_[CHAOS, NOISE].ravel(), "note": None}
    with pytest.raises(ValueError, match="several series"):
        it.learn.classify_series(table, column="x")
    assert it.learn.classify_series(table, where={"site id": 1}).label == "chaotic"


def test_the_command_says_what_it_left_out(run):
    save({"x": np.r_[CHAOS, np.zeros(200)]})
    assert "points 1 to 300 were judged" in run("classify-series x.csv").out


@pytest.mark.parametrize("name", [None, "index"])
def test_an_index_of_numbers_is_the_time(name):
    series = pd.Series(CHAOS, 1700 + STEPS, name=name)
    assert it.learn.classify_series(series).label == "chaotic"
    assert it.learn.classify_series(series.drop(1800), time=False).points == 299
    with pytest.raises(ValueError, match=r"gaps.*time 1800"):
        it.learn.classify_series(series.drop(1800))
    with pytest.raises(ValueError, match="must rise"):
        it.learn.classify_series(series.sample(frac=1, random_state=0))


def test_a_blank_line_in_a_single_column_is_not_skipped(run):
    Path("x.csv").write_text("\n".join(map(str, [*CHAOS[:150], "", *CHAOS[150:]])))
    assert "line 151" in run("classify-series x.csv", 2).err


def test_pandas_series():
    series = pd.Series(CHAOS, DAYS)
    assert it.learn.classify_series(series).label == "chaotic"
    assert it.learn.classify_series(series.drop(DAYS[9]), time=False).points == 299
    for broken in (series.drop(DAYS[9]), series.shift()):
        with pytest.raises(ValueError, match="gaps"):
            it.learn.classify_series(broken)
