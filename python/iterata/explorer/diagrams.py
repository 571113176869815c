"""A bifurcation diagram that sharpens as it is computed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.dynamics.diagrams import bifurcation
from iterata.dynamics.spectra import lyapunov
from iterata.explorer.batches import Queue, interlaced
from iterata.explorer.worker import interruptible
from iterata.plot.diagrams import draw_attractors
from iterata.plot.fields import trace_exponents
from iterata.plot.histograms import Histogram
from iterata.plot.ranges import bulk, padded
from iterata.plot.regions import paint_endings
from iterata.plot.sweeps import Coordinate, Sweep

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Flags, Floats
    from iterata.explorer.scene import Scene, View
    from iterata.explorer.worker import Check
    from iterata.map import Map
    from iterata.plot.figures import Entries

_FIRST, _USUAL, _MOST = 2**8, 2**14, 2**20
"""The steps of the first pass, of the last one without zoom, and of the last in a deep zoom."""


@dataclass(frozen=True)
class DiagramPicture:
    counted: Histogram
    """Each column's shares are of its steps that fell in view."""
    escaped: Flags
    undefined: Flags
    exponents: Floats
    """Shape (columns, 1); NaN for a callback."""
    steps: int
    share: float
    """Of the work that is done."""

    def draw(self, ax: Axes) -> Entries:
        entries = paint_endings(ax, self._sweep, self.escaped, self.undefined)
        draw_attractors(ax, self.counted, self.steps)
        return entries

    def draw_exponent(self, ax: Axes) -> None:
        paint_endings(ax, self._sweep, self.escaped, self.undefined)
        trace_exponents(ax, self._sweep, self.exponents, 0, None, carry=False)

    @property
    def _sweep(self) -> Sweep:
        return Sweep(self.counted.x, None, scattered=False, sliced=(slice(None),))


class DiagramTask:
    """Passes over the columns with ever longer orbits.

    A zoom needs them: fewer steps fall in view, and orbits near a bifurcation settle slowly.
    """

    def __init__(self, scene: Scene, view: View, zoom: float) -> None:
        self._scene, self._view = scene, view
        self._x = view.x.cells(view.columns)
        self._limits = None if view.y is None else view.y.limits
        self._needs_fit = view.y is None
        self._passes = _passes(scene, zoom)
        count = len(self._x.values)
        self._order = interlaced(1, count)
        self._queue = Queue(scene, self._order)
        self._work, self._worked = count * len(self._passes), 0
        self._shares = np.zeros((count, view.rows))
        self._exponents = np.full((count, 1), np.nan)
        self._known, self._escaped, self._undefined = np.zeros((3, count), bool)
        self._steps = 0

    @property
    def done(self) -> bool:
        return not self._passes

    def advance(self, seconds: float, check: Check) -> None:
        scene, map = self._scene, interruptible(self._view.map, check)
        if self._needs_fit:
            self._fit(map, check)
        transient, steps = self._passes[0]
        with self._queue.batch(seconds) as columns:
            run = self._run(self._x.values[columns], transient, check)
            bins: dict[str, Any] = {"bins": self._view.rows, "limits": self._limits}
            diagram = bifurcation(map, variable=scene.variable, steps=steps, **bins, **run)
            if not scene.opaque:
                spectrum = lyapunov(map, count=1, steps=min(steps, _USUAL), **run)
                self._exponents[columns] = spectrum.exponents
        assert diagram.density is not None
        in_view = diagram.density.sum(axis=1, keepdims=True)
        self._shares[columns] = diagram.density / np.where(in_view > 0, in_view, 1)
        self._escaped[columns], self._undefined[columns] = diagram.escaped, diagram.undefined
        self._known[columns], self._steps = True, self._steps or steps
        self._worked += len(columns)
        if not self._queue:
            self._steps, self._queue = steps, Queue(scene, self._order)
            self._needs_fit = self._view.y is None
            del self._passes[0]

    def result(self) -> DiagramPicture:
        assert self._limits is not None
        known = self._known.copy()
        x = Coordinate(self._x.name, self._x.values[known], self._x.log)
        edges = np.linspace(*self._limits, self._view.rows + 1)
        return DiagramPicture(
            Histogram(x, self._shares[known], edges, self._limits, ~known[known]),
            self._escaped[known],
            self._undefined[known],
            self._exponents[known],
            self._steps,
            self._worked / self._work,
        )

    def _run(self, values: Floats, transient: int, check: Check) -> dict[str, Any]:
        run = {"transient": transient, "threads": self._scene.threads, "progress": check}
        return run | {"over": {self._x.name: values}}

    def _fit(self, map: Map, check: Check) -> None:
        """Sets the vertical range by this pass' transient, unless the last one's will still do."""
        count, steps = (12, 64) if self._scene.opaque else (128, _FIRST)
        run = self._run(self._view.x.at(np.linspace(0, 1, count)), self._passes[0][0], check)
        values = bifurcation(map, variable=self._scene.variable, steps=steps, **run).values
        assert values is not None
        low, high = bulk(np.r_[np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)])
        limits, old = padded((low, high)), self._limits
        if not (old and old[0] < low and high < old[1] and np.ptp(limits) > 0.7 * np.ptp(old)):
            self._limits, self._known[:] = limits, False
        self._needs_fit = False


def _passes(scene: Scene, zoom: float) -> list[tuple[int, int]]:
    """The transient and the steps of each pass."""
    enough = int(min((_USUAL // 8 if scene.opaque else _USUAL) * max(zoom, 1), _MOST))
    last = enough if scene.transient is None else scene.transient, scene.steps or enough
    passes, length = [], _FIRST // 4 if scene.opaque else _FIRST
    while 4 * length <= max(last):
        passes.append((min(length, last[0]), min(length, last[1])))
        length *= 8
    return [*passes, last]
