"""Where finished tiles go."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

import numpy as np

from iterata import _core

if TYPE_CHECKING:
    from iterata.cluster.worker import Outcome
    from iterata.dynamics.job import Arrays


class Store(Protocol):
    def gaps(self) -> list[range]:
        """The points that are still to do."""

    def put(self, outcome: Outcome) -> None: ...

    def arrays(self) -> Arrays:
        """The whole result, once there are no gaps."""


class Memory:
    def __init__(self, points: int) -> None:
        self._points = points
        self._arrays: Arrays = {}

    def gaps(self) -> list[range]:
        return [range(self._points)]

    def put(self, outcome: Outcome) -> None:
        self._arrays = self._arrays or self._allocate(outcome)
        for name, value in outcome.arrays.items():
            if isinstance(value, np.ndarray):
                self._arrays[name][outcome.points.start : outcome.points.stop] = value

    def arrays(self) -> Arrays:
        return self._arrays

    def _allocate(self, first: Outcome) -> Arrays:
        _core.require_memory(
            first.bytes / len(first.points) * self._points,
            f"the result for {self._points} points",
            "use fewer points, or give checkpoint, which keeps the result on disk",
        )
        return {
            name: np.empty((self._points, *value.shape[1:]), value.dtype)
            if isinstance(value, np.ndarray)
            else value
            for name, value in first.arrays.items()
        }
