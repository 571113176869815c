"""Opaque callbacks."""

import math
import random

import numpy as np
import pytest

import iterata as it


def henon(u, p):
    return 1 - p[0] * (u[0] * u[0]) + u[1], p[1] * u[0]


def henon_jacobian(u, p):
    return [[-2 * p[0] * u[0], 1], [p[1], 0]]


@pytest.mark.parametrize("jacobian", [None, henon_jacobian])
def test_a_callback_gives_what_its_equations_give(jacobian):
    map = it.Map.from_callback(henon, (0.1, 0.1), {"a": 1.4, "b": 0.3}, jacobian)
    sweep = {"over": {"a": [0.2, 1, 1.4, 2]}}
    assert np.array_equal(
        it.orbit(map, **sweep).states, it.orbit(it.maps.henon, **sweep).states, True
    )
    ours, theirs = (it.lyapunov(m, steps=500, **sweep) for m in (map, it.maps.henon))
    assert ours.exponents == pytest.approx(theirs.exponents, abs=1e-7, nan_ok=True)
    assert it.classify(map, **sweep).period.tolist() == [1, 4, 0, 0]
    assert it.bifurcation(map, variable="u0 + 1", steps=3).values == pytest.approx(
        it.bifurcation(it.maps.henon, steps=3).values + 1
    )


@pytest.mark.parametrize("count", [1, 5])
def test_a_larger_callback(count):
    rates = np.array([0.9, 0.7, 0.5, 0.3, 0.1])
    map = it.Map.from_callback(lambda u, p: rates * u + np.r_[0, u[:-1]] + 1, np.zeros(5))
    exponents = it.lyapunov(map, count=count, transient=200, steps=100).exponents
    assert exponents == pytest.approx(np.log(rates[:count]), abs=1e-7)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_differences_suit_any_units(unit):
    map = it.Map.from_callback(lambda u, p: u * np.exp(1.5 * (1 - u / unit)), [unit / 2])
    assert it.lyapunov(map, transient=100, steps=50).exponents == pytest.approx([math.log(0.5)])


@pytest.mark.parametrize("state", [(0, 0), (1e-200, 1), (1e-9, 0.3), (0.5, 1e-13)])
def test_differences_near_zero(state):
    map = it.Map.from_callback(lambda u, p: (1 + 0.5 * u[0] + u[1], 3 * u[0]), (0, 0))
    assert map.jacobian(state) == pytest.approx(np.array([[0.5, 1], [3, 0]]), rel=1e-3)


@pytest.mark.parametrize("ripple", [0.1, 1e-3])
def test_differences_on_a_large_offset(ripple):
    def bus(u, p):
        return 400 + 3.9 * (u - 400) * (1 - (u - 400) / ripple)

    opaque, traced = (
        it.lyapunov(make(bus, [400 + ripple / 3]), steps=300).exponents
        for make in (it.Map.from_callback, it.Map.from_vector)
    )
    assert opaque == pytest.approx(traced, abs=1e-5)


def test_a_wrap_is_no_jump():
    map = it.Map.from_callback(lambda u, p: 3 * u % 1, [0.1])
    assert map.jacobian([1 / 3 - 1e-9]) == pytest.approx(3)


def test_math_errors_are_escapes_and_others_reach_the_caller():
    overflowing = it.Map.from_callback(lambda u, p: math.exp(u[0]), [1])
    undefined = it.Map.from_callback(lambda u, p: math.sqrt(u[0]) - 1, [0.5])
    assert it.classify(overflowing).regime == it.Regime.ESCAPED
    assert it.classify(undefined).regime == it.Regime.UNDEFINED
    with pytest.raises(KeyError):
        it.orbit(it.Map.from_callback(lambda u, p: {0: 1, 1: 2}[u[0]], [0]))


def test_bad_callbacks():
    with pytest.raises(ValueError, match="random numbers"):
        it.Map.from_callback(lambda u, p: u + random.random(), [0])
    with pytest.raises(ValueError, match=r"must return shape \(2,\)"):
        it.Map.from_callback(lambda u, p: u[0], [0, 0])
    with pytest.raises(TypeError, match="real numbers"):
        it.Map.from_callback(lambda u, p: None, [0])
