"""Plots of stable and unstable manifolds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.collections import LineCollection

from iterata.indicators import Manifolds
from iterata.plot import palette
from iterata.plot.dispatch import drawing
from iterata.plot.figures import label, legend, legend_entries, map_axes
from iterata.plot.tracks import marker

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@drawing(Manifolds)
def draw_manifolds(result: Manifolds, ax: Axes | None) -> Axes:
    """Over a picture that `ax` already holds, such as the basins, they keep to its limits."""
    fresh = ax is None or not ax.has_data()
    ax = map_axes(result.map, (), ax, (5.6, 5.4))
    entries = legend_entries(ax)
    for name, curves, colour in (
        ("stable", result.stable, palette.STABLE),
        ("unstable", result.unstable, palette.UNSTABLE),
    ):
        if curves:
            lines = LineCollection(curves, color=colour, linewidth=0.6, zorder=3)
            entries.append((ax.add_collection(lines, autolim=False), name))
    (dots,) = ax.plot(*result.saddles.T, scalex=False, scaley=False, **marker("o", "white", 4.5))
    entries.append((dots, "saddle"))
    if fresh:
        x, y = result.bounds.values()
        ax.set(xlim=x, ylim=y)
    label(ax, *result.map.variables)
    legend(ax, entries, below=True)
    return ax
