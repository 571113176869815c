"""The points of a sweep."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from iterata.arguments import by_name, floats

if TYPE_CHECKING:
    from iterata.arguments import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Grid:
    """The values of each swept name, in order. With no axes it is a single point.

    From `over`, each axis is 1-D. From `at` (`scattered`), each has the grid's whole shape.
    """

    axes: Mapping[str, Floats]
    scattered: bool = False

    @classmethod
    def of(cls, over: object, at: object) -> Grid:
        if over is not None and at is not None:
            raise ValueError("give either over, for a grid, or at, for scattered points")
        keyword, given = ("over", over) if at is None else ("at", at)
        if given is None:
            return cls({})
        axes = {k: floats(f"{keyword}[{k!r}]", v) for k, v in by_name(keyword, given).items()}
        if at is not None and axes:
            return cls(_broadcast(axes), scattered=True)
        for name, values in axes.items():
            if values.ndim != 1:
                raise ValueError(
                    f"over[{name!r}] must be a 1-D array of values, not one of shape "
                    f"{values.shape}; use at for arrays of other shapes"
                )
        return cls(axes)

    @property
    def shape(self) -> tuple[int, ...]:
        if self.scattered:
            return next(iter(self.axes.values())).shape
        return tuple(len(values) for values in self.axes.values())

    def __getitem__(self, name: str) -> Floats:
        return self.axes[name]

    def __repr__(self) -> str:
        spans = [f"{k} from {v.min():.6g} to {v.max():.6g}" for k, v in self.axes.items()]
        size = " x ".join(map(str, self.shape)) + " points" if self.shape else "one point"
        return ", ".join([size, *spans])


def _broadcast(axes: Mapping[str, Floats]) -> dict[str, Floats]:
    try:
        shape = np.broadcast_shapes(*(values.shape for values in axes.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {values.shape}" for name, values in axes.items())
        raise ValueError(f"the arrays of at do not broadcast together: {shapes}") from None
    return {name: np.broadcast_to(values, shape) for name, values in axes.items()}
