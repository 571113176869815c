"""The functions of the equation language, against mpmath and the C library."""

import math

import mpmath
import numpy as np
import pytest
from random_maps import same_bits

import iterata as it

RANDOM = np.random.default_rng(0)
SIGNS = RANDOM.choice([-1, 1], 400)
WIDE = np.r_[RANDOM.uniform(-8, 8, 400), SIGNS * 10 ** RANDOM.uniform(-20, 2.5, 400)]
UNIT = np.r_[RANDOM.uniform(-1, 1, 400), SIGNS * 10 ** RANDOM.uniform(-20, 0, 400)]
POSITIVE = np.r_[RANDOM.uniform(0.5, 2, 400), 10 ** RANDOM.uniform(-100, 100, 400)]
ANGLES = np.r_[WIDE, RANDOM.uniform(-2e6, 2e6, 400), np.arange(1, 400) * math.pi / 2]
SPECIAL = [0.0, -0.0, 1, -1, 2, -2, 0.5, 3, -2.5, 1e-310, 709.7, -745, 1e7, 1e140, -1e140]

DOMAINS = {
    **dict.fromkeys(["sin", "cos", "tan"], ANGLES),
    **dict.fromkeys(["exp", "expm1", "atan", "sinh", "cosh", "tanh", "asinh", "erf"], WIDE),
    **dict.fromkeys(["asin", "acos", "atanh", "log1p"], UNIT),
    **dict.fromkeys(["log", "log2", "log10", "cbrt", "sqrt"], POSITIVE),
    "acosh": 1 + POSITIVE,
}


def evaluate(formula, **values):
    """One value a lane. Recording it as an expression keeps huge ones from counting as escapes."""
    map = it.Map("x' = x + 0*(" + " + ".join(f"({name} > 0)" for name in values) + ")", x0=0)
    return it.bifurcation(map, at=values, variable=formula, transient=0, steps=1).values[..., 0]


def ulps(computed, exact):
    return max(
        float(abs(mpmath.mpf(c) - e) / math.ulp(float(e)))
        for c, e in zip(computed, exact, strict=True)
    )


@pytest.mark.parametrize("name", DOMAINS)
def test_accuracy(name):
    exact = (lambda x: mpmath.log(x, 2)) if name == "log2" else getattr(mpmath, name)
    with mpmath.workdps(40):
        error = ulps(
            evaluate(f"{name}(u)", u=DOMAINS[name]), [exact(mpmath.mpf(x)) for x in DOMAINS[name]]
        )
    assert error < 4


def test_powers_are_accurate_however_large():
    bases, exponents = 10 ** RANDOM.uniform(-9, 9, 800), RANDOM.uniform(-20, 20, 800)
    with mpmath.workdps(40):
        exact = [mpmath.mpf(u) ** mpmath.mpf(v) for u, v in zip(bases, exponents, strict=True)]
        assert ulps(evaluate("u^v", u=bases, v=exponents), exact) < 2
    assert evaluate("u^v", u=[2, 0, -2, 4], v=[3, 0, 3, -0.5]).tolist() == [8, 1, -8, 0.5]


@pytest.mark.parametrize("name", [*DOMAINS, "floor", "ceil", "trunc", "round", "sign", "abs"])
def test_special_values(name):
    numpys = f"arc{name[1:]}" if name[0] == "a" and name != "abs" else name
    function = np.vectorize(math.erf) if name == "erf" else getattr(np, numpys)
    with np.errstate(all="ignore"):
        expected = function(np.array(SPECIAL))
    np.testing.assert_allclose(evaluate(f"{name}(u)", u=SPECIAL), expected, rtol=1e-15, atol=1e-323)


@pytest.mark.parametrize(
    ("formula", "function"),
    [
        ("u^v", np.power),
        ("atan2(u, v)", np.arctan2),
        ("fmod(u, v)", np.fmod),
        ("u // v", np.floor_divide),
    ],
)
def test_special_pairs(formula, function):
    u, v = np.meshgrid(SPECIAL, [x for x in SPECIAL if formula != "u // v" or abs(x) > 1e-300])
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(evaluate(formula, u=u, v=v), function(u, v), rtol=1e-15)


def test_mod_is_pythons():
    divisors = np.r_[SIGNS * 10 ** RANDOM.uniform(-3, 3, 400), [0.1] * 400, [1] * 15]
    dividends = np.r_[WIDE[:400] * 100, np.arange(-200, 200) * 0.1, SPECIAL]
    expected = np.array([float(u) % float(v) for u, v in zip(dividends, divisors, strict=True)])
    assert same_bits(evaluate("mod(u, v)", u=dividends, v=divisors), expected)
    assert same_bits(evaluate("mod(u, 1)", u=SPECIAL), expected[-15:])


@pytest.mark.parametrize("name", DOMAINS)
def test_a_lane_ignores_its_neighbours(name):
    values = RANDOM.permutation(np.r_[DOMAINS[name][::4], SPECIAL])
    together = evaluate(f"{name}(u)", u=values)
    assert same_bits(together, np.array([evaluate(f"{name}(u)", u=value) for value in values]))
