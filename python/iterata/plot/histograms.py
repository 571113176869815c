"""Turns a bifurcation diagram into a histogram with a column for each place along the sweep."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.dynamics.diagrams import bifurcation
from iterata.plot.ranges import bulk, extent, padded
from iterata.plot.sweeps import Coordinate

if TYPE_CHECKING:
    from iterata.arguments import Flags, Floats, Integers
    from iterata.dynamics.diagrams import Diagram
    from iterata.plot.dispatch import Limits
    from iterata.plot.sweeps import Sweep

_BINS = 1200
_COLUMNS = 4000


@dataclass(frozen=True)
class Histogram:
    x: Coordinate
    """The columns, in ascending order."""
    shares: Floats
    """Shape (columns, bins): the share of the steps in each bin."""
    edges: Floats
    limits: Limits
    """The range to show."""
    off_scale: Flags
    """For each point of the grid, whether most of its orbit lies outside the limits."""


def same_run(diagram: Diagram) -> dict[str, Any]:
    """The keywords that make another analysis follow the diagram's orbits."""
    keywords = {name: diagram.settings[name] for name in ("transient", "steps", "carry")}
    return keywords | {"at" if diagram.grid.scattered else "over": diagram.grid.axes}


def histogram(diagram: Diagram, sweep: Sweep, limits: Limits | None) -> Histogram:
    x, column = _columns(sweep.x)
    if diagram.density is None or diagram.edges is None:
        assert diagram.values is not None
        values = sweep.points(diagram.values)
        spans = np.r_[np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)]
        limits = limits or padded(bulk(spans))
        edges = np.linspace(*limits, _BINS + 1)
        rows = (_shares(orbit, limits) for orbit in values)
    else:
        density, edges = sweep.points(diagram.density), diagram.edges
        if diagram.map.equations is not None and _crushed(density):
            run: dict[str, Any] = same_run(diagram) | {
                "steps": min(diagram.settings["steps"], 1000)
            }
            again = bifurcation(diagram.map, variable=diagram.variable, **run)
            return histogram(again, sweep, limits)
        limits = limits or padded(extent(edges))
        rows = (row for row in density)
    shares, shown = np.zeros((len(x.values), len(edges) - 1)), np.empty(len(column))
    for point, row in enumerate(rows):
        shares[column[point]] += row
        shown[point] = row.sum()
    off_scale = np.zeros(diagram.grid.shape, bool)
    off_scale[sweep.sliced] = (shown < 0.5).reshape(np.shape(off_scale[sweep.sliced]))
    return Histogram(x, shares / np.bincount(column)[:, None], edges, limits, off_scale)


def _columns(x: Coordinate) -> tuple[Coordinate, Integers]:
    """The columns, and each point's. Points too near to tell apart share one.

    That bounds the memory, and shows both branches of a sweep that goes up and comes back.
    """
    places = x.scaled(x.values)
    slots = np.round((places - places.min()) * (_COLUMNS / (np.ptp(places) or 1)))
    column = np.unique(slots, return_inverse=True)[1]
    return Coordinate(x.name, np.bincount(column, x.values) / np.bincount(column), x.log), column


def _shares(orbit: Floats, limits: Limits) -> Floats:
    low, high = limits
    inside = orbit[(low <= orbit) & (orbit <= high)]
    bins = np.minimum(((inside - low) * (_BINS / (high - low))).astype(np.intp), _BINS - 1)
    return np.bincount(bins, minlength=_BINS) / len(orbit)


def _crushed(density: Floats) -> bool:
    """Whether a few runaways have stretched the bins so far that one or two hold all the rest."""
    totals = density.sum(axis=0)
    stretched = len(totals) > 8 and totals[0] > 0 and totals[-1] > 0
    return bool(stretched and (totals[1:] + totals[:-1]).max() > 0.9 * totals.sum())
