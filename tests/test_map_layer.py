"""`MapLayer` against the core, which evaluates the same graph by other means."""

import copy
import io

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import iterata as it
from iterata.nn import MapLayer

EVERY_FUNCTION = it.Map(
    """
    u = 0.9*sin(x)
    x' = (asin(u) + acos(u)*atan(y) + atan2(x, y + a) + sinh(u) - cosh(u)*tanh(y) + asinh(x)
        + acosh(2 + y^2) + atanh(u) + erf(y) + cbrt(x) + tan(u) + (1 + x^2)^a + expm1(u))
    y' = (log1p(u) + log2(2 + u) + log10(2 - u) + mod(x, a) + floor(y) + round(x) + min(x, y, a)
        + abs(x) + sign(y) + (x < y)*3 + (1 if x > 0 and not y > 0 or x == y else y) + hypot(x, y))
    z' = a
    """,
    params={"a": 0.7},
    x0=(0.3, 0.2, 0.1),
)
SWITCHED = it.Map(
    "x' = root(a*t + 0.2*sin(5*t) - x, t, 0, 1) if 0 < x < 0.7 else 0.5*x", params={"a": 1.2}
)


def starts(m, count=6):
    noise = np.random.default_rng(0).normal(size=(count, m.dimension))
    return np.array(m.x0) * (1 + 0.1 * noise) + 0.01 * np.abs(noise)


def assert_same_step(m, states):
    layer, x = MapLayer(m), torch.tensor(states)
    assert_close(layer(x), torch.tensor(np.array([m(s) for s in states])), rtol=1e-12, atol=1e-13)
    exact = torch.tensor(np.array([m.jacobian(s) for s in states]))
    assert_close(torch.func.vmap(torch.func.jacrev(layer))(x), exact, rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize("name", it.maps.catalogue())
def test_catalogue(name):
    m = getattr(it.maps, name)
    assert_same_step(m, starts(m))


def test_every_function():
    assert_same_step(EVERY_FUNCTION, np.random.default_rng(1).normal(size=(20, 3)))


def traced(x, y, *, a=2.0):
    if y > 0:
        return (a * np.sqrt(x) if x > 0 else a - x), y
    return (np.sqrt(x) + np.log(-y) if x > 0 else x / (y - 1)), max(np.exp(800 * x) < 5, a * y)


@pytest.mark.parametrize(
    "m",
    [
        it.Map(traced),
        it.Map("x' = a*sqrt(x) if x > 0 else 0.5 - x; y' = sqrt(max(y - 1, 0))", params={"a": 2}),
        it.Map("x' = log(a)*x if a > 0 else a*y; y' = 1/x if x != 0 else 0", params={"a": -1}),
    ],
)
def test_a_branch_not_taken_leaks_no_nan(m):
    states = np.array([[-1.0, 2], [-1, -2], [0, 0], [4, 2], [4, -2]])
    assert_same_step(m, states)
    layer = MapLayer(m)
    layer(torch.tensor(states)).sum().backward()
    a, step = m.params["a"], 1e-6
    sums = [
        sum(m.with_params(a=a + k * step)(s).sum() for s in states[[0, 1, 3, 4]]) for k in (-1, 1)
    ]
    at_origin = (m.with_params(a=a + step)((0, 0)) - m((0, 0))).sum() / step
    assert layer.values["a"].grad.item() == pytest.approx(
        np.diff(sums)[0] / 2 / step + at_origin, abs=1e-5
    )


def test_root():
    states = np.array([[0.1], [0.3], [0.69], [5.0], [-1.0]])
    assert_same_step(SWITCHED, states)
    layer = MapLayer(SWITCHED)
    inputs = torch.tensor(states, requires_grad=True), torch.tensor(1.2).double().requires_grad_()
    assert torch.autograd.gradgradcheck(lambda x, a: layer(x, {"a": a}), inputs)
    past_a_pole = MapLayer(it.Map("x' = root((t - x)/(t - 0.3), t, 0, 1)"))
    assert_close(
        past_a_pole(torch.tensor([0.8, 0, 2])), torch.tensor([0.8, 0, np.nan]), equal_nan=True
    )


def test_steps_equal_the_orbit_bit_for_bit():
    m = it.maps.henon
    layer, start = MapLayer(m, steps=50), torch.tensor(m.x0, dtype=torch.float64)
    states = it.orbit(m, steps=50).states
    assert (layer.orbit(start).detach().numpy() == states).all()
    assert (layer(start.expand(2, 3, 2)).detach().numpy() == states[-1]).all()
    assert layer(start.float()).dtype == torch.float32


def test_a_1d_map_is_an_activation_and_takes_parameters_by_example():
    layer, x = MapLayer(it.maps.logistic.with_params(r=3.0)), torch.rand(4, 5)
    assert_close(layer(x), 3 * x * (1 - x))
    rates = torch.arange(4.0)[:, None]
    assert_close(layer(x, {"r": rates}), rates * x * (1 - x))
    assert_close(layer(x[:, :1], {"r": rates[:, 0]}), layer(x[:, 0], {"r": rates})[:, None])
    assert MapLayer(it.maps.henon)(x[:, :2], {"a": rates}).shape == (4, 2)
    assert MapLayer(it.maps.henon)(x[0, :2], {"a": rates[:, 0]}).shape == (4, 2)
    with pytest.raises(ValueError, match="would multiply the states"):
        layer(x, {"r": torch.ones(3, 1, 1, 1)})
    assert layer.orbit(x).shape == (4, 5, 2, 1)
    assert layer.orbit(x[:, :1]).shape == (4, 2, 1)


def test_learns_a_parameter():
    truth = it.Map("x' = 1 - pop*x^2 + y; y' = β*x", params={"pop": 1.4, "β": 0.3}, x0=(0.1, 0.1))
    states = torch.tensor(it.orbit(truth, steps=200).states)
    layer = MapLayer(truth.with_params(pop=1.3), steps=2, learn=["pop"])
    optimizer = torch.optim.LBFGS(layer.parameters(), line_search_fn="strong_wolfe")

    def loss():
        optimizer.zero_grad()
        error = (layer(states[:-2]) - states[2:]).square().mean()
        error.backward()
        return error

    optimizer.step(loss)
    assert layer.map.params == pytest.approx({"pop": 1.4, "β": 0.3}, abs=1e-4)
    assert layer.params["β"] == 0.3
    torch.save(copy.deepcopy(layer).state_dict(), file := io.BytesIO())
    fresh = MapLayer(truth.with_params(pop=0))
    fresh.load_state_dict(torch.load(io.BytesIO(file.getvalue())))
    assert fresh.params == layer.params


def test_training_takes_an_angle_s_error_the_short_way_round():
    m = it.Map("t' = mod(t + w + k*sin(2*pi*t), 1)", params={"w": 0.37, "k": 0.1}, x0=0.1)
    states, layer = it.orbit(m, steps=200).states, MapLayer(m.with_params(w=0.3))
    it.nn.train(layer, states[:-1], states[1:], loss="squared", learning_rate=0.01, epochs=50)
    assert layer.params == pytest.approx(m.params, abs=1e-3)


def test_a_failed_training_leaves_the_layer_as_it_was():
    layer, x = MapLayer(it.Map("x' = sqrt(a)*x", params={"a": 1.0})), np.ones((400, 1))
    with pytest.raises(ValueError, match="not finite"):
        it.nn.train(layer, x, 0 * x, loss="squared", learning_rate=0.5)
    assert layer.params == {"a": 1}
    with pytest.warns(UserWarning, match="weights are those of epoch"):
        it.nn.train(layer, x, 0 * x, loss="squared", learning_rate=0.05, validation=0)
    assert 0 < layer.params["a"] < 0.5


def test_training_a_float32_network_that_begins_with_a_map():
    x = np.random.default_rng(0).normal(size=(200, 2))
    model = torch.nn.Sequential(MapLayer(it.maps.henon, learn=False), torch.nn.LazyLinear(1))
    targets = 2 * x[:, 0]  # flat, against the model's column
    it.nn.train(model, x, targets, loss=lambda a, b: (a - b).square().mean(), learning_rate=0.3)
    np.testing.assert_allclose(it.nn.predict(model, x)[:, 0], targets, atol=0.05)


def test_compiled_whole():
    layer, x = MapLayer(it.Map(traced), steps=2), torch.randn(5, 2)
    assert_close(torch.compile(layer, fullgraph=True, backend="aot_eager")(x), layer(x))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: MapLayer("x' = x"), "Map"),
        (lambda: MapLayer(it.Map("x' = r*x")), "'r' has no value"),
        (lambda: MapLayer(it.Map.from_callback(lambda u, p: u, x0=[1.0])), "callback"),
        (lambda: MapLayer(it.maps.henon, steps=0), "at least 1"),
        (lambda: MapLayer(it.maps.henon, learn=["c"]), "its parameters are a, b"),
        (lambda: MapLayer(it.maps.henon)(torch.ones(2, 3)), "2 variables"),
        (lambda: MapLayer(it.maps.henon)(torch.ones(2), {"c": 1.0}), "params names 'c'"),
    ],
)
def test_mistakes(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()
