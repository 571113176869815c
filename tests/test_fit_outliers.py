"""Blunders among the data are named and left out, and real extremes are kept."""

import math

import numpy as np
import pandas as pd
import pytest
from test_fit import AB, HENON, LINEAR, RICKER, R, henon, iterate, observed, ricker
from test_fit_counts import FREE, sampled

import iterata as it

pytestmark = pytest.mark.filterwarnings("error::iterata.FitWarning")


def fit_and_rows(map, data, free, note="left out", **options):
    with pytest.warns(it.FitWarning, match=note):
        fit = it.fit(map, data, free, bootstrap=0, **options)
    return fit, np.nonzero(fit.outliers)[0].tolist()


@pytest.mark.parametrize("slip", [lambda x: 10 * x, lambda x: x / 10, lambda x: -999])
@pytest.mark.parametrize(
    ("map", "free", "truth", "states"),
    [(RICKER, R, [3.8], ricker(3.8)), (HENON, AB, [1.4, 0.3], henon())],
    ids=["ricker", "henon"],
)
def test_one_blunder_is_named_and_does_no_harm(map, free, truth, states, slip):
    data = observed(states)
    row = 50 + int((data[50:, 0] > 1).argmax())
    data[row, 0] = slip(data[row, 0])
    fit, rows = fit_and_rows(map, data, free, f"x = {data[row, 0]:g} in row {row + 1};")
    assert rows == [row]
    assert fit.estimates == pytest.approx(truth, rel=0.01)
    assert fit.data[row, 0] == data[row, 0]
    assert fit.r_squared["x"] > 0.9


@pytest.mark.parametrize("code", [-999, -1, 9999])
def test_a_code_among_counts_is_a_gap(code):
    counts = sampled(3.3, 20)
    missing = [0, *range(5, 200, 10), 199]
    counts[missing] = code
    fit, rows = fit_and_rows(it.maps.ricker, counts, FREE, "and 12 more", max_evals=2000)
    assert (rows, fit.noise) == (missing, "poisson")
    assert fit.estimates == pytest.approx([3.3, 20], rel=0.05)


def test_the_note_counts_the_rows_of_the_table():
    table = pd.DataFrame({"year": range(1900, 2000), "n": observed(ricker(3, rows=100))[:, 0]})
    table.loc[60, "n"] = -999
    fit, rows = fit_and_rows(RICKER, table.drop(index=[10, 11]), R, "in row 59;")
    assert fit.time[rows].tolist() == [1960]
    assert "left out" in [text.get_text() for text in fit.plot().get_legend().texts]


def test_noise_that_misleads_the_filter_is_no_blunder():
    for seed in range(8):
        data = observed(ricker(3.8, 0.1 + seed / 20), seed, share=0.07)
        assert not it.fit(RICKER, data, R, bootstrap=0).outliers.any()


def test_outliers_can_be_kept():
    x = observed(ricker(3))
    x[80] *= 10
    assert not it.fit(RICKER, x, R, bootstrap=0, keep_outliers=True).outliers.any()


def test_a_start_far_from_the_attractor_is_kept_while_a_code_is_not():
    random = np.random.default_rng(0)
    states = iterate(
        lambda x: [x**0.5 * math.exp(0.05 * random.normal())], [1e6], rows=60, transient=0
    )
    power = it.Map("x' = x^a")
    assert it.fit(power, states, {"a": (0, 1)}).params["a"] == pytest.approx(0.5, rel=0.02)
    states[30] = -999
    assert fit_and_rows(power, states, {"a": (0, 1)})[1] == [30]


def test_a_code_in_a_driver_is_refused():
    table = {"x": np.arange(20.0), "rain": [*range(19), -999]}
    with pytest.raises(ValueError, match="c is -999 in row 20, which looks like a code"):
        it.fit(LINEAR, table, {"a": (-1, 1)}, columns={"c": "rain"})
