"""Plots of bifurcation curves, over a chart."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patheffects import Normal, Stroke

from iterata.dynamics.regimes import classify
from iterata.plot.dispatch import draw, drawing
from iterata.plot.events import NAMES
from iterata.plot.figures import label, legend, legend_entries, map_axes
from iterata.plot.ranges import bulk, extent, padded
from iterata.plot.tracks import started
from iterata.skeleton.continuation import Curve
from iterata.skeleton.curves import Curves

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.plot.dispatch import Limits

_DASHES = {
    "fold": "-",
    "branch": (0, (5, 1.5, 1, 1.5, 1, 1.5)),
    "flip": (0, (4, 2)),
    "neimark_sacker": (0, (5, 1.5, 1, 1.5)),
    "border_collision": (0, (1, 1.2)),
}
_SOLID = {"dash_offset": 0, "dash_list": None}
_SIDE = 400
# Just enough to confirm quasiperiodicity.
_STEPS = 32_768


class _Trace(Line2D):
    """A curve on the axes, which later curves find again to make a common legend."""

    kind: str
    period: int


@drawing(Curve)
def draw_curve(curve: Curve, ax: Axes | None, *, chart: bool = True) -> Axes:
    first, second = curve.parameters
    low, high = bulk(curve[first])
    # The margin shows what lies on either side, even of a curve that is straight up.
    margin = max(0.15 * (high - low), 0.25 * curve.event.span)
    bounds = {first: (low - margin, high + margin), second: padded(extent(curve[second]), 0)}
    return _draw([curve], ax, bounds, chart)


@drawing(Curves)
def draw_curves(result: Curves, ax: Axes | None, *, chart: bool = True) -> Axes:
    return _draw(result.curves, ax, result.bounds, chart)


def _draw(
    curves: Sequence[Curve], ax: Axes | None, bounds: Mapping[str, Limits], chart: bool
) -> Axes:
    map = curves[0].map
    if ax is None and chart and map.equations:
        over = {name: np.linspace(*ends, _SIDE) for name, ends in bounds.items()}
        map = started(map, curves[0].event.points[0])
        ax = draw(classify(map, over=over, steps=_STEPS, count=min(map.dimension, 2)))
    x, y = curves[0].parameters if ax is None else _orientation(ax, curves[0])
    if ax is None or not ax.has_data():
        ax = map_axes(map, bounds, ax)
        ax.set(xlim=bounds[x], ylim=bounds[y])
        label(ax, ax.get_xlabel() or x, ax.get_ylabel() or y)
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    for curve in curves:
        # A white casing keeps the line clear of the darkest colours.
        casing = [Stroke(linewidth=2.2, foreground="white", dashes=_SOLID), Normal()]
        trace = _Trace(curve[x], curve[y], path_effects=casing, **_style(curve.event.kind))
        trace.kind, trace.period = curve.event.kind, curve.event.period
        ax.add_line(trace)
    _extend_legend(ax)
    return ax


def _style(kind: str) -> dict[str, Any]:
    return {"color": "black", "linewidth": 1.0, "linestyle": _DASHES[kind], "zorder": 5}


def _orientation(ax: Axes, curve: Curve) -> tuple[str, str]:
    """The names along x and y. Labels that are none of the map's names say nothing."""
    first, second = curve.parameters
    x, y = ax.get_xlabel(), ax.get_ylabel()
    if others := {x, y} & {*curve.map.parameters, *curve.map.variables} - {first, second}:
        raise ValueError(f"the axes show {min(others)}, but the curve is in {first} and {second}")
    return (second, first) if x == second or y == first else (first, second)


def _extend_legend(ax: Axes) -> None:
    entries = [
        entry for entry in legend_entries(ax) if entry[1].split(",")[0] not in NAMES.values()
    ]
    traces = [line for line in ax.lines if isinstance(line, _Trace)]
    for kind, name in NAMES.items():
        if periods := sorted({trace.period for trace in traces if trace.kind == kind}):
            words = f"{name},\nperiod {', '.join(map(str, periods))}"
            entries.append((Line2D([], [], **_style(kind)), words))
    has_colour_bar = any(getattr(artist, "colorbar", None) for artist in ax.get_children())
    legend(ax, entries, below=has_colour_bar)
