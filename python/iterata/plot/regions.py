"""Colours the points of a sweep by category."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.colors import to_rgba_array

from iterata.dynamics.regimes import Regime
from iterata.plot import palette
from iterata.plot.figures import swatch
from iterata.plot.raster import Raster

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import PathCollection

    from iterata.arguments import Flags, Integers
    from iterata.plot.figures import Entries
    from iterata.plot.sweeps import Sweep


def paint(
    ax: Axes, sweep: Sweep, codes: Integers, categories: Sequence[tuple[str, str]]
) -> Entries:
    """Each code picks a (label, colour), and -1 is left clear. Returns entries for what occurs."""
    shown = sweep.points(codes) if sweep.scattered else sweep.table(codes)
    present = np.flatnonzero(np.bincount(shown.ravel() + 1)[1:])
    if present.size == 0:
        return []
    colours = to_rgba_array([*(colour for _, colour in categories), "none"])
    if sweep.scattered:
        drawn = shown >= 0
        picked = shown[drawn]
        dots(ax, sweep, drawn, c=colours[picked])
    else:
        pixels = np.round(255 * colours).astype(np.uint8)[shown]
        Raster(ax, pixels, sweep.x.edges, sweep.y.edges if sweep.y else None)
    return [(swatch(categories[i][1]), categories[i][0]) for i in present.tolist()]


def paint_endings(
    ax: Axes, sweep: Sweep, escaped: Flags, undefined: Flags, off_scale: Flags | bool = False
) -> Entries:
    """Shades the points that have no value to show."""
    codes = np.select([undefined, escaped, off_scale], [1, 0, 2], -1)
    categories = [regime_category(Regime.ESCAPED), regime_category(Regime.UNDEFINED)]
    return paint(ax, sweep, codes, [*categories, ("off the scale", palette.OFF_SCALE)])


def regime_category(regime: Regime) -> tuple[str, str]:
    return regime.name.lower(), palette.REGIMES[regime]


def dots(ax: Axes, sweep: Sweep, where: Flags, **style: Any) -> PathCollection:
    """Some of the points of a scattered sweep, as large as their number allows."""
    assert sweep.y is not None
    count = len(sweep.x.values)
    # A few pale dots need an outline; on many it would hide the colour.
    outline = {"linewidths": 0.3 if count <= 1000 else 0, "edgecolors": palette.GUIDE}
    style = outline | {"s": np.clip(60_000 / count, 0.5, 50), "rasterized": count > 5000} | style
    return ax.scatter(sweep.x.values[where], sweep.y.values[where], **style)
