"""The order in which a picture's points are computed, and how many at a time."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from iterata.arguments import Flags, Integers
    from iterata.explorer.scene import Scene


def interlaced(rows: int, columns: int) -> Integers:
    """Every flat index of a grid, such that any first few are spread evenly over it."""
    ranks = _reversed_bits(rows)[:, None] * 2 + _reversed_bits(columns)
    return np.argsort(ranks.ravel())


def _reversed_bits(count: int) -> Integers:
    """Each index with its bits in reverse order, and a zero between each two."""
    bits = np.arange(16, dtype=np.int64)
    return np.asarray((np.arange(count)[:, None] >> bits & 1) @ 4 ** (15 - bits))


def sources(known: Flags) -> Integers:
    """For each cell, the flat index of the finest known point that stands for it; else -1."""
    own = np.arange(known.size, dtype=np.int32).reshape(known.shape)
    found = np.full((1, 1), -1, np.int32)
    for level in range(max(known.shape).bit_length(), -1, -1):
        here = np.s_[:: 2**level, :: 2**level]
        rows, columns = own[here].shape
        found = np.where(known[here], own[here], found.repeat(2, 0).repeat(2, 1)[:rows, :columns])
    return found


class Queue:
    """Points that wait their turn, taken in batches whose size follows the measured speed."""

    def __init__(self, scene: Scene, points: Integers) -> None:
        self.points = points
        self.seconds = 0.0
        # Fewer would leave vector lanes empty, and take no less time.
        self._least = 1 if scene.opaque else max(4, 256 // scene.map.dimension)
        self._last, self._rate = self._least, 0.0

    def __len__(self) -> int:
        return len(self.points)

    @contextmanager
    def batch(self, seconds: float) -> Iterator[Integers]:
        """The next points. They stay in the queue if the work on them is interrupted."""
        size = max(self._least, int(min(self._rate * seconds, 16 * self._last)))
        points, start = self.points[:size], time.perf_counter()
        yield points
        spent = time.perf_counter() - start
        self.points = self.points[len(points) :]
        self.seconds += spent
        self._last, self._rate = size, len(points) / spent
