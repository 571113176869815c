"""Figures, titles, labels and legends."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, cast

from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.transforms import offset_copy

from iterata.plot.palette import GUIDE

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable
    from matplotlib.text import Text

    from iterata.dynamics.result import Presentable, Result
    from iterata.map import Map

    type Entries = list[tuple[Artist, str]]

_LEGEND_ROWS = 21


class Math(str):
    """A label of our own, in mathtext. Any other string is shown as it was typed."""


def exponent_symbol(index: int) -> Math:
    return Math(rf"$\lambda_{{{index + 1}}}$")


def write(text: Text, words: str) -> None:
    # Matplotlib keeps these settings for later labels, so they change only where they must.
    if not isinstance(words, Math):
        text.set_usetex(False)
        if "$" in words:
            text.set_parse_math(False)
    text.set_text(words)


def label(ax: Axes, x: str | None = None, y: str | None = None) -> None:
    for axis, words in ((ax.xaxis, x), (ax.yaxis, y)):
        if words is not None:
            write(axis.set_label_text(""), words)


def assignments(map: Map, values: Mapping[str, float]) -> list[str]:
    """Such as "a = 1.4" for a parameter, and "x(0) = 0.1" for a start."""
    return [
        name + ("(0) = " if name in map.variables else " = ") + f"{value:.6g}".replace("-", "−")
        for name, value in values.items()
    ]


def _pyplot_figure(**options: Any) -> Figure:
    # Not at the top, since importing pyplot can change the backend.
    from matplotlib import pyplot

    return pyplot.figure(**options)


figure_maker: ContextVar[Callable[..., Figure]] = ContextVar("figure", default=_pyplot_figure)


def detached_figure(result: Presentable, **options: Any) -> Figure:
    """The plot on a figure that pyplot does not know of: it needs no display, and no closing."""
    token = figure_maker.set(Figure)
    try:
        return cast("Figure", result.plot(**options).figure)
    finally:
        figure_maker.reset(token)


def titled_axes(result: Result, ax: Axes | None, size: tuple[float, float] = (6.4, 4.4)) -> Axes:
    """`ax`, or those of a new figure, under the map's name and the values that are held fixed."""
    swept = result.grid.axes
    held = {name: v.flat[0] for name, v in swept.items() if v.min() == v.max()}
    return map_axes(result.map, swept, ax, size, held)


def map_axes(
    map: Map,
    varying: Collection[str],
    ax: Axes | None,
    size: tuple[float, float] = (6.4, 4.4),
    held: Mapping[str, float] | None = None,
) -> Axes:
    """The same without a grid. The title has the parameters that are not `varying`, then `held`."""
    if ax is None:
        # The resolution is also that of dense point clouds inside a PDF.
        ax = figure_maker.get()(figsize=size, dpi=200, layout="constrained").add_subplot()
    fixed = {name: value for name, value in map.params.items() if name not in varying}
    values = assignments(map, {**fixed, **(held or {})})
    values[8:] = ["…"] if values[8:] else []
    # Lines break between assignments, never inside one.
    listed = ", ".join(value.replace(" ", "\0") for value in values)
    title = ": ".join(filter(None, [map.name, listed]))
    lines = textwrap.fill(title, max(24, int(13 * ax.bbox.width / ax.figure.dpi) - 10))
    write(ax.set_title("", fontsize="medium"), lines.replace("\0", " "))
    return ax


def swatch(colour: str) -> Patch:
    return Patch(facecolor=colour, edgecolor=GUIDE, linewidth=0.4)


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]], below: bool = False) -> None:
    """A legend beside or below the axes, clear of the data."""
    if not entries:
        return
    place: dict[str, Any]
    if below:
        under_label = offset_copy(ax.transAxes, ax.figure.figure, y=-0.5)
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": under_label}
        longest = max(len(words) for _, words in entries)
        place["ncols"] = max(1, 76 // (longest + 6))
    else:
        place = {"loc": "upper left", "bbox_to_anchor": (1.02, 1)}
        place["ncols"] = 1 + (len(entries) - 1) // _LEGEND_ROWS
    # The words go in afterwards, because Matplotlib drops a label that starts with an underscore.
    made = ax.legend(
        [handle for handle, _ in entries],
        ["-"] * len(entries),
        frameon=False,
        fontsize="small",
        handlelength=1.5,
        handleheight=1.1,
        labelspacing=0.3,
        columnspacing=1.2,
        borderpad=0,
        borderaxespad=0,
        **place,
    )
    for text, (_, words) in zip(made.get_texts(), entries, strict=True):
        write(text, words)


def legend_entries(ax: Axes) -> Entries:
    """What the axes' legend holds now, so that a new one can add to it."""
    if (old := ax.get_legend()) is None:
        return []
    return [
        (handle, (Math if text.get_parse_math() else str)(text.get_text()))
        for handle, text in zip(old.legend_handles, old.get_texts(), strict=True)
        if handle is not None
    ]


def colour_bar(ax: Axes, colours: ScalarMappable, words: str, extend: str = "neither") -> None:
    bar = ax.figure.colorbar(colours, ax=ax, extend=extend, pad=0.03, aspect=25)
    label(bar.ax, y=words)
