"""What every sweepable analysis does around its call of the core."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from iterata import _core
from iterata.arguments import flag, whole
from iterata.dynamics.grid import Grid
from iterata.dynamics.running import Running, completed, is_tiled
from iterata.execution import executing
from iterata.map import Map, core_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Flags, Start

    type Axes = Mapping[str, ArrayLike] | None

type Arrays = dict[str, Any]
type Analysis = Callable[..., Arrays]


class Survey(NamedTuple):
    """A pass over all the tiles, for an analysis that on one machine looks at all points first."""

    analysis: Analysis
    options: Sequence[object]
    refine: Callable[[Arrays], Sequence[object]]
    """From the survey's arrays, the options that make the points independent."""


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
        self.map = map.with_x0(x0)
        self.grid = Grid.of(over, at)
        self.transient = whole("transient", transient)
        self.steps = whole("steps", steps)
        self.carry = flag("carry", carry)

    def run(
        self,
        analysis: Analysis,
        *options: object,
        names: Sequence[str] = (),
        survey: Survey | None = None,
        **running: Unpack[Running],
    ) -> Arrays:
        """The core's arrays, with the grid's shape in place of their first axis.

        With an executor or a checkpoint, `analysis` is called for each tile, perhaps in another
        process. So it and its options must pickle, the first axis of each array must be the points,
        and anything else that it returns must be plain data that is the same for every tile.
        `names` are the options', for the message that refuses another job's checkpoint.
        """
        running = completed(analysis.__name__, running)
        if not is_tiled(running):
            return self._run_here(analysis, options, running)
        from iterata.cluster.driver import run_in_tiles

        return self._shaped(run_in_tiles(self, analysis, options, names, survey, running))

    def run_whole(
        self, analysis: Analysis, *options: object, because: str, **running: Unpack[Running]
    ) -> Arrays:
        """`run` for an analysis whose points depend on each other, `because` of what."""
        running = completed(analysis.__name__, running)
        if is_tiled(running):
            raise ValueError(
                f"{analysis.__name__} cannot use an executor or a checkpoint: {because}"
            )
        return self._run_here(analysis, options, running)

    def record(self, **settings: int | str | None) -> dict[str, Any]:
        """The fields that say what made a result."""
        shared = {"transient": self.transient, "steps": self.steps, "carry": self.carry}
        return {"map": self.map, "grid": self.grid, "settings": shared | settings}

    def _run_here(self, analysis: Analysis, options: Sequence[object], running: Running) -> Arrays:
        how = running["threads"], running["progress"], running["backend"]
        with executing(analysis.__name__, *how) as execution:
            arrays = analysis(
                core_of(self.map), self._sweep(), execution, self.transient, self.steps, *options
            )
        return self._shaped(arrays)

    def _shaped(self, arrays: Arrays) -> Arrays:
        shape = self.grid.shape
        return {
            name: value.reshape(shape + value.shape[1:]) if isinstance(value, np.ndarray) else value
            for name, value in arrays.items()
        }

    def _sweep(self) -> _core.Sweep:
        axes = list(self.grid.axes.items())
        if self.grid.scattered:
            points = math.prod(self.grid.shape)
            what = f"the {points} points of at"
            _core.require_memory(16.0 * points * len(axes), what, "use fewer")
            return _core.Sweep([], axes, self.carry, (1, *self.grid.shape)[-1])
        return _core.Sweep(axes, [], self.carry, 0)


def warn_of_traps(trapped: Flags, advice: str) -> None:
    if count := np.count_nonzero(trapped):
        orbits = f"{count} orbits" if count > 1 else "an orbit"
        message = f"{orbits} fell exactly onto a repelling cycle and stayed there. {advice}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
