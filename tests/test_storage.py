import csv
import json
import math
import os
import signal
import stat
import subprocess
import sys
from dataclasses import dataclass, fields, replace
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr

import iterata as it
from iterata.dynamics.result import Result, array
from iterata.storage import check_output, document, table

DATA = Path(__file__).parent / "data"
WHOLE = [".nc", ".json"]
LOGISTIC = it.Map("x' = μ*x*(1 - x)", {"μ": 2}, x0=0.3)
HALVING = it.Map("x' = a*x; y' = y/4", {"a": 0.5}, x0=(1, 1))
CLASHING = it.Map(
    "x' = (period + period_ + step + min + variable + mean + regime + point)*x/16",
    dict.fromkeys(["period", "period_", "step", "min", "variable", "mean", "regime", "point"], 1),
    x0=1,
)
CLASHES = {name: [0.5, 1 + i / 8] for i, name in enumerate(CLASHING.parameters)}
CALLBACK = it.Map.from_callback(lambda u, p: p * u, x0=[1.0], params={"rate / day": 0.5})
PLANE = {"a": [0.2, 1.4, 3.0], "b": [0.1, 0.3]}

RESULTS = {
    "chart": lambda: it.classify(it.maps.henon, over=PLANE),
    "compressed": lambda: it.classify(HALVING, over={"a": np.linspace(0.1, 0.9, 1100)}),
    "one point": lambda: it.classify(it.maps.henon),
    "superstable and escaped": lambda: it.lyapunov(LOGISTIC, x0=0.5, over={"μ": [2, 5]}),
    "orbit": lambda: it.orbit(it.maps.henon, over={"x": [0.1, 9]}, steps=20, transient=2),
    "no steps": lambda: it.orbit(HALVING, steps=0),
    "values": lambda: it.bifurcation(LOGISTIC, {"μ": [3, 4]}, variable="-x", steps=4, carry=True),
    "bins": lambda: it.bifurcation(LOGISTIC, {"μ": [3, 4]}, bins=5),
    "scattered": lambda: it.classify(it.maps.henon, at={"a": [[0.2], [1.4]], "b": [0.1, 0.3]}),
    "scattered point": lambda: it.lyapunov(HALVING, at={"a": 0.1}),
    "clashing chart": lambda: it.classify(CLASHING, over=CLASHES),
    "clashing orbit": lambda: it.orbit(CLASHING, at=CLASHES, steps=2),
    "callback": lambda: it.orbit(CALLBACK, over={"rate / day": [0.5, 2]}, steps=3),
    "swept e": lambda: it.orbit(it.Map("x' = e*x", x0=1), over={"e": [1, 2]}, steps=2),
}


def bits(values):
    return None if values is None else (values.dtype, values.shape, values.tobytes())


def assert_reads_back(result, path):
    it.save(result, path)
    loaded = it.load(path)
    assert type(loaded) is type(result)
    assert json.dumps(loaded.map.describe()) == json.dumps(result.map.describe())
    assert loaded.settings == result.settings
    assert loaded.grid.scattered == result.grid.scattered
    assert [(k, bits(v)) for k, v in loaded.grid.axes.items()] == [
        (k, bits(v)) for k, v in result.grid.axes.items()
    ]
    for name in (field.name for field in fields(result) if field.metadata):
        assert bits(getattr(loaded, name)) == bits(getattr(result, name)), name


def rows_of(result):
    return list(csv.reader("".join(table.text(result)).splitlines()))


@pytest.fixture(scope="module")
def orbit():
    return it.orbit(HALVING, steps=2)


@pytest.mark.parametrize("suffix", WHOLE)
@pytest.mark.parametrize("name", RESULTS)
def test_whole_formats_read_back_exactly(name, suffix, tmp_path):
    assert_reads_back(RESULTS[name](), tmp_path / f"résultat{suffix.upper()}")


@pytest.mark.parametrize("suffix", WHOLE)
def test_special_floats_keep_their_bits(orbit, suffix, tmp_path):
    states = np.array([[np.nan, -np.nan], [np.inf, -np.inf], [-0.0, 5e-324]])
    assert_reads_back(replace(orbit, states=states), tmp_path / f"a{suffix}")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Windings(Result):
    turns: np.ndarray = array("variable")
    weights: np.ndarray = array("window", on_grid=False)


@pytest.mark.parametrize("suffix", WHOLE)
def test_a_new_result_type_needs_no_code(suffix, tmp_path):
    result = Windings(
        map=HALVING,
        grid=it.Grid.of({"a": [1]}, None),
        settings={},
        turns=np.array([[2, 3]], np.int16),
        weights=np.ones(3, np.float32),
    )
    assert_reads_back(result, tmp_path / f"a{suffix}")
    assert rows_of(result) == [["a", "turns_x", "turns_y"], ["1.0", "2", "3"]]


@pytest.mark.parametrize("block", [1, 7, 50])
def test_text_does_not_depend_on_the_size_of_its_pieces(block, monkeypatch):
    result = RESULTS["orbit"]()
    for module in (document, table):
        expected = "".join(module.text(result))
        monkeypatch.setattr(module, "_BLOCK", block)
        assert "".join(module.text(result)) == expected


@pytest.mark.parametrize("suffix", WHOLE)
def test_version_1_files_still_open(suffix):
    chart = it.load(DATA / f"chart_v1{suffix}")
    assert chart.map == it.Map("x' = μ*x*(1 - x)", x0=0.3, name="logistic")
    assert chart.grid["μ"].tolist() == [2, 3.2, 4, 5]
    regimes = [it.Regime(code).name for code in chart.regime]
    assert regimes == ["PERIODIC", "PERIODIC", "CHAOTIC", "ESCAPED"]
    assert chart.period.tolist() == [1, 2, 0, 0]
    # The multiplier of the 2-cycle is 4 + 2μ - μ².
    assert chart.exponents[1, 0] == pytest.approx(math.log(0.16) / 2)
    assert np.isnan(chart.exponents[3, 0])


def test_json_is_strict():
    text = "".join(document.text(RESULTS["superstable and escaped"]()))
    content = json.loads(text, parse_constant=pytest.fail)
    assert content["exponents"] == [["-Infinity"], [None]]
    assert content["escaped"] == [False, True]


def test_netcdf_opens_in_xarray_with_labels(tmp_path):
    it.classify(LOGISTIC, over={"μ": [2.5, 4]}).save(tmp_path / "a.nc")
    dataset = xr.load_dataset(tmp_path / "a.nc")
    assert dataset["mean"].sel(μ=2.5, variable="x") == pytest.approx(1 - 1 / 2.5)
    regime = dataset["regime"]
    meanings = dict(zip(regime.flag_values, regime.flag_meanings.split(), strict=True))
    assert [meanings[code] for code in regime.values] == ["periodic", "chaotic"]
    assert dataset["extinct"].dtype == bool


def test_a_clashing_name_gives_way():
    dataset = it.classify(CLASHING, over={"period": [2, 3]}).to_xarray()
    assert dataset["period"].dims == ("period_",)
    assert dataset["period"].values.tolist() == [1, 1]
    assert dataset["period_"].values.tolist() == [2, 3]


@pytest.mark.parametrize("name", RESULTS)
def test_every_table_is_rectangular_with_distinct_titles(name):
    titles, *rows = rows_of(RESULTS[name]())
    assert len(set(titles)) == len(titles)
    assert {len(row) for row in rows} == {len(titles)}


def test_chart_table(tmp_path):
    chart = RESULTS["chart"]()
    chart.save(tmp_path / "a.csv")
    frame = np.genfromtxt(tmp_path / "a.csv", None, delimiter=",", names=True, encoding="utf-8")
    assert frame[["a", "b"]].tolist() == [(a, b) for a in PLANE["a"] for b in PLANE["b"]]
    assert frame["regime"][[0, 3, 5]].tolist() == ["periodic", "chaotic", "escaped"]
    np.testing.assert_array_equal(frame["exponent_2"], chart.exponents[..., 1].ravel())
    np.testing.assert_array_equal(frame["max_y"], chart.max[..., 1].ravel())


def test_orbit_table_counts_steps_from_the_start():
    assert rows_of(it.orbit(HALVING, over={"x": [8]}, transient=1, steps=1)) == [
        ["x_start", "step", "x", "y"],
        ["8.0", "1", "4.0", "0.25"],
        ["8.0", "2", "2.0", "0.0625"],
    ]


def test_diagram_tables():
    sweep = {"over": {"a": [0.5]}, "transient": 0, "steps": 2}
    assert rows_of(it.bifurcation(HALVING, variable="-max(x, y)", **sweep)) == [
        ["a", "step", "'-max(x, y)"],
        ["0.5", "1", "-0.5"],
        ["0.5", "2", "-0.25"],
    ]
    assert rows_of(it.bifurcation(HALVING, bins=2, limits=(0, 4), **sweep)) == [
        ["a", "x", "density"],
        ["0.5", "1.0", "1.0"],
        ["0.5", "3.0", "0.0"],
    ]


@pytest.mark.parametrize("name", ["=x", "+x", "@x", " -x"])
def test_titles_are_never_formulas(name):
    map = it.Map.from_callback(lambda u, p: u, x0=[1.0], params={name: 1})
    assert rows_of(it.orbit(map, over={name: [1]}, steps=1))[0][0] == f"'{name}"


def test_pictures_leave_matplotlib_alone(tmp_path):
    script = """
import sys, matplotlib, iterata as it
for suffix in ("png", "PDF", "svg"):
    it.orbit(it.maps.henon, steps=9).save(f"a.{suffix}")
assert matplotlib.get_backend().lower() == "tkagg" and "matplotlib.pyplot" not in sys.modules
"""
    environment = os.environ | {"MPLBACKEND": "tkagg", "DISPLAY": ""}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    starts = {path.name: path.read_bytes()[:4] for path in tmp_path.iterdir()}
    assert starts == {"a.png": b"\x89PNG", "a.PDF": b"%PDF", "a.svg": b"<?xm"}


@pytest.mark.parametrize("suffix", WHOLE)
@pytest.mark.parametrize("share", [0, 0.5, 0.99])
def test_truncated_files_are_refused(suffix, share, tmp_path):
    content = (DATA / f"chart_v1{suffix}").read_bytes()
    path = tmp_path / f"a{suffix}"
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(ValueError, match="truncated"):
        it.load(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "version 2, newer"),
        ({"format": "other"}, "not written by iterata"),
        ({"result": "Map"}, "holds a 'Map'"),
        ({"period": [1, 2]}, r"period has shape \(2,\), not \(4,\)"),
        ({"axes": {"μ": [1]}}, r"regime has shape \(4,\), not \(1,\)"),
        ({"arrays": {}}, "lacks 'regime'"),
        ({"arrays": {"regime": {"dtype": "object", "shape": [4]}}}, "not a number"),
    ],
)
def test_altered_json_is_refused(change, message, tmp_path):
    content = json.loads((DATA / "chart_v1.json").read_bytes())
    (tmp_path / "a.json").write_text(json.dumps(content | change))
    with pytest.raises(ValueError, match=message):
        it.load(tmp_path / "a.json")


def test_newer_and_foreign_netcdf_is_refused(orbit, tmp_path):
    path = tmp_path / "a.nc"
    orbit.save(path)
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 2
    with pytest.raises(ValueError, match="version 2, newer"):
        it.load(path)
    xr.Dataset({"t": ("x", [1.0])}).to_netcdf(path, engine="h5netcdf")
    with pytest.raises(ValueError, match="not written by iterata"):
        it.load(path)


def test_bad_arguments(orbit, tmp_path):
    with pytest.raises(FileNotFoundError):
        it.load(tmp_path / "a.nc")
    with pytest.raises(ValueError, match=r"one of \.nc, \.json$"):
        it.load("a.csv")
    with pytest.raises(TypeError, match="a result and then a path"):
        it.save("a.nc", orbit)
    with pytest.raises(TypeError, match="only pictures"):
        it.save(orbit, tmp_path / "a.nc", kind="phase")


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_a_failed_write_keeps_the_old_file(orbit, error, tmp_path, monkeypatch):
    def fail(*_):
        raise error

    monkeypatch.setattr(table, "_cells", fail)
    path = tmp_path / "a.csv"
    path.write_text("old")
    with pytest.raises(error):
        orbit.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_ctrl_c_inside_a_finaliser_is_not_lost(orbit, tmp_path, monkeypatch):
    class Interrupting:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(xr.Dataset, "dump_to_store", lambda *_, **__: Interrupting() and None)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            orbit.save(tmp_path / "a.nc")
    finally:
        signal.signal(signal.SIGINT, before)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", WHOLE)
def test_permissions_and_links_survive(orbit, suffix, tmp_path):
    plain, target, link = (tmp_path / f"{name}{suffix}" for name in "abc")
    plain.touch()
    orbit.save(target)
    assert target.stat().st_mode == plain.stat().st_mode
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target.name)
    orbit.save(link)
    assert link.is_symlink()
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    assert it.load(target)["x"].tolist() == [1, 0.5, 0.25]


def test_check_output(tmp_path):
    check_output(tmp_path / "a.png")
    assert not list(tmp_path.iterdir())
    with pytest.raises(FileNotFoundError, match="no folder"):
        check_output(tmp_path / "missing" / "a.png")
    with pytest.raises(ValueError, match="suffix"):
        check_output(tmp_path / "a.xyz")
    (tmp_path / "a.png").mkdir()
    with pytest.raises(IsADirectoryError):
        check_output(tmp_path / "a.png")
    os.mkfifo(tmp_path / "pipe.csv")
    with pytest.raises(OSError, match="not a regular file"):
        check_output(tmp_path / "pipe.csv")


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_unwritable_paths(tmp_path):
    (tmp_path / "a.nc").touch(0o444)
    (tmp_path / "locked").mkdir(0o555)
    for path in ("a.nc", "locked/a.nc"):
        with pytest.raises(PermissionError, match=f"cannot write .*{path}"):
            check_output(tmp_path / path)


def test_netcdf_is_written_while_a_dask_client_is_open(tmp_path):
    distributed = pytest.importorskip("distributed")
    result = it.lyapunov(LOGISTIC, over={"μ": [2.5, 4]}, steps=50)
    with distributed.Client(
        processes=False,
        n_workers=0,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ):
        result.save(tmp_path / "a.nc")
        assert np.array_equal(it.load(tmp_path / "a.nc").exponents, result.exponents)


def test_a_table_s_numbers_are_as_python_writes_them():
    random = np.random.default_rng(0)
    edges = [0, -0.0, 1, 1e-4, 9.999999999999999e-5, 1e15, 1e16, 2**53, 2**53 + 2, 5e-324, np.inf]
    spread = random.normal(size=20_000) * 10.0 ** random.integers(-20, 20, 20_000)
    values = np.r_[edges, -np.inf, np.nan, spread, spread.round(), random.random(9) * 1e300]
    written = it._core.csv_lines([values, np.arange(len(values))], False)
    assert written == "".join(f"{value!r},{i}\n" for i, value in enumerate(values.tolist()))
