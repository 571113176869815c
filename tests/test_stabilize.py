"""Control of cycles."""

import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.linalg import solve_discrete_are

import iterata as it

HENON = it.maps.henon
SADDLE = it.fixed_points(HENON)[1]
LOGISTIC = it.maps.logistic.with_params(r=3.8)


def ends_on(controller, steps=20_000):
    d = controller.points.shape[1]
    last = it.orbit(controller.map, transient=steps, steps=0).states[0, :d]
    return np.abs(controller.points - last).max(axis=1).min() < 1e-9


def test_deadbeat_control_of_the_saddle():
    controller = it.stabilize(HENON, SADDLE, control="a")
    assert controller.gain.ravel() == approx([-4.43490955, 2.50872739], abs=1e-8)
    assert controller.multipliers == approx([0, 0], abs=1e-7)
    assert (controller.map.variables, controller.map.params) == (HENON.variables, HENON.params)
    assert it.classify(controller.map).period == 1
    assert ends_on(controller)


@pytest.mark.parametrize("control", ["a", "b", "x", "y", ["a", "b"], ["y", "x"], ["a", "y"]])
@pytest.mark.parametrize("poles", [[0.5, -0.2], [0.3 + 0.4j, 0.3 - 0.4j]])
def test_poles_go_where_they_are_asked(control, poles):
    controller = it.stabilize(HENON, SADDLE, control, poles=poles)
    eigenvalues = np.linalg.eigvals(controller.map.jacobian(SADDLE.points[0]))
    assert np.sort_complex(eigenvalues) == approx(np.sort_complex(poles))


@pytest.mark.parametrize("method", ["poles", "lqr"])
@pytest.mark.parametrize("period", [1, 2, 4, 7])
def test_small_pushes_catch_a_chaotic_orbit(period, method):
    cycle = it.cycles(HENON, period)[-1]
    controller = it.stabilize(HENON, cycle, "a", method=method, cap=0.05)
    assert (controller.map.x0, controller.gain.shape) == (HENON.x0, (period, 1, 2))
    assert ends_on(controller, 200_000)
    x, y = it.orbit(controller.map, steps=5000).states.T
    pushes = (1 + y[:-1] - x[1:]) / x[:-1] ** 2 - 1.4
    assert np.abs(pushes[np.abs(x[:-1]) > 0.01]).max() <= 0.05


def test_poles_of_a_longer_cycle_in_more_dimensions():
    towel = it.maps.folded_towel
    controller = it.stabilize(towel, it.cycles(towel, 3)[0], ["a", "z"], poles=[0.5, 0.2, -0.1])
    product = np.linalg.multi_dot([controller.map.jacobian(p) for p in controller.points[::-1]])
    assert np.sort(np.linalg.eigvals(product).real) == approx([-0.1, 0.2, 0.5], abs=1e-6)


def test_lqr_solves_the_riccati_equation():
    x = SADDLE.points[0, 0]
    a, b = HENON.jacobian(SADDLE.points[0]), np.array([[-x * x, 0], [0, x]])
    q, r = np.diag([2.0, 1.0]), 0.3 * np.eye(2)
    cost = solve_discrete_are(a, b, q, r)
    controller = it.stabilize(HENON, SADDLE, ["a", "b"], Q=[2, 1], R=0.3)
    assert controller.gain[0] == approx(-np.linalg.solve(r + b.T @ cost @ b, b.T @ cost @ a))


def test_an_uncontrollable_pair():
    map = it.Map("x' = 2*x + a; y' = c*y", {"a": 0, "c": 3}, (0.1, 0.1))
    assert not it.is_controllable(map, (0, 0), "a")
    assert it.is_controllable(map, (0, 0), ["a", "y"])
    for method in "poles", "lqr", "delayed":
        with pytest.raises(ValueError, match=r"not controllable through a.*1 of 2"):
            it.stabilize(map, (0, 0), "a", method=method)
    assert it.stabilize(map.with_params(c=0.5), (0, 0), "a", method="lqr").stable
    with pytest.raises(ValueError, match="0 of 1"):
        it.stabilize(LOGISTIC, [0], "r")


def test_the_window_of_delayed_feedback():
    fixed = 1 - 1 / 3.8
    stable = [it.stabilize(LOGISTIC, fixed, "x", gain=k).stable for k in (0.39, 0.41, 0.99, 1.01)]
    assert stable == [False, True, True, False]
    closed = it.stabilize(LOGISTIC, fixed, "x", gain=0.7).map
    ends = [it.follow(closed, "K", (0.7, stop), max_period=1).events[0] for stop in (0, 2)]
    assert [(e.kind, e.value) for e in ends] == [
        ("flip", approx(0.4)),
        ("neimark_sacker", approx(1)),
    ]


def test_a_delayed_gain_is_searched_for():
    # The roots of m^2 + (1.8 - K) m + K are least where they are double.
    controller = it.stabilize(LOGISTIC, 1 - 1 / 3.8, "x", method="delayed")
    assert controller.gain.item() == approx(3.8 - math.sqrt(11.2), abs=1e-4)
    assert ends_on(controller)
    mild = HENON.with_params(a=1.1)
    assert ends_on(it.stabilize(mild, it.cycles(mild, 2)[0], "a", method="delayed"))
    with pytest.raises(ValueError, match="odd number"):
        it.stabilize(LOGISTIC, 0, "x", method="delayed")


@pytest.mark.parametrize("name", ["hpm", "hpm_delta"])
def test_the_cancelling_law(name):
    map = getattr(it.maps, name).with_params(s1=1, s2=2)
    killing = it.stabilize(map, (0, 0), method="cancel")
    assert killing.map((0.5, 0.5)) == approx([0, 0])
    aimed = it.stabilize(map, (2, 1), method="cancel", poles=0.5)
    assert aimed.map((0.5, 0.5)) == approx([1.25, 0.75])
    assert it.classify(aimed.map).mean == approx([2, 1])


def test_angles_stay_angles():
    controller = it.stabilize(it.maps.standard, (0, 0), "p", cap=0.1)
    assert controller.map.angles == ("theta", "p")
    assert it.classify(controller.map, transient=100_000).period == 1


def test_names_in_use_are_left_alone():
    map = it.Map(
        "push_r = 1; pushed_r(r) = r  # r\nx' = pushed_r(r)*x*(push_r - x)", {"r": 3.8}, 0.3
    )
    assert ends_on(it.stabilize(map, 1 - 1 / 3.8, "r", cap=0.1))


@pytest.mark.parametrize(
    "options",
    [{"control": "a", "cap": 0.2}, {"control": "u0", "gain": [[0.6, 0]]}, {"method": "cancel"}],
)
def test_a_callback_closes_its_loop_too(options):
    def henon(u, p):
        return 1 - p[0] * u[0] ** 2 + u[1], p[1] * u[0]

    opaque, traced = (
        it.stabilize(make(henon, HENON.x0, HENON.params), SADDLE, **options)
        for make in (it.Map.from_callback, it.Map.from_vector)
    )
    assert opaque.gain == approx(traced.gain, rel=1e-6)
    assert it.orbit(opaque.map, steps=10).states == approx(
        it.orbit(traced.map, steps=10).states, abs=1e-5
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"control": "c"}, "control names 'c'"),
        ({"poles": [2, 0]}, "inside the unit circle"),
        ({"poles": [0.1j, 0]}, "conjugate pairs"),
        ({"poles": [0, 0, 0]}, "one for each"),
        ({"R": 0}, "positive definite"),
        ({"gain": [1, 2, 3]}, "a column for each"),
        ({"cap": -1}, "cap must be positive"),
        ({"method": "lqr", "poles": 0}, "no meaning"),
        ({"method": "pid"}, "one of"),
        ({"method": "cancel", "control": "a"}, "every variable"),
        ({"cycle": (0, 5)}, "not a cycle"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        it.stabilize(HENON, **{"cycle": SADDLE} | options)


@pytest.mark.parametrize("period", [4, 8])
@pytest.mark.parametrize("poles", [0.5, -0.5, (0.3 + 0.4j, 0.3 - 0.4j), (0.2, -0.7)])
def test_slow_poles_on_a_long_cycle_hold_the_nonlinear_map(period, poles):
    holmes = it.Map("x' = y; y' = -0.2*x + 2.77*y - y^3", x0=(0.1, 0.2))
    control = it.stabilize(holmes, it.cycles(holmes, period)[-1], control="y", poles=poles)
    expected = np.poly(np.broadcast_to(poles, 2))
    assert np.poly(control.multipliers) == pytest.approx(expected, abs=1e-6)
    assert it.classify(control.map).period == period
