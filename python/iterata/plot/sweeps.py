"""Lays the points of a grid out along the axes of a plot."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.plot.figures import label
from iterata.plot.ranges import extent, padded

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

    from iterata.arguments import Floats, Integers
    from iterata.dynamics.grid import Grid


@dataclass(frozen=True)
class Coordinate:
    """One swept name. Each of its distinct values owns a cell that reaches halfway to the next."""

    name: str
    values: Floats
    """As they were given."""
    log: bool

    @classmethod
    def of(cls, name: str, values: Floats) -> Coordinate:
        """On a logarithmic axis if that is how the values are spaced."""
        distinct = np.unique(values)
        log = len(distinct) > 2 and distinct[0] > 0 and distinct[-1] >= 5 * distinct[0]
        if log:
            steps = np.diff(np.log(distinct))
            log = steps.max() < 1.4 * steps.min()
        return cls(name, values.ravel(), bool(log))

    def scaled(self, values: Floats) -> Floats:
        """Values as they are spaced on the page."""
        return np.log(values) if self.log else values

    def unscaled(self, places: Floats) -> Floats:
        return np.exp(places) if self.log else places

    @property
    def cells(self) -> Integers:
        """For each cell, in ascending order, the index of its value."""
        return np.unique(self.values, return_index=True)[1]

    @property
    def edges(self) -> Floats:
        centres = self.scaled(np.unique(self.values))
        if len(centres) == 1:
            return np.array(padded(extent(centres)))
        middles = (centres[1:] + centres[:-1]) / 2
        ends = 2 * centres[[0, -1]] - middles[[0, -1]]
        return self.unscaled(np.r_[ends[0], middles, ends[1]])


@dataclass(frozen=True)
class Sweep:
    """A grid as it is drawn: `x` alone, or `x` and `y`. A single point has a nameless `x`."""

    x: Coordinate
    y: Coordinate | None
    scattered: bool
    """Whether the points are dots in the plane, rather than cells."""
    sliced: tuple[int | slice, ...]
    """Takes an array's first element along each axis of the grid that is not drawn."""

    @classmethod
    def of(cls, grid: Grid, most: int = 2, flat: bool = False) -> Sweep:
        """Names that keep one value are left out, unless the grid is `flat` and needs them."""
        names = [name for name, values in grid.axes.items() if values.min() < values.max()]
        if len(names) > most:
            raise ValueError(
                f"this plot can show {'two swept names' if most == 2 else 'one swept name'}, but "
                f"{', '.join(names)} all vary; fix the others with with_params or x0"
            )
        if len(grid.axes) == 1 or (flat and len(grid.axes) == 2 and not grid.scattered):
            names = list(grid.axes)
        drawn = [Coordinate.of(name, grid[name]) for name in names]
        x = drawn[0] if drawn else Coordinate("", np.zeros(1), log=False)
        y = drawn[1] if len(drawn) == 2 else None
        if grid.scattered:
            return cls(x, y, y is not None, (slice(None) if names else 0,) * len(grid.shape))
        return cls(x, y, False, tuple(slice(None) if name in names else 0 for name in grid.axes))

    def points(self, array: NDArray[Any]) -> NDArray[Any]:
        """An array of the grid's shape, with one element or row for each point."""
        return np.reshape(np.asarray(array)[self.sliced], (-1, *array.shape[len(self.sliced) :]))

    def table(self, array: NDArray[Any]) -> NDArray[Any]:
        """An array of the grid's shape as an image, with rows and columns in ascending order."""
        columns = self.points(array).reshape(len(self.x.values), -1)[self.x.cells]
        return np.asarray(columns.T if self.y is None else columns.T[self.y.cells])

    def frame(self, ax: Axes) -> None:
        """Sets the scales, limits and labels."""
        for along, axis, set_scale, set_limits in (
            (self.x, ax.xaxis, ax.set_xscale, ax.set_xlim),
            (self.y, ax.yaxis, ax.set_yscale, ax.set_ylim),
        ):
            if along is None:
                continue
            if along.log:
                set_scale("log")
            ends = along.edges[[0, -1]]
            if self.scattered:
                ends = along.unscaled(np.array(padded(extent(along.scaled(along.values)))))
            set_limits(*ends)
            if len(along.cells) == 1:
                axis.set_ticks(along.values[:1] if along.name else [])
        label(ax, self.x.name, self.y.name if self.y else None)
