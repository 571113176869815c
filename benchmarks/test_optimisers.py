"""What an evaluation costs in the black hole, on 30-D Rosenbrock and one thread."""

import numpy as np
import pygmo
import pytest

import iterata as it

DIMENSION = 30
BOUNDS = [(-5, 10)] * DIMENSION  # as in pygmo
TEXT = " + ".join(f"100*(x{i + 1} - x{i}^2)^2 + (1 - x{i})^2" for i in range(DIMENSION - 1))


def rosenbrock(x):
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def black_hole(f, evaluations):
    return it.optimize.minimize(
        f, BOUNDS, "black_hole", max_evals=evaluations, seed=1, threads=1, progress=False
    ).nfev


def differential_evolution(evaluations, size=30):
    population = pygmo.population(pygmo.rosenbrock(DIMENSION), size, seed=1)
    algorithm = pygmo.algorithm(pygmo.de(gen=evaluations // size - 1, ftol=0, xtol=0, seed=1))
    return algorithm.evolve(population).problem.get_fevals()


@pytest.mark.parametrize("contender", ["iterata", "pygmo DE"])
@pytest.mark.parametrize("count", [600_000, 6_000_000], ids=["interpreted", "compiled"])
def test_native_objective(measure, count, contender):
    work = {
        "iterata": lambda: black_hole(TEXT, count),
        "pygmo DE": lambda: differential_evolution(count),
    }[contender]
    job = "Native objective, ns an evaluation"
    assert measure(job, f"Rosenbrock, {count:,} evaluations", contender, work, count / 1e9) == count


@pytest.mark.parametrize("contender", ["iterata", "bare loop"])
def test_python_objective(measure, contender):
    count = 30_000
    # Made beforehand, so that the loop pays for nothing but the calls.
    points = list(np.random.default_rng(1).uniform(-5, 10, (30, DIMENSION))) * (count // 30)

    def bare_loop():
        for x in points:
            rosenbrock(x)
        return len(points)

    work = {"iterata": lambda: black_hole(rosenbrock, count), "bare loop": bare_loop}[contender]
    job = "Python objective, ns an evaluation"
    assert measure(job, "Rosenbrock", contender, work, count / 1e9, 10) == count
