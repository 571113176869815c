"""Plots of orbits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from iterata.arguments import choice, floats, show
from iterata.dynamics.orbits import Orbit, orbit
from iterata.plot import palette
from iterata.plot.cobwebs import draw_cobweb
from iterata.plot.dispatch import checked_limits, draw, drawing, variable_indices
from iterata.plot.figures import label, legend, titled_axes
from iterata.plot.ranges import drawable, padded
from iterata.plot.tracks import Tracks, joined, key

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Floats
    from iterata.map import Map
    from iterata.plot.dispatch import Limits

_LONGEST_LINE = 2000


def cobweb(
    map: Map,
    ax: Axes | None = None,
    *,
    limits: Limits | None = None,
    steps: int = 100,
    **keywords: Any,
) -> Axes:
    """Draws the cobweb of a map of one variable. The other keywords are those of `orbit`."""
    return draw(orbit(map, steps=steps, **keywords), ax, kind="cobweb", limits=limits)


def phase_portrait(
    map: Map,
    ax: Axes | None = None,
    *,
    variables: Sequence[str] | None = None,
    limits: tuple[Limits, Limits] | None = None,
    steps: int = 10_000,
    **keywords: Any,
) -> Axes:
    """Draws orbits in the plane of two variables. The other keywords are those of `orbit`."""
    followed = orbit(map, steps=steps, **keywords)
    return draw(followed, ax, kind="phase", variables=variables, limits=limits)


@drawing(Orbit)
def draw_orbit(
    result: Orbit,
    ax: Axes | None,
    *,
    kind: str | None = None,
    variables: str | Sequence[str] | None = None,
    limits: Limits | tuple[Limits, Limits] | None = None,
) -> Axes:
    tracks, chosen = Tracks.of(result), variable_indices(result.map, variables)
    if kind is None and result.map.dimension == 1:
        # A callback is run only on request: it is slow, and one loaded from a file cannot be.
        kind = "cobweb" if len(tracks.states) == 1 and result.map.equations else "series"
    elif kind is None:
        kind = "series" if len(chosen) == 1 else "phase"
    choice("kind", kind, ("series", "cobweb", "phase"))
    if kind == "phase":
        return _draw_phase(tracks, ax, chosen, limits)
    if kind == "series":
        return _draw_series(tracks, ax, chosen, checked_limits(limits))
    return draw_cobweb(tracks, ax, checked_limits(limits))


def _draw_series(tracks: Tracks, ax: Axes | None, chosen: list[int], limits: Limits | None) -> Axes:
    map, (count, length, _) = tracks.orbit.map, tracks.states.shape
    chosen = chosen or list(range(min(map.dimension, 4) if count == 1 else 1))
    if count > 1 and len(chosen) > 1:
        raise ValueError(f"a series of {count} orbits shows one variable, not {len(chosen)}")
    ax = titled_axes(tracks.orbit, ax, (6.4, 3.4))
    limits = limits or padded(tracks.extent(chosen))
    steps = tracks.orbit.settings["transient"] + np.arange(length, dtype=float)
    names = [map.variables[i] for i in chosen]
    if len(chosen) == 1:
        groups, entries = tracks.colours(ax, palette.LINES[0])
        curves = [(colour, tracks.states[where, :, chosen[0]]) for colour, where in groups]
    else:
        colours = [palette.LINES[rank % len(palette.LINES)] for rank in range(len(chosen))]
        curves = [(c, tracks.states[..., i]) for c, i in zip(colours, chosen, strict=True)]
        entries = [*zip([key(c) for c in colours], names, strict=True), *tracks.ending("none")]
    # Lines between very many steps would be a solid block, and an angle's would cross the plot.
    lines = length <= _LONGEST_LINE and not set(names) & set(map.angles)
    points = int(tracks.in_view.sum()) * len(chosen)
    style = _dot_style(points, min(points // 3, 160_000))
    if lines:
        few = tracks.in_view.sum(axis=1).max() <= 200
        style |= {"linestyle": "-", "linewidth": 0.7 if few else 0.4, "alpha": None}
        style |= {"markersize": 3 if few and count <= 6 else 0}
    for colour, rows in curves:
        x = joined(np.broadcast_to(steps, rows.shape))
        ax.plot(x, joined(drawable(rows, limits)), color=colour, **style)
    ax.margins(x=0.01)
    ax.set_ylim(limits)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    label(ax, "step", ", ".join(names) if len(names) <= 4 else "value")
    legend(ax, entries, below=len(entries) == 1)
    return ax


def _draw_phase(tracks: Tracks, ax: Axes | None, chosen: list[int], limits: object) -> Axes:
    """Two variables against each other; or one against its value a step before."""
    map = tracks.orbit.map
    chosen = chosen or [0, 1][: map.dimension]
    if len(chosen) > 2:
        raise ValueError(f"a phase portrait shows two variables, not {len(chosen)}")
    x_limits, y_limits = _box(tracks, chosen, limits)
    x, y = tracks.states[..., chosen[0]], tracks.states[..., chosen[-1]]
    names = [map.variables[i] for i in chosen]
    if len(chosen) == 1:
        x, y, names = x[:, :-1], y[:, 1:], [f"{names[0]}(n)", f"{names[0]}(n + 1)"]
    inside = (x_limits[0] <= x) & (x <= x_limits[1]) & (y_limits[0] <= y) & (y <= y_limits[1])
    places = _cells(x[inside], x_limits) * 1000 + _cells(y[inside], y_limits)
    style = _dot_style(len(places), len(np.bincount(places.astype(np.intp)).nonzero()[0]))
    ax = titled_axes(tracks.orbit, ax, (5.6, 4.8))
    groups, entries = tracks.colours(ax, palette.INK)
    for colour, where in groups:
        shown = inside & where[:, None]
        ax.plot(x[shown], y[shown], color=colour, **style)
    ax.set(xlim=x_limits, ylim=y_limits)
    ax.locator_params(nbins=7)
    label(ax, *names)
    legend(ax, entries, below=True)
    return ax


def _box(tracks: Tracks, chosen: list[int], limits: object) -> list[Limits]:
    pairs: Any = [None, None] if limits is None else floats("limits", limits)
    if limits is not None and np.shape(pairs) != (2, 2):
        raise ValueError(f"limits must be ((left, right), (bottom, top)), not {show(limits)}")
    angles, names = tracks.orbit.map.angles, tracks.orbit.map.variables
    return [
        checked_limits(given) or padded(tracks.extent(i), 0.005 if names[i] in angles else 0.04)
        for given, i in zip(pairs, (chosen[0], chosen[-1]), strict=True)
    ]


def _cells(values: Floats, limits: Limits) -> Floats:
    return np.floor((values - limits[0]) * (400 / (limits[1] - limits[0])))


def _dot_style(points: int, places: int) -> dict[str, Any]:
    """Dots that shrink as they fill more places, and fade where many fall on each."""
    crowded = places > 10_000 and points > 200_000
    return {
        "linestyle": "",
        "marker": "o",
        "markeredgewidth": 0,
        "markersize": float(np.clip(45 / np.sqrt(places + 1), 0.5, 4.5)),
        "alpha": float(np.clip(places / points * 3, 0.1, 1)) if crowded else None,
        "rasterized": points > 5000,
    }
