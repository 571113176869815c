"""Fixed points and cycles."""

import math

import mpmath
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import iterata as it

HENON = it.maps.henon
SQUARE = {"x": (-2, 2), "y": (-2, 2)}


def primitive_necklaces(period, count):
    """The cycles of that least period, if `count(n)` points have a period that divides n."""
    shorter = sum(n * primitive_necklaces(n, count) for n in range(1, period) if period % n == 0)
    return (count(period) - shorter) // period


def nearest(found, point):
    return min(found, key=lambda cycle: np.abs(cycle.points[0] - point).max())


# From 11 on, the counts are those of Biham and Wenzel (1989) and of Galias (2001).
@pytest.mark.parametrize(
    ("period", "count"),
    list(enumerate([2, 1, 0, 1, 0, 2, 4, 7, 6, 10, 14, 19, 32, 44, 72, 102], 1)),
)
def test_the_cycles_of_henon(period, count):
    found = it.cycles(HENON, period, SQUARE)
    assert len(found) == len(it.cycles(HENON, period)) == count
    for cycle in found:
        images = np.array([HENON(point) for point in cycle.points])
        assert images == approx(np.roll(cycle.points, -1, axis=0), abs=1e-13)
        assert np.prod(cycle.multipliers) == approx((-0.3) ** period, rel=1e-9)


def test_the_saddle_of_henon():
    saddle = it.fixed_points(HENON)[1]
    assert saddle.points[0, 0] == approx(0.6313544770895, abs=1e-12)
    assert saddle.multipliers == approx([-1.92373886, 0.15594632], abs=1e-8)
    assert (saddle.kind, saddle.itinerary, saddle.continuum) == ("saddle", "", 0)


@pytest.mark.parametrize(
    ("text", "x0", "period", "count"),
    [
        ("x' = 4*x*(1 - x)", 0.3, 1, lambda n: 2**n),
        ("x' = 4*x*(1 - x)", 0.3, 11, lambda n: 2**n),
        ("x' = 4.5*x*(1 - x)", 0.3, 8, lambda n: 2**n),
        ("x' = 2*min(x, 1 - x)", 0.3, 9, lambda n: 2**n),
        ("x' = mod(3*x, 1)", 0.3, 1, lambda n: 3**n - 1),
        ("x' = mod(3*x, 1)", 0.3, 6, lambda n: 3**n - 1),
        ("x' = 1 - 6*x^2 + y; y' = 0.3*x", (0, 0), 9, lambda n: 2**n),
        ("x' = 1 - 3*abs(x) + y; y' = 0.3*x", (0, 0), 8, lambda n: 2**n),
        (
            "x' = mod(2*x + y, 1); y' = mod(x + y, 1)",
            (0.1, 0.2),
            6,
            lambda n: round(2.618034**n + 0.381966**n) - 2,
        ),
    ],
)
def test_full_shifts_have_every_cycle(text, x0, period, count):
    assert len(it.cycles(it.Map(text, x0=x0), period)) == primitive_necklaces(period, count)


def test_long_unstable_cycles_converge():
    with pytest.warns(RuntimeWarning, match="limit of 5"):
        found = it.cycles(it.maps.logistic.with_params(r=4), 200, limit=5)
    assert found.truncated
    assert [abs(cycle.multipliers[0]) for cycle in found] == approx([2.0**200] * 5, rel=1e-6)


def test_only_admissible_cycles_count():
    tent = it.Map("x' = 1 + 0.5*x if x < 0 else 1 - 3.5*x", x0=0.1)
    (fixed,) = it.fixed_points(tent)  # the left formula's fixed point, 2, is on the right
    assert fixed.points == approx(np.array([[2 / 9]]))
    cycle = next(cycle for cycle in it.cycles(tent, 3) if cycle.kind == "sink")
    assert cycle.points[:, 0] == approx([-34 / 15, -2 / 15, 14 / 15], abs=1e-13)
    assert (cycle.multipliers[0], cycle.itinerary) == (approx(-0.875), "LLR")


def test_a_border_in_a_branch_not_taken_is_left_out():
    map = it.Map("x' = 0.5*x - 1 if 0 > x else (3*x if x < 1 else 2 + x/4)", x0=1)
    assert [cycle.itinerary for cycle in it.fixed_points(map)] == ["L-", "RL", "RR"]


def test_the_two_cycle_of_lozi():
    (cycle,) = it.cycles(it.maps.lozi.with_params(a=1.1), 2)
    assert cycle.points == approx(np.array([[-30, 40], [80, -15]]) / 73, abs=1e-12)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_the_budworms_equilibria(unit):
    map = it.Map("n = N/u; N' = N*exp(0.35*(1 - n - 0.235*n/(0.01 + n^2)))", {"u": unit}, unit / 2)
    found = it.fixed_points(map, {"N": (0, unit)})
    assert [c.points.item() / unit for c in found] == approx(
        [0, 0.0508234, 0.3058445, 0.643332], abs=1e-7
    )
    assert [cycle.kind for cycle in found] == ["source", "sink", "source", "sink"]


def test_extinction_equilibria_are_found_by_default():
    points = [cycle.points[0].tolist() for cycle in it.fixed_points(it.maps.beddington)]
    assert [0, 0] in points
    assert [approx(24), 0] in points


@pytest.mark.parametrize(
    ("s1", "s2"),
    [
        (5, 4),
        (1.1, 1.3),
        (1, 1),
        (1.5, 1.5),
        (2, 0.75),
        (2, 1),
        (2, 2),
        (2, 3),
        (4.95, 4.95),
        (0.5, 1),
        (0.8, 1),
        (-3, 1),
    ],
)
@pytest.mark.parametrize("delta", [False, True])
def test_the_fixed_points_of_the_host_parasitoid_model(delta, s1, s2):
    map = (it.maps.hpm_delta if delta else it.maps.hpm).with_params(s1=s1, s2=s2)
    found, n = it.fixed_points(map, {"H": (-50, 50), "P": (-50, 50)}), 1 + delta
    origin = nearest(found, (0, 0))
    assert not origin.points.any()
    assert (origin.kind, origin.multipliers) == (
        "neutral" if delta else "sink",
        approx([-delta] * 2),
    )
    exists = abs(s1) > 2 * n / math.pi and s1 != n
    assert len(found) == 1 + exists
    if exists:
        p = math.tan(n / s1)
        h = n * s1 * p / (s2 * (s1 - n))
        k = s2 * h / (1 + p * p)
        roots = np.roots([1, k, -1 - (s1 - 1) * k] if delta else [1, k - 1, -s1 * k])
        cycle = nearest(found, (h, p))
        assert cycle.points[0] == approx([h, p], abs=1e-10)
        assert cycle.multipliers == approx(sorted(roots, key=abs, reverse=True), abs=1e-10)
        assert cycle.kind == ("source" if min(abs(roots)) > 1 else "saddle")
        assert min(h, p) < 0 or len(it.fixed_points(map)) == 2  # with the default bounds


@pytest.mark.parametrize(
    ("name", "mu", "point", "multiplier", "kind"),
    [
        (
            "hp_exp",
            1,
            (1.8483924814931876, 1.3862943611198906),
            0.8465735902799727 + 0.8182954951363032j,
            "source",
        ),
        (
            "hp_exp",
            0.5,
            (2.5624160742304074, 1.9218120556728058),
            0.6732867951399863 + 0.4897265278194264j,
            "sink",
        ),
        ("hp_power", 0.5, (8, 6), 0.6875 + 0.5266343608235224j, "sink"),
        ("hp_power", 1, (8 / 3, 2), 0.75 + 0.6614378277661477j, "neutral"),
        (
            "hp_power",
            2,
            (1.104569499661587, 0.8284271247461901),
            0.7928932188134524 + 0.7368128791039503j,
            "source",
        ),
        ("hp_tanh", None, (0.7324081924454064, 0.5493061443340549), 1.3747472556820857, "source"),
    ],
)
def test_the_host_parasitoid_family(name, mu, point, multiplier, kind):
    params = {"s1": 2, "s2": 1.5} | ({"phi": 0.5, "mu": mu} if mu else {})
    found = it.fixed_points(getattr(it.maps, name).with_params(params))
    cycle = nearest(found, point)
    assert cycle.points[0] == approx(point, abs=1e-10)
    assert (cycle.multipliers[0], cycle.kind) == (approx(multiplier, abs=1e-10), kind)
    assert nearest(found, (0, 0)).kind == ("sink" if mu is None else "saddle")


def test_a_continuum_is_reported_once():
    found = it.cycles(it.maps.hpm_delta, 2, {"H": (-2, 2), "P": (-2, 2)})
    (family,) = (cycle for cycle in found if cycle.continuum)
    assert (family.continuum, family.kind) == (1, "neutral")
    assert family.extent == approx(np.array([[0, 0], [-2, 2]]), abs=0.15)
    assert len(found) < 6


@pytest.mark.parametrize(
    ("text", "period", "dimensions"),
    [
        ("x' = mod(x + 0.25, 1); y' = y/2", 4, [1]),
        ("x' = y; y' = -x", 4, [2]),
        ("x' = x; y' = y + 0.1*(1 - y^2)", 1, [1, 1]),
        ("s = 1 + 0.2*(1 - x^2 - y^2); x' = s*x; y' = s*y", 1, [0, 1]),
    ],
)
def test_continua(text, period, dimensions):
    found = it.cycles(it.Map(text, x0=(0.5, 0.5)), period, {"x": (-2, 2), "y": (-2, 2)})
    assert sorted(cycle.continuum for cycle in found) == dimensions


@pytest.mark.parametrize(
    ("r", "period", "count"),
    [(3, 2, 0), (1, 1, 1), (3 + 1e-6, 2, 1), (1 + math.sqrt(8) + 1e-9, 3, 2)],
)
def test_at_and_near_a_bifurcation_there_are_no_near_copies(r, period, count):
    assert len(it.cycles(it.maps.logistic.with_params(r=r), period)) == count


def test_edges_are_inside():
    found = it.fixed_points(it.maps.logistic.with_params(r=2), {"x": (0, 0.5)})
    assert [cycle.points.item() for cycle in found] == [0, approx(0.5)]
    assert not it.cycles(HENON, 2, {"x": (0, 2)})
    assert len(it.fixed_points(it.maps.standard)) == 2


def test_many_variables():
    ring = it.maps.logistic_lattice(6).with_params(r=3, eps=0.01)
    found = it.fixed_points(ring, dict.fromkeys(ring.variables, (-0.2, 1)))
    assert len(found) == 2**6


def test_threads_change_nothing():
    first, second = (it.cycles(HENON, 13, threads=threads) for threads in (1, 3))
    assert all(np.array_equal(a.points, b.points) for a, b in zip(first, second, strict=True))


def test_a_callback_with_borders():
    def lozi(u, p):
        return 1 - 1.7 * abs(u[0]) + u[1], 0.5 * u[0]

    opaque = it.cycles(
        it.Map.from_callback(lozi, (0, 0), borders=[lambda u, p: u[0]]), 6, starts=200
    )
    known = it.cycles(it.maps.lozi, 6)
    assert [cycle.itinerary for cycle in opaque] == [cycle.itinerary for cycle in known]
    assert opaque[0].points == approx(known[0].points, abs=1e-12)


def test_root_and_its_derivatives():
    map = it.Map("g = t - ecc*sin(t) - x; x' = root(g, t, -1, 4)", {"ecc": 0.7})
    for x in 0, 0.3, 2.5:
        exact = float(mpmath.findroot(lambda t, x=x: t - 0.7 * mpmath.sin(t) - x, x))
        assert map(x) == approx(exact, abs=1e-15)
        assert map.jacobian(x) == approx(1 / (1 - 0.7 * math.cos(exact)), rel=1e-14)


def test_root_is_the_first_and_is_nan_if_there_is_none():
    map = it.Map("x' = root(sin(t) - x, t, 0, 10)", x0=0.5)
    assert map(0.5) == approx(math.pi / 6)
    assert map(-0.5) == approx(7 * math.pi / 6)
    assert np.isnan(map(2))


def test_roots_are_the_same_in_any_lane_and_backend():
    map = it.Map(
        "d = root(t^3 + t - x, t, -9, 9); x' = a*sin(3*d) + root(exp(s) - 2 - d^2, s, 0, 9)", x0=0.3
    )
    a = np.linspace(0.5, 3, 70)
    together = it.lyapunov(map, over={"a": a}, steps=100, backend="llvm").exponents
    alone = [it.lyapunov(map.with_params(a=value), steps=100).exponents for value in a[::9]]
    assert np.array_equal(together[::9], alone)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: it.cycles(HENON, 0), "period must be at least 1"),
        (lambda: it.cycles(HENON, 1, {"z": (0, 1)}), "bounds names 'z'"),
        (lambda: it.cycles(HENON, 1, {"a": (0, 1)}), "is a parameter"),
        (lambda: it.cycles(HENON, 1, {"x": (1, 0)}), "the lower first"),
        (lambda: it.cycles(HENON, 1, {"x": 1}), "a pair"),
        (lambda: it.cycles(it.Map("x' = r*x"), 1), "no value for its parameter"),
        (lambda: it.cycles(it.maps.logistic_lattice(500), 1), "limit"),
        (lambda: it.Map("x' = root(t - x, x, 0, 1)"), "a new name for the unknown"),
        (lambda: it.Map("x' = root(t - x, t, 0, 1) + t"), "outside it"),
        (lambda: it.Map("x' = root(x, t, 0, 1)"), "must depend on t"),
        (lambda: it.Map("x' = root(root(s - t, s, 0, 1), t, 0, 1)"), "no other root"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_jump_is_no_fixed_point_from_the_side_that_does_not_own_it():
    assert len(it.fixed_points(it.Map("x' = 0.5*x + 1 if x < 2 else 0.5*x", x0=0))) == 0
    [owned] = it.fixed_points(it.Map("x' = 0.5*x + 1 if x <= 2 else 0.5*x", x0=0))
    assert owned.points[0, 0] == approx(2)


def test_the_gauss_map_has_a_fixed_point_for_each_whole_part():
    found = it.fixed_points(it.Map("x' = mod(1/x, 1)", x0=0.1234), bounds={"x": (0.1, 1)})
    expected = [(math.sqrt(n * n + 4) - n) / 2 for n in range(9, 0, -1)]
    assert [cycle.points[0, 0] for cycle in found] == approx(expected)


def test_a_region_of_cycles_is_one_family_of_two_dimensions():
    hexagon = it.cycles(it.Map("x' = 1 - y + abs(x); y' = x", x0=(-0.1, 0)), 6)
    assert [cycle.continuum for cycle in hexagon] == [2]
    lyness = it.Map("x' = y; y' = (1 + y)/x", x0=(1, 2))
    found = it.cycles(lyness, 5, bounds={"x": (0.1, 10), "y": (0.1, 10)})
    assert [cycle.continuum for cycle in found] == [2]
    assert all(cycle.continuum for cycle in it.cycles(lyness, 5))  # with its poles in the box


@pytest.mark.parametrize(("period", "necklaces"), [(8, 30), (10, 99)])
def test_an_offset_adds_no_cycles(period, necklaces):
    shifted = it.Map("x' = 1e6 + 4*(x - 1e6)*(1 - (x - 1e6))", x0=1e6 + 0.3)
    assert len(it.cycles(shifted, period)) == necklaces
