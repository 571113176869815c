"""What the plots of indicators share: a number over a sweep, and curves against time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.collections import LineCollection

from iterata.arguments import choice, whole
from iterata.dynamics.regimes import Regime
from iterata.dynamics.result import Followed, Result
from iterata.plot import palette
from iterata.plot.fields import shade_values, trace_values
from iterata.plot.figures import assignments, legend, titled_axes
from iterata.plot.ranges import extent, padded
from iterata.plot.regions import paint, regime_category
from iterata.plot.sweeps import Sweep

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Flags, Floats, Integers
    from iterata.plot.dispatch import Limits
    from iterata.plot.figures import Entries

FEW_CURVES = len(palette.LINES) - 1
MOST_CURVES = 300


def kind_of(kind: object, kinds: Sequence[str], default: str) -> str:
    return default if kind is None else kinds[choice("kind", kind, kinds)]


def index_of(index: object, count: int) -> int:
    return 0 if index is None else whole("index", index, 0, count - 1)


def draw_field(
    result: Result,
    ax: Axes | None,
    values: Floats,
    words: str,
    limits: Limits | None,
    blanks: Mapping[tuple[str, str], Flags] | None = None,
) -> Axes:
    """`blanks` are the points of each (label, colour) that have no value, besides the escaped."""
    sweep, ax = Sweep.of(result.grid), titled_axes(result, ax)
    values = np.asarray(values)
    if sweep.y:
        shade_values(ax, sweep, values, words, limits)
    else:
        trace_values(ax, sweep, values, words, limits, result.settings["carry"])
    return _finish(result, ax, sweep, blanks or {})


def draw_classes(result: Result, ax: Axes | None, classes: Mapping[tuple[str, str], Flags]) -> Axes:
    """The points of each (label, colour); along one name, as bands."""
    sweep, ax = Sweep.of(result.grid), titled_axes(result, ax)
    if not sweep.y:
        ax.set_yticks([])
    return _finish(result, ax, sweep, classes)


def _finish(
    result: Result, ax: Axes, sweep: Sweep, blanks: Mapping[tuple[str, str], Flags]
) -> Axes:
    blanks = dict(blanks)
    if isinstance(result, Followed):
        blanks[regime_category(Regime.ESCAPED)] = result.escaped & ~result.undefined
        blanks[regime_category(Regime.UNDEFINED)] = result.undefined
    codes = np.full(result.grid.shape, -1)
    for code, where in enumerate(blanks.values()):
        codes[where] = code
    entries = paint(ax, sweep, codes, list(blanks))
    sweep.frame(ax)
    legend(ax, entries, below=sweep.y is not None)
    return ax


def lasting_colour(result: Result) -> str:
    """For points that outlasted the run: past the dark end of a scale, or pale behind a line."""
    return palette.ABOVE_MAX_PERIOD if Sweep.of(result.grid).y else palette.OFF_SCALE


def whole_range(values: Floats) -> Limits:
    return padded(extent(np.asarray(values)), 0.01)


def point_names(result: Result, names: Sequence[str] | None = None) -> list[str]:
    """Such as "a = 1.4" for each point of the grid, or of its axes of those names."""
    axes = {name: result.grid[name] for name in (result.grid.axes if names is None else names)}
    spread = axes.values() if result.grid.scattered else np.meshgrid(*axes.values(), indexing="ij")
    points = zip(*(values.ravel() for values in spread), strict=True)
    return [", ".join(assignments(result.map, dict(zip(axes, p, strict=True)))[:3]) for p in points]


def draw_curves(ax: Axes, times: Integers, curves: Floats, names: Sequence[str]) -> Entries:
    """A line for each row. A few have colours and `names`; of very many, a sample is drawn."""
    curves = curves.reshape(-1, len(times))
    if len(curves) <= FEW_CURVES:
        marker = "o" if len(times) <= 20 else ""
        lines = [
            ax.plot(times, curve, color=colour, linewidth=0.9, marker=marker, markersize=3)[0]
            for curve, colour in zip(curves, palette.LINES, strict=False)
        ]
        return list(zip(lines, names, strict=False))
    shown = curves[:: -(-len(curves) // MOST_CURVES)]
    segments = np.stack(np.broadcast_arrays(times, shown), axis=-1)
    alpha = float(np.clip(6 / np.sqrt(len(shown)), 0.25, 0.8))
    bundle = LineCollection(list(segments), color=palette.LINES[0], linewidth=0.5, alpha=alpha)
    ax.add_collection(bundle)
    ax.autoscale_view()
    return [(bundle, f"{len(shown)} of {len(curves)}")] if len(shown) < len(curves) else []


def draw_point_curves(result: Result, ax: Axes, times: Integers, curves: Floats) -> Entries:
    """One for each point of the grid."""
    few = curves.size <= FEW_CURVES * len(times)
    return draw_curves(ax, times, curves, point_names(result) if few else [])
