"""The contenders of the BBOB study. Each minimises `f` on [-5, 5]^dimension.

Each imports its own package, because mealpy's pins need an environment apart.
"""

from functools import partial

import numpy as np


def iterata(method, f, dimension, budget, seed, **options):
    from iterata.optimize import minimize

    minimize(f, [(-5, 5)] * dimension, method, max_evals=budget, seed=seed, **options)


def pycma(f, dimension, budget, seed):
    """Active CMA-ES with IPOP restarts, from the start and step size usual on BBOB."""
    import cma

    random = np.random.default_rng(seed)
    options = {"bounds": [-5, 5], "seed": seed, "verbose": -9}
    cma.fmin2(f, lambda: random.uniform(-4, 4, dimension), 2, options, restarts=9)


def scipy_de(f, dimension, budget, seed):
    """The defaults, but for the tolerance, which would stop it far short of the targets."""
    from scipy.optimize import differential_evolution

    differential_evolution(f, [(-5, 5)] * dimension, tol=1e-13, seed=seed)


class PygmoProblem:
    def __init__(self, f, dimension):
        self.f, self.dimension = f, dimension

    def fitness(self, x):
        return [self.f(x)]

    def get_bounds(self):
        return [-5] * self.dimension, [5] * self.dimension


def pygmo(name, f, dimension, budget, seed):
    import pygmo

    algorithm = getattr(pygmo, name)(gen=budget, ftol=1e-11, xtol=1e-11, seed=seed)
    population = pygmo.population(PygmoProblem(f, dimension), 30, seed=seed)
    pygmo.algorithm(algorithm).evolve(population)


def mealpy(f, dimension, budget, seed):
    """L-SHADE, whose schedule is in epochs."""
    from mealpy import SHADE, FloatVar

    bounds = FloatVar(lb=[-5] * dimension, ub=[5] * dimension)
    problem = {"obj_func": f, "bounds": bounds, "minmax": "min", "log_to": None}
    SHADE.L_SHADE(epoch=max(1, budget // 50), pop_size=50).solve(problem, seed=seed)


def random_search(f, dimension, budget, seed):
    for x in np.random.default_rng(seed).uniform(-5, 5, (budget, dimension)):
        f(x)


CONTENDERS = {
    "hbmo": partial(iterata, "hbmo"),
    "ehbmo": partial(iterata, "ehbmo"),
    "hbmo_no_mating": partial(iterata, "hbmo", broods=0),
    "hbmo_no_workers": partial(iterata, "hbmo", workers=[]),
    "hbmo_cma": partial(iterata, "hbmo", workers=["cma"]),
    "hbmo_lbfgs": partial(iterata, "hbmo", workers=["lbfgs"]),
    "hbmo_coordinate": partial(iterata, "hbmo", workers=["coordinate"]),
    "black_hole": partial(iterata, "black_hole"),
    "textbook_hbmo": partial(iterata, "textbook_hbmo"),
    "textbook_ehbmo": partial(iterata, "textbook_ehbmo"),
    "textbook_black_hole": partial(iterata, "textbook_black_hole"),
    "random_search": random_search,
    "pycma": pycma,
    "scipy_de": scipy_de,
    "pygmo_de": partial(pygmo, "de"),
    "pygmo_sade": partial(pygmo, "sade"),
    "mealpy_lshade": mealpy,
}
