"""Marks where populations have died out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from iterata.plot.regions import dots

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

    from iterata.arguments import Flags
    from iterata.dynamics.regimes import Chart
    from iterata.plot.figures import Entries
    from iterata.plot.sweeps import Sweep

# A hatch for cells and a marker for dots; the last pair is for the loss of every variable.
_MARKS = (("///", "+"), ("\\\\\\", "1"), ("...", "_"), ("|||", "|"), ("xxx", "x"))
_FINEST = 500


def is_dark(colours: NDArray[Any]) -> Flags:
    """For colours whose last axis is RGBA, whether black marks would be lost on them."""
    return np.asarray(colours[..., :3] @ (0.3, 0.59, 0.11) < 0.42)


def mark_extinct(ax: Axes, sweep: Sweep, chart: Chart, dark: Flags) -> Entries:
    """Marks are black, or white where the colour beneath is `dark`."""
    entries: Entries = []
    for mark, names, where in _groups(chart.extinct, chart.map.variables):
        hatch, marker = _MARKS[mark]
        for ink, part in (("#000000b0", where & ~dark), ("#ffffffb0", where & dark)):
            if part.any() and sweep.scattered:
                style = {"marker": marker, "color": ink, "linewidths": 0.5, "edgecolors": None}
                dots(ax, sweep, sweep.points(part), **style)
            elif part.any():
                _hatch(ax, sweep, sweep.table(part), hatch=hatch, edgecolor=ink)
        key = (
            Line2D([], [], linestyle="", marker=marker, color="black")
            if sweep.scattered
            else Patch(hatch=hatch, fill=False, edgecolor="black", linewidth=0.4)
        )
        entries.append((key, f"{names} extinct"))
    return entries


def _groups(extinct: Flags, variables: Sequence[str]) -> list[tuple[int, str, Flags]]:
    """Each set of lost variables: its mark, its name and its points. Too many sets become one."""
    if not extinct.any():
        return []
    total = np.asarray(extinct.all(axis=-1))
    partial = np.asarray(extinct.any(axis=-1) & ~total)
    sets: list[tuple[tuple[int, ...], Flags]] = []
    rest = partial
    while rest.any() and len(sets) < len(_MARKS):
        lost = extinct.reshape(-1, len(variables))[np.argmax(rest)]
        where = (extinct == lost).all(axis=-1)
        sets.append((tuple(np.flatnonzero(lost)), where))
        rest = rest & ~where
    if len(sets) == len(_MARKS):
        ever = np.flatnonzero(extinct[partial].any(axis=0))
        groups = [(0, f"some of {_listed([variables[i] for i in ever.tolist()])}", partial)]
    else:
        # Where there are marks enough, a set has the same one in every chart of the map.
        few = len(variables) == 2
        groups = [
            (lost[0] if few else rank, _listed([variables[i] for i in lost]), where)
            for rank, (lost, where) in enumerate(sorted(sets, key=lambda found: found[0]))
        ]
    if total.any():
        groups.append((-1, _listed(variables) if len(variables) <= 3 else "all", total))
    return groups


def _listed(names: Sequence[str]) -> str:
    if len(names) <= 3:
        return ", ".join(names)
    return f"{names[0]}, {names[1]} and {len(names) - 2} more"


def _hatch(ax: Axes, sweep: Sweep, cells: Flags, **style: Any) -> None:
    """Hatches the cells, as one path with a rectangle for each run of them along a row."""
    x, y = sweep.x.edges, sweep.y.edges if sweep.y else np.array([0.0, 1.0])
    # A hatch cannot show fine detail, and a ragged border would take millions of rectangles.
    down, across = (1 + (size - 1) // _FINEST for size in cells.shape)
    x, y = np.r_[x[:-1:across], x[-1]], np.r_[y[:-1:down], y[-1]]
    row, column = np.nonzero(np.diff(cells[::down, ::across], axis=1, prepend=False, append=False))
    left, right, bottom, top = x[column[::2]], x[column[1::2]], y[row[::2]], y[row[::2] + 1]
    corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    path = Path.make_compound_path_from_polys(corners.transpose(2, 0, 1))
    transform = ax.transData if sweep.y else ax.get_xaxis_transform()
    patch = PathPatch(path, transform=transform, fill=False, linewidth=0, snap=False, **style)
    patch.set_in_layout(False)
    # Unlike add_patch, this does not walk the path in Python to update the limits.
    ax.add_artist(patch)
