"""Basins of attraction."""

import math

import numpy as np
import pytest

import iterata as it


def newton(x, y):
    z = x + 1j * y
    z -= (z**3 - 1) / (3 * z * z)
    return z.real, z.imag


NEWTON = it.Map(newton)
WINDOW = {"x": np.linspace(-2, 2, 200), "y": np.linspace(-2, 2, 150)}


def test_the_budworms_basins_split_at_the_repeller():
    map = it.Map("N' = N*exp(0.35*(1 - N - 0.235*N/(0.01 + N^2)))")
    starts = np.linspace(1e-4, 1, 10_000)
    result = it.basins(map, {"N": starts})
    assert [a.points.item() for a in result.attractors] == pytest.approx(
        [0.0508234, 0.643332], abs=1e-7
    )
    assert np.array_equal(result.labels, starts > 0.3058445)
    assert result.fractions == pytest.approx([0.3058, 0.6942])


def test_an_attractor_outside_the_window():
    result = it.basins(NEWTON, {"x": np.linspace(1.9, 2.1, 30), "y": np.linspace(-0.1, 0.1, 30)})
    (attractor,) = result.attractors
    assert attractor.points == pytest.approx(np.array([[1, 0]]), abs=1e-12)
    assert (result.fractions, result.entropy) == (1, 0)


def test_newtons_basins_equal_plain_iteration():
    z = WINDOW["x"][:, None] + 1j * WINDOW["y"]
    for _ in range(200):
        z -= (z**3 - 1) / (3 * z * z)
    result = it.basins(NEWTON, WINDOW)
    roots = np.array([complex(*attractor.points[0]) for attractor in result.attractors])
    assert np.abs(roots[result.labels] - z).max() < 1e-9
    assert result.basin_entropy()[1] > math.log(2)


def test_labels_do_not_depend_on_threads_or_order():
    labels = it.basins(NEWTON, WINDOW, threads=1).labels
    assert np.array_equal(labels, it.basins(NEWTON, WINDOW, threads=3).labels)
    backwards = {name: values[::-1] for name, values in WINDOW.items()}
    assert np.array_equal(labels, it.basins(NEWTON, backwards).labels[::-1, ::-1])


def test_entropy_by_hand():
    result = it.basins(it.Map("x' = tanh(2*x)"), {"x": np.arange(-6.5, 8)})
    mixed = -0.4 * math.log(0.4) - 0.6 * math.log(0.6)
    assert result.basin_entropy() == pytest.approx((mixed / 3, mixed))


@pytest.mark.parametrize(
    ("map", "reach", "regimes"),
    [
        (it.maps.henon, 2, ["CHAOTIC"]),
        (it.maps.nf2.with_params(tL=-0.7, tR=-0.122), 1, ["CHAOTIC", "PERIODIC"]),
        (it.maps.ikeda, 5, ["CHAOTIC", "PERIODIC"]),
        (it.maps.delayed_logistic, 1, ["QUASIPERIODIC"]),
        (it.maps.hpm, 6, ["CHAOTIC", "PERIODIC"]),
    ],
)
def test_basins_agree_with_a_verdict_on_each_start(map, reach, regimes):
    over = {name: np.linspace(-reach, reach, 60) + 1e-3 for name in map.variables}
    result, chart = it.basins(map, over), it.classify(map, over=over, transient=20_000)
    assert sorted(attractor.regime.name for attractor in result.attractors) == regimes
    regime_of = np.array(
        [*(a.regime for a in result.attractors), it.Regime.UNDECIDED, it.Regime.ESCAPED]
    )
    assert (regime_of[result.labels] == chart.regime).mean() > 0.998


def test_mirror_images_are_two_chaotic_attractors():
    x = np.linspace(-1.5, 1.5, 1000)
    result = it.basins(it.Map("x' = 2.5*x - x^3"), {"x": x})
    assert [attractor.regime for attractor in result.attractors] == [it.Regime.CHAOTIC] * 2
    assert np.array_equal(result.labels, x > 0)


def test_a_tiny_basin_is_found():
    map = it.Map("x' = (x + 7)/2 if abs(x - 7) < 0.002 else x/2")
    result = it.basins(map, {"x": np.linspace(0, 10, 10_001)})
    assert len(result.attractors) == 2
    assert 3 <= np.count_nonzero(result.labels) <= 5


def test_an_attractor_on_the_seam_of_an_angle():
    result = it.basins(
        it.maps.circle.with_params(Omega=0), {"theta": np.linspace(0.001, 0.999, 100)}
    )
    assert result.fractions.tolist() == [1]


def test_a_continuum_of_cycles_is_one_attractor():
    over = {name: np.linspace(0.01, 1, 40) for name in "HP"}
    map = it.maps.hpm_delta.with_params(s1=2, s2=1)
    result = it.basins(map, over)
    assert [(a.period, a.continuum) for a in result.attractors] == [(2, True)]
    assert np.array_equal(result.labels == 0, it.classify(map, over=over).period == 2)


def test_a_start_on_a_repeller_is_undecided_and_escapes_are_marked():
    result = it.basins(it.maps.logistic.with_params(r=2.5), {"x": [-1, 0, 0.3]})
    assert result.labels.tolist() == [-1, -2, 0]
    assert it.basins(it.Map("x' = 2*x"), {"x": [1, 2]}).attractors == []


@pytest.mark.parametrize("suffix", [".nc", ".json"])
def test_basins_are_saved_whole(tmp_path, suffix):
    result = it.basins(it.maps.ikeda, {"x": [0, 3, 4], "y": [0, 4]})
    result.save(tmp_path / f"basins{suffix}")
    loaded = it.load(tmp_path / f"basins{suffix}")
    assert np.array_equal(loaded.labels, result.labels)
    assert np.array_equal(loaded.attractors[1].points, result.attractors[1].points)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: it.basins(it.maps.henon), "needs starts"),
        (lambda: it.basins(it.maps.henon, {"a": [1]}), "is a parameter"),
        (lambda: it.basins(it.maps.standard, {"p": [1, 2]}), "preserves volume"),
        (lambda: it.basins(it.Map("x' = x - sin(x)/2"), {"x": np.arange(1e4)}), "max_attractors"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
