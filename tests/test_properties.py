"""What must hold of any map, tried on seeded random ones."""

import os
import subprocess
import sys

import mpmath
import numpy as np
import pytest
from random_maps import ARITHMETIC, TRANSCENDENTAL, RandomMap, same_bits

import iterata as it

pytestmark = pytest.mark.filterwarnings("ignore:.*repelling")

EVERYTHING = ARITHMETIC + TRANSCENDENTAL
ANALYSES = [
    lambda map, **how: it.orbit(map, transient=10, steps=70, **how),
    lambda map, **how: it.lyapunov(map, transient=300, steps=333, **how),
    lambda map, **how: it.lyapunov(map, count=1, transient=0, steps=50, **how),
    lambda map, **how: it.classify(map, steps=4000, **how),
    lambda map, **how: it.bifurcation(map, steps=77, bins=9, limits=(-1, 1), **how),
]


@pytest.mark.parametrize("seed", range(24))
def test_compiled_equals_interpreted(seed):
    map = RandomMap(seed, 1 + seed % 6, EVERYTHING, depth=2).map
    sweep = {"over": {"a": np.linspace(0, 3, 70)}} if seed % 4 else {}
    for analyse in ANALYSES:
        assert same_bits(
            analyse(map, backend="llvm", **sweep), analyse(map, backend="interpreter", **sweep)
        )


@pytest.mark.parametrize("seed", range(40))
def test_an_arithmetic_map_equals_a_python_loop(seed):
    random_map = RandomMap(seed, 1 + seed % 5, ARITHMETIC)
    states = [random_map.x0]
    for _ in range(200):
        states.append(random_map.step(states[-1]))
    alone = it.orbit(random_map.map, steps=200).states
    among_others = it.orbit(random_map.map, steps=200, over={"a": [random_map.params["a"]] * 9})
    assert np.array_equal(alone, states)
    assert np.array_equal(among_others.states[8], states)


@pytest.mark.parametrize("seed", range(60))
def test_derivatives_equal_high_precision_differences(seed):
    random_map = RandomMap(seed, 1 + seed % 3, EVERYTHING)
    with mpmath.workdps(60):
        state, h = mpmath.matrix(random_map.x0), mpmath.mpf(10) ** -25
        image = mpmath.matrix(random_map.step(state, mpmath))
        columns = [
            (
                mpmath.matrix(random_map.step(state + h * mpmath.eye(len(state))[:, j], mpmath))
                - image
            )
            / h
            for j in range(len(state))
        ]
    expected = np.array([[float(x) for x in column] for column in columns]).T
    assert random_map.map(random_map.x0) == pytest.approx([float(x) for x in image], abs=1e-13)
    assert random_map.map.jacobian(random_map.x0) == pytest.approx(expected, rel=1e-11, abs=1e-12)


def starting_frame(d):
    """As docs/methods.md gives it."""
    n = [[j * d + i + 1 for j in range(d)] for i in range(d)]
    centred = (
        np.array([[(k * k * 0x9E3779B97F4A7C15) % 2**64 / 2**64 for k in row] for row in n]) - 0.5
    )
    return centred + np.copysign(0.5, centred)


def householder_spectrum(map, steps, count, units=1):
    """Step by step, on the variables divided by `units`."""
    d = map.dimension
    units = np.ones(d) * units
    frame, sums = np.linalg.qr(starting_frame(d)[:, :count])[0], 0
    for state in it.orbit(map, steps=steps - 1).states:
        frame, r = np.linalg.qr(map.jacobian(state) * units / units[:, None] @ frame)
        sums += np.log(np.abs(np.diag(r)))
    return np.sort(sums / steps)[::-1]


@pytest.mark.parametrize("seed", range(40))
def test_spectra_equal_householder(seed):
    d = 1 + seed % 8
    map, count = RandomMap(seed, d, EVERYTHING, depth=2).map, d if seed % 3 else 1 + seed % d // 2
    exponents = it.lyapunov(map, transient=0, steps=500, count=count).exponents
    assert exponents == pytest.approx(householder_spectrum(map, 500, count), abs=1e-6)


@pytest.mark.parametrize("d", [2, 3, 4, 10, 40])
@pytest.mark.parametrize("size", [1e-25, 1, 1e25])
def test_spectra_of_huge_tiny_and_graded_jacobians(d, size):
    # At the origin the state stays put, whatever the matrix does to tangents.
    random = np.random.default_rng(d)
    basis = np.linalg.qr(random.normal(size=(d, d)))[0]
    matrix = basis * (size * np.logspace(0, -6, d)) @ basis.T
    map = it.Map.from_vector(lambda u, p: matrix @ u, x0=np.zeros(d))
    expected = householder_spectrum(map, 200, d)
    assert it.lyapunov(map, transient=0, steps=200).exponents == pytest.approx(expected, abs=1e-6)


def test_variables_that_grow_by_orders_of_magnitude_do_not_swamp_a_frame():
    text = "w' = 1.5*w; x' = 0.5*x + 0.1*y; y' = 0.8*y + 1; z' = 0.3*z + x"
    spectrum = it.lyapunov(it.Map(text, x0=(1e-120, 1, 1, 1)), transient=300, steps=1000)
    assert spectrum.exponents == pytest.approx(np.log([1.5, 0.8, 0.5, 0.3]), abs=1e-6)


@pytest.mark.parametrize("d", [2, 3, 6])
def test_a_flat_branch_annihilates_one_direction_only(d):
    rates = [0.9, 0.7, 0.5, 0.3, 0.1][: d - 1]
    text = "x' = min(3.9*x*(1 - x), 0.9)" + "".join(
        f"; y{i}' = {r}*y{i} + x" for i, r in enumerate(rates)
    )
    spectrum = it.lyapunov(it.Map(text, x0=[0.3] * d))
    assert spectrum.exponents[:-1] == pytest.approx(np.log(rates), abs=1e-3)
    assert spectrum.exponents[-1] < -30


@pytest.mark.parametrize("seed", range(12))
def test_no_result_depends_on_threads_or_neighbours(seed):
    map = RandomMap(seed, 1 + seed % 6, EVERYTHING, depth=2).map
    # The extreme values drive their lanes out of the usual range of the math and the tangents.
    values = np.random.default_rng(seed).permutation(
        [*np.linspace(0, 3, 140), 1e9, 1e40, 1e-40, 1e300]
    )
    for analyse in ANALYSES:
        whole = analyse(map, over={"a": values}, threads=1)
        assert same_bits(whole, analyse(map, over={"a": values}, threads=3))
        for chosen in (slice(None, None, -1), slice(3, 20, 3), slice(50, 51), np.abs(values) > 4):
            part = analyse(map, over={"a": values[chosen]})
            for name, array in vars(part).items():
                if isinstance(array, np.ndarray) and name != "edges":
                    assert same_bits(array, getattr(whole, name)[chosen]), name


FINGERPRINT = """
import hashlib, numpy as np, iterata as it
from random_maps import *
for forms, analyse in (ARITHMETIC, it.orbit), (ARITHMETIC + TRANSCENDENTAL, it.lyapunov):
    digest = hashlib.sha256()
    for seed in range(10):
        for backend in "llvm", "interpreter":
            map = RandomMap(seed, 1 + seed % 5, forms, depth=2).map
            result = analyse(map, over={"a": np.linspace(0.1, 3, 20)}, steps=100, backend=backend)
            digest.update((result.states if analyse is it.orbit else result.exponents).tobytes())
    print(digest.hexdigest())
print(it.instruction_set())
"""


def test_instruction_sets_agree():
    def fingerprint(widest):
        environment = os.environ | {"ITERATA_SIMD": widest, "PYTHONPATH": os.path.dirname(__file__)}
        command = [sys.executable, "-W", "ignore", "-c", FINGERPRINT]
        return subprocess.check_output(command, env=environment, text=True).split()

    widest, narrower, baseline = map(fingerprint, ["avx512", "avx2", "baseline"])
    assert baseline[2] == "baseline"
    assert widest[0] == narrower[0] == baseline[0]
    assert widest[1] == narrower[1]
