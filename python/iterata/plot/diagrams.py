"""Plots of bifurcation diagrams."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.colors import ListedColormap, Normalize, to_rgb
from matplotlib.gridspec import GridSpec

from iterata.arguments import whole
from iterata.dynamics.diagrams import Diagram
from iterata.dynamics.spectra import lyapunov
from iterata.plot import palette
from iterata.plot.branches import branch_lines, thin_columns
from iterata.plot.dispatch import checked_limits, drawing
from iterata.plot.fields import exponent_range, trace_exponents
from iterata.plot.figures import Math, label, legend, titled_axes
from iterata.plot.histograms import histogram, same_run
from iterata.plot.raster import AveragedRaster
from iterata.plot.regions import paint_endings
from iterata.plot.sweeps import Sweep

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.plot.dispatch import Limits
    from iterata.plot.histograms import Histogram

_DARKEST = 6
"""The density, against that of an even band, that gets full ink."""


@drawing(Diagram)
def draw_diagram(
    diagram: Diagram,
    ax: Axes | None,
    *,
    exponents: bool | int | None = None,
    limits: Limits | None = None,
) -> Axes:
    sweep = Sweep.of(diagram.grid, most=1)
    if exponents is None:
        exponents = ax is None and diagram.map.equations is not None
    if isinstance(exponents, bool | np.bool_):
        count = min(diagram.map.dimension, 2) * bool(exponents)
    else:
        count = whole("exponents", exponents, 0, diagram.map.dimension)
    counted = histogram(diagram, sweep, checked_limits(limits))
    spectrum = lyapunov(diagram.map, count=count, **same_run(diagram)) if count else None

    ax = titled_axes(diagram, ax, (6.4, 5.2 if count else 4.4))
    endings = diagram.escaped, diagram.undefined, counted.off_scale
    entries = paint_endings(ax, sweep, *endings)
    draw_attractors(ax, counted, diagram.settings["steps"])
    sweep.frame(ax)
    ax.set_ylim(counted.limits)
    label(ax, y=diagram.variable)
    if spectrum is None:
        legend(ax, entries, below=True)
        return ax
    panel = _panel_beneath(ax)
    # The sign of the largest matters most, so a strongly negative one must not flatten it.
    low, high = exponent_range(spectrum.exponents[..., 0])
    low = max(exponent_range(spectrum.exponents)[0], low - 1.5 * (high - low))
    scale = low, high + 0.03 * (high - low)
    lines = trace_exponents(
        panel, sweep, spectrum.exponents, None, scale, diagram.settings["carry"]
    )
    paint_endings(panel, sweep, *endings)
    label(panel, sweep.x.name, Math(r"$\lambda$"))
    legend(ax, entries)
    legend(panel, lines)
    ax.figure.align_ylabels([ax, panel])
    return ax


def draw_attractors(ax: Axes, counted: Histogram, steps: int, colour: str = palette.INK) -> None:
    """Cycles as lines, and the rest as a density in which each column has its own scale."""
    shares, bins = counted.shares, counted.shares.shape[1]
    thin = thin_columns(shares, steps)
    # A short orbit misses many of its band's bins, so the band is measured in wider ones.
    wide = int(np.clip(8 * bins // steps, 1, 1 + bins // 50))
    band = wide * np.count_nonzero(np.add.reduceat(shares, range(0, bins, wide), axis=1), axis=1)
    # Narrow bands get darker, which leads smoothly into the lines.
    density = shares * np.where(thin, 0, band**0.6 * bins**0.4)[:, None]
    opacity = 1 - np.exp(-0.6 * np.linspace(0, _DARKEST, 1024))
    ink = ListedColormap([(*to_rgb(colour), alpha) for alpha in opacity / opacity[-1]])
    norm = Normalize(0, _DARKEST)
    AveragedRaster(ax, density.T, counted.x.edges, counted.edges, cmap=ink, norm=norm)
    x, y = branch_lines(counted, thin)
    width = 0.7 if len(thin) > 40 else 1.5
    (lines,) = ax.plot(x, y, color=colour, linewidth=width, solid_capstyle="round", snap=False)
    lines.set_rasterized(len(x) > 100_000)


def _panel_beneath(ax: Axes) -> Axes:
    """Gives the bottom of the axes' space to new axes that share their x."""
    cell, heights = ax.get_subplotspec(), (3, 1.1)
    if cell is None:
        left, bottom, right, top = ax.get_position().extents
        rows = GridSpec(2, 1, None, left, bottom, right, top, hspace=0.08, height_ratios=heights)
        ax.set_subplotspec(rows[0])
        panel = ax.figure.add_subplot(rows[1], sharex=ax)
    else:
        inner = cell.subgridspec(2, 1, hspace=0.04, height_ratios=heights)
        ax.set_subplotspec(inner[0])
        panel = ax.figure.add_subplot(inner[1], sharex=ax)
    ax.tick_params(axis="x", which="both", labelbottom=False)
    label(ax, x="")
    return panel
