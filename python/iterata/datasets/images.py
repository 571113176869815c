"""Labelled pictures."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from zipfile import BadZipFile

import numpy as np

from iterata.arguments import show
from iterata.datasets.sources import Source

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from iterata.arguments import Integers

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
    if split not in _SPLITS:
        raise ValueError(f"split must be one of {', '.join(_SPLITS)}, not {show(split)}")
    source = Source(
        "pneumoniamnist",
        "Yang et al. (2023), MedMNIST v2, from Kermany et al. (2018)",
        "at https://medmnist.com",
    )
    path = source.path("pneumoniamnist.npz")
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            images, labels = arrays[f"{split}_images"], arrays[f"{split}_labels"]
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError):
        raise ValueError(f"{path} is damaged. It is offered {source.offered}") from None
    return Images(images, labels.ravel().astype(int), source.credit)
