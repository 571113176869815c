"""Sliders for the names that are not swept, a page at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from matplotlib.widgets import Button, Slider

from iterata.explorer.defaults import value_of
from iterata.explorer.ticks import typeset
from iterata.plot import palette
from iterata.plot.figures import write

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from iterata.explorer.scene import Scene
    from iterata.explorer.spans import Span

_PAGE = 6
_ROW = 0.042
_LONGEST_NAME = 12


def height_of(count: int) -> float:
    """The share of the figure that so many sliders take."""
    return _ROW * (math.ceil(min(count, _PAGE) / 2) + (count > _PAGE))


class Sliders:
    """Each widget runs from 0 to 1, so that a new page or range changes only its words."""

    def __init__(self, scene: Scene, changed: Callable[[], None]) -> None:
        self.values = {span.name: value_of(scene.map, span.name) or 0.0 for span in scene.sliders}
        self._spans, self._first, self._changed = list(scene.sliders), 0, changed
        self.widgets: list[Slider] = []
        self.button: Button | None = None

    def add_to(self, figure: Figure, bottom: float) -> None:
        top = bottom + height_of(len(self._spans))
        for slot in range(min(len(self._spans), _PAGE)):
            place = (0.11 + 0.48 * (slot % 2), top - _ROW * (1 + slot // 2), 0.3, 0.8 * _ROW)
            # With a format, the slider does not load the slow parser of mathtext.
            style: dict[str, Any] = {"valfmt": "%g", "initcolor": "none", "color": palette.LINES[0]}
            self.widgets.append(Slider(figure.add_axes(place), "", 0, 1, **style))
            self.widgets[slot].label.set_x(-0.035)
            self.widgets[slot].valtext.set_x(1.035)
            self.widgets[slot].on_changed(partial(self._moved, slot))
        if len(self._spans) > _PAGE:
            self.button = Button(figure.add_axes((0.11, bottom, 0.3, 0.85 * _ROW)), "")
            self.button.on_clicked(self._turn_page)
        figure.canvas.mpl_connect("scroll_event", self._scrolled)
        self._show()

    def set(self, values: Mapping[str, float]) -> None:
        self.values.update(values)
        self._show()

    def _moved(self, slot: int, share: float) -> None:
        span = self._spans[self._first + slot]
        self.values[span.name] = value = span.rounded(share)
        self.widgets[slot].valtext.set_text(typeset(value))
        self._changed()

    def _scrolled(self, event: Any) -> None:
        """The wheel narrows a slider's range about its value, or widens it."""
        for index, widget in enumerate(self.widgets, self._first):
            if event.inaxes is widget.ax:
                span = self._spans[index]
                # Widening must lead past both ends, even when the value sits on one.
                about, factor = (self._share(span), 2) if event.step > 0 else (0.5, 0.5)
                self._spans[index] = span.zoomed(about, factor)
                self._show()

    def _turn_page(self, _event: object) -> None:
        self._first = self._first + _PAGE if self._first + _PAGE < len(self._spans) else 0
        self._show()

    def _share(self, span: Span) -> float:
        return min(max(span.share(self.values[span.name]), 0), 1)

    def _show(self) -> None:
        page = self._spans[self._first : self._first + _PAGE]
        for slot, widget in enumerate(self.widgets):
            widget.ax.set_visible(slot < len(page))
            widget.set_active(slot < len(page))
        for widget, span in zip(self.widgets, page, strict=False):
            widget.eventson = widget.drawon = False
            widget.set_val(self._share(span))
            widget.eventson = widget.drawon = True
            long = len(span.name) > _LONGEST_NAME
            write(widget.label, f"{span.name[:5]}…{span.name[-6:]}" if long else span.name)
            write(widget.valtext, typeset(self.values[span.name]))
        if self.button is not None:
            shown = f"{self._first + 1}–{self._first + len(page)}"
            self.button.label.set_text(f"sliders {shown} of {len(self._spans)}: show the next")
        self._changed()
