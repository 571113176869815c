"""The indicators over a grid of starts, against pynamicalsys's built-in maps, on one thread."""

import numba
import numpy as np
import pytest
from pynamicalsys import DiscreteDynamicalSystem
from scipy.spatial import KDTree

import iterata as it

JOB = "Indicators, µs a point of the grid"
K, STEPS = 1.5, 2000
HENON = [1.4, 0.3]
KICKED = "y' = mod(y + k/(2*pi)*sin(2*pi*x), 1)"
standard = it.Map(f"x' = mod(x + y', 1); {KICKED}", params={"k": K})
henon = it.maps.henon
torus = DiscreteDynamicalSystem(model="standard map")
plane = DiscreteDynamicalSystem(model="henon map")
numba.set_num_threads(1)


def starts(side, map):
    """The centres of a grid's cells: on the torus, or inside the basin of Hénon's attractor."""
    centres = (np.arange(side) + 0.5) / side
    centres = centres if map is standard else 0.3 * centres - 0.1
    return np.stack(np.meshgrid(centres, centres + 0.003, indexing="ij"), axis=-1).reshape(-1, 2)


@pytest.fixture(params=["iterata", "pynamicalsys"])
def race(request, measure):
    """Times one of the two. After the peer, gives both answers at the peer's starts."""

    def run(case, map, ours, theirs, side=128, whole=False):
        def sweep(points):
            return ours(map, at={"x": points[:, 0], "y": points[:, 1]}, transient=0, threads=1)

        if request.param == "iterata":
            points = starts(side, map)
            return None, measure(JOB, case, "iterata", lambda: sweep(points), len(points) / 1e6, 3)
        points = starts(side if whole else 12, map)

        def work():
            return theirs(points) if whole else np.array([theirs(u) for u in points])

        return measure(JOB, case, "pynamicalsys", work, len(points) / 1e6, 2), sweep(points)

    return run


def test_history(race):
    times = np.unique(np.geomspace(1, STEPS, 50).round().astype(int))
    theirs, ours = race(
        "Lyapunov history",
        henon,
        lambda map, **k: it.lyapunov_history(map, times=times, steps=STEPS, **k).exponents,
        lambda u: plane.lyapunov(u, STEPS, HENON, "ER", return_history=True, sample_times=times),
    )
    assert ours[:, -1].mean(axis=0) == pytest.approx([0.419, -1.623], abs=0.005)
    assert theirs is None or np.abs(theirs[:, -1] - ours[:, -1]).mean() < 0.02


def test_finite_time(race):
    theirs, ours = race(
        "finite-time exponents",
        henon,
        lambda map, **k: it.finite_time_exponents(map, 100, steps=STEPS, **k).exponents,
        lambda u: plane.finite_time_lyapunov(u, STEPS, 100, HENON, transient_time=0),
    )
    assert ours[..., 0].mean() == pytest.approx(0.419, abs=0.005)
    assert theirs is None or theirs[..., 0].std() == pytest.approx(ours[..., 0].std(), rel=0.1)


def test_covariant_vectors(race):
    theirs, ours = race(
        "covariant vectors and angles",
        henon,
        lambda map, **k: it.covariant_vectors(map, steps=500, settle=100, **k).angles[..., 0],
        lambda u: plane.CLV_angles(u, 500, HENON, pairs=[(0, 1)], tail_time=100)[0][:500, 0],
        side=48,
    )
    assert np.isfinite(ours).all()
    # Where both have converged, and before rounding parts the orbits.
    assert theirs is None or np.median(np.abs(theirs - ours)[:, 15:30]) < 1e-6


@pytest.mark.parametrize("index", ["SALI", "GALI"])
def test_alignment(race, index):
    analysis, count = (it.sali, ()) if index == "SALI" else (it.gali, (2,))
    theirs, ours = race(
        index,
        standard,
        lambda map, **k: analysis(map, steps=STEPS, **k).aligned,
        lambda u: getattr(torus, index)(u, STEPS, *count, parameters=K, tol=1e-12),
    )
    assert 0.3 < ours.mean() < 0.9
    assert theirs is None or np.mean((theirs.ravel() <= 1e-12) == ours) > 0.95


def test_rotation_number(race):
    theirs, ours = race(
        "rotation number",
        standard,
        lambda map, **k: it.rotation_number(map, steps=STEPS, **k),
        lambda u: torus.rotation_number(u, STEPS, K),
    )
    regular = (ours.digits > 8) & (ours.value > 0.01)  # the peer has 1/2 for the main island's 0
    assert regular.any()
    assert theirs is None or np.abs(theirs - ours.value)[regular].max() < 2e-3


def test_birkhoff_average(race):
    theirs, ours = race(
        "Birkhoff digits",
        standard,
        lambda map, **k: it.birkhoff_average(map, "cos(2*pi*x)", steps=STEPS, **k).error,
        lambda u: torus.dig(u, STEPS, K),
    )
    assert np.any(ours < 1e-8)
    assert theirs is None or np.mean((theirs > 5) == (ours < 1e-5)) > 0.95


def test_escape_times(race):
    hole = {"x": (0.05, 0.15), "y": (0.05, 0.15)}
    theirs, ours = race(
        "escape times",
        standard,
        lambda map, **k: it.escape_times(map, holes=hole, steps=STEPS, **k).steps,
        lambda u: torus.escape_analysis(u, STEPS, np.array([[0.1, 0.1]]), K, hole_size=0.1)[1],
    )
    soon = (ours > 0) & (ours < 40)
    assert soon.any()
    assert theirs is None or np.array_equal(theirs[soon], ours[soon])


def test_displacement(race):
    cylinder = DiscreteDynamicalSystem(model="unbounded standard map")
    times = np.array([1, 10, 100, STEPS])
    theirs, ours = race(
        "mean squared displacement",
        standard,
        lambda map, **k: it.mean_squared_displacement(map, times=times, steps=STEPS, **k)["y"],
        lambda points: cylinder.mean_squared_displacement(points, STEPS, K, times),
        side=48,
        whole=True,
    )
    assert np.all(np.diff(ours) > 0)
    assert theirs is None or theirs == pytest.approx(ours, rel=0.15)


@pytest.mark.parametrize("contender", ["iterata", "pynamicalsys"])
def test_unstable_manifold(measure, contender):
    """The peer does not refine, so it gets the fewest seeds that leave no gap above ours."""
    saddle = it.fixed_points(henon)[1].points[0]
    bounds, resolution, turns = {"x": (-1.5, 1.5), "y": (-1.5, 1.5)}, 0.002, 22

    def theirs(seeds):
        branches = plane.manifold(saddle, 1, HENON, n_points=seeds, iter_time=turns)
        return np.concatenate([branch.reshape(-1, 2) for branch in branches])

    def ours():
        keywords = {"bounds": bounds, "resolution": resolution, "threads": 1}
        return it.manifolds(henon, saddle, kind="unstable", length=20, **keywords).points

    curve, seeds = ours(), 16
    while KDTree(theirs(seeds)).query(curve)[0].max() > 3 * resolution / 2:
        seeds *= 2
        assert seeds < 1e6
    work = ours if contender == "iterata" else lambda: theirs(seeds)
    measure("Hénon's unstable manifold, ms", "length 20", contender, work, 1e-3, 3)
