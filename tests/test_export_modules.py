"""Torch modules as ONNX files, run by ONNX Runtime on inputs that the export has not seen."""

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from test_map_layer import EVERY_FUNCTION, SWITCHED
from torch import nn

import iterata as it
from iterata.nn import HPM, HPMHead, MapLayer


@pytest.fixture
def path(tmp_path):
    torch.manual_seed(0)
    return tmp_path / "model.onnx"


def assert_agrees(model, path, *inputs):
    assert {node.domain for node in onnx.load(path).graph.node} == {""}
    session = onnxruntime.InferenceSession(path)
    feed = {port.name: x.numpy() for port, x in zip(session.get_inputs(), inputs, strict=True)}
    expected = model(*inputs)
    expected = [expected] if isinstance(expected, torch.Tensor) else expected
    for found, wanted in zip(session.run(None, feed), expected, strict=True):
        assert found.dtype == np.float32
        wanted = wanted.detach().numpy()
        np.testing.assert_allclose(found, wanted, rtol=0, atol=1e-5 * np.abs(wanted).max())


def network():
    layers = [nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), HPM(1.2, learn=True), nn.Dropout()]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(36, 6), HPM(), nn.Linear(6, 1), HPMHead())


def test_a_network_in_training_is_exported_as_it_predicts_and_left_alone(path):
    model = network().double()
    model.last = model(torch.randn(2, 1, 5, 5).double())
    it.export_onnx(model, path, torch.randn(1, 1, 5, 5).double())
    assert model.training
    assert model[0].weight.dtype == torch.float64
    assert_agrees(model.float().eval(), path, torch.randn(37, 1, 5, 5))
    assert [file.name for file in path.parent.iterdir()] == ["model.onnx"]
    assert b".py" not in path.read_bytes()


class Heads(nn.Module):
    def __init__(self):
        super().__init__()
        self.heads = nn.ModuleList(HPMHead(f, learn=k) for f in it.nn.FORMS for k in (False, True))

    def forward(self, z, p):
        return *(head(z) for head in self.heads), *it.nn.hpm(z, p, 2.0, 0.5)


def test_every_head_with_several_inputs_and_outputs(path):
    model = Heads()
    it.export_onnx(model, path, (np.ones(2), np.ones(2)))
    for size in 1, 12, 1e4:
        assert_agrees(model, path, torch.linspace(-size, size, 1001), torch.randn(1001))


class Maps(nn.Module):
    def __init__(self):
        super().__init__()
        small = it.Map("x' = expm1(1e-4*x) + log1p(1e-4*x)")
        close = it.Map("x' = (1.000008*x - x) + (1e-7*x + 5e-9)")
        self.layers = nn.ModuleList(map(MapLayer, [EVERY_FUNCTION, SWITCHED, small, close]))

    def forward(self, x):
        return [layer(x) for layer in self.layers]


def test_every_function_of_a_map(path):
    model = Maps()
    it.export_onnx(model, path, torch.rand(4, 3))
    on_the_axes = torch.tensor([[0, -2, 0], [0, 2, 0], [1, -0.7, 0], [-1, -0.7, 0]])
    assert_agrees(model, path, torch.cat([torch.randn(200, 3), on_the_axes]))


def test_a_chaotic_map_is_checked_over_one_step(path):
    x = 0.1 * torch.randn(50, 1)
    m = it.Map("x' = sin(a*x)", params={"a": 30})
    with pytest.warns(UserWarning, match="magnifies rounding"):
        it.export_onnx(MapLayer(m, steps=8), path, x)
    assert sum(node.op_type == "Sin" for node in onnx.load(path).graph.node) == 8


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("dynamo", "close_to_one"), [(True, True), (True, False), (False, False)])
def test_torch_s_own_export(path, dynamo, close_to_one):
    slow = it.Map("x' = 1e5*(a*x - x) + 1e8*(1e-8*x + 5e-9)", params={"a": 1 + 2**-17})
    layers = HPM(), MapLayer(it.maps.lozi, 2), HPMHead()
    model = (MapLayer(slow) if close_to_one else nn.Sequential(nn.Linear(3, 2), *layers)).eval()
    torch.onnx.export(model, (torch.randn(4, 3),), path, dynamo=dynamo, verbose=False)
    assert_agrees(model, path, torch.randn(4, 3))


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.cells = nn.ModuleList(
            cell(2, 2, batch_first=True) for cell in (nn.LSTM, nn.GRU, nn.RNN)
        )

    def forward(self, x):
        x = x / (x.abs() + 1e-9)
        for cell in self.cells:
            x, _ = cell(x)
        return x[:, -1]


def test_recurrent_networks_and_a_small_constant(path):
    model = Recurrent()
    it.export_onnx(model, path, torch.randn(3, 6, 2))
    assert_agrees(model, path, torch.randn(9, 6, 2).relu())


class Unfaithful(nn.Module):
    def forward(self, x):
        return x + 1 if torch.compiler.is_exporting() else x


class Branching(nn.Module):
    def forward(self, x):
        return x if x.sum() > 0 else -x


@pytest.mark.parametrize(
    ("model", "example", "words"),
    [
        (Unfaithful(), np.ones((2, 2)), "differs from the model's by 1 "),
        (Branching(), np.ones((2, 2)), "cannot export"),
        (nn.Linear(3, 1), np.ones(3), "first axis must be the batch"),
        (nn.Linear(3, 1), np.ones((0, 3)), "one or more"),
        ("henon", np.ones((1, 2)), "must be a torch module"),
    ],
)
def test_a_failure_keeps_the_old_file(path, model, example, words):
    path.write_text("old")
    with pytest.raises((TypeError, ValueError), match=words):
        it.export_onnx(model, path, example)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
