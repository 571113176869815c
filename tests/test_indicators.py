"""The indicators, against exact values and plain NumPy."""

import math

import numpy as np
import pytest

import iterata as it

henon, standard, circle, cat = it.maps.henon, it.maps.standard, it.maps.circle, it.maps.cat
GOLDEN = (math.sqrt(5) - 1) / 2
CAT = math.log(2 + GOLDEN)
doubling = it.Map("x' = mod(2*x, 1)", x0=0.1234)
tiny_henon = it.Map("x' = 1 - 1.4*x^2 + 1e20*y; y' = 0.3e-20*x", x0=(0.1, 1e-21))
spiral = it.Map(
    "x' = 3 + r*(cos(w)*(x - 3) - sin(w)*y/s); y' = r*(s*sin(w)*(x - 3) + cos(w)*y)",
    params={"r": 1, "w": 1, "s": 1},
    x0=(4, 0),
)


def henon_step(u, p):
    return np.array([1 - p[0] * u[0] ** 2 + u[1], p[1] * u[0]])


def henon_callback():
    return it.Map.from_callback(henon_step, x0=(0.1, 0.1), params=henon.params)


def diagonal(*rates):
    text = "; ".join(f"x{i}' = {rate}*x{i}" for i, rate in enumerate(rates))
    return it.Map(text, x0=[0] * len(rates))


def qr_growth(map, steps):
    """Each step's growth of the Gram-Schmidt vectors, after a transient of 1,000."""
    frame, logs = np.linalg.qr(np.random.default_rng(0).normal(size=[map.dimension] * 2))[0], []
    for state in it.orbit(map, transient=700, steps=299 + steps).states:
        frame, triangle = np.linalg.qr(map.jacobian(state) @ frame)
        logs.append(np.log(np.abs(triangle.diagonal())))
    return np.array(logs[300:])


@pytest.mark.parametrize("map", [henon, it.maps.lozi, diagonal(2, 0.9, -0.5, 0.1)])
def test_exponents_over_time_are_those_of_householder(map):
    growth = qr_growth(map, 120)
    history = it.lyapunov_history(map, steps=120, times=[1, 7, 120])
    means = [np.sort(growth[:time].mean(axis=0))[::-1] for time in (1, 7, 120)]
    assert history.exponents == pytest.approx(np.array(means), abs=1e-9)
    windows = it.finite_time_exponents(map, 10, steps=125)
    assert windows.exponents == pytest.approx(growth.reshape(12, 10, -1).mean(axis=1), abs=1e-9)
    assert np.array_equal(windows.states, it.orbit(map, transient=1000, steps=110).states[::10])


def test_history_converges_to_the_published_exponents():
    history = it.lyapunov_history(henon, steps=1e6)
    assert history.exponents[-1] == pytest.approx([0.41922, -1.62319], abs=3e-3)
    assert (history.times[0], history.times[-1], len(set(history.times))) == (1, 10**6, 200)
    assert list(it.lyapunov_history(cat, steps=5).times) == [1, 2, 3, 4, 5]


def test_history_ends_where_the_orbit_escapes():
    growing = it.Map("x' = 10*x", x0=2)
    history = it.lyapunov_history(growing, transient=0, steps=200, times=[149, 150, 200])
    assert history.exponents[:, 0] == pytest.approx([math.log(10), np.nan, np.nan], nan_ok=True)
    assert history.escape_step == 150


@pytest.mark.parametrize(
    "map",
    [henon, it.maps.folded_towel, it.maps.lattice, henon.with_params(b=1e-20), henon_callback()],
)
def test_covariant_vectors_are_carried_by_the_jacobian(map):
    found = it.covariant_vectors(map, steps=30, settle=60)
    assert np.linalg.norm(found.vectors, axis=-1) == pytest.approx(1)
    for state, here, there in zip(found.states, found.vectors, found.vectors[1:], strict=False):
        images = here @ map.jacobian(state).T
        across = images - (images * there).sum(axis=1, keepdims=True) * there
        assert np.abs(across).max() < 1e-12


def test_covariant_vectors_of_a_fixed_point_are_its_eigenvectors():
    basis = np.array([[1, 0.5, 0.2], [0.3, 1, -0.4], [0.1, 0.8, 1]])
    matrix = basis @ np.diag([2, -0.9, 0.3]) @ np.linalg.inv(basis)
    found = it.covariant_vectors(it.Map.from_vector(lambda u, p: matrix @ u, x0=[0, 0, 0]), steps=3)
    unit = basis / np.linalg.norm(basis, axis=0)
    cosines = np.abs(unit.T @ unit)
    assert np.abs(found.vectors[1] @ unit) == pytest.approx(cosines, abs=1e-12)
    assert found.angles[0] == pytest.approx(np.arccos(cosines.diagonal(1)))
    assert found.angle(0, 2) == pytest.approx(np.arccos(cosines[0, 2]))
    normal = np.cross(unit[:, 0], unit[:, 1])
    sine = abs(normal @ unit[:, 2]) / np.linalg.norm(normal)
    assert found.angle(2, [0, 1]) == pytest.approx(np.arcsin(sine))


def test_angles_tell_hyperbolic_maps_from_others():
    assert it.covariant_vectors(cat).angles == pytest.approx(np.pi / 2)
    assert it.covariant_vectors(it.maps.lozi, steps=20_000, keep=False).least_angle > 0.1
    assert it.covariant_vectors(henon, steps=20_000, keep=False).least_angle < 0.01


def test_covariant_vectors_in_any_units_and_with_no_inverse():
    scaled = it.covariant_vectors(tiny_henon, transient=0, steps=20).vectors[-1] * [1, 1e20]
    plain = it.covariant_vectors(henon, transient=0, steps=20).vectors[-1]
    assert scaled[:, 1] / scaled[:, 0] == pytest.approx(plain[:, 1] / plain[:, 0], rel=1e-6)
    flat = it.covariant_vectors(henon.with_params(a=1.9, b=0), x0=(0.1, 0), steps=5)
    slopes = flat.vectors[:, 1, 1] / flat.vectors[:, 1, 0]
    assert slopes == pytest.approx(2 * 1.9 * flat.states[:, 0])  # the Jacobian's kernel


def test_alignment_falls_at_the_gaps_between_the_exponents():
    history = it.sali(cat, times=[8, 10]).history
    assert math.log(history[0] / history[1]) == pytest.approx(4 * CAT, rel=1e-6)
    map = diagonal(1.2, 1, 0.9, 0.7)
    for count, factor in ((2, 1.2), (3, 1.2**2 / 0.9)):
        history = it.gali(map, count, threshold=0, times=[100, 101], steps=101).history
        assert history[0] / history[1] == pytest.approx(factor, rel=1e-3)


def test_sali_and_gali_measure_one_angle():
    smaller, volume = it.sali(standard, steps=20), it.gali(standard, steps=20)
    assert smaller.history == pytest.approx(2 * np.sin(np.arcsin(volume.history) / 2))
    assert it.sali(spiral).value == pytest.approx(math.sqrt(2))


def test_alignment_stops_at_the_first_step_below_the_threshold():
    whole = it.sali(henon, threshold=0, times=range(1, 31), steps=30).history
    stopped = it.sali(henon, threshold=1e-6)
    assert stopped.steps == 1 + np.argmax(whole <= 1e-6)
    assert stopped.value == whole[stopped.steps - 1]


def test_alignment_tells_islands_from_the_sea_in_any_units():
    assert list(it.sali(standard, at={"theta": [3, 0.1], "p": [1e-30, 0.1]}).aligned) == [0, 1]
    assert it.sali(spiral.with_params(s=1e-30)).value > 1e-3
    assert it.sali(spiral, x0=(3 + 1e-14, 0)).value > 1e-3
    runaway = it.sali(henon, x0=(2, 2))
    assert (runaway.escaped, runaway.steps, np.isnan(runaway.value)) == (True, -1, True)


def test_rotation_numbers_of_the_circle_map():
    omegas = np.array([-0.3, 0, GOLDEN, 1, 2.25])
    assert it.rotation_number(circle, at={"Omega": omegas, "K": 0}).value == pytest.approx(omegas)
    # The tongue of 0 ends at K/2π. Shenker (1982) gives the Ω of the golden mean at K = 1.
    edge, shenker = 1 / math.tau, 0.606661063470185
    found = it.rotation_number(
        circle.with_params(K=1), over={"Omega": [edge - 1e-3, 0.49, 0.51, shenker, edge + 1e-3]}
    )
    assert found.value[:3] == pytest.approx([0, 0.5, 0.5], abs=1e-13)
    assert found.value[3] == pytest.approx(GOLDEN, abs=1e-7)
    assert found.value[4] > 0.01


def test_rotation_number_however_the_angle_is_written():
    def traced(x, *, w=0.3):
        return (x + w - 0.1 * math.sin(math.tau * x)) % 1

    over = {"w": [0.05, 0.3, 0.5, 0.8]}
    expected = it.rotation_number(it.Map(traced, x0=0.1), over=over, steps=1500).value
    for map in (
        it.Map("x' = x + w - 0.1*sin(2*pi*x)"),
        it.Map("x' = x + 2*pi*(w - 0.1*sin(x))"),
        it.Map("x' = mod(x + 2*pi*(w - 0.1*sin(x)) + pi, 2*pi) - pi"),
        it.Map("y = x + w - 0.1*sin(2*pi*x); x' = y - floor(y)"),
        it.Map.from_callback(lambda u, p: [traced(u[0], w=p[0])], x0=[0.1], params={"w": 0}),
    ):
        found = it.rotation_number(map, over=over, x0=0.1, transient=100, steps=1500)
        assert found.value == pytest.approx(expected, abs=1e-6)
    degrees = it.rotation_number(it.Map("x' = x + 400", x0=0), period=360)
    assert degrees.value == pytest.approx(400 / 360)


@pytest.mark.parametrize("radius", [1, 0.9999, 0.98, 0.5])
@pytest.mark.parametrize("units", [1, 1e-12])
def test_rotation_about_a_centre(radius, units):
    angles = np.array([-3, -0.5, 0.1, 1, 3.1])
    found = it.rotation_number(spiral.with_params(r=radius, s=units), over={"w": angles})
    assert found.value == pytest.approx(angles / math.tau, abs=1e-8)


def test_rotation_on_invariant_curves():
    born = it.rotation_number(it.maps.delayed_logistic, over={"r": [1.999, 2.001]}, transient=1e5)
    assert born.value == pytest.approx(1 / 6, abs=2e-4)
    # A small island turns as its centre's multiplier does, though p wraps across it.
    island = it.rotation_number(standard, ["theta", "p"], x0=(math.pi + 1e-4, 0))
    assert island.value == pytest.approx(-math.acos(1 - 1.5 / 2) / math.tau, abs=1e-7)
    assert it.rotation_number(spiral, centre=(9, 0)).value == pytest.approx(0, abs=1e-10)


def test_rotation_does_not_jump_where_the_momentum_wraps():
    found = it.rotation_number(standard.with_params(K=0.3), at={"theta": 3, "p": [0.5, 2, 5]})
    momenta = it.orbit(found.map, at=found.grid.axes, steps=10_000)["p"].mean(axis=1)
    assert found.value == pytest.approx([0, *momenta[1:] / math.tau], abs=1e-4)
    centred = it.Map("x' = mod(x + y', 1); y' = mod(y + 0.05*sin(2*pi*x) + 0.5, 1) - 0.5")
    found = it.rotation_number(centred, at={"x": 0.5, "y": [-0.3, 0.49]})
    mean = it.orbit(centred, x0=(0.5, -0.3), steps=10_000)["y"].mean()
    assert found.value == pytest.approx([mean, 0.5], abs=1e-4)
    assert found.digits.min() > 8
    flipping = it.rotation_number(henon, over={"a": np.linspace(0.37, 0.9, 50)}, transient=0)
    assert flipping.value == pytest.approx(0.5, abs=1e-4)


def test_birkhoff_averages():
    turning = it.Map("c = cos(2*pi*x); x' = mod(x + w, 1)", params={"w": GOLDEN}, x0=0.1)
    smooth = it.birkhoff_average(turning, "exp(c)", steps=2001)
    assert smooth.value == pytest.approx(np.i0(1), abs=1e-13)
    assert smooth.digits > 12
    assert it.birkhoff_average(turning, "1e-30*exp(c)").digits > 12
    chaos = it.birkhoff_average(it.maps.logistic.with_params(r=4), "x^2", steps=1e6)
    assert chaos.value == pytest.approx(3 / 8, abs=3e-3)
    assert chaos.digits < 5


def test_birkhoff_average_is_the_weighted_sum():
    t = (np.arange(333) + 0.5) / 333
    x, y = it.orbit(henon, transient=1000, steps=332).states.T
    expected = np.average(x * y, weights=np.exp(-1 / (t * (1 - t))))
    assert it.birkhoff_average(henon, "x*y", steps=333).value == pytest.approx(expected, abs=1e-14)
    opaque = it.birkhoff_average(henon_callback().with_params(a=0.2), "a*u0^2 + 0.7*u0", steps=9)
    assert opaque.value == pytest.approx(1)


def test_rounding_does_not_end_the_doubling_map():
    assert it.birkhoff_average(doubling, steps=1e5).value == pytest.approx(0.5, abs=0.01)
    assert it.birkhoff_average(doubling, x0=0).value == 0
    assert it.finite_time_exponents(doubling).states.std() > 0.2
    with pytest.warns(RuntimeWarning, match="repelling"):
        assert it.birkhoff_average(it.maps.logistic.with_params(r=4), x0=1).value == 0


def first_outside(x, y, steps):
    for step in range(steps + 1):
        if not (-1.5 <= x <= 1.2 and -0.4 <= y <= 0.4):
            return step, 0 if x < -1.5 else 1 if x > 1.2 else 2 if y < -0.4 else 3
        x, y = 1 - 1.4 * (x * x) + y, 0.3 * x
    return -1, -1


def test_escape_times_are_those_of_a_plain_loop():
    xs, ys = np.linspace(-1.6, 1.2, 23), np.linspace(-0.5, 0.4, 11)
    expected = np.array([[first_outside(x, y, 12) for y in ys] for x in xs])
    for map in (henon, henon_callback()):
        x, y = map.variables
        found = it.escape_times(
            map, {x: (-1.5, 1.2), y: (-0.4, 0.4)}, over={x: xs, y: ys}, steps=12
        )
        assert np.array_equal(np.stack([found.steps, found.exit], axis=-1), expected)


def test_ways_of_leaving():
    line = it.Map("x' = x + 1", x0=0)
    assert it.escape_times(line, {"x": (None, 5)}).steps == 6
    assert it.escape_times(line, {"x^2": (0, 25)}, steps=5).steps == -1
    assert it.escape_times(line, {"x": (3, 5)}, transient=4).steps == 2
    holed = it.escape_times(line, holes=[{"x": (9, 9)}, {"x": (3.5, 4)}])
    assert (holed.steps, holed.fractions()) == (4, {"hole 2": 1})
    assert "step 150 (infinite)" in repr(it.escape_times(it.Map("x' = 10*x", x0=2)))
    assert "step 2 (undefined)" in repr(it.escape_times(it.Map("x' = sqrt(x) - 1", x0=0.5)))
    backwards = it.escape_times(it.Map("x' = mod(x - 0.1, 1)", x0=0), {"x": (-0.25, 0.25)})
    assert (backwards.steps, backwards.exits[0]) == (3, "x < -0.25")
    carried = it.escape_times(
        it.Map("x' = x + v", x0=0), {"x": (0, 25)}, over={"v": [1, 1, 1, 3]}, steps=10, carry=True
    )
    assert list(carried.steps) == [-1, -1, 6, 9]


def test_survival_in_the_open_tent_map():
    slopes = np.array([2.3, 3])
    over = {"x": np.random.default_rng(0).random(200_000), "mu": slopes}
    found = it.escape_times(it.maps.tent, {"x": (0, 1)}, over=over, steps=200)
    assert found.survival()[:, :8] == pytest.approx((2 / slopes[:, None]) ** np.arange(8), rel=0.02)
    assert found.rate == pytest.approx(np.log(slopes / 2), rel=0.03)


def test_survival_outlasts_the_bits_of_the_doubling_map():
    # Those survive whose digits have no five ones in a row, and they number as pentanacci's do.
    starts = {"x": np.random.default_rng(0).random(20_000)}
    found = it.escape_times(doubling, holes={"x": (31 / 32, 1)}, at=starts, steps=2000)
    assert found.escaped.all()
    assert found.rate == pytest.approx(math.log(2 / 1.9659482366), rel=0.1)


def test_displacement_is_that_of_the_unwrapped_orbits():
    starts = np.random.default_rng(0).uniform(0, 6, (70, 2))
    found = it.mean_squared_displacement(standard, starts, times=[1, 5, 9], steps=9)
    theta, p = starts.T
    for step in range(1, 10):
        p = p + 1.5 * np.sin(theta)
        theta = theta + p
        if step in found.times:
            moves, column = p - starts[:, 1], list(found.times).index(step)
            assert found["p"][column] == pytest.approx(np.mean(moves**2))
            assert found.drift[column, 1] == pytest.approx(moves.mean())


def test_diffusion_in_the_standard_map_follows_rechester_and_white():
    from scipy.special import jv

    kicks = np.array([17.0, 21.5])
    theta, p = np.random.default_rng(0).uniform(0, math.tau, (2, 10_000))
    found = it.mean_squared_displacement(
        standard, {"theta": theta, "p": p}, over={"K": kicks}, steps=200
    )
    expected = kicks**2 / 4 * (1 - 2 * jv(2, kicks) + 2 * jv(2, kicks) ** 2)
    assert found.diffusion[:, 1] == pytest.approx(expected, rel=0.08)
    assert found.exponent[:, 1] == pytest.approx(1, abs=0.05)


def test_ensembles_from_swept_starts_and_without_those_that_escape():
    map = it.Map("x' = x + v if x < 1e4 else x^2")
    found = it.mean_squared_displacement(map, over={"x": [0, 1, 2e4], "v": [1, 2]}, steps=50)
    assert list(found.members) == [2, 2]
    assert found["x"] == pytest.approx(np.outer([1, 2], found.times) ** 2)
    assert found.exponent == pytest.approx(2)


@pytest.mark.parametrize(
    "map",
    [
        it.Map("s = x + 0.3; x' = s - floor(s); y' = y + 1"),
        it.Map("x' = x + 0.3 if x < 0.7 else x - 0.7; y' = y + 1"),
        it.Map.from_callback(lambda u, p: [(u[0] + 0.3) % math.tau, u[1] + 1], x0=(0, 0)),
    ],
)
def test_a_wrap_that_is_no_mod_gives_no_false_displacement(map):
    with pytest.warns(RuntimeWarning, match=f"displacement of {map.variables[0]} is NaN"):
        found = it.mean_squared_displacement(map, [[0.1, 0], [0.5, 0]], steps=30)
    assert np.isnan(found.value[:, 0]).all()
    assert found.value[:, 1] == pytest.approx(found.times**2)


@pytest.mark.parametrize("text", ["x + 9*sin(2*pi*x)", "0.5*sin(2*pi*x)", "x + 0.3"])
def test_a_periodic_map_is_not_taken_for_a_wrap(text):
    map = it.Map(f"x' = {text}")
    found = it.mean_squared_displacement(map, [0.1], steps=1)
    assert found["x"] == pytest.approx((map(0.1) - 0.1) ** 2)
