"""Functions f(u, p) on arrays compute under tracing what they compute under NumPy."""

import math

import numpy as np
import pytest

import iterata as it

PARAMS = {"r": 3.7, "eps": 0.3}
MATRIX = np.array([[0.5, 0.0, -1.0], [1.0, 0.25, 0.0], [0.0, 0.0, 0.0]])
ORDER = np.array([2, 0, 1])


def assert_agrees(f, dimension=3, rtol=0.0, count=20):
    m = it.Map.from_vector(f, x0=np.full(dimension, 0.1), params=PARAMS)
    for u in np.random.default_rng(2).uniform(-1, 1, (count, dimension)):
        expected = f(u.copy(), np.array(list(PARAMS.values())))
        np.testing.assert_allclose(m(u), expected, rtol=rtol, atol=rtol, err_msg=m.equations[:999])
    return m


def lattice(u, p):
    r, eps = p
    v = r * u * (1 - u)
    return (1 - eps) * v + eps / 2 * (np.roll(v, 1) + np.roll(v, -1))


def test_names_and_the_order_of_parameters():
    m = it.Map.from_vector(lambda u, p: p[0] * u + p[1], x0=(1, 2), params={"z": 2.0, "a": 1.0})
    assert tuple(m.variables) == ("u0", "u1")
    assert m.equations == "u0' = z*u0 + a\nu1' = z*u1 + a"


def test_a_lattice_of_a_thousand_sites():
    assert_agrees(lattice, 1000, count=2)


@pytest.mark.parametrize("dimension", [3, 8, 21, 300])
def test_sums_round_as_numpys_do(dimension):
    assert_agrees(lambda u, p: u + np.sum(u) + p[1] * u.mean(), dimension, count=5)


def filled(make):
    def f(u, p):
        out = make(u)
        for i in range(len(u)):
            out[i] = p[0] * u[i - 1]
        out[1:] += u[: u.shape[0] - 1]
        return out

    return f


def in_place(u, p):
    old = u.copy()
    u *= p[0]
    u[0], u[1] = old[1], u[0] + old[2]
    u[u < -1] = 0
    np.add.at(u, [0, 0], old[:2])
    np.multiply(u, 2, out=u)
    return u


def through_a_mask(u, p):
    u[u > 0.5] -= 1
    return u


def of_comparisons(u, p):
    out = np.zeros(3)
    out[:2], out[2] = u[:2] > 0, u[2] > 0
    mixed = np.concatenate([u[:2] > 0, u[2:]])
    return (out + out) + (mixed + mixed) + u[np.argsort(u)]


def through_views(u, p):
    out, weights = np.zeros(3), np.ones((3, 3))
    np.ravel(out)[:2] = u[1:]
    np.fill_diagonal(weights, 2.0)
    coupling = MATRIX.copy()
    coupling[2, 2] = p[1]
    return out + (weights * coupling * u).sum(axis=0)


@pytest.mark.parametrize(
    "f",
    [
        filled(lambda u: np.zeros(3)),
        filled(lambda u: np.empty(u.shape, dtype=np.float64)),
        filled(lambda u: np.zeros(u.size, dtype=u.dtype)),
        filled(lambda u: np.zeros_like(u)),
        filled(lambda u: np.empty_like(u, dtype=float)),
        filled(lambda u: 2 * np.array([1.0, 2, 3])),
        filled(lambda u: np.full(3, u[0])),
        filled(lambda u: np.copy(u)),
        in_place,
        through_a_mask,
        through_views,
        of_comparisons,
        lambda u, p: np.array([u[1], p[0] * u[0], 1], dtype=float),
        lambda u, p: np.concatenate(([u[-1] ** 2], u[:-1])) + np.r_[u[1:], 0] + u[ORDER],
        lambda u, p: np.hstack([np.diff(u), u.prod()]) + np.cumsum(u) + np.flip(u),
        lambda u, p: np.where(u < 0.5, p[0] * u, 1 - u) + np.abs(u) * np.sign(u) % 1,
        lambda u, p: np.minimum(u, 0.2) + u.clip(0, 1) + u.max() + np.min(u) + np.round(u, 1),
        lambda u, p: ((u > 0) + (u > 0.5)) * 1.0 + (u > 0).astype(float) + (u < 1).astype(int),
        lambda u, p: u * np.sum(u > 0) + np.any(u > 0.5) + np.count_nonzero(u > 0.5),
        lambda u, p: u if np.all(u > -0.5) else np.sort(u),
        lambda u, p: np.divide(1, u, out=np.zeros_like(u), where=u > 0),
        lambda u, p: np.subtract.outer(u, u).sum(axis=1) + np.pad(u, 1, mode="wrap")[:3],
        lambda u, p: (u + 1j * u[::-1]).imag + np.real(u * 2j + 1) + np.asarray(u, float).real,
    ],
)
def test_array_arithmetic_is_exact(f):
    assert_agrees(f)


@pytest.mark.parametrize(
    "f",
    [
        lambda u, p: MATRIX @ u + u @ MATRIX + np.dot(MATRIX, u) + MATRIX.dot(u) + u.dot(u),
        lambda u, p: np.array([[p[0], 0, 1], [0, u[0], 0], [1, 1, 1]]) @ MATRIX.T @ list(u),
        lambda u, p: np.linalg.inv(np.eye(3) + MATRIX) @ np.tanh(u) + np.sin([u[0], 1, 2]),
        lambda u, p: u / np.linalg.norm(u) + np.linalg.norm(u, 1) + np.linalg.norm(u, np.inf),
        lambda u, p: u.std() + np.cross(u, ORDER) + np.einsum("ij,j->i", MATRIX, u),
        lambda u, p: np.angle(np.exp(1j * u).mean()) + np.polyval([1, p[0], 2], u),
        lambda u, p: np.sin(u[None, :] - u[:, None]).mean(axis=1) + np.convolve(u, [1, 2], "same"),
    ],
)
def test_linear_algebra_agrees_to_rounding(f):
    assert_agrees(f, rtol=1e-12)


def test_scipy_may_compute_constants():
    linalg = pytest.importorskip("scipy.linalg")
    assert_agrees(lambda u, p: linalg.expm(0.1 * MATRIX) @ u, rtol=1e-12)


def test_numba_functions_and_their_helpers():
    numba = pytest.importorskip("numba")

    @numba.njit
    def kick(x, k):
        return k * math.sin(2 * np.pi * x) if x > 0 else 0.0

    @numba.vectorize
    def fold(x):
        return x if x < 0.5 else 1 - x

    @numba.njit
    def f(u, p):
        out = np.zeros(len(u), dtype=numba.float64)
        for i in numba.prange(len(u)):
            out[i] = (u[i - 1] + kick(u[i], p[0])) % 1.0
        return fold(out)

    assert_agrees(f, rtol=1e-12)
    m = it.Map(numba.njit(lambda x: kick(x, 0.5)), x0=0.1)
    np.testing.assert_allclose(m([0.1]), [kick.py_func(0.1, 0.5)], rtol=1e-13)
