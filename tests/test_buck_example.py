"""The buck converter of examples/, against an integration of its differential equations."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib import pyplot
from pytest import approx  # noqa: PT013
from scipy.integrate import solve_ivp
from scipy.optimize import fsolve

import iterata as it

EXAMPLE = SimpleNamespace(
    **runpy.run_path(str(Path(__file__).parent.parent / "examples" / "buck_converter.py"))
)
T = 400e-6


def integrated(state, vin):
    """The state after one period, and the share of it for which the switch was closed."""

    def run(span, state, supply, events=None):
        def circuit(t, u):
            return (u[1] - u[0] / 22) / 47e-6, (supply - u[0]) / 20e-3

        solved = solve_ivp(circuit, span, state, "DOP853", events=events, rtol=1e-13, atol=1e-13)
        return solved.t[-1], solved.y[:, -1]

    def comparator(t, u):
        return 8.4 * (u[0] - 11.3) - (3.8 + 4.4 * t / T)

    comparator.terminal = True
    off, state = run((0, T), state, 0, comparator) if comparator(0, state) > 0 else (0, state)
    return run((off, T), state, vin)[1], 1 - off / T


@pytest.fixture(scope="module")
def flip():
    """The input at which the integrated fixed point has the multiplier -1."""

    def conditions(unknowns):
        state, vin = unknowns[:2], unknowns[2]
        changes = [
            integrated(state + h, vin)[0] - integrated(state - h, vin)[0] for h in 1e-5 * np.eye(2)
        ]
        jacobian = np.transpose(changes) / 2e-5
        return *(integrated(state, vin)[0] - state), np.linalg.det(jacobian + np.eye(2))

    return fsolve(conditions, [12.02, 0.6, 24], epsfcn=1e-10)[2]


@pytest.mark.parametrize("map", [EXAMPLE.buck, EXAMPLE.opaque], ids=["text", "callback"])
def test_the_map_is_the_circuit(map):
    duties = []
    for v, i, vin in np.random.default_rng(0).uniform([11.4, 0.4, 15], [12.8, 0.8, 40], (40, 3)):
        state, duty = integrated(np.array([v, i]), vin)
        assert map.with_params(Vin=vin)((v, i)) == approx(state, rel=1e-10)
        duties.append(duty)
    assert {0, 1} < set(duties)


def test_the_model_holds_on_the_chaotic_attractor():
    states = it.orbit(EXAMPLE.buck.with_params(Vin=35), steps=300).states
    assert np.array([integrated(state, 35)[0] for state in states[:-1]]) == approx(states[1:])
    # The current is least when the switch closes.
    assert it.bifurcation(EXAMPLE.buck, {"Vin": [35]}, variable="i1", steps=5000).values.min() > 0


@pytest.mark.parametrize("map", [EXAMPLE.buck, EXAMPLE.opaque], ids=["text", "callback"])
def test_the_duty_cycle_leaves_saturation_and_then_flips(map, flip):
    collision, doubling = it.follow(map, "Vin", (11, 26), max_period=1).events
    # Always on, the output equals the input, until its error reaches the foot of the ramp.
    assert (collision.border, collision.value) == (map.borders[0], approx(11.3 + 3.8 / 8.4))
    assert (doubling.kind, doubling.value) == ("flip", approx(flip, abs=1e-4))
    assert flip == approx(24.5, abs=0.05)


def test_the_cycle_of_period_four_comes_to_skip_a_pulse():
    event = it.follow(EXAMPLE.buck, "Vin", (20, 35), max_period=4).events[-1]
    assert (event.kind, event.period) == ("border_collision", 4)
    assert integrated(event.points[event.collision.step], event.value)[1] == approx(0, abs=1e-8)


def test_the_example_runs(tmp_path, capsys):
    pyplot.switch_backend("Agg")
    EXAMPLE.main(tmp_path / "new")
    printed = capsys.readouterr().out
    assert "Without control: chaotic" in printed
    assert "With control: periodic, period 1," in printed
    assert len(list(tmp_path.glob("new/*.png"))) == 4
