"""The loaders give the counts that the publishers state."""

import os
from hashlib import sha256
from importlib.resources import files

import pytest

import iterata as it

needs_data = pytest.mark.skipif(not os.environ.get("ITERATA_DATA"), reason="needs ITERATA_DATA")
LOADERS = [name for name in it.datasets.__all__ if name.startswith("load_") and "spect" not in name]


@pytest.mark.parametrize(("name", "inputs"), [("spect", 22), ("spectf", 44)])
def test_the_heart_scans_come_with_the_package(name, inputs, monkeypatch):
    monkeypatch.delenv("ITERATA_DATA", raising=False)
    heart = getattr(it.datasets, f"load_{name}")()
    assert heart.X.shape == (267, inputs)
    assert heart.y[~heart.test].value_counts().to_dict() == {0: 40, 1: 40}
    assert heart.y[heart.test].value_counts().to_dict() == {0: 15, 1: 172}
    assert "Kurgan" in heart.credit


@pytest.mark.parametrize(
    ("file", "digest"),
    [
        ("spect/SPECT.train", "0fd0258bfc8eb986"),
        ("spect/SPECT.test", "a152d1812a84da3a"),
        ("spectf/SPECTF.train", "9c837e4fd4b7931d"),
        ("spectf/SPECTF.test", "467a65c81e14a71c"),
    ],
)
def test_they_are_the_published_bytes(file, digest):
    content = (files("iterata.datasets") / "bundled" / file).read_bytes()
    assert sha256(content).hexdigest().startswith(digest)


@needs_data
@pytest.mark.parametrize(
    ("name", "shape", "missing", "classes"),
    [
        ("liver", (345, 5), 0, {0: 169, 1: 176}),
        ("pima", (768, 8), 5 + 35 + 227 + 374 + 11, {0: 500, 1: 268}),
        ("lung_cancer", (32, 56), 5, {1: 9, 2: 13, 3: 10}),
        ("arrhythmia", (452, 279), 408, {1: 245, 8: 2, 16: 22}),
        ("thalassemia", (147, 15), 268 + 1, {"silent carrier": 105, "alpha trait": 42}),
    ],
)
def test_patients(name, shape, missing, classes):
    data = getattr(it.datasets, f"load_{name}")()
    assert data.X.shape == shape
    assert data.X.isna().sum().sum() == missing
    assert classes.items() <= data.y.value_counts().to_dict().items()
    assert data.frame.columns[-1] == data.y.name
    assert data.credit


@needs_data
def test_published_splits():
    assert it.datasets.load_pneumonia("test").images.shape == (624, 28, 28)


@needs_data
def test_series():
    furnace = it.datasets.load_gas_furnace()
    assert furnace.X["co2_lag1"][1:].tolist() == furnace.y[:-1].tolist()
    assert furnace.X["gas_lag4"][0] == -0.109
    assert it.datasets.load_blowflies()["set"].value_counts()[1] == 275
    assert it.datasets.load_tribolium()["rep"].nunique() == 24
    assert it.datasets.load_whitefly().attrs["credit"].startswith("T. Burnett")


@pytest.mark.parametrize("loader", LOADERS)
def test_a_missing_file_is_traced_to_its_publisher(loader, tmp_path, monkeypatch):
    monkeypatch.setenv("ITERATA_DATA", str(tmp_path))
    with pytest.raises(FileNotFoundError, match=r"there is no file .* offered .*(https|R package)"):
        getattr(it.datasets, loader)()
    monkeypatch.delenv("ITERATA_DATA")
    with pytest.raises(it.datasets.MissingDataError, match="ITERATA_DATA is not set"):
        getattr(it.datasets, loader)()


def test_another_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("ITERATA_DATA", str(tmp_path))
    (tmp_path / "bupa").mkdir()
    (tmp_path / "bupa/bupa.data").write_text("1,2,3\n4,5,6\n")
    with pytest.raises(ValueError, match="2 rows of 3 columns, but should have 345 of 7"):
        it.datasets.load_liver()
