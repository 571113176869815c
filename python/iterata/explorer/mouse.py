"""The wheel zooms, a drag pans and a click selects, with no tool of the toolbar chosen."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from matplotlib.backend_bases import MouseButton

from iterata.explorer.spans import Span
from iterata.explorer.ticks import typeset

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NOTCH = 1.5
_SLIP = 4
"""The pixels that the mouse may move during a click."""
_GESTURE = 0.5
"""Notches less than these seconds apart are one step in the toolbar's history."""


def spans_of(ax: Axes, names: tuple[str, str] = ("", "")) -> tuple[Span, Span]:
    """What the axes show now."""
    (left, right), (bottom, top) = (sorted(map(float, v)) for v in (ax.get_xlim(), ax.get_ylim()))
    return (
        Span(names[0], left, right, ax.get_xscale() == "log"),
        Span(names[1], bottom, top, ax.get_yscale() == "log"),
    )


class Mouse:
    """`select` gets the place of a click, as shares of the width and height of `ax`."""

    def __init__(
        self, ax: Axes, beneath: Axes | None, select: Callable[[float, float], None]
    ) -> None:
        self._ax, self._beneath, self._select = ax, beneath, select
        self._canvas = ax.figure.canvas
        self._pressed: Any = None
        self._moved = self._panning = False
        self._last_notch = -math.inf
        vars(ax)["format_coord"] = self._coordinates
        # Or a notebook would scroll the page.
        if hasattr(self._canvas, "capture_scroll"):
            self._canvas.capture_scroll = True
        self._canvas.mpl_connect("scroll_event", self._scroll)
        self._canvas.mpl_connect("button_press_event", self._press)
        self._canvas.mpl_connect("motion_notify_event", self._move)
        self._canvas.mpl_connect("button_release_event", self._release)

    def _coordinates(self, *place: float) -> str:
        """For the toolbar: the values that a click would select."""
        pairs = zip(spans_of(self._ax), place, strict=True)
        return ", ".join(typeset(span.rounded(span.share(value))) for span, value in pairs)

    def _is_ours(self, event: Any) -> bool:
        return event.inaxes is not None and event.inaxes in (self._ax, self._beneath)

    def _shares(self, event: Any) -> list[float]:
        return list(self._ax.transAxes.inverted().transform((event.x, event.y)).tolist())

    def _scroll(self, event: Any) -> None:
        if not self._is_ours(event):
            return
        continued = time.monotonic() - self._last_notch < _GESTURE
        self._last_notch = time.monotonic()
        self._begin_step(continued)
        # Browsers and touchpads report steps of any size.
        factor = _NOTCH ** min(max(event.step, -3), 3)
        (x, y), (across, up) = spans_of(self._ax), self._shares(event)
        self._ax.set_xlim(x.zoomed(across, factor).limits)
        if event.inaxes is self._ax:
            self._ax.set_ylim(y.zoomed(up, factor).limits)
        self._end_step()

    def _press(self, event: Any) -> None:
        if self._is_ours(event) and event.button == MouseButton.LEFT:
            self._pressed, self._moved = event, False

    def _move(self, event: Any) -> None:
        start = self._pressed
        if start is None:
            return
        self._moved |= math.hypot(event.x - start.x, event.y - start.y) > _SLIP
        if not self._moved or self._canvas.widgetlock.locked():
            return
        if not self._panning:
            self._panning = True
            self._begin_step()
            self._ax.start_pan(start.x, start.y, MouseButton.LEFT)
        key = None if start.inaxes is self._ax else "x"
        self._ax.drag_pan(MouseButton.LEFT, key, event.x, event.y)
        self._canvas.draw_idle()

    def _release(self, event: Any) -> None:
        self._move(event)
        start, self._pressed = self._pressed, None
        if self._panning:
            self._panning = False
            self._ax.end_pan()
            self._end_step()
        elif start is not None and not self._moved:
            self._select(*self._shares(start))

    def _begin_step(self, continued: bool = False) -> None:
        """The toolbar's Home is the first view that it is told of, and it has no public count."""
        if toolbar := self._canvas.toolbar:
            history = vars(toolbar)["_nav_stack"]
            if history() is None:
                toolbar.push_current()
            elif continued and history() is not history[0]:
                history.back()

    def _end_step(self) -> None:
        if toolbar := self._canvas.toolbar:
            toolbar.push_current()
        self._canvas.draw_idle()
