"""Grids, results and arguments, which all the analyses share."""

import math
import re

import numpy as np
import pytest

import iterata as it

HENON, LOGISTIC = it.maps.henon, it.maps.logistic
ANALYSES = [it.orbit, it.lyapunov, it.classify, it.bifurcation]


def test_a_grid_has_one_axis_a_key_in_order():
    a, y = np.linspace(0.1, 1, 70), np.array([0.1, 0.2, 0.3])
    states = it.orbit(HENON, over={"y": y, "a": a}, x0={"x": 0.5}, steps=1).states
    assert states.shape == (3, 70, 2, 2)
    assert np.array_equal(states[..., 1, 0], 1 - a * 0.25 + y[:, None])


def test_scattered_points_broadcast():
    a, b = np.array([[0.1], [0.2]]), np.array([0.1, 0.2, 0.3])
    spectrum = it.lyapunov(HENON, at={"a": a, "b": b})
    assert spectrum.exponents.shape == spectrum.stderr.shape == (2, 3, 2)
    assert spectrum.exponents.sum(axis=-1) == pytest.approx(np.log(b) + 0 * a)


def test_a_single_point_has_no_grid_axes():
    chart = it.classify(HENON)
    assert (chart.regime.shape, chart.exponents.shape, chart.mean.shape) == ((), (2,), (2,))
    assert it.orbit(HENON, steps=0).states.tolist() == [[0.1, 0.1]]
    assert it.lyapunov(HENON).kaplan_yorke.shape == ()


@pytest.mark.parametrize("rows", [1, 20])
def test_carry_shows_hysteresis(rows):
    # The folds of x = x + (h + x - x^3)/4 are at h = +-0.385.
    map = it.Map("x' = x + (h + x - x^3)/4 + 0*unused", x0=0)
    h = np.r_[np.linspace(-1, 1, 21), np.linspace(1, -1, 21)]
    upper = np.r_[h[:21] > 0.385, h[21:] > -0.385]
    sweep = {"over": {"unused": np.arange(rows), "h": h}, "carry": True}
    assert ((it.classify(map, **sweep).mean[..., 0] > 0) == upper).all()
    assert ((it.bifurcation(map, **sweep).values[..., 0] > 0) == upper).all()
    scattered = it.orbit(map, at={"unused": np.arange(rows)[:, None], "h": h}, carry=True)
    assert ((scattered.states[..., -1, 0] > 0) == upper).all()


def test_carry_starts_afresh_after_an_escape():
    sweep = {"over": {"r": [3.2, 4.5, 3.5]}, "carry": True}
    assert it.classify(LOGISTIC, **sweep).period.tolist() == [2, 0, 4]
    assert it.lyapunov(LOGISTIC, **sweep).escaped.tolist() == [False, True, False]


def test_with_carry_a_population_that_died_out_can_recover():
    sweep = {"over": {"r": [0.1, 0.2, 2]}, "carry": True}
    assert it.bifurcation(LOGISTIC, **sweep).values[2] == pytest.approx(0.5)
    assert it.classify(LOGISTIC, **sweep).extinct[:, 0].tolist() == [True, True, False]


def test_a_diagram_holds_the_steps_after_the_transient():
    sweep = {"over": {"u": np.linspace(0.5, 0.9, 21)}, "transient": 5, "steps": 30}
    x, y = np.moveaxis(it.orbit(it.maps.ikeda, **sweep).states[:, 1:], -1, 0)
    for variable, expected in [
        (None, x),
        ("y", y),
        ("t", 0.4 - 6 / (1 + x * x + y * y)),
        ("log(abs(y))", np.log(abs(y))),
    ]:
        values = it.bifurcation(it.maps.ikeda, variable=variable, **sweep).values
        assert values == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize("limits", [None, (0.3, 0.7)])
def test_density_is_the_histogram_of_the_values(limits):
    over = {"r": [2.5, 3.2, 3.9, 4.5]}
    values = it.bifurcation(LOGISTIC, over).values
    diagram = it.bifurcation(LOGISTIC, over, bins=50, limits=limits)
    assert (diagram.edges[0], diagram.edges[-1]) == (
        limits or (np.nanmin(values), np.nanmax(values))
    )
    counts = [np.histogram(row, diagram.edges + 1e-13 * np.r_[0, [1] * 50])[0] for row in values]
    assert np.abs(diagram.density * 500 - counts).sum(axis=1)[1:] == pytest.approx(0, abs=1e-9)
    assert not diagram.density[3].any()


def test_the_invariant_density_of_the_full_logistic_map():
    diagram = it.bifurcation(LOGISTIC.with_params(r=4), steps=2e6, bins=20, limits=(0, 1))
    expected = np.diff(2 / np.pi * np.arcsin(np.sqrt(diagram.edges)))
    assert diagram.density == pytest.approx(expected, abs=2e-3)


def test_standard_errors_match_the_scatter_between_starts():
    spectrum = it.lyapunov(HENON, over={"x": np.linspace(0, 0.2, 400)})
    scatter = spectrum.exponents.std(axis=0)
    assert np.sqrt((spectrum.stderr**2).mean(axis=0)) == pytest.approx(scatter, rel=0.15)


@pytest.mark.parametrize(
    ("rates", "count", "dimension"),
    [
        ((2, 0.25), 2, 1.5),
        ((0.5, 0.25), 2, 0),
        ((2, 1), 2, 2),
        ((2, 0.25), 1, math.nan),
        ((2, 0), 2, 1),
    ],
)
def test_kaplan_yorke(rates, count, dimension):
    map = it.Map("x' = {}*x; y' = {}*y".format(*rates), x0=(0, 0))
    assert it.lyapunov(map, count=count).kaplan_yorke == pytest.approx(dimension, nan_ok=True)


def test_an_uncoupled_lattice_has_the_exponents_of_its_sites():
    lattice = it.maps.logistic_lattice(200).with_params(r=3.2, eps=0)
    assert it.lyapunov(lattice, steps=200).exponents == pytest.approx([math.log(0.16) / 2] * 200)
    assert it.classify(lattice).period == 2


def test_results_record_what_made_them():
    spectrum = it.lyapunov(HENON, over={"a": [1, 1.2]}, x0=(0, 0), steps=50)
    assert (spectrum.map.equations, spectrum.map.x0) == (HENON.equations, (0, 0))
    assert (spectrum.settings["steps"], spectrum.grid["a"].tolist()) == (50, [1, 1.2])
    assert repr(spectrum).startswith("<Spectrum of henon over 2 points, a from 1 to 1.2")
    with pytest.raises(AttributeError):
        spectrum.exponents = None


@pytest.mark.parametrize("analyse", ANALYSES)
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"over": {"alpha": [1]}},
            "over names 'alpha', which henon does not have; its parameters are a, b",
        ),
        ({"over": {"a": []}}, "no values for 'a'"),
        ({"over": {"a": 1.0}}, "1-D"),
        ({"over": {"a": [1, math.nan]}}, "a must be finite, not nan"),
        ({"over": {"a": ["one"]}}, "real numbers"),
        ({"over": {"a": [1j]}}, "real numbers"),
        ({"over": [1, 2]}, "dict"),
        ({"over": {"a": [1]}, "at": {"b": [1]}}, "either over"),
        ({"at": {"a": [1, 2], "b": [1, 2, 3]}}, "do not broadcast"),
        ({"over": {"x": [1, 2]}, "carry": True}, "put a parameter last"),
        ({"x0": (1, 2, 3)}, "x0 has length 3, but henon needs 2"),
        ({"x0": (1, math.inf)}, "start of y must be finite"),
        ({"x0": {"a": 1}}, "which is a parameter"),
        ({"steps": -5}, "steps must be at least 0, not -5"),
        ({"steps": 2.5}, "whole number"),
        ({"steps": 10**30}, "at most"),
        ({"transient": "10"}, "whole number"),
        ({"threads": 0}, "threads must be at least 1"),
        ({"backend": "gpu"}, "'gpu'"),
        ({"over": dict.fromkeys("abx", np.zeros(50_000))}, "too large"),
        ({"at": {"a": np.zeros((10**6, 1)), "b": np.zeros(10**6)}}, "too large"),
    ],
)
def test_bad_arguments(analyse, options, message):
    with pytest.raises((ValueError, TypeError), match=re.escape(message)):
        analyse(HENON, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: it.orbit(it.Map("x' = r*x", x0=1)), "no value for its parameter 'r'"),
        (lambda: it.orbit(it.Map("x' = x/2")), "no start for x"),
        (lambda: it.orbit("x' = x/2"), "must be a Map"),
        (lambda: it.orbit(HENON, steps=1e13), "fewer steps"),
        (lambda: it.Map("x' = r*x", {"R": 1}), "params names 'R'"),
        (lambda: it.Map("x' = r*x", {"r": [1, 2]}), "one number"),
        (lambda: it.Map("x' = r*x", {"\udcce": 1}), "not valid text"),
        (lambda: it.Map("t = 1"), "declare no variable"),
        (lambda: HENON.with_params(a=math.nan), "a must be finite"),
        (lambda: HENON((1, 2, 3)), "length 3"),
        (lambda: it.lyapunov(HENON, count=3), "count must be at most 2"),
        (lambda: it.lyapunov(HENON, steps=0), "steps must be at least 1"),
        (lambda: it.lyapunov(it.maps.logistic_lattice(50_000)), "fewer exponents"),
        (lambda: it.bifurcation(HENON, variable="z"), "'z' is not a variable"),
        (lambda: it.bifurcation(HENON, bins=5, limits=(1, 0)), "the lower first"),
    ],
)
def test_bad_calls(call, message):
    with pytest.raises((ValueError, TypeError), match=re.escape(message)):
        call()
