"""Finds the periodic branches in the histogram of a bifurcation diagram, and joins them up."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from iterata.arguments import Flags, Floats, Integers
    from iterata.plot.histograms import Histogram


def thin_columns(shares: Floats, steps: int) -> Flags:
    """The columns with so few values that they are better drawn as lines than as a density."""
    most = max(2, min(40, steps // 4, shares.shape[1] // 16))
    return np.asarray(np.count_nonzero(shares, axis=1) <= most)


def branch_lines(histogram: Histogram, thin: Flags) -> tuple[Floats, Floats]:
    """The x and y of short pieces of line, with NaN between them."""
    occupied = (histogram.shares > 0) & thin[:, None]
    column, row = np.nonzero(occupied)
    before, after = (_neighbours(occupied, column, row, side) for side in (-1, 1))
    edges = histogram.edges
    x = histogram.x.values[column]
    y = edges[0] + (edges[1] - edges[0]) * _smoothed(row, before, after)
    # A branch that splits is joined from its two halves, and one that merges from the other side.
    own = np.arange(len(row))
    merging = after[before] != own
    ends = np.r_[own, before[merging]], np.r_[after, own[merging]]
    gaps = np.full(len(ends[0]), np.nan)
    # A piece of no length would not be drawn, and a point with no neighbour must still be a dot.
    x_end = x[ends[1]] + 1e-6 * np.diff(histogram.x.edges)[column[ends[1]]]
    return np.c_[x[ends[0]], x_end, gaps].ravel(), np.c_[y[ends[0]], y[ends[1]], gaps].ravel()


def _neighbours(occupied: Flags, column: Integers, row: Integers, side: int) -> Integers:
    """For each point, the one that continues its branch in the next column; else itself."""
    columns, bins = occupied.shape
    own, keys = np.arange(len(row)), column * 2 * bins + row
    wanted = keys + side * 2 * bins
    above = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    below = np.maximum(above - 1, 0)
    nearest = np.where(np.abs(keys[below] - wanted) < np.abs(keys[above] - wanted), below, above)
    # After a flip, a branch moves as the square root of the step. Anything further is a jump.
    near = np.abs(keys[nearest] - wanted) <= 1 + bins * min(0.6 / np.sqrt(columns), 0.1)
    branches = np.count_nonzero(np.diff(occupied, axis=1, prepend=False, append=False), axis=1)
    here, there = branches[column], branches[column[nearest]]
    related = (here == there) | (here == 2 * there) | (there == 2 * here)
    return np.where(near & related, nearest, own)


def _smoothed(row: Integers, before: Integers, after: Integers) -> Floats:
    """Heights in bins, with the stairs ironed out. No point leaves its own bin."""
    heights, own = row + 0.5, np.arange(len(row))
    inner = (before != own) & (after != own)
    before, after = np.where(inner, before, own), np.where(inner, after, own)
    for _ in range(200):
        heights = np.clip((heights[before] + heights + heights[after]) / 3, row, row + 1)
    return np.asarray(heights)
