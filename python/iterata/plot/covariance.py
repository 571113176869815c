"""Plots of covariant vectors and their angles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.collections import LineCollection

from iterata.indicators import CovariantVectors
from iterata.plot import palette
from iterata.plot.dispatch import checked_limits, drawing
from iterata.plot.figures import legend, titled_axes
from iterata.plot.indicators import (
    draw_field,
    index_of,
    kind_of,
    whole_range,
)
from iterata.plot.ranges import extent, padded
from iterata.plot.samples import colour_states, draw_density, plane_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Floats
    from iterata.dynamics.result import Result
    from iterata.plot.dispatch import Limits
    from iterata.plot.figures import Entries

_MOST_ARROWS = 250


@drawing(CovariantVectors)
def draw_covariant(
    result: CovariantVectors,
    ax: Axes | None,
    *,
    kind: str | None = None,
    index: int | None = None,
    variables: Sequence[str] | None = None,
    limits: Limits | None = None,
) -> Axes:
    pairs, states = result.least_angle.shape[-1], result.states
    usual = "vectors" if pairs == 0 else "mean" if result.grid.shape or states is None else "phase"
    kind = kind_of(kind, ("phase", "vectors", "histogram", "least", "mean"), usual)
    if kind != "vectors" and pairs == 0:
        raise ValueError(f"kind={kind!r} shows angles, and one vector has none")
    limits, pair = checked_limits(limits), index_of(index, max(pairs, 1))
    words = f"angle between vectors {pair + 1} and {pair + 2}"
    if kind in ("least", "mean"):
        angles = (result.least_angle if kind == "least" else result.mean_angle)[..., pair]
        return draw_field(result, ax, angles, f"{kind} {words}", limits or whole_range(angles))
    if states is None or result.vectors is None or result.angles is None:
        raise ValueError(f"kind={kind!r} needs the vectors, which were not kept")
    ax, limits = titled_axes(result, ax), limits or (0, np.pi / 2)
    if kind == "histogram":
        draw_density(ax, result.angles[..., pair], words, limits)
    elif kind == "phase":
        colour_states(result, ax, states, result.angles[..., pair], words, variables, limits)
    else:
        legend(ax, _directions(result, ax, states, result.vectors, variables))
    return ax


def _directions(
    result: Result, ax: Axes, states: Floats, vectors: Floats, variables: Sequence[str] | None
) -> Entries:
    """Strokes of one length on the page, at some of the states."""
    chosen = plane_of(result, ax, variables)
    known = np.isfinite(vectors).all(axis=(-2, -1))
    points, vectors = states[known][:, chosen], vectors[known][..., chosen]
    ax.plot(*points.T, ".", color=palette.BACKDROP, ms=1.5, mew=0, rasterized=True, zorder=1)
    ranges = np.array([padded(extent(values), 0.06) for values in points.T])
    ax.set(xlim=ranges[0], ylim=ranges[1])
    some = slice(None, None, len(points) // _MOST_ARROWS + 1)
    colours = (palette.UNSTABLE, palette.STABLE, *palette.LINES[2:])
    entries: Entries = []
    for k, colour in zip(range(vectors.shape[1]), colours, strict=False):
        along = vectors[some, k]
        half = 0.015 * along / (np.hypot(*(along / np.ptp(ranges, axis=1)).T)[:, None] + 1e-300)
        strokes = np.stack([points[some] - half, points[some] + half], axis=1)
        bundle = LineCollection(list(strokes), color=colour, linewidth=0.7)
        entries.append((ax.add_collection(bundle, autolim=False), f"vector {k + 1}"))
    return entries
