"""Numbers over a sweep: colours over two names, lines along one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.colors import Normalize, TwoSlopeNorm

from iterata.plot import palette
from iterata.plot.figures import Math, colour_bar, exponent_symbol, label
from iterata.plot.ranges import bulk, drawable, extent, padded
from iterata.plot.raster import Raster
from iterata.plot.regions import dots

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable
    from matplotlib.lines import Line2D

    from iterata.arguments import Floats
    from iterata.plot.dispatch import Limits
    from iterata.plot.figures import Entries
    from iterata.plot.sweeps import Sweep


def shade_values(
    ax: Axes, sweep: Sweep, values: Floats, words: str, limits: Limits | None
) -> ScalarMappable:
    norm = Normalize(*(limits or padded(bulk(values), 0)))
    return _shade(ax, sweep, values, words, palette.SEQUENTIAL, norm)


def shade_exponent(
    ax: Axes, sweep: Sweep, values: Floats, index: int, limits: Limits | None
) -> ScalarMappable:
    norm = _about_zero(values, limits)
    return _shade(ax, sweep, values, _exponent_label(index), palette.DIVERGING, norm)


def trace_values(
    ax: Axes, sweep: Sweep, values: Floats, words: str, limits: Limits | None, carry: bool
) -> None:
    ax.set_ylim(limits or padded(bulk(values)))
    _line(ax, sweep, values, palette.LINES[0], carry)
    label(ax, y=words)


def trace_exponents(
    ax: Axes, sweep: Sweep, exponents: Floats, index: int | None, limits: Limits | None, carry: bool
) -> Entries:
    """A line for one of the exponents, or with no `index` for each."""
    indices = range(exponents.shape[-1]) if index is None else [index]
    ax.set_ylim(limits or exponent_range(sweep.points(exponents)[:, indices]))
    zero_line(ax)
    label(ax, y=_exponent_label(indices[0]) if len(indices) == 1 else "Lyapunov exponents")
    return _exponent_lines(ax, sweep, exponents, indices, carry)


def zero_line(ax: Axes) -> None:
    ax.axhline(0, color=palette.GUIDE, linewidth=0.6, zorder=1)


def _exponent_label(index: int) -> Math:
    return Math(f"Lyapunov exponent {exponent_symbol(index)}")


def _exponent_lines(
    ax: Axes, sweep: Sweep, exponents: Floats, indices: Sequence[int], carry: bool
) -> Entries:
    entries: Entries = []
    coloured = len(palette.LINES) - 1
    for rank, index in enumerate(indices):
        colour = palette.LINES[rank] if rank < coloured else palette.GUIDE
        line = _line(ax, sweep, exponents[..., index], colour, carry)
        # The largest lies on top where exponents coincide.
        line.set_zorder(2 + 0.4 / (1 + rank))
        words = exponent_symbol(index)
        if rank == coloured < len(indices) - 1:
            words = Math(f"{words} to {exponent_symbol(indices[-1])}")
        if rank <= coloured:
            entries.append((line, words))
    return entries if len(entries) > 1 else []


def exponent_range(exponents: Floats) -> Limits:
    """Includes zero. The dips at superstable cycles have no bottom, so they may leave the axes."""
    finite = exponents[np.isfinite(exponents)]
    if finite.size == 0:
        return -1.0, 1.0
    low, high = extent(finite)
    return padded((min(max(low, 1.3 * np.quantile(finite, 0.05) - 0.2), 0), max(high, 0)), 0.06)


def _about_zero(values: Floats, limits: Limits | None) -> Normalize:
    if limits is not None:
        if not limits[0] < 0 < limits[1]:
            raise ValueError(f"the limits of an exponent's colours must enclose 0, not {limits}")
        return TwoSlopeNorm(0, *limits)
    finite = values[np.isfinite(values)]
    low, high = np.quantile(finite, [0.05, 0.995]) if finite.size else (-1, 1)
    # The floor keeps the noise about a zero exponent from looking like chaos.
    reach = max(-low, high, 0.01)
    return Normalize(-reach, reach)


def _line(ax: Axes, sweep: Sweep, values: Floats, colour: str, carry: bool) -> Line2D:
    x, y = sweep.x.values, drawable(sweep.points(values), ax.get_ylim())
    # A carried sweep may go up and come back along another branch.
    order = slice(None) if carry else np.argsort(x, kind="stable")
    marker = "o" if len(x) <= 40 else ""
    return ax.plot(x[order], y[order], color=colour, linewidth=0.8, marker=marker, markersize=3)[0]


def _shade(
    ax: Axes, sweep: Sweep, values: Floats, words: str, cmap: str, norm: Normalize
) -> ScalarMappable:
    assert sweep.y is not None
    assert norm.vmin is not None
    assert norm.vmax is not None
    # Matplotlib would leave an infinite value blank.
    values = drawable(values, (norm.vmin, norm.vmax))
    colours: ScalarMappable
    if sweep.scattered:
        shown = sweep.points(values)
        known = ~np.isnan(shown)
        colours = dots(ax, sweep, known, c=shown[known], cmap=cmap, norm=norm)
    else:
        cells = sweep.table(values)
        colours = Raster(ax, cells, sweep.x.edges, sweep.y.edges, cmap=cmap, norm=norm)
    beyond = int(np.any(values < norm.vmin)) + 2 * int(np.any(values > norm.vmax))
    colour_bar(ax, colours, words, ("neither", "min", "max", "both")[beyond])
    return colours
