"""Verdicts that follow from theory."""

import math

import numpy as np
import pytest

import iterata as it
from iterata import Regime

GOLDEN = (math.sqrt(5) - 1) / 2


def test_the_henon_chart_follows_its_bifurcation_curves():
    a, b = np.linspace(-0.6, 1.5, 150), np.linspace(-0.1, 0.45, 60)
    chart = it.classify(it.maps.henon, over={"a": a, "b": b})
    a, margin = a[:, None], 1e-3
    fold, flip, second_flip = (
        -((1 - b) ** 2) / 4,
        3 * (1 - b) ** 2 / 4,
        (1 - b) ** 2 + (1 + b) ** 2 / 4,
    )
    assert (chart.regime[a < fold - margin] == Regime.ESCAPED).all()
    assert (chart.period[(a > fold + margin) & (a < flip - margin)] == 1).all()
    assert (chart.period[(a > flip + margin) & (a < second_flip - margin)] == 2).all()
    # It contracts areas, so it has no invariant curve and one positive exponent at most.
    assert not np.isin(chart.regime, [Regime.QUASIPERIODIC, Regime.HYPERCHAOTIC]).any()


def test_the_end_of_a_cascade_is_not_quasiperiodic():
    chart = it.classify(it.maps.henon.with_params(a=0.9624624624624625, b=0.47097097097097096))
    assert chart.regime != Regime.QUASIPERIODIC


def test_settled_points_stop_early_and_unclear_ones_work_on():
    chart = it.classify(it.maps.logistic, over={"r": [2.5, 2.999, 3]})
    assert chart.regime.tolist() == [Regime.PERIODIC, Regime.PERIODIC, Regime.UNDECIDED]
    assert chart.steps[0] < chart.steps[1] < chart.steps[2] == 512 + 262_144


@pytest.mark.parametrize("steps", [1, 2, 10, 100])
def test_a_small_budget_gives_no_guess(steps):
    chart = it.classify(it.maps.logistic, over={"r": [2.999, 3.56992]}, transient=0, steps=steps)
    assert (chart.regime == Regime.UNDECIDED).all()
    assert (chart.steps == steps).all()


def test_either_side_of_a_neimark_sacker_point():
    chart = it.classify(it.maps.delayed_logistic, over={"r": [1.99, 1.9995, 2.01]})
    assert chart.regime.tolist() == [Regime.PERIODIC, Regime.PERIODIC, Regime.QUASIPERIODIC]
    assert chart.exponents[0] == pytest.approx([math.log(0.99) / 2] * 2, abs=1e-10)


def test_tori_and_chaos_in_the_standard_map():
    chart = it.classify(it.maps.standard.with_params(K=0.9), at={"theta": [3.6, 0.01], "p": [0, 0]})
    assert chart.regime.tolist() == [Regime.QUASIPERIODIC, Regime.CHAOTIC]


def test_forced_maps():
    forced = it.Map("x' = (r + 0.01*cos(2*pi*t))*x*(1 - x); t' = mod(t + w, 1)", x0=(0.3, 0.1))
    chart = it.classify(forced, at={"r": [2.5, 3.95, 2.5], "w": [GOLDEN, GOLDEN, 0.2]})
    assert chart.regime.tolist() == [Regime.QUASIPERIODIC, Regime.CHAOTIC, Regime.PERIODIC]
    assert chart.period[2] == 5


def test_a_drifting_phase_gets_advice():
    chart = it.classify(it.Map("x' = 3.9*x*(1 - x); q' = q + x", x0=(0.3, 0)))
    assert "q keeps spreading" in chart.explain()
    assert "mod" in chart.explain()


def test_extinction_where_the_parasitoid_cannot_invade():
    # It can if a*c*K > 1. In this form rounding freezes P near 1e-16 instead of letting it vanish.
    text = "H' = H*exp(r*(1 - H/K) - 0.2*P); P' = H*(1 - exp(-0.2*P))"
    over = {"r": [0.5, 1, 1.5], "K": [1, 3, 4, 4.9, 5.1, 8]}
    chart = it.classify(it.Map(text, x0=(12, 5)), over=over)
    assert (chart.extinct[..., 1] == (np.array(over["K"]) < 5)).all()
    assert not chart.extinct[..., 0].any()


@pytest.mark.parametrize("rate", [0.5, 0.003, 0.0005])
def test_creeping_onto_a_saddle_is_not_chaos(rate):
    map = it.Map("H' = H*exp(r*(1 - H/20) - P); P' = 0.2*H*P", {"r": rate}, (12, 0))
    chart = it.classify(map)
    assert (chart.regime, chart.stuck) == (Regime.UNDECIDED, True)


def test_chaos_without_the_second_species_is_chaos():
    map = it.Map("H' = H*exp(3*(1 - H) - P); P' = 0.2*H*P", x0=(0.5, 0))
    assert it.classify(map).regime == Regime.CHAOTIC


def test_a_cycle_that_dips_very_near_zero():
    # The peak maps to within 1e-9 of zero, and climbs back to a superstable cycle.
    map = it.Map("x' = 100*x if x < 0.5 else 1e-14", x0=1)
    chart = it.classify(map, over={"x": 100.0 ** -np.arange(8)})
    assert (chart.period == 8).all()


def test_a_fixed_point_with_an_infinite_slope_is_still_a_fixed_point():
    chart = it.classify(it.maps.hp_exp.with_params(s1=0.5))
    assert (chart.period, chart.extinct.tolist()) == (1, [True, True])


@pytest.mark.parametrize("d", [3, 5])
def test_small_multipliers_of_a_long_cycle(d):
    rates = [0.5, 0.01, 1e-3, 1e-6][: d - 1]
    text = "x' = 3.5695*x*(1 - x)" + "".join(f"; y{i}' = {r}*y{i} + x" for i, r in enumerate(rates))
    chart = it.classify(it.Map(text, x0=[0.3] * d), count=d)
    assert chart.period == 32
    assert chart.exponents[1:] == pytest.approx(np.log(rates), abs=1e-9)


def test_deep_troughs_make_no_false_cycles():
    # The logarithm returns to itself round any cycle, so its mean population is exactly 1.
    chart = it.classify(
        it.Map("N' = N*exp(r*(1 - N))", x0=0.5), over={"r": np.arange(3, 7.5, 0.001)}
    )
    periodic = chart.period > 0
    assert periodic.sum() > 100
    assert chart.mean[periodic] == pytest.approx(1, abs=1e-6)


def test_chaos_in_an_attracting_subspace_is_chaos():
    twins = "f(u) = u*exp(3*(1 - u)); x' = 0.6*f(x) + 0.4*f(y); y' = 0.6*f(y) + 0.4*f(x)"
    chart = it.classify(it.Map(twins, x0=(0.5, 0.3)), over={"x": np.linspace(0.1, 2, 2000)})
    assert (chart.regime == Regime.CHAOTIC).all()


@pytest.mark.parametrize(("r", "period"), [(2.8, 1), (3.2, 2), (3.5, 4), (3.83, 3)])
def test_a_small_ripple_on_a_large_offset(r, period):
    ripple = it.Map("u = (v - 400)/1e-5; v' = 400 + 1e-5*r*u*(1 - u)", {"r": r}, 400 + 3e-6)
    assert it.classify(ripple).period == period


def test_a_start_far_above_the_attractor():
    assert it.classify(it.Map("N' = N*exp(2.2*(1 - N)) + 0.01", x0=1e15)).period == 2


def test_superstable_cycles_have_their_least_periods():
    r = np.add.outer(
        [1 + math.sqrt(5), 3.498561699327702, 3.831874055283316], np.arange(-50, 50) * 1e-13
    )
    assert (it.classify(it.maps.logistic, at={"r": r}).period.T == [2, 4, 3]).all()


def test_extinction_with_a_fractional_power_has_its_exponent():
    map = it.Map("N' = 0.3*N/(1 + N^0.7)", x0=0.5)
    for result in it.lyapunov(map), it.classify(map):
        assert result.exponents == pytest.approx([math.log(0.3)])
