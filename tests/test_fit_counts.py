"""Poisson samples of populations that fall near zero. The truth is the simulation's."""

import math

import numpy as np
import pytest
from scipy.stats import nbinom

import iterata as it

FREE = {"r": (0, 5), "K": (1, 1000)}

pytestmark = pytest.mark.filterwarnings("error::iterata.FitWarning")


def sampled(r, K, seed=0, rows=200, process=0, clumping=0):
    random = np.random.default_rng(seed)
    x, sizes = random.uniform(0.1, 0.9), []
    for shock in random.normal(size=100 + rows):
        x *= math.exp(r * (1 - x) + process * shock)
        sizes.append(K * x)
    return random.poisson(sizes[100:] * np.exp(clumping * random.normal(size=rows))).astype(float)


@pytest.mark.parametrize(
    ("K", "process", "bias"), [(20, 0, 0.01), (200, 0, 0.002), (20, 0.2, 0.015)]
)
def test_estimates_are_unbiased_and_covered(K, process, bias):
    fits = [
        it.fit(it.maps.ricker, sampled(3.3, K, seed, process=process), FREE, bootstrap=39)
        for seed in range(10)
    ]
    assert {(fit.loss, fit.noise) for fit in fits} == {("kalman", "poisson")}
    assert np.mean([fit.params["r"] for fit in fits]) == pytest.approx(3.3, rel=bias)
    # Of 10 intervals at 95%, fewer than 7 cover one time in 1,000.
    truth = [3.3, K]
    assert (sum((f.limits[:, 0] <= truth) & (truth <= f.limits[:, 1]) for f in fits) >= 7).all()


def test_process_noise_and_overdispersion_are_told_apart():
    counts = sampled(2.6, 200, rows=1000, process=0.1, clumping=0.2)
    fit = it.fit(it.maps.ricker, counts, FREE, noise="poisson", bootstrap=0)
    assert [*fit.process_sd, *fit.observation_sd] == pytest.approx([0.1, 0.2], rel=0.25)
    assert fit.estimates == pytest.approx([2.6, 200], rel=0.02)


def test_a_steady_population_has_a_negative_binomial_likelihood_and_forecast():
    counts = np.random.default_rng(1).poisson(1.5, 300)
    with pytest.warns(it.FitWarning, match="no better than their mean"):
        fit = it.fit(
            it.Map("x' = c + 0*x"), counts, {"c": (0.1, 9)}, loss="kalman", noise="poisson"
        )
    mean = counts[1:].mean()
    variance = fit.process_sd[0] ** 2 + fit.observation_sd[0] ** 2
    assert fit.params["c"] * math.exp(variance / 2) == pytest.approx(mean, rel=0.005)
    shape = 1 / variance + 0.5  # of the gamma variable whose logarithm has that variance
    law = nbinom(shape, shape / (shape + mean))
    # The filter takes factorials from Stirling's formula, which is out by 0.7% at 1.
    assert fit.log_likelihood == pytest.approx(law.logpmf(counts[1:]).sum(), abs=0.007 * 299)
    shares = [np.mean(fit.forecast(5).members == count) for count in range(4)]
    assert shares == pytest.approx(law.pmf(range(4)), abs=0.02)


def test_gaps_and_an_unobserved_variable():
    delayed = it.Map("x' = x*exp(r*(1 - y/K)); y' = x")
    x, y, sizes = 5, 8, []
    for _ in range(200):
        x, y = x * math.exp(1.4 * (1 - y / 10)), x
        sizes.append(x)
    counts = np.random.default_rng(0).poisson(sizes).astype(float)
    counts[[20, 21, 22, 90, 150]] = np.nan
    fit = it.fit(delayed, counts, {"r": (0, 3), "K": (1, 100)}, bootstrap=0)
    assert fit.noise == "poisson"
    assert fit.estimates == pytest.approx([1.4, 10], rel=0.05)


def test_a_callback_agrees_with_its_equations():
    callback = it.Map.from_callback(lambda u, p: u * np.exp(p[0] * (1 - u / 20)), [1], {"r": 3})
    options = {"noise": "poisson", "bootstrap": 0, "max_evals": 20}
    counts = sampled(3.3, 20, rows=30, process=0.3)
    with np.errstate(all="ignore"):
        fit = it.fit(callback, counts, {"r": (2, 4)}, **options)
    same = it.fit(it.maps.ricker.with_params(K=20, r=3), counts, {"r": (2, 4)}, **options)
    assert fit.estimates == pytest.approx(same.estimates, rel=0.002)


def test_what_is_no_count_is_refused():
    with pytest.raises(ValueError, match=r"Poisson noise cannot give x = 0\.5, in row 201"):
        it.fit(it.maps.ricker, [*sampled(3.3, 20), 0.5], FREE, noise="poisson")
    with pytest.raises(ValueError, match="needs the loss kalman"):
        it.fit(it.maps.ricker, sampled(3.3, 20), FREE, noise="poisson", loss="shooting")
