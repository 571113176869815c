"""`classify_series`, on series from plain loops whose regime is known."""

import math
import subprocess
import sys

import numpy as np
import pytest
from scipy.signal import lfilter

import iterata as it
from iterata import _core
from iterata.learn.series import features, model, periodicity, views, windows

GOLDEN = (math.sqrt(5) - 1) / 2


def iterate(step, start, n=500):
    states = [start]
    for _ in range(n + 999):
        states.append(step(*states[-1]))
    return np.array(states)[1000:, 0]


def sine_map(r, n=500):
    return iterate(lambda x: (r * math.sin(math.pi * x),), (0.3,), n)


def normal(n=500):
    return np.random.default_rng(n).normal(size=n)


def label(x):
    return it.learn.classify_series(x).label


CASES = {
    "sine map": ("chaotic", sine_map(0.99)),
    "two bands": ("chaotic", sine_map(0.872)),
    "Chebyshev": ("chaotic", iterate(lambda x: (4 * x**3 - 3 * x,), (0.3,))),
    "Duffing": ("chaotic", iterate(lambda x, y: (y, 2.75 * y - 0.2 * x - y**3), (0.1, 0.1))),
    "period 2": ("regular", sine_map(0.8)),
    "period 4": ("regular", sine_map(0.85)),
    "period 37": ("regular", np.resize(normal(37), 500)),
    "rotation": ("regular", np.arange(500) * GOLDEN % 1),
    "two tones": ("regular", np.sin(np.arange(500)) + np.sin(np.arange(500) * GOLDEN)),
    "noisy wave": ("regular", np.sin(0.7 * np.arange(500)) + 0.3 * normal()),
    "white": ("noise", normal()),
    "skewed": ("noise", np.exp(normal())),
    "coin": ("noise", np.sign(normal())),
    "AR(1)": ("noise", lfilter([1], [1, -0.9], normal())),
    "AR(2)": ("noise", lfilter([1], [1, -1.2, 0.8], normal())),
    "walk": ("noise", normal().cumsum()),
    "trend": ("noise", normal() + np.linspace(0, 20, 500)),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("noise", [0, 0.02])
def test_known_series(name, noise):
    expected, x = CASES[name]
    verdict = it.learn.classify_series(x + noise * x.std() * normal(501)[1:])
    assert verdict.label == expected
    assert list(verdict.probabilities) == ["regular", "chaotic", "noise"]
    assert sum(verdict.probabilities.values()) == pytest.approx(1)
    assert verdict.probabilities[expected] == max(verdict.probabilities.values())


@pytest.mark.parametrize("name", ["two bands", "period 2", "rotation", "coin", "walk"])
@pytest.mark.parametrize(
    ("scale", "offset"), [(1e-12, 0), (1e12, 0), (-1, 0), (1, 1e6), (-1e300, 0), (1e-300, 1e-298)]
)
def test_units_do_not_matter(name, scale, offset):
    x = CASES[name][1]
    moved = it.learn.classify_series(scale * x + offset).probabilities
    assert moved == pytest.approx(it.learn.classify_series(x).probabilities, abs=0.01)


def test_counts_lists_and_columns():
    counts = np.rint(200 * sine_map(0.99)).astype(np.uint8)
    assert {label(x) for x in (counts, counts.tolist(), counts[:, None], counts[None])} == {
        "chaotic"
    }


@pytest.mark.parametrize("x", [np.zeros(100), np.full(300, -1e308), [0.3, 0.1 + 0.2] * 60])
def test_a_constant_is_regular(x):
    assert it.learn.classify_series(x).probabilities == {"regular": 1, "chaotic": 0, "noise": 0}


@pytest.mark.parametrize("name", ["sine map", "white", "period 4"])
@pytest.mark.parametrize(("before", "after"), [(0, 500), (0, 5000), (300, 0), (200, 200)])
def test_padding_is_left_out(name, before, after):
    x = CASES[name][1]
    verdict = it.learn.classify_series(np.pad(x, (before, after)))
    assert verdict.stretch == (before, before + 500)
    assert verdict.probabilities == it.learn.classify_series(x).probabilities


def test_a_spell_of_a_stuck_sensor_is_left_out():
    x = sine_map(0.99, 1000)
    x[200:600] = x[200]
    verdict = it.learn.classify_series(x)
    assert (verdict.label, verdict.stretch) == ("chaotic", (600, 1000))


def test_rests_that_belong_to_the_series_are_kept():
    steps = np.arange(1000)
    for x in np.rint(500 * (-0.97) ** steps), steps % 120 == 60, np.maximum(np.sin(steps / 40), 0):
        assert it.learn.classify_series(x).stretch == (0, 1000)


@pytest.mark.parametrize("place", [0, 250, 499])
def test_one_blip_is_not_chaos(place):
    assert it.learn.classify_series(1 + (np.arange(500) == place)).probabilities["chaotic"] == 0


@pytest.mark.parametrize("code", [-9999, -99, 9999, -8888, 1e20])
@pytest.mark.parametrize("name", ["sine map", "white"])
def test_a_missing_value_code_is_a_gap(name, code):
    x = CASES[name][1].copy()
    x[7::50] = code
    with pytest.raises(ValueError, match=r"gaps, marked by .*missing 10 of 500"):
        it.learn.classify_series(x)


def test_the_peak_of_a_cycle_is_not_a_code():
    assert label([1e-5, 1e-3, 10] * 100) == label([0, 0, 999] * 100) == "regular"


def test_windows_that_disagree():
    verdict = it.learn.classify_series(np.r_[sine_map(0.99, 4000), sine_map(0.85, 4000)])
    assert min(verdict.votes["regular"], verdict.votes["chaotic"]) >= 3
    assert sum(verdict.votes.values()) == verdict.windows
    assert "the windows disagree" in repr(verdict)


def test_the_shortest_series():
    assert [label(x) for x in (sine_map(0.85, 100), sine_map(0.99, 100), normal(100))] == [
        "regular",
        "chaotic",
        "noise",
    ]


def test_a_long_series_is_sampled_in_a_few_windows():
    verdict = it.learn.classify_series(normal(2_000_000).cumsum())
    assert (verdict.label, verdict.points, verdict.windows) == ("noise", 2_000_000, 16)


def test_a_short_burst_in_a_long_silence_is_found():
    x = np.zeros(500_000)
    x[70_000:78_000] = sine_map(0.99, 8000)
    assert label(x) == "chaotic"


def test_a_finely_sampled_flow_is_thinned():
    def lorenz(x, y, z):
        return x + 0.02 * (y - x), y + 0.002 * (x * (28 - z) - y), z + 0.002 * (x * y - 8 / 3 * z)

    verdict = it.learn.classify_series(iterate(lorenz, (1, 1, 20), 50_000))
    assert verdict.label == "chaotic"
    assert verdict.stride > 10
    for rough in (
        normal(50_000).cumsum(),
        normal(50_000) + np.arange(50_000),
        sine_map(0.99, 5000),
    ):
        assert windows.stride_of(rough) == 1


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (normal(99), "at least 100 points, and has 99"),
        ([], "at least 100 points, and has 0"),
        (np.r_[normal(20), np.nan, normal(150)], "first at point 21.*points 22 to 171"),
        (np.r_[normal(60), np.nan, normal(60)], "gaps.*no unbroken stretch"),
        (np.r_[normal(), np.nan], "gaps"),
        (np.ma.masked_greater(normal(), 2), "gaps"),
        ([*normal(), None], "gaps"),
        (np.r_[normal(), -np.inf], "finite, but point 501 is -inf"),
        (np.zeros((200, 2)), r"shape \(200, 2\)"),
        (3.0, "one series"),
    ],
)
def test_refusals(x, message):
    with pytest.raises(ValueError, match=message):
        it.learn.classify_series(x)


def test_only_real_numbers():
    with pytest.raises(TypeError, match="real numbers"):
        it.learn.classify_series(normal() * 1j)
    with pytest.raises(TypeError, match=r"pass orbit\['x'\]"):
        it.learn.classify_series(it.orbit(it.maps.henon, steps=200))


def test_neighbours_of_a_doubling_map_part_at_its_exponent():
    n = 1000
    bits = np.random.default_rng(0).integers(2, size=n + 50)
    x = np.convolve(bits, 0.5 ** np.arange(50, 0, -1), "valid")[None]
    found = _core.neighbour_errors(views.standardised(x), [1], [1], [1, 2, 3])[0]
    assert np.diff(found[6::2]) == pytest.approx(math.log(2), abs=0.08)


def test_neighbours_of_gaussian_noise_miss_as_chance_does():
    found = _core.neighbour_errors(normal(1000)[None], [1], [1, 3], [1]).reshape(2, -1)
    # A normal value less the mean of four others has the variance 5/4.
    assert np.exp(found[:, 7]) == pytest.approx(math.sqrt(1.25 * 2 / math.pi), rel=0.12)


@pytest.mark.parametrize(
    "arguments",
    [
        (np.zeros((1, 3000)), [1], [1], [1]),
        (np.zeros((1, 100)), [40], [2], [1]),
        (np.zeros((1, 100)), [0], [2], [1]),
        (np.zeros((2, 100)), [1], [2], [1]),
        (np.full((1, 100), np.nan), [1], [2], [1]),
    ],
)
def test_the_core_checks_its_embedding(arguments):
    with pytest.raises(ValueError, match=r"series|delay"):
        _core.neighbour_errors(*arguments)


def test_the_period_under_noise():
    cycles = np.array([np.resize(normal(p), 500) for p in (2, 7, 24)])
    z = views.standardised(cycles) + 0.3 * normal()
    assert periodicity.best_period(z).tolist() == [2, 7, 24]


def test_features_are_finite_and_do_not_depend_on_the_batch():
    steps = np.arange(100)
    odd = np.array([steps == 0, steps == 99, steps > 50, steps % 2, steps % 14, steps, 2.0**steps])
    together = features.describe(odd)
    assert np.isfinite(together).all()
    assert features.describe(odd[4:5])[0] == pytest.approx(together[4], abs=1e-3)


def test_the_model_is_small_and_needs_no_training_library():
    assert model.SHIPPED.stat().st_size < 1_000_000
    script = (
        "import sys, iterata as it; it.learn.classify_series([1, 2, 4] * 50);"
        "print({'torch', 'sklearn', 'onnx', 'pandas', 'scipy'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_it_works_after_a_fork(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    script = """
import os, signal, sys, iterata as it
it.learn.classify_series([1, 2, 4] * 50)
if not os.fork():
    signal.alarm(60)
    sys.exit(it.learn.classify_series([1, 2, 4] * 5000).label != "regular")
sys.exit(os.wait()[1] != 0)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_model_of_other_features_is_refused(monkeypatch):
    monkeypatch.setitem(model.NOTES, "series_features", 0)
    with pytest.raises(ValueError, match="this iterata needs"):
        model.Model(model.SHIPPED)
