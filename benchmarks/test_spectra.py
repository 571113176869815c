"""Lyapunov charts and the spectrum of one long orbit, on one thread."""

import numba_peers
import numpy as np
import other_peers
import pytest
from cases import CASES

import iterata as it

CHARTS = "Lyapunov charts, ns a step"
STEPS = 2048
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)

PEERS = {
    "textbook numba": (numba_peers.textbook_spectra, 16),
    "batched JAX": (other_peers.jax_spectra, 32),
    "pynamicalsys": (other_peers.pynamicalsys_spectra, 8),
    "tuned numba": (numba_peers.tuned_spectra, 64),
}


def chart(case, side, map=None):
    map = map or case.map()
    return it.lyapunov(map, over=case.over(side), transient=0, steps=STEPS, threads=1)


@each_case
def test_chart(measure, case):
    map, side = case.map(), 64 if len(case.x0) > 3 else 256
    result = measure(
        CHARTS, case.name, "iterata", lambda: chart(case, side, map), side**2 * STEPS / 1e9
    )
    assert not result.escaped.any()


@pytest.mark.parametrize("peer", PEERS)
@each_case
def test_chart_by_peer(measure, case, peer):
    if peer == "tuned numba" and len(case.x0) != 2:
        pytest.skip("the tuned kernel is for planar maps")
    make, side = PEERS[peer]
    spectra, (a, b) = make(case), case.points(side)
    theirs = measure(
        CHARTS, case.name, peer, lambda: spectra(a, b, STEPS), side**2 * STEPS / 1e9, 3
    )
    ours = chart(case, side).exponents.reshape(theirs.shape)
    assert (
        np.median(np.abs(np.sort(theirs) - np.sort(ours))) < 0.05
    )  # chaotic orbits part, so it is statistical


@pytest.mark.parametrize("contender", ["iterata", "textbook numba"])
@each_case
def test_one_orbit(measure, case, contender):
    a, b = np.array([case.a[1] - 0.01]), np.array([case.b[1]])
    steps = 2_000_000 // len(case.x0)
    map = case.map().with_params(a=a[0], b=b[0])
    spectra = numba_peers.textbook_spectra(case)
    work = {
        "iterata": lambda: it.lyapunov(map, transient=0, steps=steps).exponents,
        "textbook numba": lambda: spectra(a, b, steps),
    }[contender]
    exponents = measure("One orbit's spectrum, ns a step", case.name, contender, work, steps / 1e9)
    assert np.isfinite(exponents).all()
