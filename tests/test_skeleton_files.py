"""Files of cycles, continuations, curves, basins and controllers."""

import csv
import json
import math
from dataclasses import is_dataclass
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from pytest import approx  # noqa: PT013

import iterata as it

DATA = Path(__file__).parent / "data"
HENON, LOGISTIC = it.maps.henon, it.maps.logistic
# Its fixed point has the multipliers +-i/2.
SPIRAL = it.Map("x' = -y/2; y' = x/2", x0=(1, 1))
CALLBACK = it.Map.from_callback(lambda u, p: p * u * (1 - u), [0.3], {"=r": 2.5})
RESULTS = {
    "cycles": lambda: it.cycles(it.maps.lozi, 2),
    "complex": lambda: it.fixed_points(SPIRAL),
    "no cycles": lambda: it.cycles(HENON, 3),
    "continuum": lambda: it.cycles(it.Map("x' = -x", x0=1), 2),
    "flips": lambda: it.follow(LOGISTIC, "r", (2.5, 3.5)),
    "collision": lambda: it.follow(it.maps.nf1, "mu", (0.05, 0)),
    "callback": lambda: it.follow(CALLBACK, "=r", (2.5, 3.2)),
    "curve": lambda: it.follow_curve(HENON, it.follow(HENON, "a", (0, 1)).events[0], "b", (0, 0.5)),
    "capped": lambda: it.stabilize(HENON, it.cycles(HENON, 2)[0], "a", cap=0.1),
    "delayed": lambda: it.stabilize(LOGISTIC.with_params(r=3.8), 1 - 1 / 3.8, gain=0.7),
}


def assert_same(a, b):
    assert type(a) is type(b)
    if isinstance(a, np.ndarray | float):
        a, b = np.asarray(a), np.asarray(b)
        assert (a.dtype, a.shape, a.tobytes()) == (b.dtype, b.shape, b.tobytes())
    elif isinstance(a, it.Map):
        assert a.describe() == b.describe()
    elif isinstance(a, dict):
        assert_same(sorted(a.items()), sorted(b.items()))
    elif isinstance(a, list | tuple):
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    elif not is_dataclass(a):
        assert a == b
    if is_dataclass(a) or isinstance(a, it.Cycles):
        assert_same(vars(a), vars(b))


def rows(result, tmp_path):
    result.save(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        table = list(csv.reader(file))
    assert len(set(table[0])) == len(table[0])
    return [dict(zip(table[0], row, strict=True)) for row in table[1:]]


@pytest.mark.parametrize("name", RESULTS)
def test_json_is_strict_and_reads_back_exactly(name, tmp_path):
    result, path = RESULTS[name](), tmp_path / "a.json"
    result.save(path)
    json.loads(path.read_text(), parse_constant=pytest.fail)
    assert_same(it.load(path), result)
    it.load(path).save(tmp_path / "a.png")
    assert bool(rows(result, tmp_path)) == (name != "no cycles")


def test_a_complex_number_is_a_pair(tmp_path):
    it.fixed_points(SPIRAL).save(tmp_path / "a.json")
    (cycle,) = json.loads((tmp_path / "a.json").read_text())["cycles"]
    assert np.array(sorted(cycle["multipliers"])) == approx(np.array([[0, -0.5], [0, 0.5]]))


def test_version_1_files_still_open():
    (cycle,) = it.load(DATA / "cycles_v1.json")
    assert sorted(cycle.multipliers.imag) == approx([-0.5, 0.5])
    (event,) = it.load(DATA / "continuation_v1.json").events
    assert (event.value, event.collision.regime) == (approx(0), it.Regime.PERIODIC)
    curve = it.load(DATA / "curve_v1.json")
    assert curve["a"] + curve["b"] == approx(-1)
    assert it.load(DATA / "controller_v1.json").map.jacobian([0.75]) == approx(0, abs=1e-12)
    for suffix in "json", "nc":
        assert it.load(DATA / f"basins_v1.{suffix}").labels.tolist() == [0, -2, 1]


def test_tables(tmp_path):
    table = rows(it.cycles(LOGISTIC.with_params(r=4), 2), tmp_path)
    assert [float(row["x"]) for row in table] == approx([(5 + s * 5**0.5) / 8 for s in (-1, 1)])
    assert float(table[0]["multiplier_1_real"]) == approx(-4)
    table = rows(RESULTS["flips"](), tmp_path)
    assert [float(row["r"]) for row in table if row["event"]] == approx([3, *[1 + 6**0.5] * 2])
    for row in table:
        if row["branch"] == "0" and abs(float(row["r"]) - 3) > 1e-6:
            assert float(row["x"]) == approx(1 - 1 / float(row["r"]))
            assert row["stable"] == str(float(row["r"]) < 3)
    for row in rows(RESULTS["curve"](), tmp_path):
        assert float(row["a"]) == approx(0.75 * (1 - float(row["b"])) ** 2)
    (row,) = rows(RESULTS["delayed"](), tmp_path)
    assert (row["control"], row["gain_x"]) == ("x", "0.7")
    assert "'=r" in rows(RESULTS["callback"](), tmp_path)[0]


def test_netcdf_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"Cycles as one of \.json, \.csv, \.png"):
        it.fixed_points(SPIRAL).save(tmp_path / "a.nc")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "change", [{"cycles": [{}]}, {"period": "one"}, {"bounds": {"x": [1]}}, {"format_version": 2}]
)
def test_altered_json_is_refused(change, tmp_path):
    content = json.loads((DATA / "cycles_v1.json").read_text()) | change
    (tmp_path / "a.json").write_text(json.dumps(content))
    with pytest.raises(ValueError, match="cannot load"):
        it.load(tmp_path / "a.json")


def test_basins_are_labelled(tmp_path):
    result = it.basins(LOGISTIC.with_params(r=3.2), {"x": [-1, 0, 0.3, 0.4]})
    fates = [(row["regime"], row["period"]) for row in rows(result, tmp_path)]
    assert fates == [("escaped", "0"), ("undecided", "0"), *[("periodic", "2")] * 2]
    result.save(tmp_path / "a.nc")
    with xr.open_dataset(tmp_path / "a.nc") as found:
        own = found.sel(attractor=found.labels.sel(x=0.3).item())
        assert (own.attractor_period, own.fractions) == (2, 0.5)
        assert own.attractor_regime.flag_meanings.split()[int(own.attractor_regime)] == "periodic"


@pytest.mark.parametrize("suffix", [".nc", ".json"])
def test_basins_without_attractors(suffix, tmp_path):
    result = it.basins(it.Map("x' = 2*x; y' = 3*y"), {"x": [1, math.pi], "y": [1]})
    result.save(tmp_path / f"a{suffix}")
    assert_same(it.load(tmp_path / f"a{suffix}").sample_points, np.empty((0, 2)))
