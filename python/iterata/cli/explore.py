"""iterata explore"""

import signal
from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from iterata.cli import values
from iterata.cli.options import Options, Texts, Threads, count_option


def command(
    map: Annotated[
        str, Argument(metavar="MAP", help="A catalogue name, equations, or a file of equations.")
    ],
    over: Annotated[
        Texts,
        Option(
            metavar="NAME=LO:HI",
            help="Once for a diagram, twice for a chart. NAME alone will do; LO:HI:log is "
            "logarithmic. By default, the first two parameters.",
        ),
    ] = None,
    slider: Annotated[
        Texts, Option(metavar="NAME=LO:HI", help="The range of a slider. Repeatable.")
    ] = None,
    params: Annotated[
        Texts, Option("--set", metavar="NAME=VALUE", help="Where the sliders and the point start.")
    ] = None,
    x0: Annotated[Texts, Option("--x0", metavar="VALUES", help="The start of each orbit.")] = None,
    variable: Annotated[
        str | None, Option(metavar="EXPRESSION", help="What is drawn; the first variable.")
    ] = None,
    transient: Annotated[float | None, count_option("Steps thrown away.")] = None,
    steps: Annotated[
        float | None, count_option("Steps after those; for a chart, the most.")
    ] = None,
    max_period: Annotated[float, count_option("The longest period to report.")] = 64,
    resolution: Annotated[
        float | None, count_option("The most points along an axis. By default, one a pixel.")
    ] = None,
    threads: Threads = None,
) -> None:
    """Zoom into a chart or bifurcation diagram, in a window with sliders."""
    chosen = Options(map=map, params=params, x0=x0).make_map()
    ranges = _ranges("--over", over or ()), _ranges("--slider", slider or ())
    counts: dict[str, Any] = {"transient": transient, "steps": steps, "max_period": max_period}
    counts |= {"resolution": resolution, "threads": threads}

    from matplotlib import pyplot

    from iterata.explorer.launch import explore, why_no_window

    explorer = explore(
        chosen, ranges[0] or None, sliders=ranges[1], variable=variable, show=False, **counts
    )
    # Tk would sleep through Python's handler of Ctrl-C, and there is nothing here to save.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        if trouble := why_no_window(explorer.figure.canvas):
            raise OSError(f"{trouble}. The commands chart and bifurcation write pictures to files")
        pyplot.show(block=True)
    finally:
        signal.signal(signal.SIGINT, handler)
        explorer.close()


def _ranges(option: str, texts: Iterable[str]) -> dict[str, Any]:
    """From `a`, `a=lo:hi`, `a=lo:hi:log`, or the `a=lo:hi:n` of the other commands."""
    items = [text if "=" in text else f"{text}=" for text in texts]
    given = values.named(option, items, "NAME or NAME=LO:HI")
    return {
        name: _range(f"{option} {name}", text) if text else None for name, text in given.items()
    }


def _range(option: str, text: str) -> Any:
    if text.count(":") != 2:
        return values.interval(option, text)
    ends, _, spacing = text.rpartition(":")
    low, high = values.interval(option, ends)
    if spacing.strip().lower() != "log":
        values.number(f"the third part of {option}, unless it is 'log',", spacing)
        return low, high
    if min(low, high) <= 0:
        raise ValueError(f"{option} is logarithmic, so it needs positive ends, not {ends!r}")
    return np.geomspace(low, high, 3)
