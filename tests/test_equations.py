"""The equation language, and the Map made from it."""

import math
import pickle
import re

import numpy as np
import pytest

import iterata as it


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("-x^2", -9),
        ("2^-1", 0.5),
        ("2^x^2", 512),
        ("x**2 - 1e1 + .5 + 2.", 1.5),
        ("1 - x - 2", -4),
        ("12/x/2", 2),
        ("mod(-x, 2) + x % -2", 0),
        ("7 // x", 2),
        ("1 if x < 0 else 2 if x < 5 else 3", 2),
        ("1 < x < 2", 0),
        ("1 < x <= 3 != 4", 1),
        ("not x < 0 and x > 5 or x == 3", 1),
        ("min(x, 5, 1) + max(x, 4) + clip(x, 0, 2)", 7),
        ("arctan(1)*4 - π + pi + ln(e)", math.pi + 1),
        ("where(x > 0, 1, 2)", 1),
        ("(x +\n 1)  # a comment; with a semicolon", 4),
        ("2 × x − 1", 5),
    ],
)
def test_values(formula, value):
    assert it.Map(f"x' = {formula}")(3) == pytest.approx([value], rel=1e-15)


def test_updates_are_simultaneous_unless_primed():
    assert it.Map("x' = y; y' = x")((1, 2)).tolist() == [2, 1]
    assert it.Map("x' = x + y; y' = x' + x")((1, 2)).tolist() == [3, 4]


def test_helpers_may_stand_anywhere():
    map = it.Map("x' = G(t, x)\nG(u, x) = σ*u - x\r\nt = 2*x", {"σ": 3})
    assert (map.variables, map.parameters, map(1)) == (("x",), ("σ",), 5)


def test_e_is_a_constant_until_it_gets_a_value():
    map = it.Map("x' = e*x", x0=1)
    assert (map.params, map(1)) == ({}, math.e)
    assert map.with_params(e=2)(1) == 2
    assert it.Map("x' = e*x", {"e": 3})(1) == 3
    assert it.orbit(map, over={"e": [4, 5]}, steps=1).states[:, 1, 0].tolist() == [4, 5]


def test_a_whole_power_is_repeated_multiplication():
    x = 1.1
    assert it.Map("x' = x^5")(x) == x * x * x * x * x


def test_borders_and_angles():
    map = it.Map(
        "x' = mod(x + pi + abs(y), 2*pi) - pi; y' = 1 if y < a and a > 0 else floor(x)", {"a": 1}
    )
    assert map.angles == ("x",)
    assert map.borders == ("abs(y)", "mod(x + pi + abs(y), 2*pi)", "y < a", "floor(x)")
    assert map.region((4.5, -2)).tolist() == [0, 1, 0, 4]
    assert map.region((0.5, 2)).tolist() == [1, 0, 1, 0]


def test_the_slope_on_a_kink_is_that_of_a_side():
    assert it.Map("x' = 1 - 2*abs(x)").jacobian(0) == -2


def test_maps_pickle_and_compare():
    copy = pickle.loads(pickle.dumps(it.maps.ikeda))
    assert copy == it.maps.ikeda != it.maps.ikeda.with_params(u=0.5)
    assert np.array_equal(it.orbit(copy).states, it.orbit(it.maps.ikeda).states)


@pytest.mark.parametrize(
    ("text", "place", "advice"),
    [
        ("x' = 2x", "1, column 7", "write 2*x"),
        ("x' = r(1-x)", "1, column 6", "write r*(...)"),
        ("x' = (1-x)(1+x)", "1, column 11", "operator is missing"),
        ("H(t+1) = 2*H", "1, column 4", "write H' = ..."),
        ("x_{n+1} = x_n", "1, column 3", "write x' = ..."),
        ("x' = x[n]", "1, column 7", "no index"),
        ("x' = x(t-1)", "1, column 6", "x_old' = x"),
        ("x = 2*x", "1, column 7", "write x' = ..."),
        ("x' = x\nα' = β + * 2", "2, column 10", "not '*'"),
        ("x' = x +", "1, column 9", "end of the statement"),
        ("x' = (x\ny' = 1", "1, column 6", "never closed"),
        ("x' = x)", "1, column 7", "closes nothing"),
        ("x' = snn(x)", "1, column 6", "sin, cos"),
        ("x' = sin x", "1, column 10", "write sin(x)"),
        ("x' = np.sin(x)", "1, column 8", "no prefix"),
        ("x' = atan2(x)", "1, column 6", "2 arguments, not 1"),
        ("x' = 1; x' = 2", "1, column 9", "defined twice"),
        ("x' = x if x < 0", "1, column 16", "'else'"),
        ("x' = y'", "1, column 6", "no equation gives y'"),
        ("x' = x²", "1, column 7", "x^2"),
        ("x' = 1, y' = 2", "1, column 7", "';'"),
        ("G(u) = G(u); x' = G(x)", "1, column 8", "calls itself"),
        ("x' = 2*x mod 1", "1, column 10", "mod(2*x, 1)"),
        ("x' = sin^2(x)", "1, column 11", "sin(x)^2"),
        ("x' = 1e999", "1, column 6", "range"),
        ("x' = __import__('os')", "1, column 6", "not a function"),
    ],
)
def test_a_typo_is_located_and_explained(text, place, advice):
    with pytest.raises(ValueError, match=f"line {place}: .*{re.escape(advice)}"):
        it.Map(text)


def test_forcing_by_a_step_counter_is_explained():
    with pytest.raises(ValueError, match=re.escape("phase' = mod(phase + w, 2*pi)")):
        it.orbit(it.Map("x' = x/2 + cos(n)", x0=0))


@pytest.mark.parametrize(
    "text",
    [
        "x' = " + "(" * 100_000 + "x" + ")" * 100_000,
        "x' = " + "-" * 100_000 + "x",
        "x' = " + "not " * 100_000 + "x",
        "x' = " + "x^" * 100_000 + "x",
        "x' = t0;" + "".join(f"t{i} = t{i + 1};" for i in range(10_000)),
        "G0(u) = u + 1;"
        + "".join(f"G{i + 1}(u) = G{i}(G{i}(u));" for i in range(60))
        + "x' = G60(x)",
        "x' = x" + " " * 20_000_000,
    ],
    ids=range(7),
)
def test_nesting_and_size_have_limits(text):
    with pytest.raises(ValueError, match="limit"):
        it.Map(text)


def test_long_flat_equations_are_fine():
    assert it.Map("x' = " + " + ".join(["x"] * 100_000)).jacobian(1) == 100_000
    assert (
        it.Map("x' = " + "".join(f"{i} if x < {i} else " for i in range(2000)) + "0")(1500.5)
        == 1501
    )


def test_damaged_text_never_crashes():
    random = np.random.default_rng(0)
    texts = [entry.map.equations for entry in it.maps.catalogue().values()]
    refused = 0
    for _ in range(3000):
        text = list(random.choice(texts))
        for _ in range(3):
            text[random.integers(len(text))] = random.choice(
                [*"()',=;\n^-.e1 #π−", "", " if ", "x'"]
            )
        try:
            it.Map("".join(text))
        except ValueError:
            refused += 1
    assert 1500 < refused < 3000


@pytest.mark.parametrize(
    ("root", "expected"),
    [
        ("root(tan(t) - x, t, 1.2, 5)", np.pi + np.arctan(2)),
        ("root(x/(t - 1.1), t, 0, 3)", np.nan),
        ("root(t - x, t, 0, inf)", np.nan),
        ("root(1/t - x, t, 0, 16)", 0.5),
        ("root(floor(t) - x + 0.5, t, 0, 3.3)", 2),
    ],
)
def test_a_pole_is_not_a_root(root, expected):
    assert it.Map(f"x' = {root}")(2)[0] == pytest.approx(expected, nan_ok=True)
