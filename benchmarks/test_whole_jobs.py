"""Whole charts of regimes, threads, and the wait for a first answer."""

import subprocess
import sys

import numpy as np
import pytest
from cases import CASES

import iterata as it

# Each map's axes, and the points along each.
CHARTS = {
    "henon": ({"a": (0, 1.5), "b": (-0.5, 0.5)}, 1000),
    "ricker_s": ({"s": (1, 40), "phi": (0.5, 2)}, 1000),
    "nf2": ({"tL": (-1, 3), "tR": (-0.2, 1)}, 300),
    "nf3": ({"dr": (-1.05, -0.85), "tr": (0.5, 1)}, 200),
    "beddington": ({"r": (0.1, 3), "K": (1, 25)}, 200),
    "circle": ({"Omega": (0, 1), "K": (0, 2)}, 300),
}

FIRST_ANSWERS = {
    "iterata": """
import iterata as it
map = it.Map("x' = y; y' = -b*x + a*y - y^3", params={"a": 2.75, "b": 0.2}, x0=(0.1, 0.1))
print(it.lyapunov(map, transient=0, steps=100_000).exponents[0])
""",
    "pynamicalsys": """
import numba, numpy as np
from pynamicalsys import DiscreteDynamicalSystem
f = numba.njit(lambda u, p: np.array([u[1], -p[1]*u[0] + p[0]*u[1] - u[1]**3]))
j = numba.njit(lambda u, p, *_: np.array([[0.0, 1.0], [-p[1], p[0] - 3*u[1]**2]]))
system = DiscreteDynamicalSystem(mapping=f, jacobian=j, system_dimension=2, number_of_parameters=2)
print(system.lyapunov([0.1, 0.1], 100_000, parameters=[2.75, 0.2])[0])
""",
}


@pytest.mark.parametrize("threads", [2, 1])
@pytest.mark.parametrize("name", CHARTS)
def test_regime_chart(measure, name, threads):
    map, (axes, side) = getattr(it.maps, name), CHARTS[name]
    over = {key: np.linspace(*ends, side) for key, ends in axes.items()}
    chart = measure(
        "Charts of regimes on two threads, seconds",
        f"{name}, {side} x {side}",
        "iterata" if threads == 2 else "one thread",
        lambda: it.classify(map, over=over, threads=threads),
        1,
        rounds=2,
    )
    assert chart.fractions().get(it.Regime.UNDECIDED, 0) < 0.05


@pytest.mark.parametrize("threads", [2, 1])
@pytest.mark.parametrize("case", CASES[1:3], ids=lambda case: case.name)
def test_spectra_on_threads(measure, case, threads):
    map = case.map()
    spectrum = measure(
        "1000 x 1000 Lyapunov charts of 1,000 + 2,000 steps on two threads, seconds",
        case.name,
        "iterata" if threads == 2 else "one thread",
        lambda: it.lyapunov(map, over=case.over(1000), steps=2000, threads=threads),
        1,
        rounds=3,
    )
    assert not spectrum.escaped.any()


@pytest.mark.parametrize("contender", FIRST_ANSWERS)
def test_first_answer(measure, contender):
    printed = measure(
        "From process start to a new map's spectrum, seconds",
        "cubic",
        contender,
        lambda: subprocess.check_output([sys.executable, "-c", FIRST_ANSWERS[contender]]),
        1,
        rounds=3,
    )
    assert 0.4 < float(printed) < 0.8
