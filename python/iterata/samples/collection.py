"""A set of labelled examples."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from iterata.arguments import floats, show
from iterata.samples import files, splitting

if TYPE_CHECKING:
    from os import PathLike

    import pandas as pd
    from numpy.typing import ArrayLike, DTypeLike, NDArray

    from iterata.arguments import Floats, Integers
    from iterata.dynamics.grid import Grid
    from iterata.map import Map


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Samples:
    """n examples, each from a point of a sweep. `samples[rows]` takes some of them."""

    inputs: NDArray[Any]
    """A table (n, columns), pictures (n, size, size) or windows (n, length, variables)."""
    labels: Integers
    names: Mapping[int, str]
    """What each label means."""
    columns: tuple[str, ...]
    """A table's columns, or the variables that a picture or a window shows."""
    index: Integers
    """Each example's point, as a place in the flattened grid."""
    left_out: Mapping[str, int]
    """For each reason, the points of the whole sweep that gave no example."""
    map: Map
    grid: Grid
    settings: Mapping[str, Any]

    @property
    def points(self) -> dict[str, Floats]:
        """Each example's value of each swept name."""
        return points_at(self.grid, self.index)

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the inputs, for which the samples stand wherever an array is wanted."""
        return self.inputs.shape

    def counts(self) -> dict[str, int]:
        """The examples in each class that occurs."""
        labels, counts = np.unique(self.labels, return_counts=True)
        return {self.names[k]: n for k, n in zip(labels.tolist(), counts.tolist(), strict=True)}

    def split(
        self,
        test: float = 0.2,
        by: Literal["random", "blocks"] = "random",
        *,
        blocks: int | None = None,
        seed: int = 0,
    ) -> tuple[Samples, Samples]:
        """The training and the test examples. Those of one point always stay together.

        "random" leaves each test point among training points, so it tests interpolation only.
        "blocks" cuts each swept parameter into `blocks` ranges (20 if there is one, else 10), and
        holds out about the share `test` of the blocks in which each class leads.
        """
        points = self.points
        if by == "random" and blocks is None:
            held = splitting.at_random(list(points.values()), test, seed)
        elif by == "blocks":
            # Other starts at the same parameters are near-copies, so starts cut only on their own.
            varied = {name: values for name, values in points.items() if np.ptp(values)}
            axes = [values for name, values in varied.items() if name not in self.map.variables]
            held = splitting.by_blocks(axes or [*points.values()], self.labels, test, blocks, seed)
        elif by == "random":
            raise ValueError(f"blocks={show(blocks)} needs by='blocks'")
        else:
            raise ValueError(f"by must be 'random' or 'blocks', not {show(by)}")
        return self[~held], self[held]

    def merge(self, name: str, into: str) -> Samples:
        """With one class counted as another, such as "hyperchaotic" as "chaotic"."""
        label_of = {words: label for label, words in self.names.items()}
        for words in name, into:
            if words not in label_of:
                raise ValueError(f"there is no class {show(words)}, only {', '.join(label_of)}")
        labels = np.where(self.labels == label_of[name], label_of[into], self.labels)
        return replace(self, labels=labels)

    def on_grid(self, values: ArrayLike | None = None) -> Floats:
        """The labels, or another number for each example, in the grid's shape. Gaps are NaN."""
        numbers = floats("values", self.labels if values is None else values)
        if numbers.shape != self.labels.shape:
            raise ValueError(f"values must have the shape {self.labels.shape}, not {numbers.shape}")
        if np.unique(self.index).size < len(self):
            raise ValueError("a point has several examples, so they do not fit on the grid")
        chart = np.full(self.grid.shape, np.nan)
        chart.flat[self.index] = numbers
        return chart

    def to_frame(self) -> pd.DataFrame:
        """A row for each example: its swept values, the rest of a table, and its class."""
        import pandas as pd

        table = self.points
        if self.inputs.ndim == 2:
            table |= dict(zip(self.columns, self.inputs.T, strict=True))
        classes = [self.names[label] for label in self.labels.tolist()]
        # No variable can have this name.
        return pd.DataFrame({**table, "class name": classes})

    def save(self, path: str | PathLike[str]) -> None:
        """Writes everything to a .npz file, which `samples.load` reads, or a table to a .csv."""
        files.write(self, Path(path).expanduser())

    def save_pictures(self, folder: str | PathLike[str]) -> None:
        """Writes a new folder with a subfolder for each class, of PNG files named by `index`."""
        files.write_pictures(self, Path(folder).expanduser())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.inputs, dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: ArrayLike | slice) -> Samples:
        chosen = np.atleast_1d(np.arange(len(self))[rows])  # type: ignore[index]
        return replace(
            self, inputs=self.inputs[chosen], labels=self.labels[chosen], index=self.index[chosen]
        )

    def __repr__(self) -> str:
        classes = ", ".join(f"{count} {name}" for name, count in self.counts().items())
        rest = ", ".join(f"{count} {reason}" for reason, count in self.left_out.items())
        return (
            f"<Samples of {self.map.name or 'a map'}, inputs {self.inputs.shape}: "
            f"{classes or 'none'}{rest and '; left out: '}{rest}>"
        )


def load(path: str | PathLike[str]) -> Samples:
    """Reads what `Samples.save` wrote to a .npz file."""
    return Samples(**files.read(Path(path).expanduser()))


def checked(samples: Samples) -> Samples:
    if not isinstance(samples, Samples):
        raise TypeError(f"samples must come from iterata.samples, not be {show(samples)}")
    return samples


def points_at(grid: Grid, index: Integers) -> dict[str, Floats]:
    """The swept values at some places of the flattened grid."""
    places = np.unravel_index(index, grid.shape)
    return {
        name: values[places if grid.scattered else places[axis]]
        for axis, (name, values) in enumerate(grid.axes.items())
    }
