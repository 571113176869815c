"""What every sweepable analysis does around its call of the core."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np

from iterata import _core
from iterata.arguments import show, whole
from iterata.dynamics.grid import Grid
from iterata.dynamics.running import Running, completed
from iterata.execution import executing
from iterata.map import Map, core_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Flags, Start

    Axes: TypeAlias = Mapping[str, ArrayLike] | None

Arrays: TypeAlias = dict[str, Any]
Analysis: TypeAlias = Callable[..., Arrays]


class Job:
    """The checked keywords that all sweeps share."""

    def __init__(
        self,
        map: Map,
        over: Axes,
        at: Axes,
        x0: Start | None,
        transient: int,
        steps: int,
        carry: bool,
    ) -> None:
        core_of(map)
        if not isinstance(carry, bool | np.bool_):
            raise TypeError(f"carry must be True or False, not {show(carry)}")
        self.map = map.with_x0(x0)
        self.grid = Grid.of(over, at)
        self.transient = whole("transient", transient)
        self.steps = whole("steps", steps)
        self.carry = bool(carry)

    def run(self, analysis: Analysis, *options: object, **running: Unpack[Running]) -> Arrays:
        """The core's arrays, with the grid's shape in place of their first axis."""
        return self.run_whole(analysis, *options, because="it is not cut into tiles", **running)

    def run_whole(
        self, analysis: Analysis, *options: object, because: str, **running: Unpack[Running]
    ) -> Arrays:
        """`run` for an analysis whose points depend on each other, `because` of what."""
        label = analysis.__name__
        running = completed(label, running)
        if running["executor"] is not None or running["checkpoint"] is not None:
            raise ValueError(f"{label} cannot use an executor or a checkpoint: {because}")
        how = running["threads"], running["progress"], running["backend"]
        with executing(label, *how) as execution:
            arrays = analysis(
                core_of(self.map), self._sweep(), execution, self.transient, self.steps, *options
            )
        shape = self.grid.shape
        return {
            name: value.reshape(shape + value.shape[1:]) if isinstance(value, np.ndarray) else value
            for name, value in arrays.items()
        }

    def record(self, **settings: int | str | None) -> dict[str, Any]:
        """The fields that say what made a result."""
        shared = {"transient": self.transient, "steps": self.steps, "carry": self.carry}
        return {"map": self.map, "grid": self.grid, "settings": shared | settings}

    def _sweep(self) -> _core.Sweep:
        axes = list(self.grid.axes.items())
        if self.grid.scattered:
            return _core.Sweep([], axes, self.carry, (1, *self.grid.shape)[-1])
        return _core.Sweep(axes, [], self.carry, 0)


def warn_of_traps(trapped: Flags, advice: str) -> None:
    if count := np.count_nonzero(trapped):
        orbits = f"{count} orbits" if count > 1 else "an orbit"
        message = f"{orbits} fell exactly onto a repelling cycle and stayed there. {advice}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
