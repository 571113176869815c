"""Tiles: runs of consecutive points of a grid, in NumPy's order."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from iterata import _core

if TYPE_CHECKING:
    from iterata.arguments import Floats
    from iterata.dynamics.grid import Grid

LANES = 64
"""The orbits that one thread advances together at full speed."""
SECONDS = 1.0
"""How long a tile should take: about what a kill loses, and what Ctrl-C leaves running."""
_TILE_BYTES = 2**23
_MOST_TILE_BYTES = 2**26
"""Allowed where a smaller tile would leave lanes empty."""
_MOST_CHAINS_A_CALL = 2**15
"""Enough for `classify` to keep its lanes full."""
_BYTES_IN_FLIGHT = 2**31


def seconds_a_tile(slots: int) -> float:
    """Many slots get longer tiles, or one process could not keep up with them."""
    return SECONDS * max(1, slots / 50)


@dataclass(frozen=True)
class Tile:
    """It holds only the values that its own points have, so it is small however large the grid."""

    points: range
    axes: dict[str, tuple[Floats, int]]
    """For each name: its values in turn from the first point's, and the points that share one."""
    chain: int | None
    """With `carry`, the length of a row."""
    stint: int
    """The points to compute between looks at the clock."""
    patience: float
    """The seconds after which the rest is handed back."""

    @classmethod
    def of(cls, grid: Grid, points: range, chain: int | None, stint: int, patience: float) -> Tile:
        axes, stride = {}, math.prod(grid.shape)
        for name, values in grid.axes.items():
            if grid.scattered:
                axes[name] = values.flat[points.start : points.stop], 1
                continue
            stride //= len(values)
            turns = range(points[0] // stride, points[-1] // stride + 1)[: len(values)]
            axes[name] = values[np.arange(turns.start, turns.stop) % len(values)], stride
        return cls(points, axes, chain, stint, patience)

    def sweep(self, part: range) -> _core.Sweep:
        """The core's form of some of its points."""
        indices = np.arange(part.start, part.stop)
        at = [
            (name, values[(indices // stride - self.points.start // stride) % len(values)])
            for name, (values, stride) in self.axes.items()
        ]
        return _core.Sweep([], at, self.chain is not None, self.chain or 0)


class Cutter:
    """Cuts the points that are still to do into tiles, sized by what earlier tiles cost.

    Nothing is known at first, so the first tiles have one chain each. No result depends on the
    cuts, so a job can resume on a cluster of another size.
    """

    def __init__(self, gaps: Iterable[range], chain: int, threads: int) -> None:
        self._gaps = deque(gaps)
        self._chain = chain
        self._threads = threads
        self._chains = sum(map(len, self._gaps)) // chain
        self._largest = 0
        self._seconds_each = 0.0
        self._most_seconds_each = 1e-9
        self._bytes_each = 0.0

    def __bool__(self) -> bool:
        return bool(self._gaps)

    def most_in_flight(self, slots: int) -> int:
        """One tile for each slot to compute, and one to follow it without a pause."""
        if not self._largest:
            return slots
        return max(slots, min(2 * slots, int(_BYTES_IN_FLIGHT / self._bytes_each)))

    def cut(self, slots: int) -> range:
        gap = self._gaps.popleft()
        tile = gap[: self._size(slots) * self._chain]
        self.give_back(gap[len(tile) :])
        return tile

    def stint(self) -> int:
        """As many points as would fill a tile's time if all were as slow as the slowest so far."""
        chains = min(SECONDS / self._most_seconds_each / self._threads, _MOST_CHAINS_A_CALL)
        return max(1, int(chains / LANES)) * LANES * self._threads * self._chain

    def give_back(self, points: range) -> None:
        if points:
            self._gaps.appendleft(points)

    def learn(self, points: int, seconds: float, bytes: int) -> None:
        chains = points // self._chain
        self._largest = max(self._largest, chains)
        self._seconds_each = seconds / chains
        if seconds > SECONDS / 2:  # in a short tile, the time may have gone on compiling
            self._most_seconds_each = max(self._most_seconds_each, self._seconds_each)
        self._bytes_each = max(bytes, 1) / chains

    def _size(self, slots: int) -> int:
        if not self._largest:
            return 1
        timely = seconds_a_tile(slots) / (self._seconds_each + 1e-9)
        balanced = self._chains / (8 * slots)
        wanted = min(timely, balanced, 16 * self._largest, _TILE_BYTES / self._bytes_each)
        efficient = min(LANES * self._threads, math.ceil(self._chains / slots))
        allowed = min(_MOST_TILE_BYTES, _BYTES_IN_FLIGHT / (2 * slots)) / self._bytes_each
        size = max(1, int(min(max(wanted, efficient), allowed)))
        return size - size % LANES if size > LANES else size
