"""Estimates and their uncertainty. Series come from plain loops, and answers from formulas."""

import math
import warnings

import numpy as np
import pytest
from scipy.optimize import least_squares, minimize

import iterata as it

RICKER = it.Map("x' = x*exp(r*(1 - x))")
HENON = it.Map("x' = 1 - a*x^2 + y; y' = b*x")
LINEAR = it.Map("x' = a*x + c")
R = {"r": (0, 5)}
AB = {"a": (0, 2), "b": (-1, 1)}
AC = {"a": (-1, 1), "c": (-5, 5)}

pytestmark = pytest.mark.filterwarnings("error::iterata.FitWarning")


def iterate(step, state, rows=200, transient=100):
    states = []
    for _ in range(transient + rows):
        states.append(state)
        state = step(*state)
    return np.array(states[transient:])


def ricker(r, x=0.3, **lengths):
    return iterate(lambda x: [x * math.exp(r * (1 - x))], [x], **lengths)


def henon(x=0.1, **lengths):
    return iterate(lambda x, y: [1 - 1.4 * x**2 + y, 0.3 * x], [x, 0.1], **lengths)


def observed(states, seed=0, share=0.02):
    errors = np.random.default_rng(seed).normal(size=states.shape)
    return states + share * states.std(axis=0) * errors


def autoregression(rows=200, seed=0):
    random = np.random.default_rng(seed)
    return iterate(lambda x: [0.8 * x + 1 + 0.1 * random.normal()], [5], rows)[:, 0]


def regression(x):
    """The slope and intercept of each value on the one before, their errors, and the variance."""
    design = np.column_stack([x[:-1], np.ones(len(x) - 1)])
    coefficients, (squares,), *_ = np.linalg.lstsq(design, x[1:], rcond=None)
    variance = squares / len(design)
    return coefficients, np.sqrt(variance * np.linalg.inv(design.T @ design).diagonal()), variance


@pytest.mark.parametrize(
    ("map", "free", "truth", "states"),
    [
        (RICKER, R, [3], lambda x: ricker(3, x)),
        (RICKER, R, [3.8], lambda x: ricker(3.8, x)),
        (HENON, AB, [1.4, 0.3], henon),
    ],
    ids=["ricker 3", "ricker 3.8", "henon"],
)
def test_noisy_chaos_is_recovered_and_covered(map, free, truth, states):
    fits = [
        it.fit(map, observed(states(0.1 + seed / 200), seed), free, bootstrap=39, seed=seed)
        for seed in range(40)
    ]
    for fit in fits:
        assert fit.estimates == pytest.approx(truth, rel=0.02)
    # Of 40 intervals at 95%, fewer than 34 cover one time in 300.
    covered = sum((fit.limits[:, 0] <= truth) & (truth <= fit.limits[:, 1]) for fit in fits)
    assert (covered >= 34).all()
    assert np.mean([fit.loss == "shooting" for fit in fits]) >= 0.9


@pytest.mark.parametrize("loss", ["auto", "one_step", "shooting", "kalman"])
def test_exact_data_give_exact_parameters(loss):
    fit = it.fit(HENON, henon(), AB, loss=loss, bootstrap=0)
    assert fit.params == pytest.approx({"a": 1.4, "b": 0.3}, rel=1e-9)
    assert fit.map.x0 == pytest.approx(henon()[0])


def test_one_step_on_a_linear_map_is_regression():
    x = autoregression()
    coefficients, errors, variance = regression(x)
    fit = it.fit(LINEAR, x, AC, noise="additive")
    assert fit.loss == "one_step"
    assert fit.estimates == pytest.approx(coefficients, abs=0.01 * errors.min())
    assert fit.process_sd == pytest.approx([math.sqrt(variance)])
    assert fit.aic == pytest.approx(199 * (math.log(2 * math.pi * variance) + 1) + 2 * 3, abs=1e-3)
    assert np.diff(fit.limits)[:, 0] == pytest.approx(2 * 1.96 * errors, rel=0.2)
    assert fit.r_squared["x"] == pytest.approx(1 - variance / x[1:].var())
    assert fit.regime is it.Regime.PERIODIC
    assert fit.exponent == pytest.approx(math.log(fit.params["a"]))
    assert fit.exponent_interval == pytest.approx(np.log(fit.intervals["a"]))


def test_log_noise_is_chosen_and_its_likelihood_is_of_the_values_themselves():
    random = np.random.default_rng(1)
    x = iterate(lambda x: [x * math.exp(2.6 * (1 - x) + 0.2 * random.normal())], [0.3])[:, 0]
    growth, room = np.diff(np.log(x)), 1 - x[:-1]
    r = growth @ room / (room @ room)
    variance = np.mean((growth - r * room) ** 2)
    fit = it.fit(RICKER, x, R, bootstrap=0)
    assert (fit.loss, fit.noise) == ("one_step", "log")
    assert fit.params["r"] == pytest.approx(r, abs=1e-3)
    expected = -199 * (math.log(2 * math.pi * variance) + 1) / 2 - np.log(x[1:]).sum()
    assert fit.log_likelihood == pytest.approx(expected, abs=1e-3)


def test_sqrt_noise_takes_counts_with_zeros():
    random = np.random.default_rng(2)
    x = iterate(lambda x: [random.poisson(0.5 * x + 1)], [2])[:, 0].astype(float)
    assert (x == 0).any()
    best = least_squares(lambda p: np.sqrt(x[1:]) - np.sqrt(p[0] * x[:-1] + p[1]), [0.5, 1])
    fit = it.fit(LINEAR, x, AC, loss="one_step", noise="sqrt", bootstrap=0)
    assert fit.estimates == pytest.approx(best.x, abs=1e-3)
    assert math.isfinite(fit.aic)


def test_counts_get_the_scale_that_evens_their_noise():
    random = np.random.default_rng(2)
    x = iterate(lambda x: [random.poisson(x * math.exp(2.5 * (1 - x / 200)))], [200])
    fit = it.fit(it.maps.ricker, x, R | {"K": (1, 1000)}, bootstrap=0)
    assert (fit.loss, fit.noise) == ("one_step", "sqrt")
    # The root of a Poisson count has variance 1/4.
    assert fit.process_sd[0] == pytest.approx(0.5, rel=0.15)


def test_kalman_maximises_the_gaussian_likelihood_through_gaps():
    x = observed(autoregression(120), seed=5, share=0.7)
    x[[7, 8, 9, 40, 100]] = np.nan
    t = np.flatnonzero(~np.isnan(x))[1:]
    early, lag = np.minimum.outer(t, t), abs(np.subtract.outer(t, t))

    def misfit(unknowns):
        """The whole series as one Gaussian vector, given a start known to within its error."""
        a, c, process, observation = unknowns
        error = x[t] - (a**t * x[0] + c * (1 - a**t) / (1 - a))
        kept = a ** (2 * early)
        variance = kept * observation**2 + (1 - kept) * process**2 / (1 - a**2)
        covariance = a**lag * variance + observation**2 * np.eye(len(t))
        size = np.linalg.slogdet(2 * np.pi * covariance)[1]
        return (size + error @ np.linalg.solve(covariance, error)) / 2

    fit = it.fit(LINEAR, x, AC, loss="kalman", noise="additive", bootstrap=0)
    found = [*fit.estimates, *fit.process_sd, *fit.observation_sd]
    assert fit.log_likelihood == pytest.approx(-misfit(found), abs=1e-6)
    best = minimize(misfit, [0.8, 1, 0.1, 0.1], method="Nelder-Mead")
    assert fit.log_likelihood == pytest.approx(-best.fun, abs=1e-3)
    assert np.isnan(fit.intervals["a"]).all()


def test_one_segment_is_trajectory_matching():
    def orbit(start, a, c):
        return iterate(lambda x: [a * x + c], [start], rows=40, transient=0)[:, 0]

    x = observed(orbit(0, 0.9, 1), share=0.01)
    best = least_squares(lambda p: x - orbit(*p), [0, 0.9, 1])
    fit = it.fit(LINEAR, x, AC, loss="shooting", noise="additive", segment=40, bootstrap=0)
    assert [*fit.map.x0, *fit.estimates] == pytest.approx(best.x, abs=1e-4)
    assert fit.observation_sd[0] == pytest.approx(math.sqrt(2 * best.cost / 37), rel=1e-4)


def test_an_unobserved_variable_and_its_start_are_estimated():
    states = henon()
    fit = it.fit(HENON, observed(states, share=0.002)[:, 0], AB, bootstrap=0)
    assert fit.observed == ("x",)
    assert fit.estimates == pytest.approx([1.4, 0.3], rel=0.005)
    assert fit.states == pytest.approx(states, abs=0.02)


def test_the_phase_of_a_forcing_is_found():
    forced = it.Map("x' = r*x*(1 - x)*(1 + k*cos(p)); p' = mod(p + 0.7, 2*pi)")
    states = iterate(
        lambda x, p: [3.5 * x * (1 - x) * (1 + 0.08 * math.cos(p)), p + 0.7], [0.3, 4], transient=0
    )
    fit = it.fit(forced, observed(states)[:, 0], {"r": (2, 4), "k": (0, 0.2)}, bootstrap=0)
    assert [*fit.estimates, fit.map.x0[1]] == pytest.approx([3.5, 0.08, 4], rel=0.02)


def test_errors_of_angles_wrap():
    def step(theta, p):
        p = (p + 5 * math.sin(theta)) % math.tau
        return [(theta + p) % math.tau, p]

    data = observed(iterate(step, [0.1, 0.1])) % math.tau
    fit = it.fit(it.maps.standard, data, {"K": (0, 10)}, bootstrap=0)
    assert fit.params["K"] == pytest.approx(5, rel=0.005)
    assert fit.observation_sd == pytest.approx(0.02 * data.std(axis=0), rel=0.3)


def test_gaps_are_filled():
    states = henon()
    data = observed(states)
    missing = np.random.default_rng(3).uniform(size=200) < 0.15
    missing[[0, -1]] = False
    data[missing] = np.nan
    data[100:150] = np.nan
    fit = it.fit(HENON, data, AB, bootstrap=0)
    assert fit.estimates == pytest.approx([1.4, 0.3], rel=0.02)
    assert np.median(abs(fit.states - states)[:100][missing[:100], 0]) < 0.02


def test_replicates_each_have_their_own_hidden_start():
    parts = [
        observed(henon(x, rows=rows), rows)[:, 0] for x, rows in [(0, 50), (0.2, 70), (0.4, 80)]
    ]
    fit = it.fit(HENON, parts, AB, bootstrap=0)
    assert fit.estimates == pytest.approx([1.4, 0.3], rel=0.03)
    assert (fit.observations, np.bincount(fit.replicate).tolist()) == (197, [0, 50, 70, 80])
    # Errors grow by the exponent 0.42 a step, and the noise has sd 0.0144.
    assert -fit.log_likelihood / 197 == pytest.approx(math.log(0.0144 * 4.13) + 0.42, abs=0.3)


def test_a_parameter_can_come_from_the_data():
    rain = np.random.default_rng(4).uniform(size=60)
    x = [1.0]
    for c in rain[:-1]:
        x.append(0.6 * x[-1] + c)
    for loss in ("one_step", "shooting"):
        table = {"x": x, "rain": rain}
        fit = it.fit(LINEAR, table, {"a": (-1, 1)}, columns={"c": "rain"}, loss=loss, bootstrap=0)
        assert fit.map.params == pytest.approx({"a": 0.6, "c": rain[-1]})
    assert fit.dynamics(a=2).regime is it.Regime.ESCAPED


def test_noise_below_zero_does_not_stop_a_map_with_a_power():
    data = observed(iterate(lambda x: [10 * x * math.exp(-(x**1.5))], [0.5]), share=0.05)
    assert data.min() < 0
    fit = it.fit(it.maps.bellows, data, {"s": (1, 30), "mu": (0.5, 3)}, bootstrap=0)
    assert fit.estimates == pytest.approx([10, 1.5], rel=0.03)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_do_not_matter(unit):
    data = observed(ricker(3))
    plain = it.fit(it.maps.ricker, data, R | {"K": (0, 50)}, bootstrap=0)
    scaled = it.fit(it.maps.ricker, unit * data, R | {"K": (0, 50 * unit)}, bootstrap=0)
    assert scaled.estimates / [1, unit] == pytest.approx(plain.estimates, rel=1e-4)


def test_a_callback_agrees_with_its_equations():
    callback = it.Map.from_callback(lambda u, p: p[0] * u * (1 - u), [0.3], {"r": 2})
    data = observed(iterate(lambda x: [3.9 * x * (1 - x)], [0.3], rows=60))
    options = {"loss": "shooting", "noise": "additive", "bootstrap": 0, "max_evals": 50}
    with np.errstate(all="ignore"):
        fit = it.fit(callback, data, {"r": (0, 4)}, **options)
    assert fit.params == pytest.approx(
        it.fit(it.maps.logistic, data, {"r": (0, 4)}, **options).params, rel=1e-4
    )
    assert fit.map([0.5]) == pytest.approx([fit.params["r"] / 4])


def test_the_exponent_of_a_tent_is_the_log_of_its_slope():
    tent = it.Map("x' = m*min(x, 1 - x)")
    fit = it.fit(tent, observed(iterate(lambda x: [1.8 * min(x, 1 - x)], [0.3])), {"m": (0, 2)})
    assert fit.regime_shares == {it.Regime.CHAOTIC: 1}
    assert fit.exponent == pytest.approx(math.log(fit.params["m"]))
    assert fit.exponent_interval == pytest.approx(np.log(fit.intervals["m"]))


def test_a_fit_at_a_bifurcation_is_unsure_of_its_regime():
    x = iterate(lambda x: [-x], [1], rows=30)[:, 0]
    fit = it.fit(it.Map("x' = a*x"), observed(x, share=0.1), {"a": (-2, 0)})
    assert fit.regime_shares[it.Regime.PERIODIC] == pytest.approx(
        np.mean(fit.samples > -1), abs=0.15
    )
    assert fit.regime_shares[it.Regime.ESCAPED] > 0


def test_a_linear_forecast_has_the_known_mean_and_variance():
    x = autoregression(2000)
    (a, c), _, variance = regression(x)
    future = it.fit(LINEAR, x, AC, noise="additive", bootstrap=39).forecast(8, members=20_000)
    k = np.arange(1, 9)
    mean = a**k * x[-1] + c * (1 - a**k) / (1 - a)
    reach = 1.96 * np.sqrt(variance * (1 - a ** (2 * k)) / (1 - a**2))
    assert future.times.tolist() == list(range(2000, 2008))
    assert future.median[:, 0] == pytest.approx(mean, abs=0.01)
    assert future.upper[:, 0] == pytest.approx(mean + reach, abs=0.02)
    assert future.lower[:, 0] == pytest.approx(mean - reach, abs=0.02)


def test_a_chaotic_forecast_is_sharp_and_then_spreads():
    states = henon(rows=230)
    future = it.fit(HENON, observed(states)[:200], AB).forecast(30)
    assert future.median[:2] == pytest.approx(states[200:202], abs=0.1)
    width = (future.upper - future.lower)[:, 0]
    assert width[0] < 0.2 < 2 < width[-1]
    assert np.mean((future.lower <= states[200:]) & (states[200:] <= future.upper)) > 0.8


@pytest.mark.parametrize(
    ("equations", "free", "undetermined"),
    [
        ("x' = x*exp(a*b*(1 - x/K))", {"a": (1, 3), "b": (1, 3), "K": (0.5, 2)}, ("a", "b")),
        ("x' = x*exp(r*(1 - x)) + (q if x > 9 else 0)", R | {"q": (0, 1)}, ("q",)),
        ("x' = x*exp(r*(1 - x)) + 1e-6*q", R | {"q": (0, 1)}, ("q",)),
    ],
)
def test_undetermined_parameters_are_named(equations, free, undetermined):
    with pytest.warns(it.FitWarning, match="the data do not determine"):
        fit = it.fit(it.Map(equations), observed(ricker(3)), free, bootstrap=39)
    assert fit.undetermined == undetermined
    assert fit.intervals[undetermined[0]] == free[undetermined[0]]
    assert "undetermined" in repr(fit)


@pytest.mark.parametrize("scatter", [0, 0.02])
def test_a_population_at_rest_does_not_tell_its_growth_rate(scatter):
    data = 1 + scatter * np.random.default_rng(0).normal(size=100)
    with pytest.warns(it.FitWarning, match="do not determine"):
        assert "r" in it.fit(it.maps.ricker, data, R | {"K": (0.5, 2)}).undetermined


def test_the_units_of_an_unobserved_variable_are_undetermined():
    scaled = it.Map("x' = 1 - a*x^2 + c*y; y' = b*x")
    with pytest.warns(it.FitWarning):
        fit = it.fit(scaled, observed(henon())[:, 0], AB | {"c": (0.5, 2)}, bootstrap=0)
    assert fit.undetermined == ("b", "c")


def test_a_bound_that_binds_is_named():
    with pytest.warns(it.FitWarning, match="r is on its upper bound, 2.8"):
        fit = it.fit(RICKER, observed(ricker(3)), {"r": (0, 2.8)})
    assert (fit.params, fit.on_bound) == ({"r": 2.8}, ("r",))


def test_a_useless_fit_says_so():
    with pytest.warns(it.FitWarning, match="no better than their mean"):
        it.fit(
            it.Map("x' = a*x"),
            5 + np.random.default_rng(0).normal(size=50),
            {"a": (0, 2)},
            loss="one_step",
        )


@pytest.mark.parametrize("loss", ["one_step", "shooting", "kalman"])
def test_only_the_seed_changes_the_result(loss):
    def run(**options):
        with warnings.catch_warnings(action="ignore"):
            fit = it.fit(
                it.maps.ricker, abs(observed(ricker(3))), R, loss=loss, bootstrap=39, **options
            )
        return np.concatenate(
            [fit.estimates, fit.samples.flat, fit.ends.flat, fit.exponents]
        ).tolist()

    first = run(threads=1, backend="interpreter")
    assert first == run(threads=3, backend="llvm")
    assert first != run(seed=1)


def test_progress_rises_and_can_stop_the_fit():
    def stop(share):
        raise KeyboardInterrupt

    shares = []
    it.fit(RICKER, observed(ricker(3)), R, bootstrap=2000, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    for endless in ({"max_evals": 10**12}, {"bootstrap": 10**6}):
        with pytest.raises(KeyboardInterrupt):
            it.fit(RICKER, observed(ricker(3)), R, progress=stop, **endless)
