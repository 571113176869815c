"""Samples, against closed forms and plain loops."""

import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.model_selection import train_test_split

import iterata as it
from iterata import samples

TENT, NF1, HENON = it.maps.tent, it.maps.nf1, it.maps.henon
MU = np.linspace(-1.9, 1.9, 200)
REGIME_MAKERS = [samples.regimes, samples.cobwebs, samples.portraits, samples.windows]


@pytest.mark.parametrize("make", REGIME_MAKERS)
def test_tent_is_chaotic_where_its_slope_is_above_one(make):
    made = make(TENT, over={"mu": MU})
    np.testing.assert_array_equal(made.points["mu"], MU)
    np.testing.assert_array_equal(made.labels, abs(MU) > 1)
    assert len(made.inputs) == len(MU)


def test_three_regimes():
    pair = it.Map("x' = a*min(x, 1 - x); y' = b*min(y, 1 - y)", x0=(0.1, 0.2))
    made = samples.regimes(pair, over={"a": [0.5, 1.7], "b": [0.5, 0.6, 1.8]})
    np.testing.assert_array_equal(made.on_grid(), [[0, 0, 1], [1, 1, 2]])
    np.testing.assert_array_equal(made.inputs[2], [0.5, 1.8])
    assert made.merge("hyperchaotic", into="chaotic").counts() == {"regular": 2, "chaotic": 4}
    turning = it.Map("x' = mod(x + w, 1)", x0=0.1)
    over = {"w": [0.25, (5**0.5 - 1) / 2]}
    assert samples.regimes(turning, over=over).counts() == {"regular": 2}
    assert samples.periods(turning, over=over).labels.tolist() == [4, 0]


@pytest.mark.parametrize("make", [*REGIME_MAKERS, samples.periods])
def test_points_with_no_verdict_get_no_label(make):
    map = it.Map("x' = r*x*(1 - x) + sqrt(c) if c < 1 else sqrt(-c)")
    made = make(
        map, at={"r": [4.5, 3.2, 3.2, 3.2, 3.9], "c": [0, 0, 2, 0, 0], "x": [0.3, 0, 0.3, 0.3, 0.3]}
    )
    assert made.left_out == {"escaped": 1, "undefined": 1, "undecided": 1}
    assert made.index.tolist() == [3, 4]
    assert np.isnan(made.on_grid()[:3]).all()
    with pytest.raises(ValueError, match="no point of the sweep can be labelled: 2 escaped"):
        make(it.maps.logistic, over={"r": [4.5, 5]})


def test_an_orbit_that_rounding_traps_is_not_shown_as_chaos():
    made = samples.windows(TENT, over={"mu": [2, 1.5]})
    assert (made.points["mu"].tolist(), made.left_out) == ([1.5], {"trapped by rounding": 1})
    assert np.ptp(made.inputs) > 0.2


def test_periods_of_the_normal_form():
    mu = [-0.05, 0.005, 0.01, 0.02, 0.05, 0.08, 0.15]
    made = samples.periods(NF1, over={"mu": mu}, state=True)
    assert made.labels.tolist() == [1, 5, 4, 3, 2, 3, 1]
    assert made.columns == ("mu", "final x")
    np.testing.assert_allclose(made.inputs[[0, -1]], [[-0.05, -0.1], [0.15, 0.1]])
    short = samples.periods(NF1, over={"mu": mu}, max_period=3)
    assert (short.inputs.shape, short.left_out) == ((5, 1), {"above max_period": 2})


def test_collisions_of_the_normal_form():
    events = samples.attractor_collisions(NF1, over={"mu": np.linspace(0.12, -0.02, 300)})
    ends = {1: ["0", "1/10"], 2: ["1/30", "1/15"], 3: ["1/70", "1/35", "1/14", "3/35"]}
    for period, exact in ends.items():
        found = [event.value for event in events if event.period == period]
        assert found == pytest.approx([float(Fraction(each)) for each in exact], abs=1e-11)


def test_a_collision_that_keeps_the_period_is_found_once():
    bend = it.Map("x' = (0.5 if x < 0 else -0.5)*x + mu - c", params={"c": 0}, x0=0.1)
    for mu in np.linspace(-1, 1, 10), np.linspace(-1, 1, 11):
        (event,) = samples.attractor_collisions(bend, over={"mu": mu})
        assert event.value == pytest.approx(0, abs=1e-12)
    over = {"c": [-0.42, 0.33, 5], "mu": mu}
    table = samples.border_collisions(bend, over=over)
    np.testing.assert_allclose(table.inputs[table.labels == 1], [[-0.42, -0.4], [0.33, 0.4]])
    wide = samples.border_collisions(bend, over=over, within=0.25)
    np.testing.assert_array_equal(wide.labels, abs(wide.inputs[:, 0] - wide.inputs[:, 1]) < 0.25)


@pytest.mark.parametrize("points", [20, 21])
def test_a_collision_on_a_point_that_is_left_out_labels_its_neighbour(points):
    kink = it.Map("x' = where(x < 0, 0.5*x + mu, -3*x + mu)", params={"mu": 0.1}, x0=0.01)
    table = samples.border_collisions(kink, over={"mu": np.linspace(0.1, -0.1, points)})
    (labelled,) = table.points["mu"][table.labels == 1]
    assert abs(labelled) < 0.0101


@pytest.mark.parametrize("points", [18, 19])
def test_degenerate_collisions_on_or_between_points(points):
    events = samples.attractor_collisions(it.maps.lozi, over={"a": np.linspace(-0.1, 1.7, points)})
    assert [event.value for event in events] == pytest.approx([0.5, 1.5])


def test_a_cycle_made_by_rounding_has_no_collision():
    wrapped = it.Map("x' = mod(0.5*x + c, 1)", x0=0.3)
    events = samples.attractor_collisions(wrapped, over={"c": np.linspace(0, 1, 101)})
    assert [e.value for e in events if e.period == 2] == pytest.approx([2 / 3, 5 / 6])


def test_windows_are_pieces_of_the_orbit():
    states = [(0.1, 0.1)]
    for _ in range(100):
        x, y = states[-1]
        states.append((1 - 1.3 * (x * x) + y, 0.3 * x))
    states, sweep = np.array(states), {"over": {"a": [1.3]}, "transient": 7}
    made = samples.windows(HENON, length=5, per_point=3, **sweep)
    np.testing.assert_array_equal(made.inputs, states[7:22].reshape(3, 5, 2))
    aligned = samples.windows(HENON, length=5, per_point=2, align=20, variables="y", **sweep)
    for window, start in zip(aligned.inputs, (7, 32), strict=True):
        peak = start + states[start : start + 21, 1].argmax()
        np.testing.assert_array_equal(window, states[peak : peak + 5, 1:])


def test_cobweb_pixel_by_pixel():
    flip = it.Map("x' = c - x", x0=2.5)
    (picture,) = samples.cobwebs(flip, over={"c": [8]}, size=8, limits=(0, 8)).inputs
    expected = np.zeros((8, 8), int)
    np.fill_diagonal(expected, 64)
    for x in range(8):
        expected[7 - x : 9 - x, x] = 128
    expected[[2, 5], 2:6] = expected[2:6, [2, 5]] = 255
    np.testing.assert_array_equal(picture, expected[::-1])


def test_a_graph_is_not_joined_across_a_jump_or_drawn_where_undefined():
    map = it.Map("x' = c + 0.01*sqrt(x) if x < 0.51 else 0.9", x0=0.1)
    (picture,) = samples.cobwebs(map, over={"c": [0.1]}, size=40, limits=(-1, 1)).inputs
    columns = (picture == 128).sum(axis=0)
    assert (columns[:20].max(), columns[24:].min(), columns.max()) == (0, 1, 2)


def test_portrait_is_the_support_of_a_histogram():
    limits, over = [(-1, 1), (-0.3, 0.4)], {"a": [1.2, 1.4]}
    made = samples.portraits(HENON, over=over, size=50, limits=limits)
    for picture, states in zip(
        made.inputs, it.orbit(HENON, over=over, transient=10_000).states, strict=True
    ):
        counts = np.histogram2d(*states.T, 50, limits)[0]
        np.testing.assert_array_equal(picture, 255 * (counts.T[::-1] > 0))


def test_a_cycle_has_a_dot_for_each_point_in_any_units():
    for unit in 1e-12, 1, 1e12:
        map = it.maps.ricker.with_params(K=unit)
        made = samples.portraits(map, over={"r": [1.5, 2.2, 2.6]}, x0=unit / 2)
        assert np.count_nonzero(made.inputs, axis=(1, 2)).tolist() == [1, 2, 4]


@pytest.mark.parametrize("make", [samples.cobwebs, samples.portraits])
def test_a_picture_depends_on_neither_threads_nor_neighbours(make):
    many = make(TENT, over={"mu": MU}, size=160, threads=3)
    few = make(TENT, at={"mu": MU[::-19]}, size=160, threads=1)
    np.testing.assert_array_equal(many.inputs[::-19], few.inputs)


def test_callbacks_and_swept_starts():
    map = it.Map.from_callback(lambda u, p: p[0] * u * (1 - u), [0.3], {"r": 3})
    over = {"r": [2.5, 3.2], "u0": [0.2, 0.3]}
    made = samples.cobwebs(map, over=over, transient=0, size=16)
    twin = samples.cobwebs(it.Map("u0' = r*u0*(1 - u0)"), over=over, transient=0, size=16)
    np.testing.assert_array_equal(made.inputs, twin.inputs)
    assert len(np.unique(made.inputs, axis=0)) == 4


def test_random_split_is_scikit_learns():
    test = samples.regimes(TENT, over={"mu": MU}).split(0.3, seed=42)[1]
    expected = train_test_split(np.arange(len(MU)), test_size=0.3, random_state=42)[1]
    assert test.index.tolist() == sorted(expected)


@pytest.mark.parametrize("by", ["random", "blocks"])
def test_windows_of_one_orbit_stay_together(by):
    made = samples.windows(TENT, over={"mu": MU}, per_point=3, length=2)
    train, test = made.split(by=by)
    assert len(train) + len(test) == len(made)
    assert not set(train.index) & set(test.index)


def test_blocks_are_whole_ranges_and_hold_each_class():
    made = samples.regimes(TENT, over={"mu": np.linspace(0, 1.11, 200), "x": [0.1, 0.2]})
    chosen = set()
    for seed in range(8):
        train, test = made.split(by="blocks", seed=seed)
        held = np.isin(np.arange(400), test.index).reshape(20, 20)
        assert (held.all(axis=1) | ~held.any(axis=1)).all()
        assert 0.15 <= held.mean() <= 0.25
        assert len(train.counts()) == len(test.counts()) == 2
        chosen.add(held.tobytes())
    assert len(chosen) > 4


@pytest.mark.parametrize("sweep", ["over", "at"])
def test_files(sweep, tmp_path):
    made = samples.cobwebs(TENT, size=8, limits=(0, 1), **{sweep: {"mu": [0.5, 1.5, 3]}})
    made.save(tmp_path / "set.NPZ")
    back = samples.load(tmp_path / "set.NPZ")
    assert (repr(back), back.map, back.settings) == (repr(made), TENT, made.settings)
    np.testing.assert_array_equal(back.inputs, made.inputs)
    np.testing.assert_array_equal(back.points["mu"], [0.5, 1.5])
    with pytest.raises(ValueError, match=r"cobwebs are not a table.*save_pictures"):
        made.save(tmp_path / "set.csv")
    samples.periods(TENT, **{sweep: {"mu": [0.5, 1.5]}}).save(tmp_path / "set.csv")
    table = pd.read_csv(tmp_path / "set.csv").to_dict("list")
    assert table == {"mu": [0.5, 1.5], "class name": ["period 1", "aperiodic"]}


def test_a_folder_of_pictures(tmp_path):
    made = samples.portraits(TENT, over={"mu": [3, 0.5, 1.5]})
    made.save_pictures(tmp_path / "set")
    for name, picture in zip(["regular/000001", "chaotic/000002"], made.inputs, strict=True):
        with Image.open(tmp_path / f"set/{name}.png") as saved:
            np.testing.assert_array_equal(saved, picture)
    with pytest.raises(FileExistsError, match="not empty"):
        made.save_pictures(tmp_path / "set")


def test_foreign_files(tmp_path):
    path = tmp_path / "set.npz"
    np.savez(path, header=json.dumps({"format": "iterata samples", "version": 2}))
    with pytest.raises(ValueError, match="version 2"):
        samples.load(path)
    np.savez(tmp_path / "other.npz", x=[1])
    for content in b"", path.read_bytes()[:100], (tmp_path / "other.npz").read_bytes():
        path.write_bytes(content)
        with pytest.raises(ValueError, match="is not a whole"):
            samples.load(path)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: samples.regimes(TENT), "need a sweep"),
        (lambda: samples.regimes(TENT, over={"mu": MU}, carry=True), "'carry'"),
        (lambda: samples.windows("tent", over={"mu": MU}), "must be a Map"),
        (lambda: samples.windows(TENT, over={"mu": MU}, variables="y"), "some of x, not 'y'"),
        (lambda: samples.windows(TENT, over={"mu": MU}, length=1e12), "use fewer"),
        (lambda: samples.cobwebs(HENON, over={"a": [1]}), "use portraits"),
        (lambda: samples.cobwebs(TENT, over={"mu": MU}, size=4), "at least 8"),
        (lambda: samples.cobwebs(TENT, over={"mu": MU}, limits=(1, 1)), r"not \(1, 1\)"),
        (lambda: samples.portraits(HENON, over={"a": [1]}, limits=(0, 1)), "each of the two"),
        (lambda: samples.border_collisions(HENON, over={"a": [1]}), "has no borders"),
        (lambda: samples.border_collisions(TENT, at={"mu": MU}), "need over="),
        (lambda: samples.border_collisions(TENT, over={"mu": MU}, within=0), "positive"),
        (lambda: samples.regimes(TENT, over={"mu": MU}).split(20), "share between 0 and 1"),
        (lambda: samples.regimes(TENT, over={"mu": MU}).split(by="block"), "not 'block'"),
        (lambda: samples.regimes(TENT, over={"mu": MU}).split(blocks=5), "needs by='blocks'"),
        (lambda: samples.regimes(TENT, over={"mu": [0.5]}).split(), "at least 2 points"),
    ],
)
def test_refusals(call, words):
    with pytest.raises((ValueError, TypeError), match=words):
        call()
