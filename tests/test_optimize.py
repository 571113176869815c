"""What the optimisers find, and the cases that other tools get wrong."""

import math
import random

import numpy as np
import pytest

from iterata.optimize import METHODS, WORKERS, Optimizer, minimize

DEFAULTS = ("hbmo", "ehbmo", "black_hole")
CUBE = [(-5, 5)] * 5
CENTRE = np.array([1.0, -2.0, 0.5, 3.0, -1.5])


def bowl(points):
    return ((points - CENTRE) ** 2).sum(axis=-1)


def rastrigin(points):
    offsets = points - CENTRE
    return (offsets**2 + 10 * (1 - np.cos(2 * np.pi * offsets))).sum(axis=-1)


def rosenbrock(points):
    x, y = points[..., :-1], points[..., 1:]
    return (100 * (y - x**2) ** 2 + (1 - x) ** 2).sum(axis=-1)


def tilted_ellipsoid(points):
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(5, 5)))[0]
    return ((points - CENTRE) @ rotation) ** 2 @ np.logspace(0, 6, 5)


def search(f, bounds=CUBE, method="hbmo", seed=0, **keywords):
    return minimize(f, bounds, method, seed=seed, vectorized=True, **keywords)


@pytest.mark.parametrize("method", ["hbmo", "ehbmo"])
@pytest.mark.parametrize("f", [rastrigin, rosenbrock, tilted_ellipsoid])
def test_bees_solve_hard_functions(method, f):
    for seed in range(3):
        assert search(f, method=method, seed=seed, target=1e-10).success


@pytest.mark.parametrize(
    ("worker", "f"),
    [("cma", tilted_ellipsoid), ("lbfgs", rosenbrock), ("coordinate", rastrigin)],
)
def test_each_worker_solves_its_own_kind(worker, f):
    result = search(f, workers=[worker], target=1e-10)
    assert result.success
    assert list(result.workers) == [worker]
    assert result.workers[worker]["evaluations"] > result.nfev / 2


def test_cma_in_many_dimensions_learns_the_scales():
    scales = np.logspace(0, 4, 201)
    result = search(lambda x: x**2 @ scales, [(-1, 2)] * 201, workers="cma", max_evals=50_000)
    assert result.fun < 1e-6 * result.history.values[0]


@pytest.mark.parametrize("method", DEFAULTS)
@pytest.mark.parametrize(
    ("scale", "shift"), [(1, 0), (1, -1000), (1, -20), (1, 1e6), (1e-6, 0), (1e100, 0), (1e-100, 0)]
)
def test_the_units_of_the_objective_do_not_matter(method, scale, shift):
    result = search(lambda x: scale * rastrigin(x) + shift, method=method)
    assert rastrigin(result.x) < 1e-6


@pytest.mark.parametrize("method", DEFAULTS)
@pytest.mark.parametrize("size", [0.001, 1000, np.logspace(-6, 6, 5)])
def test_the_units_of_the_box_do_not_matter(method, size):
    bounds = np.array(CUBE) * np.reshape(size, (-1, 1))
    assert search(lambda x: rastrigin(x / size), bounds, method).fun < 1e-6


@pytest.mark.parametrize("method", DEFAULTS)
@pytest.mark.parametrize("place", [0, 4.9, -5])
def test_a_corner_is_as_easy_as_the_centre(method, place):
    assert search(lambda x: ((x - place) ** 2).sum(axis=1), method=method).fun < 1e-10


@pytest.mark.parametrize("worker", ["cma", "lbfgs", "coordinate"])
def test_a_minimum_against_a_wall(worker):
    # With x held at 0.5, the best y is 0.25 and the value is (1 - 0.5)^2.
    result = search(rosenbrock, [(-2, 0.5), (-2, 2)], workers=worker)
    assert result.fun == pytest.approx(0.25, abs=1e-9)


@pytest.mark.parametrize("method", METHODS)
def test_a_flat_objective(method):
    result = search(lambda x: np.zeros(len(x)), method=method, max_evals=3000)
    assert (result.fun, result.nfev, result.success) == (0, 3000, True)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_values_that_are_not_finite_rank_last(method, bad):
    def holed(points):
        assert np.isfinite(points).all()
        return np.where((points[:, 0] < 0.9) | (points[:, 1] > -1), bad, bowl(points))

    result = search(holed, method=method)
    assert result.fun == holed(result.x[None])[0]
    assert 0 <= result.fun < (1e-8 if method in DEFAULTS else 50)


@pytest.mark.parametrize("method", METHODS)
def test_nan_everywhere_is_a_failure(method):
    result = search(lambda x: np.full(len(x), np.nan), method=method, max_evals=2000)
    assert (result.success, result.fun) == (False, math.inf)
    assert "not finite" in result.message
    assert np.isfinite(result.x).all()


@pytest.mark.parametrize(
    "keywords",
    [{"method": method} for method in METHODS]
    + [{"workers": worker} for worker in (*WORKERS, [])]
    + [{"broods": 0}, {"broods": 0, "workers": []}]
    + [{"method": "ehbmo", "queens": 1, "drones": 2, "broods": 1, "spermatheca": 1}]
    + [{"method": "textbook_black_hole", "stars": 2}],
    ids=str,
)
@pytest.mark.parametrize("budget", [1, 57, 1501])
def test_budget_and_bounds_are_never_exceeded(keywords, budget):
    bounds = np.array([(0.1, 0.3), (-1e-9, 7e-9), (2, 2), (1e6, 1e6 + 0.7)])
    seen = []

    def slope(points):
        seen.extend(points)
        return points @ [-1, 1e8, 1, -1]

    assert search(slope, bounds, max_evals=budget, **keywords).nfev == len(seen) == budget
    assert (seen >= bounds[:, 0]).all()
    assert (seen <= bounds[:, 1]).all()


@pytest.mark.parametrize("method", METHODS)
def test_the_smallest_boxes(method):
    point = minimize(np.sum, [(2, 2), (3, 3)], method)
    assert (point.x.tolist(), point.fun, point.nfev) == ([2, 3], 5, 1)
    assert minimize("(x - 1)^2", [(-3, 3)], method, seed=0).x == pytest.approx([1], abs=0.05)


@pytest.mark.parametrize("method", METHODS)
def test_the_seed_alone_fixes_the_result(method):
    states = random.getstate(), np.random.get_state()[1].tolist()
    first = search(rastrigin, method=method, seed=None, max_evals=600, threads=1)
    again = search(rastrigin, method=method, seed=first.seed, max_evals=600, threads=3)
    other = search(rastrigin, method=method, seed=first.seed + 1, max_evals=600)
    assert first.x.tolist() == again.x.tolist()
    assert first.history.values.tolist() == again.history.values.tolist()
    assert first.history.values.tolist() != other.history.values.tolist()
    assert states == (random.getstate(), np.random.get_state()[1].tolist())


def test_a_textbook_star_moves_straight_toward_the_black_hole():
    optimizer = Optimizer(CUBE, "textbook_black_hole", seed=0, stars=6)
    before = optimizer.ask()
    optimizer.tell([5, 4, 3, 2, 1, 0])
    shares = (optimizer.ask() - before[:5]) / (before[5] - before[:5])
    np.testing.assert_allclose(shares, shares[:, :1].repeat(5, axis=1))
    assert ((shares > 0) & (shares < 1)).all()


def test_the_textbook_horizon_depends_on_the_units():
    # R is about 1/30: the whole of a small box is inside it, and with a negative R nothing is.
    def late_spread(size, values):
        optimizer = Optimizer([(0, size)] * 2, "textbook_black_hole", seed=0)
        for _ in range(100):
            optimizer.tell(values[: len(optimizer.ask())])
        return optimizer.ask().std(axis=0).max() / size

    assert late_spread(0.001, np.ones(30)) > 0.05
    assert late_spread(0.001, np.r_[-1.0, np.ones(29)]) < 1e-9


@pytest.mark.parametrize(("method", "broods"), [("textbook_hbmo", 0), ("hbmo", 20)])
def test_only_a_textbook_queen_refuses_drones_for_their_units(method, broods):
    optimizer = Optimizer(CUBE, method, seed=0, workers=[])
    optimizer.tell(1e6 * np.arange(33))
    assert len(optimizer.ask()) == (broods or 30)  # or else new drones, straight away


def test_broods_lie_between_their_parents():
    optimizer = Optimizer(CUBE, "textbook_hbmo", seed=0, queens=1, drones=2)
    queen, drone, _ = optimizer.ask()
    optimizer.tell([0, 0, 1e6])
    shares = (optimizer.ask() - queen) / (drone - queen)
    assert ((shares > 0) & (shares < 1)).all()
    assert len(np.unique(shares.round(9))) == shares.size
