"""Opens the explorer."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

from matplotlib import pyplot
from matplotlib.backend_bases import FigureCanvasBase, TimerBase

from iterata.explorer.scene import Scene
from iterata.explorer.window import Explorer

if TYPE_CHECKING:
    from iterata.arguments import Start
    from iterata.explorer.spans import Ranges
    from iterata.map import Map

_STILL_SECONDS = 3


def explore(
    map: Map,
    over: Ranges = None,
    *,
    sliders: Ranges = None,
    variable: str | None = None,
    x0: Start | None = None,
    transient: int | None = None,
    steps: int | None = None,
    max_period: int = 64,
    resolution: int | None = None,
    threads: int | None = None,
    show: bool = True,
    block: bool | None = None,
) -> Explorer:
    """A chart of regimes (two names in `over`) or a bifurcation diagram (one) to zoom into.

    Scroll to zoom, drag to pan, and click to see a point's orbit and exponents.

    over: `{name: (low, high)}`, or just names. An array gives its range, and a logarithmic axis if
        it is spaced so. A variable's name means its start. By default, the first two parameters.
    sliders: ranges in the same form. Every other parameter has a slider without asking.
    variable: what the diagram and the time series show; for a diagram, any expression.
    transient, steps: as in `classify` or `bifurcation`. A diagram's default grows with the zoom.
    resolution: the most points along an axis; by default one for each pixel.
    show: False to draw without showing, as for saving the figure after `wait`.
    block: whether to return only once the window is closed; by default as `pyplot.show` does.
    """
    scene = Scene.of(
        map,
        over,
        sliders=sliders,
        variable=variable,
        x0=x0,
        transient=transient,
        steps=steps,
        max_period=max_period,
        resolution=resolution,
        threads=threads,
    )
    explorer = Explorer(scene)
    if not show:
        return explorer
    if trouble := why_no_window(explorer.figure.canvas):
        warnings.warn(f"the explorer is only a still picture: {trouble}", stacklevel=2)
        explorer.wait(_STILL_SECONDS)
        return explorer
    try:
        pyplot.show(block=block)
    except BaseException:
        explorer.close()
        raise
    return explorer


def why_no_window(canvas: FigureCanvasBase) -> str | None:
    """What to do if Matplotlib's backend cannot take the mouse; None if it can."""
    backend = pyplot.get_backend()
    # Every live backend, in a window or in a browser, brings a timer of its own.
    if type(canvas.new_timer()) is not TimerBase:
        return None
    if "inline" in backend:
        return "in a notebook, pip install ipympl and run %matplotlib widget first"
    return (
        f"Matplotlib's backend {backend!r} has no window. A window needs a display (over SSH, "
        "ssh -X) and Tk or Qt (pip install PyQt6), and MPLBACKEND must not forbid it. With no "
        "display, MPLBACKEND=WebAgg shows it in a browser (pip install tornado)"
    )
