"""Orbits, exponents and charts known in closed form, from mpmath or from independent long runs."""

import math
from fractions import Fraction

import numpy as np
import pytest

import iterata as it
from iterata import Regime

CHAOS, HYPER = Regime.CHAOTIC, Regime.HYPERCHAOTIC

# Map, parameters, start, exponents, their tolerance, and the regime or (period, a point on it).
ATTRACTORS = [
    (
        "hpm",
        {"s1": 1.85},
        (-1.696, -0.171),
        [-0.083987, -0.11958],
        0.0001,
        (3, [-1.69596553, -0.171482579]),
    ),
    (
        "hpm",
        {"s1": 0.886},
        (6.0, 2.5),
        [-0.245644, -0.723499],
        0.0001,
        (5, [-4.674278809, -1.321160141]),
    ),
    ("hpm", {"s1": 0.891}, (5.9, 2.5), [0.0712, -1.0191], 0.003, CHAOS),
    ("hpm", {"s1": 1.039}, (5.8, 0.5), [0.1415, -0.9535], 0.002, CHAOS),
    ("hpm", {"s1": 1.908}, (0.443, -2.499), [0.0472, -0.2285], 0.002, CHAOS),
    (
        "hpm_delta",
        {"s1": 4.22},
        (0.3, 0.1),
        [-0.100153, -0.100153],
        0.0001,
        (8, [-0.092875643, -0.490924823]),
    ),
    ("hpm_delta", {"s1": 4.34}, (0.3, 0.1), [0.0955, -0.0553], 0.003, CHAOS),
    ("tent", {"mu": -1.49}, (0.1,), [0.39877611996], 1e-09, CHAOS),
    ("tent", {"mu": -1.37}, (0.1,), [0.31481073984], 1e-09, CHAOS),
    ("tent", {"mu": -0.53}, (0.1,), [-0.63487827244], 1e-09, (1, [0])),
    ("tent", {"mu": 0.5}, (0.1,), [-0.69314718056], 1e-09, (1, [0])),
    ("tent", {"mu": 1.01}, (0.1,), [0.00995033085], 1e-09, CHAOS),
    ("tent", {"mu": 1.2}, (0.1,), [0.18232155679], 1e-09, CHAOS),
    ("lozi", {"a": -0.1}, (0.0, 0.0), [-0.275922, -0.417225], 0.0001, (1, [2.5, 1.25])),
    ("lozi", {"a": 0.3}, (0.0, 0.0), [-0.136001, -0.557146], 0.0001, (1, [1.25, 0.625])),
    (
        "lozi",
        {"a": 1.1},
        (0.0, 0.0),
        [-0.346574, -0.346574],
        0.0001,
        (2, [-0.410958904, 0.547945205]),
    ),
    (
        "lozi",
        {"a": 1.45},
        (0.0, 0.0),
        [-0.122079, -0.571068],
        0.0001,
        (2, [-0.403825717, 0.41445271]),
    ),
    ("lozi", {"a": 1.55}, (0.0, 0.0), [0.177, -0.8702], 0.004, CHAOS),
    ("lozi", {"a": 1.6}, (0.0, 0.0), [0.3503, -1.0434], 0.008, CHAOS),
    ("lozi", {"a": 1.7}, (0.0, 0.0), [0.4703, -1.1634], 0.004, CHAOS),
    ("nf3", {"dr": -1.05}, (0.1, 0.1, 0.1), [0.0588, 0.0063, -0.352], [0.004, 0.006, 0.02], HYPER),
    ("nf3", {"dr": -1.01}, (0.1, 0.1, 0.1), [0.0483, 0.0179, -0.425], [0.002, 0.001, 0.003], HYPER),
    ("nf3", {"dr": -1.0}, (0.1, 0.1, 0.1), [0.0516, 0.009, -0.4362], [0.002, 0.002, 0.005], HYPER),
    (
        "nf3",
        {"dr": -0.975},
        (0.1, 0.1, 0.1),
        [0.0276, 0.0062, -0.3464],
        [0.002, 0.003, 0.003],
        HYPER,
    ),
    (
        "nf3",
        {"dr": -0.966},
        (0.1, 0.1, 0.1),
        [-0.072924, -0.072924, -0.113722],
        0.0001,
        (21, [-0.048688128, -0.119049883, -0.001542141]),
    ),
    (
        "nf3",
        {"dr": -0.95},
        (0.1, 0.1, 0.1),
        [0.0365, -0.0996, -0.1514],
        [0.001, 0.004, 0.007],
        CHAOS,
    ),
    (
        "nf3",
        {"dr": -0.941},
        (0.1, 0.1, 0.1),
        [-0.01871, -0.103672, -0.140425],
        0.0001,
        (23, [0.06519909, -0.15699016, -0.145516884]),
    ),
    (
        "nf3",
        {"dr": -0.9},
        (0.1, 0.1, 0.1),
        [-0.010382, -0.010382, -0.084597],
        0.0001,
        (1, [0.2, -0.06, -0.18]),
    ),
    (
        "nf3",
        {"dr": -0.85},
        (0.1, 0.1, 0.1),
        [-0.030774, -0.030774, -0.100972],
        0.0001,
        (1, [0.222222222, -0.055555556, -0.188888889]),
    ),
    (
        "nf2",
        {"tL": -0.9, "tR": -0.1},
        (0.0, 0.0),
        [-0.420955, -0.420955],
        0.0001,
        (3, [1.129476584, 0.038567493]),
    ),
    (
        "nf2",
        {"tL": 0.0, "tR": 0.0},
        (0.0, 0.0),
        [-0.229073, -0.229073],
        0.0001,
        (4, [0.714285714, 0.142857143]),
    ),
    (
        "nf2",
        {"tL": 0.8, "tR": 0.7},
        (0.0, 0.0),
        [-0.161895, -0.29625],
        0.0001,
        (6, [0.351914965, 0.355756069]),
    ),
    ("nf2", {"tL": 0.0, "tR": 0.8}, (0.0, 0.0), [0.1901, -0.5829], 0.009, CHAOS),
    ("nf2", {"tL": -0.7, "tR": -0.122}, (0.0, 0.0), [0.135, -0.2581], 0.004, CHAOS),
    (
        "nf2",
        {"tL": -0.7, "tR": -0.122},
        (0.0, -0.5),
        [-0.420955, -0.420955],
        0.0001,
        (3, [1.282722482, 0.011594561]),
    ),
]

# Map, s1, s2, the start of H and P, and the end: the origin, the first step past 1e8, or the size
# of P on a 2-cycle with H = 0.
FATES = [
    ("hpm", 2.0, 0.75, 0.1, "origin"),
    ("hpm", 2.0, 1.0, 0.1, "origin"),
    ("hpm", 2.0, 2.0, 0.1, "origin"),
    ("hpm", 2.0, 3.0, 0.1, "origin"),
    ("hpm", 5.0, 4.0, 0.1, 23),
    ("hpm", 4.95, 4.95, 0.1, 18),
    ("hpm", 1.0, 1.0, 0.1, "origin"),
    ("hpm", 1.0, 2.0, 0.1, "origin"),
    ("hpm", 1.5, 1.5, 0.1, "origin"),
    ("hpm", 2.0, 0.75, 0.5, "origin"),
    ("hpm", 2.0, 1.0, 0.5, "origin"),
    ("hpm", 2.0, 2.0, 0.5, "origin"),
    ("hpm", 2.0, 3.0, 0.5, 28),
    ("hpm", 5.0, 4.0, 0.5, 11),
    ("hpm", 4.95, 4.95, 0.5, 11),
    ("hpm", 1.0, 1.0, 0.5, "origin"),
    ("hpm", 1.0, 2.0, 0.5, "origin"),
    ("hpm", 1.5, 1.5, 0.5, "origin"),
    ("hpm", 2.0, 0.75, 1.0, "origin"),
    ("hpm", 2.0, 1.0, 1.0, "origin"),
    ("hpm", 2.0, 2.0, 1.0, 21),
    ("hpm", 2.0, 3.0, 1.0, 19),
    ("hpm", 5.0, 4.0, 1.0, 10),
    ("hpm", 4.95, 4.95, 1.0, 10),
    ("hpm", 1.0, 1.0, 1.0, "origin"),
    ("hpm", 1.0, 2.0, 1.0, "origin"),
    ("hpm", 1.5, 1.5, 1.0, "origin"),
    ("hpm_delta", 2.0, 0.75, 0.1, 0.45885045841155925),
    ("hpm_delta", 2.0, 1.0, 0.1, 0.502948369502677),
    ("hpm_delta", 2.0, 2.0, 0.1, 0.6198312023829303),
    ("hpm_delta", 2.0, 3.0, 0.1, 0.6855545975136641),
    ("hpm_delta", 5.0, 4.0, 0.1, 0.2622571599088716),
    ("hpm_delta", 4.95, 4.95, 0.1, 0.26856652304440076),
    ("hpm_delta", 1.0, 1.0, 0.1, 0.8333952670520396),
    ("hpm_delta", 1.0, 2.0, 0.1, 1.0431981535489065),
    ("hpm_delta", 1.5, 1.5, 0.1, 0.7019815799399987),
    ("hpm_delta", 2.0, 0.75, 0.5, 0.2963047622464447),
    ("hpm_delta", 2.0, 1.0, 0.5, 0.3805914049961599),
    ("hpm_delta", 2.0, 2.0, 0.5, 0.4792163516740477),
    ("hpm_delta", 2.0, 3.0, 0.5, 0.5231719728678457),
    ("hpm_delta", 5.0, 4.0, 0.5, 13),
    ("hpm_delta", 4.95, 4.95, 0.5, 13),
    ("hpm_delta", 1.0, 1.0, 0.5, 1.2522124726246977),
    ("hpm_delta", 1.0, 2.0, 0.5, 1.5055819450487726),
    ("hpm_delta", 1.5, 1.5, 0.5, 0.8744330873441946),
    ("hpm_delta", 2.0, 0.75, 1.0, 19),
    ("hpm_delta", 2.0, 1.0, 1.0, 19),
    ("hpm_delta", 2.0, 2.0, 1.0, 19),
    ("hpm_delta", 2.0, 3.0, 1.0, 19),
    ("hpm_delta", 5.0, 4.0, 1.0, 11),
    ("hpm_delta", 4.95, 4.95, 1.0, 11),
    ("hpm_delta", 1.0, 1.0, 1.0, 1.1555182619992022),
    ("hpm_delta", 1.0, 2.0, 1.0, 1.489517754634385),
    ("hpm_delta", 1.5, 1.5, 1.0, 0.9480352605892403),
]

ITINERARIES = [
    (0.05, "LR"),
    (0.02142857142857143, "LLR"),
    (0.07857142857142857, "LRR"),
    (0.01, "LLLR"),
    (0.09, "LRRR"),
    (0.004838709677419355, "LLLLR"),
    (0.03064516129032258, "LLRLR"),
    (0.06935483870967742, "LRLRR"),
    (0.09516129032258064, "LRRRR"),
]


@pytest.mark.parametrize(("name", "params", "x0", "exponents", "tolerance", "end"), ATTRACTORS)
def test_attractors(name, params, x0, exponents, tolerance, end):
    map = getattr(it.maps, name).with_params(params).with_x0(x0)
    transient = 20_000 if name == "nf3" else 10_000
    spectrum = it.lyapunov(map, transient=transient, steps=200_000)
    assert (np.abs(spectrum.exponents - exponents) <= tolerance).all()
    chart = it.classify(map)
    if isinstance(end, Regime):
        assert chart.regime == end
        return
    period, point = end
    assert (chart.regime, chart.period) == (Regime.PERIODIC, period)
    assert chart.exponents == pytest.approx(exponents, abs=1e-6)
    states = it.orbit(map, transient=transient, steps=period).states
    assert np.abs(states - point).max(axis=1).min() < 1e-8


@pytest.mark.parametrize(("name", "s1", "s2", "start", "end"), FATES)
def test_fates_at_the_papers_parameters(name, s1, s2, start, end):
    map = getattr(it.maps, name).with_params(s1=s1, s2=s2).with_x0((start, start))
    states, chart = it.orbit(map, steps=20_000).states, it.classify(map)
    if end == "origin":
        assert states[-1] == pytest.approx([0, 0], abs=1e-8)
        assert (chart.regime, chart.period) == (Regime.PERIODIC, 1)
        assert chart.extinct.all()
    elif isinstance(end, int):
        assert np.argmax(np.abs(states).sum(axis=1) > 1e8) == end
        assert chart.regime == Regime.ESCAPED
    else:
        assert np.abs(states[-1]) == pytest.approx([0, end], abs=1e-8)
        assert (chart.regime, chart.period) == (Regime.PERIODIC, 2)
        assert chart.extinct.tolist() == [True, False]


@pytest.mark.parametrize(
    ("name", "s2", "x0", "state"),
    [
        ("hpm", 3, (0.5, 0.5), (0.46743879201622796, 1.9323661228439863)),
        ("hpm", 1, (1.5, 0.5), (1.4023163760486839, 1.9323661228439863)),
        ("hpm_delta", 3, (0.5, 0.5), (-0.008196601260509648, 0.5058954875653376)),
    ],
)
def test_five_steps(name, s2, x0, state):
    orbit = it.orbit(getattr(it.maps, name).with_params(s1=2, s2=s2), x0=x0, steps=5)
    assert orbit.states[-1] == pytest.approx(state, abs=1e-10)


@pytest.mark.parametrize(("mu", "itinerary"), ITINERARIES)
def test_period_adding(mu, itinerary):
    # With both slopes 1/2, going once round the itinerary is x -> x/2^q + offset.
    offset, q = Fraction(0), len(itinerary)
    pushes = [Fraction(mu) + (Fraction(-0.1) if side == "R" else 0) for side in itinerary]
    for push in pushes:
        offset = offset / 2 + push
    cycle = [offset / (1 - Fraction(1, 2**q))]
    for push in pushes[:-1]:
        cycle.append(cycle[-1] / 2 + push)
    map = it.maps.nf1.with_params(mu=mu)
    assert it.classify(map).period == q
    values = it.bifurcation(map, steps=q).values
    assert np.sort(values) == pytest.approx(sorted(float(x) for x in cycle), abs=1e-12)
    assert it.lyapunov(map, steps=1000).exponents == pytest.approx([math.log(0.5)], abs=1e-12)


@pytest.mark.parametrize(
    ("mu", "hull"),
    [
        (-1.49, (-0.745, 1.11005)),
        (-1.37, (-0.685, 0.93845)),
        (1.01, (0.49995, 0.505)),
        (1.2, (0.48, 0.6)),
    ],
)
def test_the_hull_of_the_tents_attractor(mu, hull):
    values = it.bifurcation(it.maps.tent.with_params(mu=mu), transient=10_000, steps=1e6).values
    assert (values.min(), values.max()) == pytest.approx(hull, abs=1e-4)


@pytest.mark.parametrize(
    "map",
    [
        it.maps.lozi.with_params(a=1.8),
        it.maps.lozi.with_params(a=1.68).with_x0((-1, -1)),
        it.maps.nf2.with_params(tL=2.9, tR=0.5),
    ],
)
def test_escapes(map):
    assert it.classify(map).regime == Regime.ESCAPED


def test_the_shares_of_the_normal_forms_chart():
    centres = (np.arange(100) + 0.5) / 100
    over = {"tL": -1 + 4 * centres, "tR": -0.2 + 1.2 * centres}
    # The reference shares go by the sign of the largest exponent over these steps.
    largest = it.lyapunov(it.maps.nf2, over=over, transient=2000, steps=3000).exponents[..., 0]
    shares = [(largest <= 0).mean(), (largest > 0).mean(), np.isnan(largest).mean()]
    assert shares == pytest.approx([0.6284, 0.3031, 0.0685], abs=0.01)
    # Near zero that sign is noise, and classify works on. Elsewhere the two must agree.
    regime = it.classify(it.maps.nf2, over=over).regime
    assert np.isin(regime[largest > 0.01], [CHAOS, HYPER, Regime.ESCAPED]).mean() > 0.98
    assert (regime[largest < -0.01] == Regime.PERIODIC).mean() > 0.99
    assert (regime == Regime.ESCAPED).mean() == pytest.approx(0.0685, abs=0.01)
