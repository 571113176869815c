"""A user's labelled pictures: a folder with a subfolder for each class, or an .npz file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

import numpy as np

from iterata.arguments import show
from iterata.datasets.copies import joined, originals
from iterata.datasets.images import read_archive
from iterata.datasets.pixels import SUFFIXES, decoded, fitted

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from iterata.arguments import Integers

SIDE = 64
"""Pictures are brought to this size, unless they all have one that is no larger."""
FEWEST = 5
"""A class needs a distinct picture for each of five folds."""

_PARTS = dict.fromkeys(("train", "training"), "train")
_PARTS |= dict.fromkeys(("val", "valid", "validation"), "val")
_PARTS |= dict.fromkeys(("test", "testing"), "test")
_LITTER = ("__macosx", "__pycache__", "@eadir", "thumbs.db", "desktop.ini")


@dataclass(frozen=True, eq=False)
class Pictures:
    pixels: NDArray[np.float32] = field(repr=False)
    """(count, height, width), with a last axis of 3 if any is in colour."""
    y: Integers = field(repr=False)
    """Indices of `classes`."""
    classes: tuple[str, ...]
    parts: NDArray[np.str_] = field(repr=False)
    """Each is "train", "val" or "test"; all are "train" if the collection is not divided."""
    groups: Integers = field(repr=False)
    """Shared by copies, and by the pictures in one folder within a class, such as a patient's."""
    skipped: tuple[str, ...] = field(repr=False, default=())
    """Files that are not pictures of a class."""


class _File(NamedTuple):
    path: Path
    part: str
    label: str
    case: str
    """The folder within the class that holds it, if any."""


def read_pictures(path: str | os.PathLike[str]) -> Pictures:
    """Reads CLASS/*.png, or train/CLASS/*.png beside val/ and test/, or MedMNIST's layout."""
    path = Path(path).expanduser()
    if path.is_dir():
        return _from_folder(path)
    if not path.exists():
        raise ValueError(f"there is no folder or file {path}")
    if path.suffix.lower() != ".npz":
        raise ValueError(f"{path} is neither a folder with a subfolder for each class nor an .npz")
    return _from_archive(path)


def _from_archive(path: Path) -> Pictures:
    splits = read_archive(path)
    names, y = np.unique(np.concatenate([y for _, y in splits.values()]), return_inverse=True)
    classes = _checked(path, tuple(map(str, names)))
    arrays = [x[..., 0] if x.shape[3:] == (1,) else x for x, _ in splits.values()]
    if max(arrays[0].shape[1:3]) > SIDE:
        shape = (SIDE, SIDE, *arrays[0].shape[3:])
        arrays = [np.stack([fitted(each, shape) for each in x]) for x in arrays if len(x)]
    pixels = np.concatenate(arrays, dtype=np.float32)
    parts = np.repeat(list(splits), [len(y) for _, y in splits.values()])
    return Pictures(pixels, y, classes, parts, originals(pixels, y))


def _from_folder(root: Path) -> Pictures:
    files, skipped = _listed(root)
    names, y = np.unique([file.label for file in files], return_inverse=True)
    classes = _checked(root, tuple(names.tolist()), skipped)
    pixels = _pixels([file.path for file in files])
    groups = originals(pixels, y)
    cases = np.unique([file.case or str(file.path) for file in files], return_inverse=True)[1]
    # A few folders within a class are batches or kinds, not patients, and may be divided.
    few = np.array([len(set(cases[y == k])) < FEWEST for k in range(len(classes))])
    groups = joined(groups, np.where(few[y], len(y) + np.arange(len(y)), cases))
    parts = np.array([file.part for file in files])
    return Pictures(pixels, y, classes, parts, groups, tuple(skipped))


def _listed(root: Path) -> tuple[list[_File], list[str]]:
    paths = list(_walk(root, frozenset()))
    names = {path: [_readable(name) for name in path.relative_to(root).parts] for path in paths}
    pictures = [path for path in paths if path.suffix.lower() in SUFFIXES and names[path][1:]]
    tops = {names[path][0] for path in pictures}
    divided = any(_PARTS.get(top.lower()) == "train" for top in tops)
    files, spellings = [], dict[str, str]()
    for path in pictures:
        steps = names[path][:-1]
        part = _PARTS.get(steps.pop(0).lower()) if divided else "train"
        if part and steps:
            label = spellings.setdefault(steps[0].casefold(), steps[0])
            # One patient may have pictures of several classes, so the class is no part of the name.
            files.append(_File(path, part, label, "".join(steps[1:2])))
    used = {file.path for file in files}
    return files, ["/".join(names[path]) for path in paths if path not in used]


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """Follows links, but not in circles."""
    if (real := folder.resolve()) in above:
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name.lower() in _LITTER:
            continue
        yield from _walk(path, above | {real}) if path.is_dir() else [path]


def _readable(name: str) -> str:
    return normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def _checked(
    path: Path, classes: tuple[str, ...], skipped: list[str] | None = None
) -> tuple[str, ...]:
    if len(classes) < 2:
        found = f"only the class {classes[0]!r}" if classes else "no class"
        others = f"; these are not pictures in a class's folder: {show(skipped)}" if skipped else ""
        raise ValueError(
            f"{path} has {found}, but needs pictures (PNG, JPEG, TIFF, ...) of two or more, "
            f"as in normal/1.png and abnormal/2.png{others}"
        )
    return classes


def _pixels(paths: list[Path]) -> NDArray[np.float32]:
    """Each file is decoded once, and only its small form is kept."""
    small, faults = [], []
    for path in paths:
        try:
            whole = decoded(path)
        except ValueError as error:
            faults.append(str(error))
            continue
        large = max(whole.shape[:2]) > SIDE
        small.append(fitted(whole, (SIDE, SIDE, *whole.shape[2:])) if large else whole)
    if faults:
        more = f" (and {len(faults) - 1} more)" * (len(faults) > 1)
        raise ValueError(f"{faults[0]}{more}; mend or remove it")
    sizes = {each.shape[:2] for each in small}
    size = sizes.pop() if len(sizes) == 1 else (SIDE, SIDE)
    # A grey picture that was saved as JPEG in colour is off by a level or two.
    coloured = any(each.ndim == 3 and np.ptp(each, axis=2).max() > 4 for each in small)
    return np.stack([fitted(each, (*size, 3) if coloured else size) for each in small])
