"""Plots of cycles, continuations, curves, basins and controllers."""

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot as plt
from matplotlib.colors import to_hex
from pytest import approx  # noqa: PT013

import iterata as it
from iterata.plot import palette

matplotlib.use("Agg")

HENON, LOGISTIC = it.maps.henon, it.maps.logistic


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def words(ax):
    return [text.get_text().replace("\n", " ") for text in ax.get_legend().get_texts()]


def drawn(ax, colour):
    """The points of the lines of one colour, as a row of x and a row of y."""
    points = np.concatenate([line.get_xydata() for line in ax.lines if line.get_color() == colour])
    return points[~np.isnan(points).any(axis=1)].T


def colour_at(ax, *point):
    ax.figure.canvas.draw()
    i, j = ax.transData.transform(point).astype(int)
    return to_hex(np.asarray(ax.figure.canvas.buffer_rgba())[::-1][j, i, :3] / 255)


def test_a_branch_changes_style_at_its_event():
    ax = it.follow(LOGISTIC, "r", (2.5, 3.4), max_period=1).plot()
    for colour, ends in (palette.STABLE, (2.5, 3)), (palette.UNSTABLE, (3, 3.4)):
        r, x = drawn(ax, colour)
        assert (r.min(), r.max()) == approx(ends)
        assert x == approx(1 - 1 / r)
    assert drawn(ax, "white").ravel() == approx([3, 2 / 3])
    assert words(ax) == ["attractor", "stable", "unstable", "flip"]


def test_a_branch_that_blows_up_does_not_flatten_the_rest():
    ax = it.follow(HENON, "a", (0.3, -0.3)).plot(variable="y", diagram=False)
    assert not ax.images
    assert 0.3 * 0.7 / 0.245 < ax.get_ylim()[1] < 3


def test_a_subcritical_branch_is_in_view():
    ax = it.follow(it.Map("x' = -r*x - x^3"), "r", (0.5, 1.2), 0).plot()
    assert ax.get_ylim() == approx((-(0.5**0.5), 0.5**0.5), rel=0.15)


def test_an_angle_is_not_joined_across_the_wrap():
    ax = it.follow(it.maps.circle.with_params(K=0.8), "Omega", (-0.1, 0.3)).plot(diagram=False)
    assert np.ptp(drawn(ax, palette.STABLE)[1]) > 0.9
    assert np.nanmax(np.abs(np.concatenate([np.diff(line.get_ydata()) for line in ax.lines]))) < 0.1


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_curves_join_a_chart(order):
    ax = it.classify(HENON, over={name: np.linspace(0, 0.4, 5) for name in order}).plot()
    limits, own = ax.axis(), words(ax)
    for event in it.follow(HENON, "a", (0, 1), max_period=2).events:
        assert it.follow_curve(HENON, event, "b", (-0.5, 0.5)).plot(ax) is ax
    first = dict(zip(order, ax.lines[0].get_data(), strict=True))
    assert first["a"] == approx(0.75 * (1 - first["b"]) ** 2)
    assert (ax.axis(), words(ax)) == (limits, [*own, "flip, period 1, 2"])


def test_a_curve_makes_its_own_chart():
    map = it.Map("x' = 1 + (a + b)*(x - 1) + (x - 1)^3", {"b": 0}, 1.1)
    curve = it.follow_curve(map, it.follow(map, "a", (0, -1.2)).events[0], "b", (-0.2, 0.2))
    ax = curve.plot()
    assert [colour_at(ax, a, 0) for a in (-0.9, -1.1)] == list(palette.PERIODS[:2])
    assert not curve.plot(chart=False).images
    with pytest.raises(ValueError, match="the axes show x"):
        curve.plot(it.classify(map.with_params(a=0), over={"x": [0, 1]}).plot())


def test_basins():
    map = it.Map("x' = tanh(2*x); y' = y^2")
    ax = it.basins(map, {"x": np.linspace(-2, 2, 40), "y": np.linspace(-0.475, 1.475, 40)}).plot()
    points = [(-1.5, 0.5), (1.5, 0.5), (1, 1.3), (0.9575, 0)]
    expected = [*palette.BASINS[:2], palette.REGIMES[it.Regime.ESCAPED], "#ffffff"]
    assert [colour_at(ax, *point) for point in points] == expected
    assert words(ax)[:3] == ["0: period 1 (37.5%)", "1: period 1 (37.5%)", "escaped (25%)"]


def test_many_basins_along_a_line():
    ax = it.basins(it.Map("x' = x - sin(x)/2"), {"x": np.linspace(-59, 59, 500)}).plot()
    colours = [colour_at(ax, 2 * np.pi * k, 0.2) for k in range(-9, 10, 3)]
    assert colours == [palette.BASINS[i % 12] for i in range(0, 19, 3)]
    assert words(ax)[5].startswith("14 more")


def test_cycles_by_kind():
    ax = it.fixed_points(LOGISTIC.with_params(r=2.5)).plot()
    assert words(ax) == ["attractor", "1 sink of period 1", "1 source of period 1"]
    assert (colour_at(ax, 0.6, 0.6), colour_at(ax, 0, 0)) == (palette.STABLE, "#ffffff")
    y, x = drawn(it.fixed_points(HENON).plot(variables=["y", "x"]), palette.UNSTABLE)
    assert (x, y) == (approx(np.sort(np.roots([1.4, 0.7, -1]))), approx(0.3 * x))
    assert "continuum" in words(it.fixed_points(it.Map("x' = x; y' = y/2", x0=(1, 1))).plot())[-1]


@pytest.mark.parametrize("options", [{}, {"cap": 0.01}, {"gain": 0.7}, {"method": "cancel"}])
def test_an_orbit_is_free_and_then_held(options):
    fixed = 1 - 1 / 3.8
    ax = it.stabilize(LOGISTIC.with_params(r=3.8), fixed, **options).plot(before=30)
    (_, off), (_, on) = drawn(ax, palette.UNSTABLE), drawn(ax, palette.STABLE)
    assert len(off) == 31
    assert off[1:] == approx(3.8 * off[:-1] * (1 - off[:-1]))
    assert (on[0], on[-1]) == (off[-1], approx(fixed, abs=1e-3))


def test_an_orbit_that_never_comes_near_is_restarted():
    ax = it.stabilize(it.Map("x' = 2*x + x^2", x0=1), 0).plot()
    assert "control on, restarted near the cycle" in words(ax)
    assert drawn(ax, palette.STABLE)[1, -1] == approx(0)
