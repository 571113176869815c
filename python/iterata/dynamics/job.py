"""What every sweepable analysis does around its call of the core."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from iterata import _core
from iterata.arguments import show, whole
from iterata.dynamics.grid import Grid
from iterata.execution import Backend, Progress, executing
from iterata.map import Map, core_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Start

    Axes: TypeAlias = Mapping[str, ArrayLike] | None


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

    def run(
        self,
        analysis: Callable[..., dict[str, Any]],
        *options: object,
        threads: int | None,
        progress: Progress,
        backend: Backend,
    ) -> dict[str, Any]:
        """The core's arrays, with the grid's shape in place of their first axis."""
        with executing(analysis.__name__, threads, progress, backend) as execution:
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
