"""The indicators' plots and command."""

import json
import math

import numpy as np
import pytest
from matplotlib.figure import Figure

import iterata as it

henon, standard = it.maps.henon, it.maps.standard
PLANE = {"a": np.linspace(0.1, 2, 5), "b": [0.1, 0.2, 0.3]}


def drawn(result, **options):
    return result.plot(Figure().add_subplot(), **options)


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_curves_hold_the_results():
    history = it.lyapunov_history(henon, steps=100)
    assert np.array_equal(drawn(history).lines[-1].get_ydata(), history.exponents[:, 1])
    index = it.sali(standard, over={"K": [0.1, 5]}, times=20)
    assert legend_of(drawn(index)) == ["K = 0.1", "K = 5"]
    moved = it.mean_squared_displacement(standard, {"p": [1, 2]}, steps=30)
    assert np.array_equal(drawn(moved, variable="p").lines[0].get_ydata(), moved["p"])
    left = it.escape_times(it.maps.tent.with_params(mu=3), {"x": (0, 1)}, at={"x": [0.4, 0.2]})
    assert list(drawn(left, kind="survival").lines[0].get_ydata()[:2]) == [1, 0.5]


def test_fields_name_the_points_without_a_value():
    for result in (
        it.finite_time_exponents(henon, over=PLANE, steps=100),
        it.covariant_vectors(henon, over=PLANE, steps=20),
        it.gali(henon, over=PLANE),
        it.birkhoff_average(henon, over=PLANE, steps=50),
    ):
        assert legend_of(drawn(result)) == ["escaped"]
    left = it.escape_times(henon, {"x": (-2, 2)}, over=PLANE)
    assert legend_of(drawn(left)) == ["stayed"]
    assert legend_of(drawn(left, kind="exit")) == ["x < -2", "stayed"]
    locked = it.rotation_number(it.maps.circle, over={"Omega": [0, 0.5, 0.61], "K": [0.5, 0.8]})
    assert legend_of(drawn(locked, kind="tongues")) == ["p/1", "p/2"]


def test_pictures_along_one_orbit():
    windows, vectors = it.finite_time_exponents(henon, 5, steps=500), it.covariant_vectors(henon)
    heights, edges, _ = drawn(windows).patches[0].get_data()
    assert heights @ np.diff(edges) == pytest.approx(1)
    assert np.array_equal(drawn(windows, kind="phase").collections[0].get_offsets(), windows.states)
    assert np.array_equal(drawn(vectors).collections[0].get_array(), vectors.angles[:, 0])
    assert legend_of(drawn(vectors, kind="vectors")) == ["vector 1", "vector 2"]
    with pytest.raises(ValueError, match="kind must be one of"):
        drawn(vectors, kind="tongues")


def test_limits_leave_a_series_drawn():
    windows = it.finite_time_exponents(henon, 5, steps=50)
    ax = drawn(windows, kind="series", limits=(-3, 1))
    assert np.array_equal(ax.lines[-1].get_ydata(), windows.exponents[:, 1])
    assert ax.get_ylim() == (-3, 1)


def test_gaps_are_named_and_bands_have_no_scale():
    roots = it.birkhoff_average(it.maps.logistic, "sqrt(x - 0.4)", over={"r": [2, 4]}, steps=50)
    assert legend_of(drawn(roots)) == ["no value"]
    locked = it.rotation_number(it.maps.circle, over={"Omega": [0, 0.5]}, steps=500)
    assert len(drawn(locked, kind="tongues").get_yticks()) == 0


def test_a_locked_rotation_number_is_drawn_flat():
    locked = it.rotation_number(it.maps.circle, over={"Omega": np.linspace(0, 0.05, 50)}, steps=500)
    assert not drawn(locked).lines[0].get_ydata().any()


def test_tiny_units_fill_the_axes():
    tiny = it.Map("x' = 1 - 1.4*x^2 + 1e20*y; y' = 0.3e-20*x", x0=(0.1, 1e-21))
    for ax in drawn(it.orbit(tiny)), drawn(it.covariant_vectors(tiny), kind="vectors"):
        assert 1e20 * np.array(ax.get_ylim()) == pytest.approx([-0.42, 0.42], abs=0.02)


def test_the_command_gives_what_python_does(run):
    assert "0.25, good to" in run("indicator rotation-number circle --set K=0,Omega=0.25").out
    printed = run("indicator gali folded_towel --count 2 --times 3,5 --threshold 0 --json").out
    expected = it.gali(it.maps.folded_towel, 2, times=[3, 5], threshold=0)
    assert json.loads(printed)["history"] == list(expected.history)
    run("indicator finite_time_exponents cat --window 50 --steps 200 -o w.png -o w.nc")
    assert it.load("w.nc").exponents[:, 0] == pytest.approx(2 * math.asinh(0.5))
    out = run("indicator escape-times tent --set mu=3 --hole x=1:9 --over x=0.4,0.2,0").out
    assert "hole 1: 66.67%" in out
    run("indicator mean-squared-displacement standard --over p=0:6:9 --over K=1,2 -o d.json")
    assert list(it.load("d.json").members) == [9, 9]


def test_the_command_averages_the_variable_that_is_named(run):
    out = run("indicator birkhoff-average henon --set a=0,b=0.5 --variable y").out
    assert "average of y 1," in out
    assert "no option --variable" in run("indicator sali henon --variable y", 2).err


def test_the_command_refuses_what_is_not_the_indicators(run):
    assert "lyapunov-history" in run("indicator hurst henon", 2).err
    assert "no option --window" in run("indicator sali henon --window 5", 2).err
