"""What `fit` takes and refuses, and its files, plots, command and examples."""

import json
import os
import pickle
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from test_fit import AB, HENON, RICKER, R, henon, observed, ricker

import iterata as it
from iterata.cli import main
from iterata.fitting import FitWarning
from iterata.fitting.series import Reader
from iterata.plot.figures import detached_figure

X = observed(ricker(3, rows=60))[:, 0]
XY = observed(henon(rows=60))
GAPPY = np.where(np.isin(np.arange(60), [5, 6, 30]), np.nan, X)
YEARS = pd.DataFrame({"Year": 1900 + 2 * np.arange(60), "count": GAPPY})


def estimates(map, data, **options):
    return it.fit(map, data, AB if map is HENON else R, bootstrap=0, **options).estimates.tolist()


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (GAPPY[:, None], {}),
        (GAPPY.tolist(), {}),
        (np.ma.array(X, mask=np.isnan(GAPPY)), {}),
        ([np.nan, *GAPPY, np.nan], {}),
        (pd.Series(GAPPY), {}),
        ({"other": X, "x": GAPPY}, {}),
        (YEARS, {}),
        (YEARS.dropna(), {}),
        (YEARS.dropna().set_index("Year")["count"], {}),
        (YEARS.dropna().to_numpy(), {"time": 0}),
        (YEARS.assign(Year=1900), {"time": False, "columns": {"x": "count"}}),
        (pd.DataFrame({"date": pd.date_range("2000-01-01", periods=60), "n": GAPPY}), {}),
        (YEARS.assign(site="a"), {"replicate": "site"}),
    ],
)
def test_forms_of_one_series_agree(data, options):
    assert estimates(RICKER, data, **options) == estimates(RICKER, GAPPY)


def test_columns_go_by_name_and_else_by_order():
    expected = estimates(HENON, XY)
    assert estimates(HENON, XY.tolist()) == expected
    assert estimates(HENON, {"y": XY[:, 1], "x": XY[:, 0]}) == expected
    assert estimates(HENON, {"p": XY[:, 0], "q": XY[:, 1]}) == expected
    assert estimates(HENON, XY[:, ::-1], columns={"x": 1, "y": 0}) == expected
    assert estimates(HENON, XY * [1, np.nan]) == estimates(HENON, XY[:, 0])


def test_replicates_may_be_a_list_of_file_names(tmp_path):
    parts = {str(tmp_path / "a.csv"): X[:30].round(4), str(tmp_path / "b.csv"): X[30:].round(4)}
    for name, part in parts.items():
        pd.DataFrame({"x": part}).to_csv(name, index=False)
    assert estimates(RICKER, list(parts)) == estimates(RICKER, list(parts.values()))


def test_forms_of_replicates_agree():
    expected = estimates(HENON, [XY[:30], XY[30:]])
    assert expected != estimates(HENON, XY)
    assert estimates(HENON, XY.reshape(2, 30, 2)) == expected
    table = pd.DataFrame(XY).assign(jar=["b"] * 30 + ["a"] * 30, t=[*range(30)] * 2)
    assert estimates(HENON, table.sort_values(["t"], kind="stable"), replicate="jar") == expected


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"free": {"r": (5, 0)}}, r"lower one first, not \(5, 0\)"),
        ({"free": {"r": (0, np.inf)}}, "must give r finite bounds"),
        ({"free": {"r": (3, 3)}}, "give it in params"),
        ({"free": {"r": 3}}, "must be a pair of numbers, not 3"),
        ({"free": {"q": (0, 1)}}, "free names 'q'"),
        ({"free": R | {"x": (0, 1)}}, "a variable that is observed"),
        ({"free": {}}, "at least one parameter"),
        ({"free": ["r"]}, "must be a dict"),
        ({"map": it.Map("x' = r*x + c")}, "no value for its parameter 'c'"),
        ({"map": it.Map("x' = sqrt(-1 - r - x^2)")}, "gave NaN or overflowed"),
        ({"map": "ricker"}, "must be a Map"),
        ({"data": X[:4]}, "too few rows: 4"),
        ({"data": []}, "too few rows"),
        ({"data": X * np.nan}, "too few rows"),
        ({"data": [*X, np.inf]}, "x is inf in row 61"),
        ({"data": ["1", "two"] * 9}, "must hold real numbers"),
        ({"data": {"x": ["1", "two"] * 9}}, "column 'x' must hold numbers.*'two'"),
        ({"data": XY}, "cannot tell which of the data's 2 columns"),
        ({"data": YEARS, "columns": {"x": "n"}}, "no column 'n'; their columns are Year, count"),
        ({"data": YEARS, "columns": {"count": "x"}}, "columns names 'count'"),
        ({"data": YEARS[::-1]}, "must rise, but 2016 follows 2018"),
        ({"data": YEARS, "dt": 0.8}, "not a whole number of steps"),
        ({"data": YEARS, "dt": 1e-9}, "would be spread over"),
        ({"keep_outliers": "no"}, "keep_outliers must be True or False"),
        ({"dt": -1}, "dt must be a positive number"),
        ({"data": [*abs(X), 0], "noise": "log"}, "x = 0, in row 61; use sqrt"),
        ({"loss": "best"}, "loss must be one of auto, one_step"),
        ({"data": X[:6], "loss": "shooting", "segment": 2}, "too few values are left"),
        ({"bootstrap": 10}, "at least 39 for 95% intervals"),
        ({"level": 95}, "level must be between 0 and 1"),
    ],
)
def test_bad_arguments_are_explained(changes, message):
    with pytest.raises((ValueError, TypeError), match=message):
        it.fit(**({"map": RICKER, "data": X, "free": R} | changes))


@pytest.fixture(scope="module")
def fit():
    return it.fit(HENON, [XY[:30], XY[30:]], AB, bootstrap=39)


@pytest.mark.parametrize("suffix", [".nc", ".json"])
def test_a_saved_fit_comes_back_whole(fit, suffix, tmp_path):
    fit.save(tmp_path / f"fit{suffix}")
    for copy in (it.load(tmp_path / f"fit{suffix}"), pickle.loads(pickle.dumps(fit))):
        assert (str(copy), copy.map) == (str(fit), fit.map)
        np.testing.assert_array_equal(copy.forecast().members, fit.forecast().members)


def test_a_new_process_loads_fitting_only_when_asked(fit, tmp_path):
    fit.save(tmp_path / "fit.json")
    code = (
        "import sys, iterata as it; assert 'iterata.fitting' not in sys.modules;"
        "it.load(sys.argv[1]).params; assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "fit.json"], check=True)


def test_the_plot_shows_one_replicate_and_its_forecast(fit):
    upper, lower = detached_figure(fit, forecast=5).axes
    assert (upper.get_ylabel(), lower.get_ylabel()) == ("x", "y")
    _, dots, median = lower.lines
    assert dots.get_ydata().tolist() == XY[30:, 1].tolist()
    assert median.get_xdata().tolist() == [30, 31, 32, 33, 34]
    _, dots = fit.plot(Figure().add_subplot(), variables="y", replicate=1).lines
    assert dots.get_ydata().tolist() == XY[:30, 1].tolist()
    with pytest.raises(ValueError, match="needs the last replicate"):
        fit.plot(Figure().add_subplot(), replicate=1, forecast=3)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    YEARS.to_csv("counts.csv", index=False)

    def run(line, code=0):
        with pytest.raises(SystemExit) as stop:
            main(["fit", *shlex.split(line)])
        printed = capsys.readouterr()
        assert stop.value.code == code, printed.err
        return printed

    return run


def test_the_command_makes_the_refits_that_its_level_needs(run):
    document = json.loads(run("ricker counts.csv --free r=0:5 --level 0.996 --json").out)
    assert document["settings"]["bootstrap"] == 499


def test_the_command_gives_the_function_s_answer(run):
    expected = it.fit(it.maps.ricker, YEARS, R)
    assert run("ricker counts.csv --free r=0:5").out == f"{expected}\n"
    YEARS.to_csv("german.csv", index=False, sep=";", decimal=",", na_rep="?", encoding="utf-8-sig")
    document = json.loads(run("ricker german.csv --free r=0:5 --json -o a.png -o a.csv").out)
    assert document["map"]["params"] == expected.map.params
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert pd.read_csv("a.csv")["time"].tolist() == YEARS["Year"].tolist()
    assert (
        run("ricker counts.csv --free r=0:5 --forecast 2").out.splitlines()[-1].startswith("2022")
    )
    assert "upper bound" in run("ricker counts.csv --free r=0:2.5 -o a.nc").err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ricker counts.csv --free r=5:0", "lower one first"),
        ("ricker counts.csv --free r", "--free takes NAME=LO:HI"),
        ("ricker counts.csv --free q=0:1", "--free names 'q'"),
        ("ricker counts.csv --free r=0:5 --set r=1", "both name 'r'"),
        ("ricker counts.csv --free r=0:5 --time none", "give --column VARIABLE=COLUMN"),
        ("ricker counts.csv --free r=0:5 -o counts.csv", "would overwrite counts.csv"),
        ("ricker counts.csv --free r=0:5 --output=~/counts.csv", "would overwrite counts.csv"),
        ("ricker absent.csv --free r=0:5", "cannot read absent.csv"),
        ("ricker words.csv --free r=0:5", "line 4 of words.csv has 'many'"),
    ],
)
def test_the_command_explains_bad_input(run, line, message, monkeypatch):
    monkeypatch.setenv("HOME", os.getcwd())
    Path("words.csv").write_text("count\n1\n2\nmany\n" + "3\n" * 9)
    assert message in run(line, code=2).err


@pytest.fixture
def example(tmp_path, monkeypatch):
    if "ITERATA_DATA" not in os.environ:
        pytest.skip("ITERATA_DATA does not name the folder of the series")
    monkeypatch.setenv("ITERATA_DATA", os.path.abspath(os.environ["ITERATA_DATA"]))
    monkeypatch.chdir(tmp_path)
    return lambda name: runpy.run_path(
        str(Path(__file__).parent.parent / "examples" / f"{name}.py")
    )


def test_flour_beetles(example):
    found = example("flour_beetles")
    # The pupal equation is a regression through the origin on the square-root scale.
    counts = found["treated"]
    larvae, pupae = counts["L_obs"], counts.groupby("rep")["P_obs"].shift(-1)
    survival = (np.sqrt(larvae * pupae).sum() / larvae[pupae.notna()].sum()) ** 2
    assert found["fit"].params["mul"] == pytest.approx(1 - survival, abs=1e-3)


def test_whitefly(example):
    found = example("whitefly")
    fits = found["fits"]
    # At m = 1 and h = 0 these are the simplest model, so they can lose only their extra unknown.
    for name in ("interference", "handling time"):
        assert fits[name].aic <= fits["Nicholson-Bailey"].aic + 2 + 1e-3
    # In the table, each generation has two hosts for each that escaped in the one before.
    assert found["ranked"][0].params["R"] == pytest.approx(2, rel=0.1)


def test_blowflies(example):
    found = example("blowflies")
    assert found["fit"].regime is it.Regime.QUASIPERIODIC
    assert found["later"].dynamics().period == 1


@pytest.mark.parametrize("spelling", [None, "%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y"])
@pytest.mark.parametrize("frequency", ["7D", "MS", "YS"])
def test_dates_that_are_left_out_are_gaps(frequency, spelling):
    counts = np.random.default_rng(0).uniform(0.5, 1.5, 40)
    dates = pd.date_range("1980-01-01", periods=40, freq=frequency)
    table = pd.DataFrame({"date": dates.strftime(spelling) if spelling else dates, "n": counts})
    counts[[7, 20, 21]] = np.nan
    [series], _ = Reader(it.maps.ricker, None, None, None, None).read(table.drop([7, 20, 21]))
    np.testing.assert_array_equal(series.values[:, 0], counts)


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (["2020-03-01", "2020-02-01", "2020-01-01"], "must rise"),
        (["2020-01-01", "2020-01-11", "2020-01-27"], "not a whole number of steps"),
        (["2020-01-01", "2020-01-11", "soon"], "'soon', which is not a date"),
    ],
)
def test_dates_that_are_no_steps_are_refused(dates, message):
    with pytest.raises(ValueError, match=message):
        it.fit(it.maps.ricker, {"date": dates, "n": [1, 2, 1]}, {"r": (0, 4)})


def test_small_counts_on_the_sqrt_scale_get_a_note():
    sizes = it.orbit(it.maps.ricker.with_params(r=3.3, K=20), steps=99)["x"]
    counts = np.random.default_rng(0).poisson(sizes)
    with pytest.warns(FitWarning, match="counts are below 5"):
        it.fit(it.maps.ricker, counts, {"r": (0, 5), "K": (1, 100)}, noise="sqrt", bootstrap=0)
