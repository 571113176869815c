import json
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

import iterata as it
from iterata.forecasting import GRU, LSTM, RNN, TCN, Autoregression, Ensemble, Persistence, forecast

needs_torch = pytest.mark.skipif(not find_spec("onnxscript"), reason="needs the extra torch")
rng = np.random.default_rng(0)
WAVE = 3 + np.sin(0.7 * np.arange(130))
CHAOS = it.orbit(it.maps.logistic.with_params(r=3.9), transient=100, steps=299).states[:, 0]
DRIVE = rng.normal(size=130)
DRIVEN = np.zeros(130)
for t in range(2, 130):
    DRIVEN[t] = 0.6 * DRIVEN[t - 1] + 2 * DRIVE[t] - DRIVE[t - 1]


def test_a_sine_is_an_autoregression_of_order_two():
    model = Autoregression().fit(WAVE[:100])
    assert model.lags_ == 2
    np.testing.assert_allclose(model.predict(30), WAVE[100:])
    np.testing.assert_allclose(model.predict(5, history=WAVE[:7]), WAVE[7:12])


def test_gaps_are_bridged_by_the_model():
    gappy = WAVE[:100].copy()
    gappy[[0, 20, 21, 50, 98]] = np.nan
    np.testing.assert_allclose(Autoregression().fit(gappy).predict(3), WAVE[100:103])
    assert Persistence().fit([1.5, 2.5, np.nan]).predict(2) == pytest.approx([2.5, 2.5])


def test_known_inputs_act_in_their_own_step():
    model = Autoregression().fit(DRIVEN[2:100], DRIVE[2:100])
    np.testing.assert_allclose(model.predict(30, DRIVE[100:]), DRIVEN[100:])
    ahead = model.backtest(DRIVEN, DRIVE, starts=[50, 129], steps=2)[..., 0]
    np.testing.assert_allclose(ahead, [DRIVEN[50:52], [DRIVEN[129], np.nan]])
    with pytest.raises(ValueError, match="needs 30 rows"):
        model.predict(30, DRIVE[100:110])


def test_trends_go_on_but_counts_stop_at_zero():
    table = np.c_[np.arange(40.5, 1, -1), np.full(40, 0.1)]
    np.testing.assert_allclose(Autoregression().fit(table).predict(4)[-1], [-2.5, 0.1])
    assert Autoregression().fit(np.arange(40, 1, -1)).predict(3) == pytest.approx([1, 0, 0])


def test_scores_are_those_of_the_later_stretch():
    walk = rng.normal(size=100).cumsum()
    scores = forecast(walk, "persistence", steps=3).scores.loc["0", "persistence", 3]
    misses = walk[82:] - walk[79:-3]
    assert scores.tolist() == pytest.approx([np.sqrt(np.mean(misses**2)), abs(misses).mean(), 18])


@needs_torch
@pytest.mark.parametrize("kind", [Ensemble, RNN, LSTM, GRU, TCN])
def test_networks_learn_a_chaotic_map_in_any_units(kind):
    model = kind(lags=2, epochs=40, learning_rate=0.03).fit(1e9 + 1e3 * CHAOS[:250])
    ahead = model.backtest(1e9 + 1e3 * CHAOS, starts=range(250, 300), steps=1)[:, 0, 0]
    # A linear forecast is off by 0.25.
    assert np.sqrt(np.mean(((ahead - 1e9) / 1e3 - CHAOS[250:]) ** 2)) < 0.05
    assert abs(model.predict(200) - 1e9).max() < 2e3


@needs_torch
def test_the_later_stretch_teaches_nothing():
    changed = np.r_[CHAOS[:240], 100 + rng.normal(size=60)]
    first, second = (forecast(x, Ensemble(epochs=3)).one_step for x in (CHAOS, changed))
    assert first.index[0] == 240
    assert first.iloc[0, 0] == second.iloc[0, 0]


@needs_torch
def test_the_temporal_network_is_a_dilated_causal_convolution():
    import torch
    from torch.nn import functional

    from iterata.forecasting.modules import Temporal

    network, windows = Temporal(8, 2, 4, 1), torch.randn(3, 8, 2)
    torch.nn.init.normal_(network.last.weight)
    steps = network.first(windows).mT
    for k, layer in enumerate(network.layers):
        kernel, padded = layer.weight.view(4, 2, 4).mT, functional.pad(steps, (2**k, 0))
        steps = steps + functional.silu(
            functional.conv1d(padded, kernel, layer.bias, dilation=2**k)
        )
    torch.testing.assert_close(network(windows)[:, 0], network.last(steps[..., -1]))


@needs_torch
@pytest.mark.parametrize("kind", [Ensemble, RNN, LSTM, GRU, TCN])
def test_export(kind, tmp_path):
    from iterata.export import OnnxModel

    series = np.c_[50 + 9 * CHAOS[:130], np.round(abs(DRIVEN))]
    model = kind(lags=3, epochs=3).fit(series, DRIVE)
    it.export_onnx(model, tmp_path / "model.onnx", model.windows()[:4])
    expected = model.backtest(series, DRIVE, starts=range(3, 130), steps=1)[:, 0]
    (found,) = OnnxModel(tmp_path / "model.onnx")(model.windows())
    np.testing.assert_allclose(found, expected, atol=1e-5 * expected.max())


@pytest.mark.parametrize(
    ("frequency", "spelling"),
    [
        ("MS", "%Y-%m"),
        ("MS", "%d/%m/%Y"),
        ("ME", "%m/%d/%Y"),
        ("QS", "%Y-%m-%d"),
        ("YS", "%Y-%m-%d"),
        ("B", "%Y-%m-%d"),
        ("MS", "%b-%Y"),
        ("W", "%d.%m.%Y"),
        ("h", "%Y-%m-%dT%H:%M"),
    ],
)
def test_dates_go_on_in_their_own_rhythm(frequency, spelling):
    dates = pd.date_range("1950-01-01", periods=63, freq=frequency)
    table = pd.DataFrame({"when": dates[:60].strftime(spelling), "x": WAVE[:60]}).drop(index=17)
    future = forecast(table, "autoregression", steps=3).forecast
    assert future.index.tolist() == dates[60:].tolist()
    np.testing.assert_allclose(future["x"], WAVE[60:63])


def test_other_clocks():
    dates = pd.date_range("2020-01-01", periods=61, tz="Europe/Oslo")
    months = pd.date_range("2000-01-01", periods=61, freq="MS")
    tables = [
        ({"year": months.year[:60], "month": months.month[:60], "x": WAVE[:60]}, months[60]),
        ({"date": months[:60].strftime("%Y%m%d").astype(int), "x": WAVE[:60]}, months[60]),
        ({"month": ["Jan", "Feb", "Mar"] * 20, "x": WAVE[:60]}, 60),
        (pd.Series(WAVE[:60], dates[:60]), dates[60]),
        ({"Time (s)": np.arange(60) * 0.1, "x": WAVE[:60]}, 6.0),
        (pd.Series(WAVE[:60], np.arange(1900, 1960)).drop(1930), 1960),
        ({"t": np.arange(60) + 0.1 * (np.arange(60) % 59 % 2), "x": WAVE[:60]}, 60),
        ({"n": np.arange(1, 61), "site": "A", "x": WAVE[:60]}, 61),
    ]
    for table, expected in tables:
        future = forecast(table, "persistence", steps=1).forecast
        assert future.shape == (1, 1)
        assert future.index[0] == expected


def test_columns_are_matched_by_name():
    table = pd.DataFrame({"x": WAVE, "y": DRIVEN})
    model = Autoregression().fit(table)
    np.testing.assert_array_equal(model.predict(2, history=table[["y", "x"]]), model.predict(2))
    with pytest.raises(ValueError, match="no column 'y'"):
        model.predict(2, history=table.rename(columns={"y": "z"}))


def test_visits_that_slip():
    dates = pd.date_range("2020-01-01", periods=61, freq="7D")
    late = dates[:60] + pd.to_timedelta(np.arange(60) % 2 * 3, "D")
    table = {"date": late.strftime("%d/%m/%Y"), "x": WAVE[:60]}
    with pytest.raises(ValueError, match=r"give dt the days.*time=False"):
        forecast(table, "autoregression")
    future = forecast(table, "autoregression", dt=7, steps=1).forecast
    assert future.loc[dates[60], "x"] == pytest.approx(WAVE[60])


def test_slips_in_a_file(tmp_path):
    (tmp_path / "x.csv").write_text("x\n" + "3\n4\n" * 20 + "<5\n")
    with pytest.raises(ValueError, match="line 42"):
        forecast(tmp_path / "x.csv", "persistence")
    with pytest.warns(UserWarning, match="-999"):
        coded = forecast(np.r_[WAVE, -999, WAVE], "persistence")
    assert coded.scores.equals(forecast(np.r_[WAVE, np.nan, WAVE], "persistence").scores)


def test_the_command(run, tmp_path):
    future = np.arange(130) >= 125
    table = pd.DataFrame({"year": 1900 + np.arange(130), "u": DRIVE, "=$y^$": DRIVEN, "site": "A"})
    table.loc[future, "=$y^$"] = np.nan
    pd.concat([table[2:], table.assign(site="B")]).to_csv(tmp_path / "data.csv", index=False)
    line = "forecast data.csv --model autoregression --input u"
    assert "--where" in run(line, code=2).err
    line += " --where site=a"
    assert "persistence" in run(f"{line} -o next.csv -o next.png").out
    written = pd.read_csv("next.csv")
    assert written["year"].tolist() == list(range(2025, 2030))
    np.testing.assert_allclose(written["'=$y^$"], DRIVEN[future])
    assert (tmp_path / "next.png").stat().st_size > 10_000
    assert len(json.loads(run(f"{line} --json").out)["forecast"]) == 5
    assert "--steps must be at most 5" in run(f"{line} --steps 6", code=2).err
    assert "overwrite" in run(f"{line} -o data.csv", code=2).err
    table[~future].to_csv("data.csv", index=False)
    assert "No forecast" in run(line).out
    assert "no forecast to write" in run(f"{line} -o next.csv", code=2).err


@pytest.mark.parametrize(
    ("data", "keywords", "message"),
    [
        (WAVE[:9], {}, "too short"),
        (WAVE, {"model": "arima"}, "'arima'"),
        (WAVE, {"test": 1.5}, "test must be"),
        (WAVE, {"model": Autoregression(lags=90)}, "too short"),
        (np.r_[WAVE, np.inf, 1], {}, "inf"),
        ({"x": WAVE}, {"columns": "y"}, "no column 'y'"),
        ({"x": WAVE}, {"columns": "x", "inputs": "x"}, "named twice"),
        ({"x": [*map(str, WAVE), "oops"]}, {}, "'oops'"),
        ({"x": ["a", "b"]}, {}, "no numbers"),
        ({"t": np.r_[0:129, 130.5], "x": WAVE}, {}, "not a whole number of steps"),
    ],
)
def test_bad_input(data, keywords, message):
    with pytest.raises(ValueError, match=message):
        forecast(data, **{"model": "autoregression", **keywords})
