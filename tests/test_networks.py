"""The forward pass, the loss and its gradient, against NumPy and differences."""

import os
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, log_softmax, softmax

from iterata.learn import ACTIVATIONS, Layer, Network, Standardization


def host_parasitoid(z, _):
    host, gate = z[:, ::2], np.arctan(z[:, 1::2])
    return np.stack([host * gate, host * (1 - gate)], axis=-1).reshape(z.shape)


FORMULAS = {
    "step": lambda z, _: np.heaviside(z, 0),
    "linear": lambda z, _: z,
    "sigmoid": lambda z, _: expit(z),
    "tanh": lambda z, _: np.tanh(z),
    "relu": lambda z, _: np.maximum(z, 0),
    "leaky_relu": lambda z, _: np.maximum(z, 0.01 * z),
    "prelu": lambda z, slopes: np.where(z > 0, z, slopes * z),
    "hpm": host_parasitoid,
}


def random_network(activation, sizes, classifies, rng):
    def form(count):
        return Standardization(rng.normal(size=count), rng.uniform(0.5, 2, count))

    layers = []
    for place, (inputs, units) in enumerate(pairwise(sizes), 2):
        slopes = units if activation == "prelu" and place < len(sizes) else 0
        weights = rng.normal(size=(inputs, units)) / np.sqrt(inputs)
        layers.append(Layer(weights, rng.normal(size=units), rng.normal(size=slopes)))
    targets = None if classifies else form(sizes[-1])
    return Network(activation, form(sizes[0]), tuple(layers), targets)


def last_sums(network, rows):
    signals = (rows - network.inputs.mean) / network.inputs.scale
    *hidden, last = network.layers
    for weights, biases, slopes in hidden:
        signals = FORMULAS[network.activation](signals @ weights + biases, slopes)
    return signals @ last.weights + last.biases


def expected_loss(network, rows, targets, weights, alpha):
    sums = last_sums(network, rows)
    if network.targets is None:
        losses = -log_softmax(sums, axis=1)[np.arange(len(rows)), targets]
    else:
        standard = (targets - network.targets.mean) / network.targets.scale
        losses = ((sums - standard) ** 2).sum(axis=1) / 2
    penalized = network.layers[-1:] if network.activation == "step" else network.layers
    squares = sum((layer.weights**2).sum() + (layer.slopes**2).sum() for layer in penalized)
    return (weights @ losses + alpha / 2 * squares) / weights.sum()


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("sizes", [(1, 1), (3, 2, 9), (13, 58, 10, 3), (7, 32, 17)], ids=str)
def test_predictions_follow_the_formulas(activation, sizes):
    rng = np.random.default_rng(1)
    rows = rng.normal(size=(107, sizes[0]))
    classifier = random_network(activation, sizes, True, rng)
    expected = softmax(last_sums(classifier, rows), axis=1)
    assert_allclose(classifier.predict(rows), expected, atol=1e-13)
    regressor = random_network(activation, sizes, False, rng)
    expected = last_sums(regressor, rows) * regressor.targets.scale + regressor.targets.mean
    assert_allclose(regressor.predict(rows), expected, atol=1e-12)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("classifies", [True, False])
def test_back_propagation_matches_differences(activation, classifies):
    rng = np.random.default_rng(2)
    network = random_network(activation, (3, 10, 4, 3), classifies, rng)
    targets = rng.integers(3, size=59) if classifies else rng.normal(size=(59, 3))
    data = rng.normal(size=(59, 3)), targets, rng.uniform(0, 3, 59)
    loss, gradient = network.loss_and_gradient(*data, alpha=0.7)
    assert loss == pytest.approx(expected_loss(network, *data, 0.7), rel=1e-13)
    for layer, slopes_of_layer in zip(network.layers, gradient, strict=True):
        for values, slopes in zip(layer, slopes_of_layer, strict=True):
            for place in np.ndindex(values.shape):
                middle, ends = values[place], []
                for step in (1e-6, -1e-6):
                    values[place] = middle + step
                    ends.append(expected_loss(network, *data, 0.7))
                values[place] = middle
                assert slopes[place] == pytest.approx((ends[0] - ends[1]) / 2e-6, abs=1e-7)


def test_a_large_table_gives_the_gradient_of_least_squares():
    rng = np.random.default_rng(3)
    plain = Standardization(np.zeros(5), np.ones(5))
    layer = Layer(rng.normal(size=(5, 5)), np.zeros(5), np.empty(0))
    rows, targets = rng.normal(size=(2, 5003, 5))
    loss, (gradient,) = Network("linear", plain, (layer,), plain).loss_and_gradient(rows, targets)
    errors = rows @ layer.weights - targets
    assert loss == pytest.approx((errors**2).sum() / 2 / 5003)
    assert_allclose(gradient.weights, rows.T @ errors / 5003, atol=1e-12)
    assert_allclose(gradient.biases, errors.mean(axis=0), atol=1e-12)


def test_a_confident_mistake_costs_its_margin():
    layer = Layer(np.array([[0.0, 1.0]]), np.zeros(2), np.empty(0))
    network = Network("relu", Standardization(np.zeros(1), np.ones(1)), (layer,))
    assert network.loss_and_gradient([[5000]], [0])[0] == 5000


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_the_largest_inputs_give_probabilities(activation):
    network = random_network(activation, (2, 8, 8, 3), True, np.random.default_rng(4))
    assert_allclose(network.predict([[1.7e308, -1.7e308]]).sum(), 1)


def test_overflow_is_an_error():
    layer = Layer(np.array([[1e308, 1e308]]), np.zeros(2), np.empty(0))
    network = Network("relu", Standardization(np.zeros(1), np.ones(1)), (layer,))
    with pytest.raises(ValueError, match="overflows near row 0"):
        network.predict([[10]])


def test_a_row_does_not_depend_on_its_neighbours_or_the_threads():
    rng = np.random.default_rng(5)
    network = random_network("tanh", (20, 40, 3), True, rng)
    rows = rng.normal(size=(20_000, 20))
    together = network.predict(rows, threads=1)
    assert_array_equal(network.predict(rows, threads=3), together)
    assert_array_equal(network.predict(rows[77:78]), together[77:78])


@pytest.mark.parametrize("instructions", ["avx2", "baseline"])
def test_narrower_instruction_sets(instructions):
    script = (
        "import test_networks as t\n"
        "t.test_predictions_follow_the_formulas('tanh', (13, 58, 10, 3))\n"
        "t.test_back_propagation_matches_differences('hpm', True)"
    )
    environment = {**os.environ, "ITERATA_SIMD": instructions}
    here = f"import sys; sys.path.insert(0, {os.path.dirname(__file__)!r})\n"
    subprocess.run([sys.executable, "-c", here + script], env=environment, check=True, timeout=60)


@pytest.mark.parametrize(
    ("rows", "labels", "words"),
    [
        ([[1, 2, 3]], [0], "input columns is 3; the network needs 2"),
        ([[1, np.nan]], [0], "must be finite, not nan"),
        ([[1, 2]], [3], "a label is 3; each must be a whole number from 0 to 2"),
        ([[1, 2]], [0.5], "a label is 0.5"),
        ([[1, 2]], [0, 1], "2 rows of targets"),
        ([1, 2], [0], r"2-dimensional, not of shape \(2,\)"),
    ],
)
def test_bad_examples(rows, labels, words):
    network = random_network("relu", (2, 4, 3), True, np.random.default_rng(6))
    with pytest.raises(ValueError, match=words):
        network.loss_and_gradient(rows, labels)
