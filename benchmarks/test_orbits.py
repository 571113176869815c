"""Bifurcation diagrams and one long orbit, on one thread."""

import numba_peers
import numpy as np
import other_peers
import pytest
from cases import CASES

import iterata as it

TRANSIENT, STEPS = 1000, 200


@pytest.mark.parametrize("contender", ["iterata", "tuned numba", "pynamicalsys"])
@pytest.mark.parametrize("case", [c for c in CASES if len(c.x0) <= 2], ids=lambda case: case.name)
def test_diagram(measure, case, contender):
    points = 256 if contender == "pynamicalsys" else 8192
    a, b = np.linspace(*case.a, points), np.full(points, float(case.b[1]))
    map = case.map().with_params(b=b[0])
    tuned, system = numba_peers.tuned_diagram(case), other_peers.pynamicalsys_system(case)
    work = {
        "iterata": lambda: (
            it.bifurcation(map, over={"a": a}, transient=TRANSIENT, steps=STEPS, threads=1).values
        ),
        "tuned numba": lambda: tuned(a, b, TRANSIENT, STEPS),
        "pynamicalsys": lambda: system.bifurcation_diagram(
            case.x0, 0, a, TRANSIENT + STEPS, parameters=[b[0]], transient_time=TRANSIENT
        )[1],
    }[contender]
    units = points * (TRANSIENT + STEPS) / 1e9
    values = measure("Bifurcation diagrams, ns a step", case.name, contender, work, units, 40)
    assert values.size == points * STEPS
    assert np.isfinite(values).all()


@pytest.mark.parametrize("contender", ["iterata", "numba"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_one_orbit(measure, case, contender):
    a, b, steps = case.a[1] - 0.01, float(case.b[1]), 4_000_000 // len(case.x0)
    map, loop = case.map().with_params(a=a, b=b), numba_peers.long_orbit(case)
    work = {
        "iterata": lambda: it.orbit(map, steps=steps).states,
        "numba": lambda: loop(a, b, steps),
    }[contender]
    states = measure("One long orbit, ns a step", case.name, contender, work, steps / 1e9)
    np.testing.assert_allclose(states[1], map(case.x0))
