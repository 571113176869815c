"""Cobweb plots of one-dimensional maps."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

import numpy as np

from iterata.dynamics.orbits import orbit
from iterata.plot import palette
from iterata.plot.figures import label, legend, titled_axes
from iterata.plot.ranges import drawable, extent, padded
from iterata.plot.tracks import joined

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Floats
    from iterata.map import Map
    from iterata.plot.dispatch import Limits
    from iterata.plot.tracks import Tracks

_SAMPLES = 1501
_HALVINGS = 10


def draw_cobweb(tracks: Tracks, ax: Axes | None, limits: Limits | None) -> Axes:
    map = _the_map(tracks)
    limits = limits or _window(map, tracks)
    ax = titled_axes(tracks.orbit, ax, (5.2, 4.8))
    draw_graph(ax, map, limits)
    groups, entries = tracks.colours(ax, palette.LINES[0])
    states = drawable(tracks.states[..., 0], limits)
    # Lines thin out as they multiply, unless they only retrace a cycle.
    distinct = len(np.unique(np.round((states - limits[0]) * (2000 / (limits[1] - limits[0])))))
    width = float(np.clip(60 / distinct, 0.1, 0.9))
    # A PDF viewer would widen hairlines until they merge.
    dense = width < 0.25 or states.size > 5000
    for colour, chosen in groups:
        corners = states[chosen].repeat(2, axis=1)
        web = joined(corners[:, :-1]), joined(corners[:, 1:])
        ax.plot(*web, color=colour, linewidth=width, rasterized=dense, snap=False)
        ax.plot(corners[:, 0], corners[:, 0], "o", color=colour, markersize=4, zorder=4)
    label(ax, f"{map.variables[0]}(n)", f"{map.variables[0]}(n + 1)")
    legend(ax, entries, below=True)
    return ax


def draw_graph(ax: Axes, map: Map | None, limits: Limits, width: float = 1.4) -> None:
    """The diagonal and, if there is a map to run, its graph, on square axes."""
    ax.plot(limits, limits, color=palette.GUIDE, linewidth=0.7)
    if map is not None:
        x, y = _graph(map, limits)
        ax.plot(x, drawable(y, limits), color="black", linewidth=width, zorder=3)
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    ax.locator_params(nbins=6)


def _the_map(tracks: Tracks) -> Map:
    """The one map that all the orbits follow."""
    map, swept = tracks.orbit.map, tracks.orbit.grid.axes
    if map.dimension != 1:
        raise ValueError(
            f"a cobweb needs a map of one variable, not {map.dimension}; use kind='phase'"
        )
    if varying := [name for name in tracks.swept() if name in map.parameters]:
        raise ValueError(f"a cobweb shows one curve, but {varying[0]} varies; use kind='series'")
    return map.with_params({k: float(v.flat[0]) for k, v in swept.items() if k in map.parameters})


def _window(map: Map, tracks: Tracks) -> Limits:
    """The orbits with some of the curve around them, from zero if that is near."""
    low, high = tracks.extent(0)
    if map.angles:
        turn = _step(map, np.linspace(-20, 20, 10 * _SAMPLES) * max(abs(low), abs(high), 1))
        return padded(extent(np.r_[turn, low, high]), 0.003)
    wide = padded((low, high), 0.1)
    return (0.0, wide[1]) if 0 <= low <= high - low else wide


def _step(map: Map, x: Floats) -> Floats:
    with warnings.catch_warnings():
        # A sample may well be a repelling fixed point, which `orbit` warns about.
        warnings.simplefilter("ignore", RuntimeWarning)
        return orbit(map, over={map.variables[0]: x}, steps=1, progress=False).states[:, 1, 0]


def _graph(map: Map, limits: Limits) -> tuple[Floats, Floats]:
    """The curve, with NaN at each jump.

    Each interval is halved towards its larger rise. A slope's rise shrinks; a jump's does not.
    """
    x = np.linspace(*limits, _SAMPLES)
    y = drawable(_step(map, x), limits)
    left, right, f_left, f_right = x[:-1], x[1:], y[:-1], y[1:]
    for _ in range(_HALVINGS):
        middle = (left + right) / 2
        f_middle = drawable(_step(map, middle), limits)
        first = np.abs(f_middle - f_left) > np.abs(f_right - f_middle)
        left, f_left = np.where(first, (left, f_left), (middle, f_middle))
        right, f_right = np.where(first, (middle, f_middle), (right, f_right))
    least = np.maximum(np.abs(np.diff(y)) / 2, 1e-3 * (limits[1] - limits[0]))
    jumps = 1 + np.flatnonzero(np.abs(f_right - f_left) > least)
    return np.insert(x, jumps, np.nan), np.insert(y, jumps, np.nan)
