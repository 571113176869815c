"""Plots of a continuation: branches and their events, over the bifurcation diagram."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.lines import Line2D

from iterata.dynamics.diagrams import bifurcation
from iterata.plot import palette
from iterata.plot.diagrams import draw_attractors
from iterata.plot.dispatch import checked_limits, drawing, variable_index
from iterata.plot.figures import label, legend, map_axes, swatch
from iterata.plot.histograms import histogram
from iterata.plot.ranges import bulk, drawable, extent, padded
from iterata.plot.sweeps import Sweep
from iterata.plot.tracks import joined, marker, started
from iterata.skeleton.continuation import Continuation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Flags, Floats
    from iterata.plot.dispatch import Limits
    from iterata.plot.figures import Entries
    from iterata.skeleton.continuation import Branch

NAMES = {
    "fold": "fold",
    "branch": "branch point",
    "flip": "flip",
    "neimark_sacker": "Neimark–Sacker",
    "border_collision": "border collision",
}
_MARKERS = {"fold": "s", "branch": "^", "flip": "o", "neimark_sacker": "D", "border_collision": "X"}
_STYLES: dict[str, dict[str, Any]] = {
    "unstable": {"color": palette.UNSTABLE, "linestyle": (0, (4, 2))},
    "stable": {"color": palette.STABLE, "linestyle": "-"},
}
_COLUMNS = 1000


@drawing(Continuation)
def draw_continuation(
    result: Continuation,
    ax: Axes | None,
    *,
    variable: str | None = None,
    diagram: bool = True,
    limits: Limits | None = None,
) -> Axes:
    index, limits = variable_index(result.map, variable), checked_limits(limits)
    name, (left, right) = result.map.variables[index], sorted(result.range)
    backdrop, visited = None, np.empty(0)
    if diagram and result.map.equations:
        map = started(result.map, result.branches[0].points[0, 0])
        over = {result.parameter: np.linspace(left, right, _COLUMNS)}
        backdrop = bifurcation(map, over, variable=name, transient=3000, steps=2000, progress=False)
        assert backdrop.values is not None
        visited = np.r_[backdrop.values.min(axis=1), backdrop.values.max(axis=1)]
    limits = limits or _limits(result, index, visited)

    ax = map_axes(result.map, [result.parameter], ax)
    entries: Entries = []
    if backdrop is not None and not backdrop.escaped.all():
        counted = histogram(backdrop, Sweep.of(backdrop.grid), limits)
        draw_attractors(ax, counted, backdrop.settings["steps"], palette.BACKDROP)
        entries.append((swatch(palette.BACKDROP), "attractor"))
    entries += _draw_branches(ax, result, index, limits) + _draw_events(ax, result, index)
    ax.set(xlim=(left, right), ylim=limits)
    label(ax, result.parameter, name)
    legend(ax, entries, below=True)
    return ax


def _limits(result: Continuation, index: int, visited: Floats) -> Limits:
    """What attracts and the events, with as much of the rest as does not dwarf them."""
    samples = [_evenly(branch, index) for branch in result.branches]
    everything = np.concatenate([values.ravel() for values, _ in samples])
    attracting = np.concatenate([visited, *(values[stable].ravel() for values, stable in samples)])
    core = [event.points[:, index] for event in result.events]
    if np.isfinite(attracting).any():
        core.append(np.array(bulk(attracting)))
    (low, high), (least, most) = extent(np.concatenate([[], *core])), bulk(everything)
    room = max(high - low, np.ptp(np.quantile(everything, [0.25, 0.75])))
    if not core or room < 1e-3 * (most - least):
        return padded((least, most))
    return padded((np.clip(least, low - room, low), np.clip(most, high, high + room)))


def _evenly(branch: Branch, index: int) -> tuple[Floats, Flags]:
    """Samples spread evenly in the parameter, since a branch has most of its own at a blow-up."""
    travelled = np.r_[0, np.cumsum(np.abs(np.diff(branch.values)))]
    chosen = np.searchsorted(travelled, np.linspace(0, travelled[-1], 200))
    return branch.points[chosen, :, index], branch.stable[chosen]


def _draw_branches(ax: Axes, result: Continuation, index: int, limits: Limits) -> Entries:
    is_angle, drawn = result.map.variables[index] in result.map.angles, set()
    for branch in result.branches:
        x, y = branch.values, drawable(branch.points[..., index].T, limits)
        # An event counts as stable, so a piece is stable only if both its ends are.
        stable = branch.stable[:-1] & branch.stable[1:]
        wraps = is_angle & (np.abs(np.diff(y)) > max(np.ptp(y) / 2, 1e-6))
        width = max(0.5, 1.4 * branch.period**-0.35)
        for words, style in _STYLES.items():
            pieces = (stable == (words == "stable")) & ~wraps
            if pieces.any():
                path = _path(np.broadcast_to(x, y.shape), pieces), _path(y, pieces)
                ax.plot(*path, linewidth=width, zorder=3 + (words == "stable"), **style)
                drawn.add(words)
    return [(Line2D([], [], linewidth=1.2, **_STYLES[words]), words) for words in sorted(drawn)]


def _path(rows: Floats, pieces: Flags) -> Floats:
    """Only these pieces of each row, unbroken where they adjoin so that dashes run on."""
    before, after = np.pad(pieces, ((0, 0), (1, 0))), np.pad(pieces, ((0, 0), (0, 1)))
    points = joined(np.where(before | after, rows, np.nan))
    return np.insert(
        points, 1 + np.flatnonzero(joined((before & ~after).astype(float)) == 1), np.nan
    )


def _draw_events(ax: Axes, result: Continuation, index: int) -> Entries:
    # Those of a cascade crowd together, so the later ones are smaller and lie beneath.
    for event in sorted(result.events, key=lambda event: -event.period):
        style = marker(_MARKERS[event.kind], "white", max(2, 6 * event.period**-0.35))
        ax.plot(np.full(event.period, event.value), event.points[:, index], **style)
    kinds = {event.kind for event in result.events}
    return [
        (Line2D([], [], **marker(_MARKERS[kind], "white")), words)
        for kind, words in NAMES.items()
        if kind in kinds
    ]
