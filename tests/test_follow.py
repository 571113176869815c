"""Continuation in one and two parameters."""

import math
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import iterata as it

LOGISTIC, HENON = it.maps.logistic, it.maps.henon
FLIPS = [3, 1 + math.sqrt(6), 3.54409035955192, 3.56440726609543]


def values(result, kind):
    return [event.value for event in result.events if event.kind == kind]


def close(expected):
    return approx(expected, rel=1e-10, abs=1e-12)


def test_the_cascade_of_the_logistic_map():
    result = it.follow(LOGISTIC, "r", (2.5, 3.6), max_period=8)
    assert [event.value for event in result.events] == close(FLIPS)
    assert [(e.kind, e.period, e.criticality) for e in result.events] == [
        ("flip", 2**n, "supercritical") for n in range(4)
    ]
    assert result.events[0].coefficient == close(9)  # f''^2/4
    for branch, flip in zip(result.branches, FLIPS, strict=True):
        assert branch.reason == "reached the end of the range at r = 3.6"
        assert np.array_equal(branch.stable, branch.values < flip + 1e-10)
    fixed = result.branches[0]
    assert fixed.points[:, 0, 0] == close(1 - 1 / fixed.values)


def test_feigenbaums_constant():
    gaps = np.diff(values(it.follow(LOGISTIC, "r", (2.9, 3.57), max_period=512), "flip"))
    assert len(gaps) == 9
    assert gaps[-2] / gaps[-1] == approx(4.6692016, abs=1e-4)


def test_a_cascade_in_reverse():
    result = it.follow(LOGISTIC, "r", (3.55, 2.5))
    assert values(result, "flip") == close(FLIPS[2::-1])
    assert "merged into the cycle of period 4" in result.branches[0].reason


def test_the_fold_of_period_three():
    result = it.follow(LOGISTIC, "r", (3.84, 3.8))
    assert [(e.kind, e.period, e.value) for e in result.events] == [
        ("fold", 3, close(1 + math.sqrt(8)))
    ]
    assert result.branches[0].values[-1] == 3.84  # back, along the unstable cycle


@pytest.mark.parametrize("range", [(0.5, 3.2), (3.2, 0.5)])
def test_the_attractor_passes_through_a_branch_point(range):
    result = it.follow(LOGISTIC, "r", range)
    assert (values(result, "branch"), values(result, "flip")) == (close([1]), close([3]))


@pytest.mark.parametrize("range", [(0.5, 1.5), (1.5, 0.5)])
def test_a_pitchfork(range):
    result = it.follow(it.Map("x' = 0.3 + r*(x - 0.3) - (x - 0.3)^3", x0=0.5), "r", range)
    assert [(event.kind, event.value) for event in result.events] == [("branch", close(1))]
    ends = np.concatenate([b.points[b.stable & (b.values == 1.5), 0, 0] for b in result.branches])
    assert np.unique(ends.round(9)) == approx([0.3 - 0.5**0.5, 0.3 + 0.5**0.5])


def test_a_bubble_is_followed_once():
    # The slope at zero is -1 - (a - 1)(2 - a).
    result = it.follow(it.Map("x' = (-1 - (a - 1)*(2 - a))*x + x^3", x0=0.1), "a", (0.8, 2.2))
    assert values(result, "flip") == close([1, 2])
    assert [branch.period for branch in result.branches] == [1, 2]


def test_henon():
    assert values(it.follow(HENON, "a", (0, -0.3)), "fold") == close([-0.1225])
    assert values(it.follow(HENON, "a", (0, 1)), "flip") == close([0.3675, 0.9125])


def test_a_cycle_from_inside_the_range_is_followed_both_ways():
    (cycle,) = it.cycles(HENON.with_params(a=0.6), 2)
    assert values(it.follow(HENON, "a", (0.1, 1), cycle, max_period=2), "flip") == close(
        [0.3675, 0.9125]
    )


def test_an_area_preserving_map():
    result = it.follow(it.maps.standard, "K", (3, 5), [math.pi, 0], max_period=1)
    assert values(result, "flip") == close([4])


def test_neimark_sacker():
    (event,) = it.follow(it.maps.delayed_logistic, "r", (1.5, 2.2)).events
    assert (event.kind, event.criticality) == ("neimark_sacker", "supercritical")
    assert (event.value, event.angle, event.coefficient) == close((2, math.pi / 3, -1))


@pytest.mark.parametrize(("c", "criticality"), [(0.7, "subcritical"), (-0.7, "supercritical")])
def test_normal_forms_give_back_their_coefficients(c, criticality):
    ring = "s = r + c*(x^2 + y^2); x' = s*(x*cos(1) - y*sin(1)); y' = s*(x*sin(1) + y*cos(1))"
    (event,) = it.follow(it.Map(ring, {"c": c}, (0.01, 0)), "r", (0.5, 1.5)).events
    assert (event.coefficient, event.criticality) == (close(2 * c), criticality)  # |z|^2 = 2|w|^2
    flip = it.follow(it.Map("x' = -r*x - c*x^3", {"c": c}, 0.01), "r", (0.5, 1.2)).events[-1]
    assert (flip.coefficient, flip.criticality) == (close(-c), criticality)
    (fold,) = it.follow(it.Map("x' = x + c*(a + x^2)", {"c": c}, -c / 2), "a", (-0.5, 1)).events
    assert (fold.value, fold.coefficient) == close((0, c))


@pytest.mark.parametrize(
    ("map", "parameter", "range", "kind", "value"),
    [
        (it.maps.hassell.with_params(phi=0.5, mu=4), "s", (10, 20), "flip", 16),
        (it.Map("x' = s*x*exp(-x/2)", x0=1), "s", (5, 10), "flip", math.e**2),
        (it.maps.bellows.with_params(phi=0.5, mu=2), "s", (2, 3), "flip", math.e),
        (it.maps.hp_exp, "s1", (2, 6), "neimark_sacker", 4.9215536345675055),
        (it.maps.nf3, "dr", (-0.85, -1), "neimark_sacker", 0.4 - math.sqrt(1.76)),
    ],
)
def test_first_bifurcations(map, parameter, range, kind, value):
    event = it.follow(map, parameter, range).events[0]
    assert (event.kind, event.value) == (kind, approx(value, abs=1e-12, rel=1e-12))


@pytest.mark.parametrize(
    ("name", "flip"), [("hpm", 2.6656316317555104), ("hp_tanh", 2.6414195953087622)]
)
def test_a_flip_of_an_unstable_point(name, flip):
    map = getattr(it.maps, name).with_params(s1=2)
    result = it.follow(map, "s1", (2, 4), it.fixed_points(map)[-1], max_period=1)
    assert [(event.kind, event.value) for event in result.events] == [("flip", close(flip))]
    assert not result.branches[0].stable.any()


@pytest.mark.parametrize(
    ("s1", "period", "fold", "flip"),
    [
        (1.85, 3, 1.84382019987618, 1.8593113431821762),
        (1.01, 4, 0.999488532360316, 1.0195050056902597),
        (0.886, 5, 0.8843440708286386, 0.8881017369036025),
    ],
)
def test_the_windows_of_hpm(s1, period, fold, flip):
    found = it.cycles(it.maps.hpm.with_params(s1=s1), period, {"H": (-20, 20), "P": (-20, 20)})
    (sink,) = (cycle for cycle in found if cycle.stable)
    for stop, value in (s1 - 0.1, fold), (s1 + 0.1, flip):
        events = it.follow(it.maps.hpm, "s1", (s1, stop), sink, max_period=1).events
        assert any(event.value == close(value) for event in events)


def test_the_fixed_points_of_the_normal_form_collide():
    for range, value in ((-0.1, 0.2), 0), ((0.2, -0.1), 0.1):
        result = it.follow(it.maps.nf1, "mu", range)
        (event,) = result.events
        assert (event.kind, event.value, event.border) == (
            "border_collision",
            close(value),
            "x < 0",
        )
        assert event.collision.outcome == "vanishes"
        assert event.collision.period > 5
        assert "vanished on the border x < 0" in result.branches[0].reason


WINDOWS = """1/30 1/15  1/70 1/35  1/14 3/35  1/150 1/75  13/150 7/75
1/310 1/155  9/310 1/31  21/310 11/155  29/310 3/31"""


@pytest.mark.parametrize(
    "ends", np.reshape([float(Fraction(x)) for x in WINDOWS.split()], (-1, 2)).tolist()
)
def test_the_ends_of_the_period_adding_windows(ends):
    found = [
        it.follow(it.maps.nf1, "mu", (sum(ends) / 2, stop)).events[0].value for stop in (0, 0.1)
    ]
    assert found == approx(ends, abs=1e-14)


@pytest.mark.parametrize(
    ("right", "outcome", "regime", "period"),
    [
        (-0.5, "persists", it.Regime.PERIODIC, 1),
        (-1.5, "persists", it.Regime.PERIODIC, 2),
        (-3.5, "persists", it.Regime.PERIODIC, 3),
        (-6, "persists", it.Regime.CHAOTIC, 0),
        (2, "folds", it.Regime.ESCAPED, 0),
    ],
)
def test_what_is_on_the_far_side(right, outcome, regime, period):
    map = it.Map("x' = mu + (0.5*x if x < 0 else b*x)", {"b": right}, -1)
    result = it.follow(map, "mu", (-1, 1))
    (event,) = result.events
    assert event.value == close(0)
    assert (event.collision.outcome, event.collision.regime, event.collision.period) == (
        outcome,
        regime,
        period,
    )
    assert [branch.period for branch in result.branches] == [1, period][: 1 + (period > 1)]


def test_the_tent_and_lozi():
    fixed = it.fixed_points(it.maps.tent)[1]
    assert it.follow(it.maps.tent, "mu", (1.5, 0.5), fixed).events[0].value == close(1)
    events = it.follow(it.maps.tent, "mu", (0.5, -1.5)).events
    assert {(e.kind, round(e.value, 12)) for e in events} == {
        ("flip", -1),
        ("border_collision", -1),
    }
    events = it.follow(it.maps.lozi, "a", (0, 1.6), max_period=2).events
    assert [(e.kind, e.period, e.value) for e in events if e.kind == "flip"] == [
        ("flip", 1, close(0.5)),
        ("flip", 2, close(1.5)),
    ]
    assert events[0].criticality == "degenerate"


def test_a_square_root_border():
    (event,) = it.follow(
        it.Map("x' = mu + x/2 if x < 0 else mu - sqrt(x)", x0=-1), "mu", (-1, 1), max_period=1
    ).events[:1]
    assert (event.kind, event.value) == ("border_collision", close(0))


def test_a_smooth_wrap_is_no_border():
    result = it.follow(it.maps.circle.with_params(K=0.8), "Omega", (-0.1, 0.3))
    assert [(event.kind, event.value) for event in result.events] == [
        ("fold", close(0.4 / math.pi))
    ]


def test_a_wrap_at_which_the_map_jumps_is_a_border():
    (event,) = it.follow(it.Map("x' = mod(x/2 + a, 1)", x0=0.5), "a", (0.2, 0.8)).events
    assert (event.value, event.collision.outcome) == (close(0.5), "vanishes")


def test_the_first_border_is_named_though_its_jump_crosses_another():
    map = it.Map("x' = max(a + (x/2 if x < 1 else -9), -2)", x0=0)
    (event,) = it.follow(map, "a", (0, 1)).events
    assert (event.value, event.border) == (close(0.5), "x < 1")


def test_a_multiplier_that_only_creeps_towards_one_is_no_event():
    map = it.maps.hpm.with_params(s1=5, s2=4)
    result = it.follow(map, "s1", (5, 0.1), it.fixed_points(map)[-1], max_period=1)
    assert [event.kind for event in result.events] == ["flip"]


def test_every_end_has_a_reason():
    assert (
        "grew without bound"
        in it.follow(it.Map("x' = a*x + 1", x0=0), "a", (0, 2)).branches[0].reason
    )
    assert (
        "undefined"
        in it.follow(it.Map("x' = x/2 + sqrt(a)", x0=0), "a", (1, -1)).branches[0].reason
    )


def test_callbacks():
    def skewed(u, p):
        return p[0] + (0.5 * u[0] + 0.1 * u[0] ** 2 if u[0] < p[1] else 0.3 - 0.5 * u[0])

    map = it.Map.from_callback(
        skewed, [-1], {"mu": 0, "c": 0.3}, borders={"switch": lambda u, p: u[0] - p[1]}
    )
    (event,) = it.follow(map, "mu", (-1, 1)).events
    assert (event.border, event.value) == ("switch", close(0.141))
    curve = it.follow_curve(map, event, "c", (0, 1))
    assert curve["mu"] == approx(0.5 * curve["c"] - 0.1 * curve["c"] ** 2, abs=1e-9)

    smooth = it.Map.from_callback(lambda u, p: p[0] * u * (1 - u), [0.3], {"r": 2})
    events = it.follow(smooth, "r", (2.5, 3.5)).events
    assert [event.value for event in events] == approx(FLIPS[:2], rel=1e-9)
    assert events[0].coefficient == approx(9, rel=1e-3)


def test_a_root_in_a_cycle():
    # The implicit form of x' = r*x*(1 - x), so that second and third derivatives pass through it.
    map = it.Map("x' = root(exp(t) - exp(r*x*(1 - x)), t, -1, 2)", x0=0.3)
    events = it.follow(map, "r", (2.5, 3.5)).events
    assert [event.value for event in events] == close(FLIPS[:2])
    assert events[0].coefficient == close(9)


@pytest.mark.parametrize(
    ("stop", "index", "a_of"),
    [
        (-0.3, 0, lambda b: -((1 - b) ** 2) / 4),
        (1, 0, lambda b: 3 * (1 - b) ** 2 / 4),
        (1, 1, lambda b: (1 - b) ** 2 + (1 + b) ** 2 / 4),
    ],
)
def test_the_curves_of_henon(stop, index, a_of):
    curve = it.follow_curve(HENON, it.follow(HENON, "a", (0, stop)).events[index], "b", (-0.5, 0.5))
    assert curve["a"] == close(a_of(curve["b"]))
    assert (curve["b"][0], curve["b"][-1]) == (-0.5, 0.5)


def test_a_neimark_sacker_curve_ends_at_its_resonances():
    map = it.Map("x' = t*x - d*y + x^2; y' = x", {"t": 0.5}, (0.01, 0))
    curve = it.follow_curve(map, it.follow(map, "d", (0.5, 1.5)).events[0], "t", (-3, 1.9))
    assert curve["d"] == close(np.ones(len(curve["d"])))
    assert (curve["t"][0], curve["t"][-1]) == approx((-2, 1.9))
    assert "becomes real" in curve.reasons[0]


def test_a_fold_curve_passes_its_cusp():
    map = it.Map("x' = x + (a + b*x - x^3)/4", {"b": 1}, -1)
    curve = it.follow_curve(map, it.follow(map, "a", (-1, 1)).events[-1], "b", (-1, 2))
    assert 27 * curve["a"] ** 2 == approx(4 * curve["b"] ** 3, abs=1e-9)
    assert curve["a"][0] == approx(-curve["a"][-1])


def test_a_curve_that_closes():
    map = it.Map("x' = (a^2 + b^2 - 2)*x", {"b": 0.2}, 0.1)
    curve = it.follow_curve(
        map, it.follow(map, "a", (1.2, 0), max_period=1).events[0], "b", (-2, 2)
    )
    assert np.hypot(curve["a"], curve["b"]) == close(np.ones(len(curve["a"])))
    assert np.ptp(np.unwrap(np.arctan2(curve["a"], curve["b"]))) == approx(2 * math.pi, abs=0.1)


def test_a_border_collision_curve():
    event = it.follow(it.maps.nf1, "mu", (0.05, 0)).events[0]
    curve = it.follow_curve(it.maps.nf1, event, "a", (0.1, 0.9))
    assert curve["mu"] == close(0.1 * curve["a"] / (1 + curve["a"]))
    assert np.ptp(curve["a"]) == approx(0.8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: it.follow(HENON, "c", (0, 1)), "follow names 'c'"),
        (lambda: it.follow(HENON, "x", (0, 1)), "is a variable"),
        (lambda: it.follow(HENON, "a", (1, 1)), "two different finite"),
        (lambda: it.follow(HENON, "a", (1.4, 1)), "is chaotic"),
        (lambda: it.follow(HENON, "a", (0, 1), [5, 5]), "is not a cycle"),
        (lambda: it.follow(HENON, "a", (0, 1), [1, 2, 3]), "2 coordinates"),
        (
            lambda: it.follow_curve(HENON, it.follow(HENON, "a", (0, 1)).events[0], "b", (0.4, 1)),
            "hold its present",
        ),
        (
            lambda: it.follow_curve(
                it.maps.lozi, it.follow(HENON, "a", (0, 1)).events[0], "b", (0, 1)
            ),
            "not one of",
        ),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_cascade_goes_on_past_a_collision_that_lands_on_a_repeller():
    capped = it.Map("x' = min(4*x*(1 - x), h)", params={"h": 0.5}, x0=0.3)
    events = it.follow(capped, "h", (0.5, 0.92)).events
    assert [event.period for event in events[:2]] == [1, 2]
    assert [event.value for event in events[:2]] == approx([0.75, (5 + math.sqrt(5)) / 8])


def test_the_edge_of_a_tongue_ends_at_its_tip():
    text = "x' = mod(x + w - K/(2*pi)*sin(2*pi*x), 1)"
    circle = it.Map(text, params={"w": 0, "K": 0.5}, x0=0.1)
    curve = it.follow_curve(circle, it.follow(circle, "w", (0, 0.2)).events[0], "K", (0, 1))
    assert curve["w"] == approx(curve["K"] / (2 * math.pi), abs=1e-8)
