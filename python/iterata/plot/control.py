"""Plots of an orbit before and after control is switched on."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.lines import Line2D

from iterata.arguments import whole
from iterata.dynamics.orbits import orbit
from iterata.plot import palette
from iterata.plot.dispatch import drawing, variable_index
from iterata.plot.figures import label, legend, map_axes
from iterata.plot.ranges import bulk, drawable, padded
from iterata.plot.tracks import key, started
from iterata.skeleton.control import Controller

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Flags, Floats
    from iterata.map import Map
    from iterata.plot.figures import Entries

# The steps at which to try switching on, the steps given to each try, and those given to a cap.
_TRIES, _TRIAL, _WAIT = 1000, 400, 200_000


@drawing(Controller)
def draw_controller(
    controller: Controller,
    ax: Axes | None,
    *,
    variable: str | None = None,
    before: int = 100,
    after: int | None = None,
) -> Axes:
    index, before = variable_index(controller.open_loop, variable), whole("before", before)
    after = None if after is None else whole("after", after, 1)
    free = _states(_switched_off(controller), before + _TRIES)
    switch, restart = _switch(controller, free, before)
    closed = controller.map if restart else controller.map.with_x0(free[switch])
    held = _states(closed, after or _duration(controller, closed))[:, index]
    off, targets = free[switch - before : switch + 1, index], controller.points[:, index]

    low, high = bulk(np.r_[off, held])
    limits = padded((min(low, targets.min()), max(high, targets.max())), 0.06)
    ax = map_axes(controller.open_loop, (), ax, (6.4, 3.4))
    on = "control on" + (", restarted near the cycle" if restart else "")
    entries: Entries = []
    size = float(np.clip(45 / np.sqrt(len(off) + len(held)), 0.7, 3))
    for first, values, colour, words in (
        (switch - before, off, palette.UNSTABLE, "control off"),
        (switch, held, palette.STABLE, on),
    ):
        steps = first + np.arange(len(values))
        ax.plot(steps, drawable(values, limits), "o", color=colour, ms=size, mew=0)
        ax.lines[-1].set_rasterized(len(values) > 5000)
        entries.append((key(colour), words))
    guide: dict[str, Any] = {"color": palette.GUIDE, "linewidth": 0.6, "zorder": 1}
    ax.axvline(switch, **guide)
    for target in targets:
        ax.axhline(target, linestyle=":", **guide)
    entries.append((Line2D([], [], linestyle=":", **guide), "target"))
    ax.margins(x=0.01)
    ax.set_ylim(limits)
    label(ax, "step", controller.open_loop.variables[index])
    legend(ax, entries, below=True)
    return ax


def _states(map: Map, steps: int, at: dict[str, Floats] | None = None) -> Floats:
    # An orbit that is held on its cycle, or starts there, is no fault here.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return orbit(map, at=at, steps=steps, progress=False).states


def _switched_off(controller: Controller) -> Map:
    free = started(controller.open_loop, controller.points[0])
    if controller.method != "delayed":
        return free
    # With no gain the closed loop follows the free orbit, and fills its memory on the way.
    gains = dict.fromkeys(set(controller.map.parameters) - set(free.parameters), 0.0)
    start = dict(zip(free.variables, free.x0 or (), strict=True))
    return controller.map.with_params(gains).with_x0(start)


def _near(controller: Controller, states: Floats, share: float) -> Flags:
    points = controller.points
    gaps = np.abs(states[..., None, : points.shape[1]] - points).max(axis=-1).min(axis=-1)
    return np.asarray(gaps <= share * (np.abs(points).max() or 1))


def _switch(controller: Controller, free: Floats, before: int) -> tuple[int, bool]:
    """The step at which to switch on, and whether the orbit must be moved to the cycle then.

    Without a cap a linear law may hold only near the cycle, so it waits for a state it can catch.
    """
    usable = before + np.flatnonzero(np.isfinite(free[before:]).all(axis=1))
    if usable.size and (controller.cap is not None or not controller.stable):
        return before, False
    if usable.size:
        starts = dict(zip(controller.map.variables, free[usable].T, strict=True))
        caught = _near(controller, _states(controller.map, _TRIAL, starts)[:, -1], 1e-2)
        if caught.any():
            return int(usable[caught.argmax()]), False
    return before, True


def _duration(controller: Controller, closed: Map) -> int:
    """Long enough to see the orbit caught, if it is."""
    for steps in (_TRIAL, _WAIT // 20, _WAIT)[: 1 if controller.cap is None else None]:
        near = _near(controller, _states(closed, steps), 1e-3)
        if near[-20:].all():
            return 100 + int(1.3 * np.flatnonzero(~near).max(initial=0))
    return _TRIAL
