"""What every sweepable analysis does around its call of the core."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from iterata import _core
from iterata.arguments import show, whole
from iterata.compiler import compile_kernel, start_seconds
from iterata.dynamics.grid import Grid
from iterata.map import Map, core_of
from iterata.progress import Bar

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Start

    Axes: TypeAlias = Mapping[str, ArrayLike] | None
    Progress: TypeAlias = bool | Callable[[float], object] | None
    Backend: TypeAlias = Literal["auto", "interpreter", "llvm"]

_BACKENDS = ("auto", "interpreter", "llvm")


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
        if backend not in _BACKENDS:
            raise ValueError(f"backend must be one of {_BACKENDS}, not {show(backend)}")
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise TypeError(f"progress must be True, False or a function, not {show(progress)}")
        bar = Bar(analysis.__name__, forced=progress is True)
        report = progress if callable(progress) else None if progress is False else bar
        execution = _core.Execution(
            0 if threads is None else whole("threads", threads, 1, 4096),
            _BACKENDS.index(backend),
            compile_kernel,
            start_seconds(),
            report,
        )
        arrays = None
        try:
            arrays = analysis(
                core_of(self.map), self._sweep(), execution, self.transient, self.steps, *options
            )
        finally:
            bar.close(finished=arrays is not None)
        if callable(progress):
            progress(1.0)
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
