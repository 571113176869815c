"""The data of the study, and which rows teach, stop and test each network."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from iterata import datasets
from iterata.datasets.images import PNEUMONIA, PNEUMONIA_FILE
from iterata.datasets.pictures import FEWEST
from iterata.phrases import counted, listed

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from iterata.arguments import Integers

FOLDS = 5


class Split(NamedTuple):
    seed: int
    train: Integers
    validation: Integers
    test: Integers


@dataclass(frozen=True, eq=False)
class Problem:
    name: str
    credit: str
    inputs: NDArray[np.float32] = field(repr=False)
    """Rows of features, or pictures."""
    y: Integers = field(repr=False)
    classes: tuple[str, ...]
    groups: Integers = field(repr=False)
    """Rows that share one are never on both sides of a split."""
    parts: NDArray[np.str_] | None = field(default=None, repr=False)
    """Where the test set is fixed: "train", "val", "test", or "" for a row that is left out."""
    columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def pictorial(self) -> bool:
        return self.inputs.ndim > 2

    def splits(self, seeds: int) -> list[Split]:
        """For each seed, the fixed split or else five fresh folds."""
        if self.parts is not None:
            return [self.final_split(seed) for seed in range(seeds)]
        # Each fold has a seed of its own, so that an unlucky start does not recur five times.
        return [
            Split(FOLDS * seed + k, *self._folds(rest, seed)[0], test)
            for seed in range(seeds)
            for k, (rest, test) in enumerate(self._folds(np.arange(len(self.y)), seed))
        ]

    def final_split(self, seed: int) -> Split:
        """That of the saved model, which learns from every row that is not in a fixed test set."""
        parts = np.full(len(self.y), "train") if self.parts is None else self.parts
        train, validation, test = (np.flatnonzero(parts == p) for p in ("train", "val", "test"))
        if not validation.size:
            return Split(seed, *self._folds(train, seed)[0], test)
        return Split(seed, train, validation, test)

    def thinned(self, most: int) -> Problem:
        """With about `most` rows to learn from, in the same proportions."""
        rows = np.flatnonzero(np.ones(len(self.y)) if self.parts is None else self.parts == "train")
        if len(rows) <= most:
            return self
        kept, order = np.ones(len(self.y), bool), np.random.default_rng(0)
        for k in range(len(self.classes)):
            own = order.permutation(rows[self.y[rows] == k])
            distinct = own[np.sort(np.unique(self.groups[own], return_index=True)[1])]
            kept[own[round(len(own) * most / len(rows)) :]] = False
            kept[distinct[: 2 * FEWEST]] = True
        note = f"To be quick, {(~kept).sum()} pictures were left out, none of a fixed test set."
        return replace(
            self,
            inputs=self.inputs[kept],
            y=self.y[kept],
            groups=self.groups[kept],
            parts=None if self.parts is None else self.parts[kept],
            notes=(*self.notes, note),
        )

    def _folds(self, rows: Integers, seed: int) -> list[tuple[Integers, Integers]]:
        """(the rest, the fold), of whole groups, in as many folds as can each have every class."""
        y, groups = self.y[rows], self.groups[rows]
        # The splitter deals groups in the order of their numbers.
        groups = np.random.default_rng(seed).permutation(groups.max() + 1)[groups]
        with warnings.catch_warnings(action="ignore"):  # about a class with under five rows
            for count in range(min(FOLDS, len(set(groups))), 1, -1):
                pairs = list(StratifiedGroupKFold(count).split(y, y, groups))
                if all(len(set(y[fold])) == len(self.classes) for _, fold in pairs):
                    return [(rows[rest], rows[fold]) for rest, fold in pairs]
        raise ValueError(
            "the pictures cannot be divided so that each fold has every class and copies stay "
            "together; add more distinct pictures to the smallest class"
        )


def features() -> list[Problem]:
    """Equal rows of SPECT are different patients, as SPECTF shows, so each row is its own group."""
    return [
        Problem(
            name,
            data.credit,
            data.X.to_numpy(np.float32),
            data.y.to_numpy(),
            ("normal", "abnormal"),
            np.arange(len(data.y)),
            columns=tuple(data.X.columns),
        )
        for name, data in {"SPECT": datasets.load_spect(), "SPECTF": datasets.load_spectf()}.items()
    ]


def pneumonia() -> Problem:
    problem = pictures(PNEUMONIA.path(PNEUMONIA_FILE))
    return replace(
        problem, name="PneumoniaMNIST", credit=PNEUMONIA.credit, classes=("normal", "pneumonia")
    )


def pictures(path: str | PathLike[str]) -> Problem:
    found = datasets.read_pictures(path)
    notes = []
    if found.skipped:
        count = counted(len(found.skipped), "file")
        notes.append(f"Skipped, as no picture of a class, {count}: {listed(found.skipped, 5)}.")
    if (distinct := len(set(found.groups))) < len(found.y):
        notes.append(
            f"The {len(found.y)} form {distinct} groups, since copies of a picture stay together, "
            "and so do pictures that share a folder within a class."
        )
    parts = _fixed_parts(found)
    if parts is not None and (dropped := int((parts == "").sum())):
        notes.append(f"Left out of learning, as their groups are held out: {dropped}.")
    for k, name in enumerate(found.classes):
        taught = (found.y == k) & (True if parts is None else parts == "train")
        if (count_of := len(set(found.groups[taught]))) < FEWEST:
            raise ValueError(
                f"the class {name!r} in {path} has {counted(count_of, 'distinct picture')} to "
                f"learn from, but needs at least {FEWEST}"
            )
        if parts is not None and k not in found.y[parts == "test"]:
            raise ValueError(f"the class {name!r} in {path} has no picture in the test set")
    return Problem(
        "images",
        f"From {path}",
        found.pixels,
        found.y,
        found.classes,
        found.groups,
        parts,
        notes=tuple(notes),
    )


def _fixed_parts(found: datasets.Pictures) -> NDArray[np.str_] | None:
    """The test set stays whole, and what would leak into it goes. Without one, val is the test."""
    parts = found.parts.astype("U5")
    if (parts == "train").all():
        return None
    if "test" not in parts:
        parts[parts == "val"] = "test"
    for held, others in ("test", ["train", "val"]), ("val", ["train"]):
        parts[np.isin(parts, others) & np.isin(found.groups, found.groups[parts == held])] = ""
    return parts
