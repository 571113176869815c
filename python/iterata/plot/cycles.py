"""Plots of cycles, over the attractor or on the graph of the map."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from iterata.dynamics.orbits import orbit
from iterata.plot import palette
from iterata.plot.cobwebs import draw_graph
from iterata.plot.dispatch import drawing, variable_indices
from iterata.plot.figures import label, legend, map_axes
from iterata.plot.ranges import extent, padded
from iterata.plot.tracks import joined, key, marker, started
from iterata.skeleton.periodic import Cycles

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Floats
    from iterata.plot.dispatch import Limits
    from iterata.plot.figures import Entries

_MARKERS = {
    "sink": ("o", palette.STABLE),
    "saddle": ("X", palette.UNSTABLE),
    "source": ("o", "white"),
    "neutral": ("D", palette.LINES[2]),
}
_MOST_COBWEBS = 3


@drawing(Cycles)
def draw_cycles(
    found: Cycles,
    ax: Axes | None,
    *,
    variables: Sequence[str] | None = None,
    attractor: bool = True,
) -> Axes:
    map = found.map
    chosen = variable_indices(map, variables) or [0, 1][: map.dimension]
    if len(chosen) > 2:
        raise ValueError(f"a plot of cycles shows two variables, not {len(chosen)}")
    states = _attractor(found) if attractor and map.equations else np.empty((0, map.dimension))
    ax = map_axes(map, (), ax, (5.6, 5.0))
    entries: Entries = []
    if len(states):
        x, y = _plane(states, chosen)[:-1].T
        size = 3.5 if map.dimension == 1 else float(np.clip(45 / np.sqrt(_places(x, y)), 0.7, 9))
        ax.plot(x, y, "o", color=palette.BACKDROP, markersize=size, mew=0, rasterized=True)
        entries.append((key(palette.BACKDROP), "attractor"))
    entries += _draw_continua(ax, found, chosen) + _draw_points(ax, found, chosen)
    limits = [_limits(found, states, index) for index in (chosen[0], chosen[-1])]
    if map.dimension == 1:
        draw_graph(ax, map if map.equations else None, limits[0], 0.9)
        if len(found) <= _MOST_COBWEBS:
            _draw_cobwebs(ax, found)
    ax.set(xlim=limits[0], ylim=limits[1])
    names = [map.variables[index] for index in chosen]
    label(ax, *(names if len(names) == 2 else [f"{names[0]}(n)", f"{names[0]}(n + 1)"]))
    if not found:
        entries.append((key("none"), f"no cycle of period {found.period}"))
    legend(ax, entries, below=True)
    return ax


def _attractor(found: Cycles) -> Floats:
    """No states at all if the orbit escapes."""
    centre = [sum(found.bounds[name]) / 2 for name in found.map.variables]
    map = started(found.map, found[-1].points[0] if found else np.array(centre))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        followed = orbit(map, transient=1000, steps=20_000, progress=False)
    return followed.states[:0] if followed.escaped else followed.states


def _places(x: Floats, y: Floats) -> int:
    """How many points can be told apart."""
    return len(np.unique(np.round(x + 1j * y, 6)))


def _plane(points: Floats, chosen: list[int]) -> Floats:
    """Two variables, or one against its next value."""
    if len(chosen) == 2:
        return points[:, chosen]
    return np.hstack([points[:, chosen], np.roll(points[:, chosen], -1)])


def _limits(found: Cycles, states: Floats, index: int) -> Limits:
    parts = [states[:, index], *(cycle.points[:, index] for cycle in found)]
    parts += [cycle.extent[index] for cycle in found if cycle.extent is not None]
    values = np.concatenate(parts)
    if values.size and np.ptp(values) > 1e-6 * np.abs(values).max() + 1e-12:
        return padded(extent(values), 0.07)
    return padded(found.bounds[found.map.variables[index]])


def _draw_points(ax: Axes, found: Cycles, chosen: list[int]) -> Entries:
    size = float(np.clip(45 / np.sqrt(1 + len(found) * found.period), 1.5, 7))
    entries: Entries = []
    for kind, look in _MARKERS.items():
        own = [_plane(c.points, chosen) for c in found if c.kind == kind and not c.continuum]
        if own:
            points = np.concatenate(own)
            ax.plot(*points.T, rasterized=len(points) > 5000, **marker(*look, size))
            words = f"{len(own)} {kind}{' cycle' * (kind == 'neutral')}{'s' * (len(own) > 1)}"
            entries.append((Line2D([], [], **marker(*look)), f"{words} of period {found.period}"))
    return entries


def _draw_continua(ax: Axes, found: Cycles, chosen: list[int]) -> Entries:
    """Only a box round each is known. Its thick edge shows one that has no width."""
    colour, boxes = _MARKERS["neutral"][1], {}
    for cycle in found:
        if cycle.extent is not None:
            (left, right), (bottom, top) = cycle.extent[[chosen[0], chosen[-1]]]
            box = Rectangle((left, bottom), right - left, top - bottom, linewidth=2, zorder=2.5)
            box.set(edgecolor=colour, facecolor=to_rgba(colour, 0.15))
            words = f"extent of a {cycle.continuum}-D continuum of period {found.period}"
            boxes[words] = ax.add_patch(box)
    return [(box, words) for words, box in boxes.items()]


def _draw_cobwebs(ax: Axes, found: Cycles) -> None:
    """They show which points make up one cycle."""
    for cycle in found:
        if not cycle.continuum:
            corners = np.r_[cycle.points, cycle.points[:1]].T.repeat(2, axis=1)
            colour = palette.STABLE if cycle.stable else palette.UNSTABLE
            ax.plot(joined(corners[:, :-1]), joined(corners[:, 1:]), color=colour, linewidth=0.6)
