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
    ],
)
def test_layouts_give_the_same_result(run, columns, options):
    save(columns, **options)
    found = json.loads(run("classify-series x.csv --json").out)
    assert found["probabilities"] == pytest.approx(it.learn.classify_series(CHAOS).probabilities)
    assert (found["label"], found["points"]) == ("chaotic", 300)


def test_choosing_a_column(run):
    save({"t": STEPS, "a": CHAOS, "b": NOISE})
    assert "(a, b) holds the series; name it with --column" in run("classify-series x.csv", 2).err
    assert run("classify-series x.csv --column b").out.startswith("noise (300 points)\n  regular")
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
        ({"t": STEPS**1.5, "x": CHAOS}, "evenly sampled, or give --time none"),
        ({"t": STEPS % 150, "x": CHAOS}, "keep one series"),
        ({"t": STEPS}, "only times"),
        ({"day": pd.bdate_range("2020", periods=300), "x": CHAOS}, "days are, give --time none"),
        ({"x": CHAOS[:50]}, "too short"),
        ({"t": STEPS, "x": [*CHAOS[:-1], "oops"]}, "line 301"),
    ],
)
def test_refusals(run, columns, message):
    save(columns)
    assert message in run("classify-series x.csv", 2).err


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
