"""Plots of basins of attraction."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.lines import Line2D

from iterata.dynamics.regimes import Regime
from iterata.plot import palette
from iterata.plot.dispatch import drawing
from iterata.plot.figures import legend, swatch, titled_axes
from iterata.plot.regions import paint, regime_category
from iterata.plot.sweeps import Sweep
from iterata.plot.tracks import key, marker
from iterata.skeleton.attraction import Attractor, Basins

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Integers
    from iterata.plot.figures import Entries

_LISTED = 5


@drawing(Basins)
def draw_basins(result: Basins, ax: Axes | None, *, attractors: bool = True) -> Axes:
    sweep = Sweep.of(result.grid, flat=True)
    categories = _categories(result)
    codes = result.labels % len(categories)
    entries = _shares(codes, categories)
    ax = titled_axes(result, ax, (6.4, 4.4 if sweep.y else 2 + 0.12 * len(entries)))
    paint(ax, sweep, codes, categories)
    if attractors and sweep.x.name:
        entries += _draw_attractors(ax, sweep, result)
    if not sweep.y:
        ax.set(yticks=[], ylim=(0, 1))
    sweep.frame(ax)
    legend(ax, entries, below=not sweep.y)
    return ax


def _categories(result: Basins) -> list[tuple[str, str]]:
    """The (label, colour) of each attractor, and then of the labels -2 and -1."""
    basins = [
        (f"{i}: {_name(attractor)}", palette.BASINS[i % len(palette.BASINS)])
        for i, attractor in enumerate(result.attractors)
    ]
    return [*basins, regime_category(Regime.UNDECIDED), regime_category(Regime.ESCAPED)]


def _shares(codes: Integers, categories: list[tuple[str, str]]) -> Entries:
    """Once colours repeat, only the largest basins are listed."""
    shares = np.bincount(codes.ravel(), minlength=len(categories)) / codes.size
    by_size = np.argsort(-shares[:-2], kind="stable")
    listed, rest = np.split(
        by_size, [_LISTED if len(by_size) > len(palette.BASINS) else len(shares)]
    )
    rows = [(*categories[i], shares[i]) for i in [*sorted(listed.tolist()), -1, -2]]
    rows.insert(-2, (f"{len(rest)} more, colours reused", "white", shares[rest].sum()))
    return [(swatch(c), f"{words} ({100 * share:.3g}%)") for words, c, share in rows if share]


def _name(attractor: Attractor) -> str:
    if attractor.continuum:
        return f"continuum, period {attractor.period}"
    return f"period {attractor.period}" if attractor.period else attractor.regime.name.lower()


def _draw_attractors(ax: Axes, sweep: Sweep, result: Basins) -> Entries:
    """Projected onto the swept variables. A continuum is left out: one cycle would mislead."""
    names, owner = result.map.variables, result.sample_attractor
    x = result.sample_points[:, names.index(sweep.x.name)]
    y = result.sample_points[:, names.index(sweep.y.name)] if sweep.y else np.full(len(x), 0.5)
    aperiodic = result.attractor_period[owner] == 0
    periodic = ~aperiodic & ~result.attractor_continuum[owner]
    entries: Entries = []
    if aperiodic.any():
        dots: dict[str, Any] = {
            "color": palette.INK,
            "markeredgewidth": 0,
            "markersize": 1.2 if sweep.y else 3,
        }
        ax.plot(x[aperiodic], y[aperiodic], "o", rasterized=True, **dots)
        entries.append((key(palette.INK), "aperiodic attractor"))
    if periodic.any():
        style = marker("o", "white", float(np.clip(25 / np.sqrt(periodic.sum()), 2, 5.5)))
        ax.plot(x[periodic], y[periodic], **style)
        entries.append((Line2D([], [], **style), "attracting cycle"))
    return entries
