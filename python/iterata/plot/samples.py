"""A number at each state of an orbit: its density, and its colours in the plane."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.colors import Normalize

from iterata.plot import palette
from iterata.plot.dispatch import variable_indices
from iterata.plot.figures import colour_bar, label
from iterata.plot.ranges import extent, padded

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Floats
    from iterata.dynamics.result import Result
    from iterata.plot.dispatch import Limits


def draw_density(ax: Axes, values: Floats, words: str, limits: Limits | None) -> None:
    finite = values[np.isfinite(values)]
    limits = limits or padded(extent(finite), 0)
    bins = int(np.clip(np.sqrt(finite.size), 10, 200))
    counts, edges = np.histogram(finite, bins, limits)
    ax.stairs(
        counts / (max(finite.size, 1) * np.diff(edges)), edges, fill=True, color=palette.LINES[0]
    )
    label(ax, words, "density")


def plane_of(result: Result, ax: Axes, variables: Sequence[str] | None) -> list[int]:
    chosen = variable_indices(result.map, variables) or [0, 1][: result.map.dimension]
    if len(chosen) != 2:
        raise ValueError(f"this plot shows two variables, not {len(chosen)}")
    label(ax, *(result.map.variables[i] for i in chosen))
    return chosen


def colour_states(
    result: Result,
    ax: Axes,
    states: Floats,
    values: Floats,
    words: str,
    variables: Sequence[str] | None,
    limits: Limits | None,
) -> None:
    known = np.isfinite(values)
    x, y = states[known][:, plane_of(result, ax, variables)].T
    norm = Normalize(*(limits or padded(extent(values), 0)))
    size = float(np.clip(6000 / (len(x) + 1), 0.5, 20))
    dots = ax.scatter(x, y, size, values[known], norm=norm, cmap="viridis", lw=0, rasterized=True)
    colour_bar(ax, dots, words)
