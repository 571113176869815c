"""Plots of Lyapunov spectra."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.ticker import MaxNLocator

from iterata.arguments import whole
from iterata.dynamics.spectra import Spectrum
from iterata.plot import palette
from iterata.plot.dispatch import checked_limits, drawing
from iterata.plot.fields import shade_exponent, trace_exponents, zero_line
from iterata.plot.figures import Math, label, legend, titled_axes
from iterata.plot.regions import paint_endings
from iterata.plot.sweeps import Sweep

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Floats, Integers
    from iterata.plot.dispatch import Limits
    from iterata.plot.figures import Entries


@drawing(Spectrum)
def draw_spectrum(
    spectrum: Spectrum, ax: Axes | None, *, index: int | None = None, limits: Limits | None = None
) -> Axes:
    sweep, limits = Sweep.of(spectrum.grid), checked_limits(limits)
    exponents, count = spectrum.exponents, spectrum.exponents.shape[-1]
    index = None if index is None else whole("index", index, 0, count - 1)
    ax = titled_axes(spectrum, ax)
    unknown = np.isnan(exponents[..., index or 0])
    escaped = spectrum.escaped & ~spectrum.undefined
    if len(sweep.x.cells) == 1 and not unknown.any():
        ranks = np.arange(count) if index is None else np.array([index])
        values, errors = (sweep.points(array)[0, ranks] for array in (exponents, spectrum.stderr))
        legend(ax, _error_bars(ax, ranks + 1, values, errors, limits), below=True)
        return ax
    entries: Entries = []
    if sweep.y:
        shade_exponent(ax, sweep, exponents[..., index or 0], index or 0, limits)
    else:
        entries += trace_exponents(ax, sweep, exponents, index, limits, spectrum.settings["carry"])
    entries += paint_endings(ax, sweep, escaped, unknown & ~escaped)
    sweep.frame(ax)
    legend(ax, entries, below=sweep.y is not None)
    return ax


def _error_bars(
    ax: Axes, ranks: Integers, values: Floats, errors: Floats, limits: Limits | None
) -> Entries:
    """The spectrum of a single orbit, with one standard error either way."""
    finite, colour = np.isfinite(values), palette.LINES[0]
    zero_line(ax)
    ax.errorbar(
        ranks[finite], values[finite], errors[finite], fmt="o", color=colour, ms=4, capsize=4
    )
    ax.set(xlim=(ranks[0] - 0.5, ranks[-1] + 0.5), ylim=limits)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    label(ax, Math("$i$"), Math(r"Lyapunov exponent $\lambda_i$"))
    bottomless = ranks[values == -np.inf]
    if bottomless.size == 0:
        return []
    floor = np.full(bottomless.size, 0.02)
    (arrows,) = ax.plot(bottomless, floor, "v", color=colour, transform=ax.get_xaxis_transform())
    return [(arrows, "−∞")]
