"""Cycles against multi-start SciPy, and basins against a numba loop that is told the attractors."""

from collections import Counter

import numpy as np
import pytest
from numba_peers import njit
from scipy.optimize import root

import iterata as it

PERIOD, COUNT = 12, 19


def single_shooting(start):
    def gap(z):
        x, y = z
        for _ in range(PERIOD):
            x, y = 1 - 1.4 * x * x + y, 0.3 * x
        return x - z[0], y - z[1]

    found = root(gap, start.uniform((-1.5, -0.45), (1.5, 0.45)))
    xs = [found.x[1] / 0.3, found.x[0]]
    for _ in range(PERIOD - 1):
        xs.append(1 - 1.4 * xs[-1] ** 2 + 0.3 * xs[-2])
    return np.array(xs[1:]), np.abs(found.fun).max()


def multiple_shooting(start):
    ahead, behind = np.roll(np.eye(PERIOD), 1, axis=1), np.roll(np.eye(PERIOD), -1, axis=1)
    linear = 0.3 * behind - ahead
    found = root(
        lambda x: (1 - 1.4 * x * x + linear @ x, linear - np.diag(2.8 * x)),
        start.uniform(-1.5, 1.5, PERIOD),
        jac=True,
    )
    return found.x, np.abs(found.fun).max()


def multi_start(shoot, seed, told):
    """If `told` the count, it stops at the 19th. Otherwise it stops by iterata's rule."""
    start, hits = np.random.default_rng(seed), Counter()
    starts = last_discovery = 0
    with np.errstate(all="ignore"):
        while len(hits) < COUNT or not (told or is_enough(starts, last_discovery, hits)):
            xs, residual = shoot(start)
            starts += 1
            if residual < 1e-8 and all(np.abs(xs - np.roll(xs, n)).max() > 1e-5 for n in (4, 6)):
                key = round(float(xs.sum()), 4)
                last_discovery = last_discovery if key in hits else starts
                hits[key] += 1
    return sorted(hits)


def is_enough(starts, last_discovery, hits):
    return starts >= max(300, (8 if 1 in hits.values() else 3) * last_discovery)


def ours(seed):
    cycles = it.cycles(it.maps.henon, PERIOD, {"x": (-2, 2), "y": (-2, 2)}, threads=1)
    return sorted(cycle.points[:, 0].sum() for cycle in cycles)


SEARCHES = {
    "iterata": ours,
    "SciPy on f^12": lambda seed: multi_start(single_shooting, seed, False),
    "the same, told the count": lambda seed: multi_start(single_shooting, seed, True),
    "SciPy, multiple shooting, told the count": lambda seed: multi_start(
        multiple_shooting, seed, True
    ),
}


@pytest.mark.parametrize("contender", SEARCHES)
def test_cycles(measure, contender):
    def work():
        return [SEARCHES[contender](seed) for seed in range(8)]

    sums = measure("The 19 cycles of period 12, seconds", "henon", contender, work, 8, rounds=2)
    assert sums[0] == pytest.approx(ours(0), abs=1e-3)


def newton(x, y):
    xx, yy = x * x - y * y, 2 * x * y
    share = 1 / (3 * (xx * xx + yy * yy))
    return 2 / 3 * x + xx * share, 2 / 3 * y - yy * share


def holmes(x, y):
    return y, -0.2 * x + 2.0 * y - y * y * y


def henon(x, y):
    return 1 - 1.05 * x * x + y, 0.3 * x


BASINS = {"newton": newton, "holmes": holmes, "henon": henon}


def told_the_attractors(step):
    step = njit(step)

    @njit
    def label(xs, ys, points, owners):
        labels = np.full((len(xs), len(ys)), -2, np.int32)
        for i in range(len(xs)):
            for j in range(len(ys)):
                x, y, found = xs[i], ys[j], -2
                for _ in range(100_000):
                    x, y = step(x, y)
                    if not abs(x) + abs(y) < 1e12:
                        found = -1
                    for k in range(len(points)):
                        if abs(x - points[k, 0]) + abs(y - points[k, 1]) < 1e-3:
                            found = owners[k]
                    if found != -2:
                        break
                labels[i, j] = found
        return labels

    return label


@pytest.mark.parametrize("contender", ["iterata", "numba"])
@pytest.mark.parametrize("name", BASINS)
def test_basins(measure, name, contender):
    map, axis = it.Map(BASINS[name]), np.linspace(-2, 2, 1000)
    known = it.basins(map, {"x": axis, "y": axis})
    loop = told_the_attractors(BASINS[name])
    work = {
        "iterata": lambda: it.basins(map, {"x": axis, "y": axis}, threads=1).labels,
        "numba": lambda: loop(axis, axis, known.sample_points, known.sample_attractor),
    }[contender]
    labels = measure("Basins on a 1000 x 1000 grid, seconds", name, contender, work, 1)
    assert (labels == known.labels).mean() > 0.9999
