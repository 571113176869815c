"""Labelled pictures in the archives of MedMNIST."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np

from iterata.arguments import choice, show
from iterata.datasets.sources import Source

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from iterata.arguments import Integers

PNEUMONIA = Source(
    "pneumoniamnist",
    "Yang et al. (2023), MedMNIST v2, from Kermany et al. (2018), CC BY 4.0",
    "at https://medmnist.com",
)
PNEUMONIA_FILE = "pneumoniamnist.npz"
_SPLITS = ("train", "val", "test")


@dataclass(frozen=True, eq=False)
class Images:
    images: NDArray[np.uint8] = field(repr=False)
    y: Integers = field(repr=False)
    credit: str


def load_pneumonia(split: str = "train") -> Images:
    """Children's chest X-rays of 28 × 28 pixels (PneumoniaMNIST); 1 is pneumonia.

    Report results on the "test" split: cross-validation scores about ten points higher.
    """
    choice("split", split, _SPLITS)
    images, labels = read_archive(PNEUMONIA.path(PNEUMONIA_FILE))[split]
    return Images(images, labels, PNEUMONIA.credit)


def read_archive(path: Path) -> dict[str, tuple[NDArray[Any], Integers]]:
    """The images and labels of each split in an .npz file that is laid out like MedMNIST's."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            keys = list(arrays)
            found = {
                split: (arrays[f"{split}_images"], arrays[f"{split}_labels"])
                for split in _SPLITS
                if {f"{split}_images", f"{split}_labels"} <= {*keys}
            }
    except BadZipFile, EOFError, TypeError, ValueError, zlib.error:
        raise ValueError(f"{path} is damaged, or is not an .npz file of numbers") from None
    if "train" not in found:
        raise ValueError(
            f"{path} must hold train_images and train_labels, and perhaps the same for val and "
            f"test, but it holds {show(keys)}"
        )
    shape = found["train"][0].shape[1:]
    for split, (images, labels) in found.items():
        if images.shape[1:] != shape or len(shape) < 2 or shape[2:] not in ((), (1,), (3,)):
            raise ValueError(
                f"{split}_images in {path} has the shape {images.shape}, but all splits must be "
                "(count, height, width) or (count, height, width, 3) alike"
            )
        if images.dtype.kind not in "biuf" or not np.isfinite(images).all():
            raise ValueError(f"{split}_images in {path} must hold finite numbers")
        if labels.size != len(images) or labels.dtype.kind not in "biuf" or (labels % 1).any():
            raise ValueError(
                f"{split}_labels in {path} must be one whole number for each of {len(images)} "
                f"images, not {labels.dtype} of shape {labels.shape}"
            )
    return {split: (x, y.ravel().astype(int)) for split, (x, y) in found.items()}
