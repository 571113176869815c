"""Stable and unstable manifolds."""

import math

import numpy as np
import pytest
from scipy.spatial import KDTree

import iterata as it

henon = it.maps.henon
SQUARE = {"x": (-2, 2), "y": (-2, 2)}
SADDLE = (0.63, 0.19)


def images(map, points, steps=1):
    at = dict(zip(map.variables, points.T, strict=True))
    return it.orbit(map, at=at, steps=steps).states


def gap(points, curves):
    """The greatest distance from any of the points to the nearest vertex."""
    return KDTree(np.concatenate(curves)).query(points)[0].max()


@pytest.mark.parametrize(("stable", "unstable"), [(0.5, 2), (-0.5, -2), (0.97, 1.02), (1e-4, -300)])
def test_manifolds_that_are_known_exactly(stable, unstable):
    # A linear saddle in u and v, which come from x and y by one shear after another.
    map = it.Map(
        "v = y - x^2; u = x - sin(v)/2; U = s*u; V = l*v; x' = U + sin(V)/2; y' = V + x'^2",
        params={"s": stable, "l": unstable},
        x0=(0, 0),
    )
    found = it.manifolds(map, [0, 0], bounds={"x": (-1, 1), "y": (-1, 1.5)}, resolution=0.01)
    x, y = np.concatenate(found.stable).T
    assert y == pytest.approx(x**2, abs=1e-7)
    assert (x.min() <= -1, x.max() >= 1) == (True, True)
    x, y = np.concatenate(found.unstable).T
    assert x == pytest.approx(np.sin(y - x**2) / 2, abs=1e-7)
    assert (y.min() <= -1, y.max() >= 1.5) == (True, True)


@pytest.mark.parametrize("map", [henon, it.maps.lozi, it.maps.ikeda], ids=lambda map: map.name)
def test_the_unstable_manifold_fills_the_attractor(map):
    attractor = it.orbit(map, transient=100, steps=2000).states
    saddle = min(it.fixed_points(map), key=lambda cycle: gap(cycle.points, [attractor]))
    found = it.manifolds(map, saddle, length=40, resolution=0.004)
    size = np.ptp(list(found.bounds.values()), axis=1)
    distances = KDTree(np.concatenate(found.unstable) / size).query(attractor / size)[0]
    assert np.quantile(distances, 0.9) < 0.02  # a finite length misses the rarest corners
    steps = np.concatenate([np.diff(curve, axis=0) for curve in found.unstable]) / size
    assert np.linalg.norm(steps, axis=1).max() <= 0.004
    assert np.linalg.norm(steps, axis=1).sum() == pytest.approx(40, rel=0.01)
    orbits = images(map, np.concatenate(found.stable)[::20], 40)
    assert np.nanmin(np.abs(orbits - saddle.points).max(axis=-1), axis=1).max() < 2e-3
    assert found.settings["invertible"]


def test_the_stable_manifold_is_the_unstable_one_of_the_inverse():
    inverse = it.Map("x' = y/0.3; y' = x - 1 + 1.4*(y/0.3)^2", x0=(0, 0))
    ours = it.manifolds(henon, SADDLE, bounds=SQUARE, kind="stable", length=8)
    theirs = it.manifolds(inverse, SADDLE, bounds=SQUARE, kind="unstable", length=30)
    assert gap(np.concatenate(ours.stable), theirs.unstable) < 4 * 0.002
    assert not ours.unstable


def test_each_point_of_a_cycle_has_its_own_manifold():
    found = it.manifolds(henon, period=4, bounds=SQUARE, length=6)
    assert sorted(set(found.curve_saddle)) == [0, 1, 2, 3]
    curves = [
        curve
        for curve, saddle in zip(found.stable, found.curve_saddle[found.curve_stable], strict=True)
        if saddle == 1
    ]
    orbits = images(henon, np.concatenate(curves)[::10], 32)[:, ::4]
    assert np.nanmin(np.abs(orbits - found.saddles[1]).max(axis=-1), axis=1).max() < 2e-3


def test_manifolds_on_the_torus():
    found = it.manifolds(it.maps.cat, length=5)
    golden = (math.sqrt(5) - 1) / 2
    for curves, slope in ((found.unstable, golden), (found.stable, -1 / golden)):
        steps = np.concatenate([np.diff(curve, axis=0) for curve in curves])
        assert steps[:, 1] == pytest.approx(slope * steps[:, 0], abs=1e-9)
        assert np.linalg.norm(steps, axis=1).sum() == pytest.approx(5, rel=0.02)
    centred = it.manifolds(it.maps.standard, bounds={"p": (-math.pi, math.pi)}, length=3)
    assert centred.points[:, 1].min() < -1 < 1 < centred.points[:, 1].max() < math.pi + 0.02


def test_curves_break_where_the_map_jumps():
    map = it.Map("x' = 2*x; y' = y/2 + (1 if x > 0.5 else 0)", x0=(0, 0))
    found = it.manifolds(map, [0, 0], bounds={"x": (-1.9, 1.9), "y": (-2, 2)}, kind="unstable")
    assert sorted(set(curve[:, 1]).pop() for curve in found.unstable) == [0, 0, 1]
    assert all(np.ptp(curve[:, 1]) == 0 for curve in found.unstable)


@pytest.mark.filterwarnings("ignore:.*repelling")
def test_the_stable_set_of_a_noninvertible_map():
    # It is the vertical lines over the preimages of the logistic map's fixed point.
    map = it.Map("x' = 4*x*(1 - x); y' = y/2", x0=(0.3, 0.1))
    found = it.manifolds(map, [0.75, 0], bounds={"x": (0, 1), "y": (-1, 1)}, length=8)
    assert "not invertible" in repr(found)
    lines = {round(x, 6) for x in np.concatenate(found.stable)[:, 0]}
    assert lines >= {round(math.sin(math.pi * k / 12) ** 2, 6) for k in (1, 2, 4, 5)}
    assert all(
        np.isclose(images(map, np.array([[x, 0]]), 6)[0, -1, 0], 0.75, atol=1e-3) for x in lines
    )


def test_a_manifold_that_cannot_be_traced_does_not_cost_the_others():
    with pytest.warns(RuntimeWarning, match="multiplier of 0"):
        found = it.manifolds(it.maps.delayed_logistic, length=3)
    assert found.unstable
    assert not found.stable


def test_any_units_callbacks_and_threads():
    keywords = {"length": 3, "resolution": 0.02}
    plain = it.manifolds(henon, SADDLE, bounds=SQUARE, threads=1, **keywords)
    assert np.array_equal(
        plain.points, it.manifolds(henon, SADDLE, bounds=SQUARE, threads=2, **keywords).points
    )
    tiny = it.Map("x' = 1 - 1.4*x^2 + 1e20*y; y' = 0.3e-20*x", x0=(0.1, 1e-21))
    scaled = it.manifolds(
        tiny, (0.63, 0.19e-20), bounds={"x": (-2, 2), "y": (-2e-20, 2e-20)}, **keywords
    )
    assert gap(scaled.points * [1, 1e20], [plain.points]) < 0.05
    opaque = it.Map.from_callback(
        lambda u, p: [1 - 1.4 * u[0] ** 2 + u[1], 0.3 * u[0]], x0=(0.1, 0.1)
    )
    called = it.manifolds(opaque, SADDLE, bounds={"u0": (-2, 2), "u1": (-2, 2)}, **keywords)
    assert gap(called.points, [plain.points]) < 0.05


def test_a_wrap_inside_a_callback_is_refused_or_given_up():
    def standard(u, p):
        x, y, side = *u.tolist(), float(p[0])
        y = (y + 0.24 * side * math.sin(math.tau * x / side)) % side
        return [(x + y) % side, y]

    map = it.Map.from_callback(standard, x0=(0.1, 0.2), params={"side": 1})
    with pytest.raises(ValueError, match="u0 wraps without being an angle"):
        it.manifolds(map)
    with pytest.warns(RuntimeWarning, match="limit on the work"):
        it.manifolds(map.with_params(side=3), length=3, resolution=0.05)


def test_files_and_the_command(run):
    out = run(
        "manifolds henon --cycle 0.63,0.19 --length 2 -o m.nc -o m.json -o m.csv -o m.png"
    ).out
    found = it.manifolds(henon, SADDLE, length=2)
    assert out.strip() == found.summary()
    for name in ("m.nc", "m.json"):
        np.testing.assert_equal(it.load(name).stable, found.stable)
    table = np.genfromtxt("m.csv", delimiter=",", names=True)
    assert np.array_equal(table["x"], found.points[:, 0])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: it.manifolds(it.maps.logistic), "planar"),
        (lambda: it.manifolds(henon, period=3), "no saddle"),
        (lambda: it.manifolds(henon.with_params(a=0.2), [1.09, 0.33]), "not a saddle"),
        (lambda: it.manifolds(henon, [5, 5]), "not a cycle"),
        (lambda: it.manifolds(henon.with_params(b=0), kind="stable"), "no inverse"),
        (lambda: it.manifolds(henon, resolution=0), "resolution"),
        (lambda: it.manifolds(henon, SADDLE, bounds={"a": (0, 1)}), "bounds"),
    ],
)
def test_bad_arguments(call, words):
    with pytest.raises(ValueError, match=words):
        call()
