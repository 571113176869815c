"""Figures for files."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from iterata.dynamics.diagrams import Diagram

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from iterata.dynamics.result import Result


def figure_of(result: Result, **options: Any) -> Figure:
    """A figure that pyplot does not know of, so it needs no display and leaves nothing open."""
    from matplotlib.figure import Figure

    if isinstance(result, Diagram):
        # On axes that it is handed, a diagram leaves its exponents out unless asked.
        options.setdefault("exponents", result.map.equations is not None)
    figure = Figure(dpi=200, layout="constrained")
    result.plot(figure.add_subplot(), **options)
    return figure
