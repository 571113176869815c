"""Cases that other tools get wrong, under default settings."""

import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import iterata as it
from iterata import Regime

LN2 = math.log(2)
CAT = math.log((3 + math.sqrt(5)) / 2)


def logistic(r, x0):
    return it.Map("x' = r*x*(1-x)", {"r": r}, x0)


def verdict(map, **options):
    chart = it.classify(map, **options)
    return Regime(int(chart.regime)), int(chart.period)


def test_an_escaped_orbit_is_neither_periodic_nor_a_bare_nan():
    henon = it.maps.henon.with_params(a=1.75).with_x0((0, 0))
    x = y = step = 0
    while abs(x) <= 1e150:
        x, y, step = 1 - 1.75 * (x * x) + y, 0.3 * x, step + 1
    assert verdict(henon) == (Regime.ESCAPED, 0)
    assert it.classify(henon).explain() == f"escaped: x passed 1e150 at step {step}"
    spectrum = it.lyapunov(henon)
    assert spectrum.escaped
    assert spectrum.escape_step == step
    assert np.isnan(spectrum.exponents).all()
    assert it.orbit(henon).states[step, 0] == x
    assert np.isnan(it.orbit(henon).states[step + 1 :]).all()


def test_one_bad_point_spoils_no_other():
    chart = it.classify(logistic(3, 0.3), over={"r": [3.2, 4.5, 3.5]})
    assert chart.regime.tolist() == [Regime.PERIODIC, Regime.ESCAPED, Regime.PERIODIC]
    assert chart.period.tolist() == [2, 0, 4]


@pytest.mark.parametrize("transient", [1000, 16_000])
def test_a_slow_alternating_approach_is_period_one(transient):
    assert verdict(logistic(2.999, 0.4), transient=transient) == (Regime.PERIODIC, 1)


@pytest.mark.parametrize("transient", [0, 100, 512])
def test_lingering_near_a_repeller_is_not_convergence(transient):
    chart = it.classify(logistic(3.2, 1e-200), transient=transient)
    assert chart.period == 2
    assert (chart.min[0], chart.max[0]) == approx((0.513045, 0.799455), abs=1e-6)


def test_a_slow_invader_is_waited_for():
    chart = it.classify(logistic(1.02, 1e-200))
    assert (chart.period, chart.mean[0]) == (1, approx(1 - 1 / 1.02))


@pytest.mark.parametrize("map", [logistic(2, 0.5), it.maps.hpm.with_x0((0, 0))])
def test_superstable_exponents_are_minus_infinity(map):
    assert verdict(map) == (Regime.PERIODIC, 1)
    assert (it.classify(map).exponents == -np.inf).all()
    assert (it.lyapunov(map).exponents == -np.inf).all()


@pytest.mark.parametrize("transient", [100, 1000])
def test_a_zero_slope_in_the_transient_does_not_count(transient):
    exponents = it.lyapunov(logistic(3.2, 0.5), transient=transient).exponents
    assert exponents == approx([-0.916291], abs=1e-6)


def test_landing_on_a_repeller():
    assert verdict(logistic(4, 0.5)) == (Regime.CHAOTIC, 0)
    assert it.lyapunov(logistic(4, 0.5)).exponents == approx([LN2], abs=0.01)
    chart = it.classify(logistic(3.2, 0))
    assert chart.regime == Regime.UNDECIDED
    assert "repelling" in chart.explain()


def test_a_spectrum_that_underflow_has_trapped_comes_with_a_warning():
    with pytest.warns(RuntimeWarning, match="logarithm"):
        assert it.lyapunov(it.Map("N' = N*exp(9*(1 - N))", x0=0.5)).exponents == approx([9])


def test_a_period_above_the_maximum():
    assert verdict(logistic(3.56992, 0.3)) == (Regime.PERIODIC, 0)
    assert verdict(logistic(3.56992, 0.3), max_period=1024) == (Regime.PERIODIC, 128)


def test_rounding_does_not_tame_the_full_tent():
    tent = it.Map("x' = 2*min(x, 1-x)", x0=0.1)
    assert verdict(tent) == (Regime.CHAOTIC, 0)
    assert it.classify(tent).exponents == approx([LN2])
    assert it.lyapunov(tent).exponents == approx([LN2])
    with pytest.warns(RuntimeWarning, match="repelling cycle.*rounding"):
        assert it.orbit(tent).states[56] == 0


@pytest.mark.filterwarnings("error")
def test_no_warning_for_a_start_on_a_repeller_or_for_a_sink():
    assert not it.orbit(logistic(3.2, 0)).states.any()
    assert it.orbit(logistic(2, 0.3)).states[-1] == approx(0.5)


@pytest.mark.parametrize("slope", [1.01, 1.05])
def test_thin_bands_have_no_period(slope):
    tent = it.maps.tent.with_params(mu=slope)
    assert verdict(tent) == (Regime.CHAOTIC, 0)
    assert it.classify(tent).exponents == approx([math.log(slope)])


def test_unbounded_growth_is_not_chaos():
    chart = it.classify(it.Map("x' = 1.0005*x", x0=1))
    assert chart.regime == Regime.UNDECIDED
    assert "x keeps spreading" in chart.explain()


@pytest.mark.parametrize("unit", [1e12, 1, 1e-12])
def test_no_default_depends_on_the_units(unit):
    ricker = it.Map("N' = N*exp(2.2*(1 - N/K))", {"K": unit}, unit / 2)
    assert verdict(ricker) == (Regime.PERIODIC, 2)
    assert not it.classify(ricker).extinct


@pytest.mark.parametrize("text", ["x' = sqrt(x) - 1", "x' = sqrt(x) - 1 if x < 5 else 0.5"])
def test_undefined_with_its_step(text):
    map = it.Map(text, x0=0.5)
    assert it.classify(map).explain() == "undefined: the equation for x gave NaN at step 2"
    for result in it.orbit(map), it.lyapunov(map), it.bifurcation(map):
        assert (result.undefined, result.escape_step) == (True, 2)


def test_nan_from_an_overflow_is_an_escape():
    assert verdict(it.Map("x' = x^5 - x^4", x0=1e100)) == (Regime.ESCAPED, 0)


@pytest.mark.parametrize("text", ["sqrt(x) if x > 0 else 0.5 - x", "sqrt(max(x, 0)) - min(x, 0)"])
def test_the_branch_not_taken_leaks_no_nan(text):
    spectrum = it.lyapunov(it.Map(f"x' = {text}", x0=-1.5), transient=0, steps=2000)
    assert spectrum.exponents == approx([-LN2], abs=1e-3)


@pytest.mark.parametrize("steps", [1, 7, 1000, 1_000_000])
def test_decay_through_the_denormals(steps):
    spectrum = it.lyapunov(it.Map("x' = 0.9*x", x0=1), steps=steps)
    assert spectrum.exponents == approx([math.log(0.9)], abs=1e-12)


@pytest.mark.parametrize("x0", [(0, 0), (0.1, 0.2)])
def test_the_transient_aligns_the_tangents(x0):
    spectrum = it.lyapunov(it.maps.cat, x0=x0, transient=50, steps=10)
    assert spectrum.exponents == approx([CAT, -CAT], abs=1e-10)


def test_the_first_tangent_is_off_the_axes():
    map = it.Map("x' = 0.5*x; y' = 2*y; z' = 0.9*z", x0=(0, 0, 0))
    assert it.lyapunov(map, count=1).exponents == approx([LN2])


def test_strong_contraction_loses_no_exponent():
    henon = it.maps.henon.with_params(b=1e-8)
    assert verdict(henon) == (Regime.PERIODIC, 32)
    for result in it.classify(henon), it.lyapunov(henon):
        assert result.exponents == approx([-0.027, -18.393], abs=1e-3)


def test_rotations():
    rotation = it.Map("x' = mod(x + w, 1)", x0=0.1)
    chart = it.classify(rotation, over={"w": [(math.sqrt(5) - 1) / 2, 0.25, 0.1]})
    assert chart.regime.tolist() == [Regime.QUASIPERIODIC, Regime.PERIODIC, Regime.PERIODIC]
    assert chart.period.tolist() == [0, 4, 10]


def test_ikeda():
    exponents = it.lyapunov(it.maps.ikeda, steps=1e6).exponents
    assert exponents == approx([0.508, -0.718], abs=0.003)
    assert exponents.sum() == approx(math.log(0.81), abs=1e-12)


def test_a_nearly_singular_map():
    map = it.Map("x' = 1 - 1.7*x^2 + 1e-4*z; y' = x; z' = y", x0=(0.1, 0.1, 0.1))
    exponents = it.lyapunov(map).exponents
    assert np.isfinite(exponents).all()
    assert exponents.sum() == approx(math.log(1e-4), abs=1e-10)


@pytest.mark.parametrize("extra", ["", "; w' = 0.5*w + Y"])
def test_the_folded_towel_in_odd_units(extra):
    def spectrum(small, large):
        text = """x = X/small; z = Z/large
            X' = small*(3.8*x*(1 - x) - 0.05*(Y + 0.35)*(1 - 2*z))
            Y' = 0.1*((Y + 0.35)*(1 - 2*z) - 1)*(1 - 1.9*x)
            Z' = large*(3.78*z*(1 - z) + 0.2*Y)"""
        x0 = [0.085 * small, -0.121, 0.075 * large] + [0] * bool(extra)
        map = it.Map(text + extra, {"small": small, "large": large}, x0)
        return it.lyapunov(map, steps=200_000).exponents

    assert spectrum(1e-12, 1e12) == approx(spectrum(1, 1), abs=0.01)
    assert spectrum(2**-40, 2**40) == approx(spectrum(1, 1), abs=1e-4)  # the very same orbit


@pytest.mark.parametrize("name", it.maps.catalogue())
def test_the_catalogue_is_as_described(name):
    entry = it.maps.catalogue()[name]
    assert it.classify(entry.map).regime == entry.regime
    assert not it.orbit(entry.map, steps=100_000).escaped
    words = {Regime.PERIODIC: ("periodic", "fixed point")}.get(entry.regime, [entry.regime.name])
    assert any(word.lower() in entry.description for word in words)
    assert entry.source


def test_published_henon_values():
    spectrum = it.lyapunov(it.maps.henon, steps=1e7)
    assert spectrum.exponents == approx([0.41922, -1.62319], abs=5e-4)
    assert spectrum.kaplan_yorke == approx(1.25827, abs=3e-4)
