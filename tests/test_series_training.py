"""The data that `classify_series` learns from, and the command that retrains it."""

import math

import numpy as np
import pytest

from iterata.learn.series.model import Model
from iterata.learn.series.training import __main__ as command
from iterata.learn.series.training.families import DEVELOPMENT, TRAINING, Family, flow
from iterata.learn.series.training.orbits import survey

TENT = Family("tent", "x' = 1 - s*abs(x)", {"s": (0.5, 2.5)})


def test_labels_follow_the_tent_maps_slope():
    found = survey(TENT, 200, np.random.default_rng(0))
    slopes = found.points["s"]
    # Below 1 the orbit comes to rest, and above 2 it escapes.
    assert 70 < len(slopes) < 130
    assert ((slopes > 1) & (slopes < 2) & found.chaotic).all()
    assert found.exponent == pytest.approx(np.log(slopes), abs=0.01)


def test_kicks_have_the_size_asked_for():
    random = np.random.default_rng(0)
    found = survey(Family("tent", TENT.equations, {"s": (1.6, 1.6)}), 1, random)
    x = found.kicked(np.array([0]), 400, np.array([0.01]), random)[0, :, 0]
    assert np.std(x[1:] - 1 + 1.6 * abs(x[:-1])) == pytest.approx(0.01 * x.std(), rel=0.15)


def test_a_flow_takes_a_fourth_order_step():
    step = flow("spring", {"x": "y", "y": "-x"}, 0.1).map
    assert step((1, 0)) == pytest.approx([math.cos(0.1), -math.sin(0.1)], abs=1e-7)


def test_ranges_name_what_the_equations_have():
    for family in (*TRAINING, *DEVELOPMENT):
        assert set(family.ranges) <= {*family.map.parameters, *family.map.variables}, family.name


def test_the_seed_fixes_the_examples():
    first, second = (command.labelled([TENT], 20, [3])[0] for _ in range(2))
    assert np.array_equal(first, second)


def test_retraining_gives_a_model_that_has_learned(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    labelled = command.labelled
    monkeypatch.setattr(command, "labelled", lambda _, n, seed: labelled(TRAINING[:1], 300, seed))
    command.retrain(str(tmp_path / "model.onnx"))
    random = np.random.default_rng(0)
    chaos = survey(TENT, 20, random).states(np.array([0]), 500)[0, :, 0]
    series = np.array([np.resize([1.0, 5, 2], 500), chaos, random.normal(size=500)])
    assert Model(tmp_path / "model.onnx").probabilities(series).argmax(1).tolist() == [0, 1, 2]


def test_the_output_is_checked_before_the_work(tmp_path):
    with pytest.raises(OSError, match="no folder"):
        command.retrain(str(tmp_path / "absent" / "model.onnx"))
