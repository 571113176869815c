"""The classifiers of samples: that they learn, have the paper's layers, and export."""

from itertools import pairwise

import numpy as np
import onnxruntime
import pytest
from sklearn import metrics
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

import iterata as it
from iterata import recognition, samples

torch = pytest.importorskip("torch")
architectures = pytest.importorskip("iterata.nn.architectures")

TENT = {"mu": np.linspace(-1.8, 1.8, 160)}
CLASSICAL = ("tree", "logistic", "neighbours", "forest", "svm")


@pytest.fixture(scope="module")
def data():
    """The tent map is chaotic on both sides of its regular range, which no line separates."""
    made = {
        "table": samples.regimes(it.maps.tent, over=TENT),
        "pictures": samples.cobwebs(it.maps.tent, over=TENT, size=18),
        "windows": samples.windows(it.maps.tent, over=TENT, length=4, align=8),
    }
    return {kind: each.split(0.25) for kind, each in made.items()}


@pytest.fixture(scope="module")
def tiny_resnet(tmp_path_factory):
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("resnet")
    config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[16], depths=[1])
    torch.manual_seed(0)
    transformers.ResNetForImageClassification(config).save_pretrained(folder)
    return folder


def exported(model, inputs, folder):
    """The outputs for a batch of another size than the example's."""
    it.export_onnx(model, folder / "model.onnx", inputs[:2])
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    return session.run(None, {"input": inputs.astype(np.float32)})[0]


@pytest.mark.parametrize("name", CLASSICAL)
def test_classical_models_learn_and_export(name, data, tmp_path):
    train, test = data["table"]
    model = recognition.fit(name, train)
    assert np.mean(model.predict(test.inputs) == (abs(test.points["mu"]) > 1)) >= 0.95
    expected = getattr(model, "predict_proba", model.predict)(test.inputs)
    np.testing.assert_allclose(exported(model, test.inputs, tmp_path), expected, atol=1e-4)


@pytest.mark.parametrize("name", ["tree", "neighbours", "forest"])
def test_points_halfway_between_classes_export_alike(name, tmp_path):
    table = samples.periods(it.maps.nf1, over={"mu": np.linspace(-0.01, 0.11, 301)})
    model = recognition.fit(name, table[::2])
    expected = model.predict_proba(table.inputs)
    np.testing.assert_allclose(exported(model, table.inputs, tmp_path), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("cnn", "pictures"),
        ("conv_lstm", "pictures"),
        ("resnet", "pictures"),
        ("feed_forward", "windows"),
        ("lstm", "windows"),
        ("rnn", "windows"),
        ("lstm", "table"),
        ("rnn", "table"),
    ],
)
def test_networks_learn_and_export(name, kind, data, tmp_path, request):
    train, test = data[kind]
    options = {"epochs": 15}
    if name == "resnet":
        from iterata.nn.pretrained import FrozenResNet

        options = {"resnet": FrozenResNet(request.getfixturevalue("tiny_resnet"), 32)}
    model = recognition.fit(name, train, **options)
    assert recognition.score(model, test).balanced_accuracy >= 0.9
    probabilities = exported(model, test.inputs, tmp_path)
    np.testing.assert_allclose(probabilities, model.predict_proba(test.inputs), atol=1e-4)


def dense(*sizes):
    return sum((a + 1) * b for a, b in pairwise(sizes))


def recurrent(gates, inputs, units):
    return gates * units * (inputs + units + 2)


@pytest.mark.parametrize(
    ("name", "shape", "weights"),
    [
        ("cnn", (20, 20), 32 * 10 + dense(32 * 9 * 9, 256, 512, 3)),
        ("conv_lstm", (64, 20), 32 * 10 + recurrent(4, 32 * 3 * 9, 64) + dense(64, 3)),
        ("resnet_head", (2048,), dense(2048, 256, 256, 3)),
        ("feed_forward", (5, 2), dense(10, 64, 32, 16, 3)),
        ("lstm", (5, 2), recurrent(4, 2, 138) + recurrent(4, 138, 138) + dense(138, 64, 32, 3)),
        ("rnn", (5, 2), recurrent(1, 2, 64) + recurrent(1, 64, 64) + dense(64, 32, 3)),
    ],
)
def test_layers_are_the_papers(name, shape, weights):
    network = getattr(architectures, name)(np.ones((4, *shape), np.float32), 3)
    assert sum(each.numel() for each in network.parameters()) == weights
    assert network(torch.ones(4, *shape)).isfinite().sum() == 4 * 3


def test_networks_are_repeatable_in_any_units_and_with_any_labels(data):
    train, test = data["windows"]
    words = np.array(["regular", "chaotic"])[train.labels]
    model = recognition.NetworkClassifier("feed_forward", epochs=3).fit(train.inputs, words)
    tiny = clone(model).fit(train.inputs * 2.0**-40, words)
    expected = model.predict_proba(test.inputs)
    np.testing.assert_allclose(tiny.predict_proba(test.inputs * 2.0**-40), expected, atol=1e-5)
    assert set(model.predict(test.inputs)) <= {"regular", "chaotic"}
    with pytest.raises(ValueError, match=r"the shape \(n, 4, 1\)"):
        model.predict(test.inputs[:, :3])


def test_resnet_is_frozen_and_sees_each_picture_once(tiny_resnet, data):
    from iterata.nn.pretrained import FrozenResNet

    train, _ = data["pictures"]
    resnet, seen = FrozenResNet(tiny_resnet, 32), []
    before = {key: value.clone() for key, value in resnet.state_dict().items()}
    resnet.register_forward_hook(lambda _, given, __: seen.append(len(given[0])))
    for seed in 0, 1:
        model = recognition.fit("resnet", train, resnet=resnet, epochs=2, seed=seed)
        model.predict(train.inputs)
    assert sum(seen) == len(np.unique(train.inputs, axis=0))
    model.to_torch().train()(torch.ones(2, 18, 18))
    assert all(torch.equal(value, before[key]) for key, value in resnet.state_dict().items())


def test_resnet_from_a_folder(tiny_resnet, data, tmp_path):
    train, _ = data["pictures"]
    model = recognition.fit("resnet", train[::10], resnet=tiny_resnet, epochs=1)
    assert model.backbone_.resolution == 224
    with pytest.raises(OSError, match="cannot load a ResNet from"):
        recognition.fit("resnet", train, resnet=tmp_path)


def test_scores_agree_with_scikit_learn():
    train, test = samples.periods(it.maps.nf1, over={"mu": np.linspace(-0.02, 0.12, 200)}).split()
    model = recognition.fit("tree", train, max_depth=2)
    score, said = recognition.score(model, test), model.predict(test.inputs)
    assert score.accuracy == pytest.approx(metrics.accuracy_score(test.labels, said))
    assert score.balanced_accuracy == pytest.approx(
        metrics.recall_score(test.labels, said, labels=np.unique(test.labels), average="macro")
    )
    dummy = recognition.score(DummyClassifier().fit(test.inputs, test.labels), test)
    assert dummy.accuracy == pytest.approx(score.majority)
    assert (dummy.constant, score.constant) == (True, False)


@pytest.mark.parametrize("name", CLASSICAL)
def test_classical_models_take_very_few_rows(name):
    table = samples.regimes(it.maps.tent, over={"mu": [0.2, 0.5, 1.5]})
    assert recognition.score(recognition.fit(name, table), table).accuracy == 1


def test_a_model_is_scored_only_on_what_it_was_taught(data):
    over = {"a": np.linspace(0.2, 1.4, 6), "b": [0.1, 0.3]}
    table = samples.regimes(it.maps.henon, over=over)
    tree = recognition.fit("tree", table)
    network = recognition.fit("feed_forward", data["windows"][0], epochs=1)
    for model, given, words in [
        (tree, samples.periods(it.maps.henon, over=over), "on regimes, so .* on periods"),
        (tree, samples.regimes(it.maps.henon, over=dict(reversed(over.items()))), "columns b, a"),
        (tree, data["pictures"][1], "on cobwebs"),
        (network, samples.windows(it.maps.tent, over=TENT, length=4), "align=0"),
    ]:
        with pytest.raises(ValueError, match=words):
            recognition.score(model, given)
    other = it.Map("u' = r*u*(1 - u)", x0=0.3)
    given = samples.windows(other, over={"r": [3.2, 3.9]}, length=4, align=8)
    assert recognition.score(network, given).predicted.shape == (2,)
    np.testing.assert_array_equal(tree.predict(table), table.labels)


def test_slips_with_pictures(data):
    train, test = data["pictures"]
    model = recognition.fit("cnn", train[::8], epochs=1)
    np.testing.assert_array_equal(model.predict_proba(test), model.predict_proba(test.inputs))
    with pytest.raises(ValueError, match=r"\(n, 18, 18\).*x\[None\]"):
        model.predict(test.inputs[0])
    with pytest.raises(ValueError, match="multiply the pictures by 255"):
        model.predict(test.inputs / 255)
    with pytest.raises(ValueError, match="multiply the pictures by 255"):
        clone(model).fit(train.inputs / 255, train.labels)


def test_refusals(data):
    table, windows = data["table"][0], data["windows"][0]
    for name, given, options, words in [
        ("transformer", table, {}, "one of tree, .* not 'transformer'"),
        ("tree", table[table.labels == 0], {}, "regular throughout"),
        ("svm", windows, {}, "svm takes a table"),
        ("cnn", windows, {}, "takes cobwebs or portraits, not windows"),
        ("forest", table, {"epochs": 3}, "epochs"),
        ("rnn", table, {"resnet": "folder"}, "no use in the model 'rnn'"),
    ]:
        with pytest.raises(ValueError, match=words):
            recognition.fit(name, given, **options)
    with pytest.raises(TypeError, match="samples must come from"):
        recognition.fit("tree", table.inputs)
