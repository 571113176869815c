"""What all indicators share: sweeps, files, executors, stopping and refusals."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields

import numpy as np
import pytest

import iterata as it

henon, circle = it.maps.henon, it.maps.circle
ANALYSES = {
    "history": lambda map, **k: it.lyapunov_history(map, times=9, **k),
    "windows": lambda map, **k: it.finite_time_exponents(map, 30, **k),
    "vectors": lambda map, **k: it.covariant_vectors(map, settle=20, **k),
    "sali": lambda map, **k: it.sali(map, times=9, **k),
    "gali": lambda map, **k: it.gali(map, times=9, **k),
    "rotation": it.rotation_number,
    "average": it.birkhoff_average,
    "escapes": lambda map, **k: it.escape_times(map, {"x": (-1.2, 0.95)}, **k),
    "displacement": lambda map, **k: it.mean_squared_displacement(
        map, {"x": np.linspace(0.05, 0.3, 70)}, times=9, **k
    ),
}
each_analysis = pytest.mark.parametrize("analysis", ANALYSES.values(), ids=ANALYSES)


def arrays(result):
    on_grid = [field.name for field in fields(result) if field.metadata.get("on_grid")]
    return {name: getattr(result, name) for name in on_grid}


@each_analysis
@pytest.mark.parametrize(("map", "top"), [(henon, 1.9), (it.maps.folded_towel, 4.2)])
def test_a_point_depends_on_nothing_else(analysis, map, top):
    values, short = np.linspace(0.1 * top, top, 75), {"transient": 20, "steps": 201}
    whole = arrays(analysis(map, over={"a": values}, threads=1, backend="interpreter", **short))
    other = arrays(analysis(map, at={"a": values[::-1]}, threads=3, backend="llvm", **short))
    for name, array in whole.items():
        np.testing.assert_array_equal(other[name][::-1], array)
    for i in (3, 52, 66, 74):
        for name, array in arrays(analysis(map.with_params(a=values[i]), **short)).items():
            np.testing.assert_array_equal(array, whole[name][i])


@each_analysis
def test_results_survive_files_and_executors(analysis, tmp_path):
    keywords = {"over": {"a": [0.3, 1.4, 2], "b": [0.1, 0.3]}, "steps": 60}
    result = analysis(henon, **keywords)
    for name in ("result.nc", "result.json", "result.csv"):
        result.save(tmp_path / name)
    with ThreadPoolExecutor(2) as pool:
        spread = analysis(henon, executor=pool, **keywords)
    for copy in (it.load(tmp_path / "result.nc"), it.load(tmp_path / "result.json"), spread):
        assert (repr(copy), copy.settings) == (repr(result), result.settings)
        np.testing.assert_equal(arrays(copy), arrays(result))
    assert (tmp_path / "result.csv").read_text().startswith("a,b,")


@pytest.mark.parametrize("name", ["history", "gali", "rotation", "escapes", "displacement"])
def test_long_jobs_can_be_stopped(name):
    def stop(share):
        raise InterruptedError

    turning = it.Map("x' = 0.6*x - 0.8*y; y' = 0.8*x + 0.6*y", x0=(0.1, 0))
    with pytest.raises(InterruptedError):
        ANALYSES[name](turning, steps=1e13, progress=stop)


def test_axes_are_labelled_with_steps(tmp_path):
    assert list(it.sali(henon, times=[2, 5]).to_xarray().time) == [2, 5]
    assert list(it.finite_time_exponents(henon, steps=200).to_xarray().window) == [1000, 1100]
    it.covariant_vectors(henon, steps=2).save(tmp_path / "vectors.csv")
    titles, first, _ = (tmp_path / "vectors.csv").read_text().splitlines()
    assert titles == "step,x,y,vectors_1_x,vectors_1_y,vectors_2_x,vectors_2_y,angles_1"
    assert first.startswith("1000,")
    it.escape_times(henon, {"-min(x, y)": (0, None)}).save(tmp_path / "exits.csv")
    assert (tmp_path / "exits.csv").read_text().splitlines()[1] == '0,"\'-min(x, y) < 0",True'


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: it.lyapunov_history(henon, times=[5, 5]), "5 follows 5"),
        (lambda: it.lyapunov_history(henon, times=[1.5]), "whole numbers"),
        (lambda: it.sali(henon, times=[2000]), "at most 1000, not 2000"),
        (lambda: it.finite_time_exponents(henon, 50, steps=20), "window must be at most 20"),
        (lambda: it.sali(circle), "two variables or more"),
        (lambda: it.gali(henon, 3), "count must be at most 2"),
        (lambda: it.sali(henon, threshold=2), "threshold"),
        (lambda: it.rotation_number(it.maps.logistic), "give its period"),
        (lambda: it.rotation_number(it.Map("x' = x + 0.3", x0=0)), "any period"),
        (lambda: it.rotation_number(henon, "a"), "which is a parameter"),
        (lambda: it.rotation_number(henon, "x", centre=(0, 0)), "centre with two"),
        (lambda: it.birkhoff_average(henon, "z"), "z"),
        (lambda: it.escape_times(henon, {"z": (0, 1)}), "z"),
        (lambda: it.escape_times(henon, {"x": (1, 0)}), "lower edge first"),
        (lambda: it.mean_squared_displacement(henon), "give the ensemble"),
        (lambda: it.mean_squared_displacement(henon, {"x": [0]}, over={"x": [1]}), "twice"),
        (lambda: it.mean_squared_displacement(henon, {"x": [0, 1], "y": [0, 1, 2]}), "ensemble"),
    ],
)
def test_bad_arguments(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_what_cannot_fit_is_refused():
    with pytest.raises(it.TooLargeError, match="fewer steps"):
        it.covariant_vectors(henon, steps=1e13, keep=False)
