"""Keeps the figure in step with the mouse, the sliders and the worker."""

from __future__ import annotations

import math
import threading
import time
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from matplotlib import pyplot
from matplotlib._pylab_helpers import Gcf

from iterata.arguments import numbers_by_name
from iterata.explorer.charts import ChartPicture, ChartTask
from iterata.explorer.defaults import value_of
from iterata.explorer.diagrams import DiagramPicture, DiagramTask
from iterata.explorer.layout import SLIDERS_BOTTOM, Layout
from iterata.explorer.mouse import Mouse, spans_of
from iterata.explorer.points import Point, PointTask
from iterata.explorer.scene import Scene, View, assigned
from iterata.explorer.sliders import Sliders
from iterata.explorer.worker import Worker

if TYPE_CHECKING:
    from iterata.explorer.worker import Outcome
    from iterata.map import Map
    from iterata.plot.dispatch import Limits

_TICK = 0.02
_SKETCH = 64


class Explorer:
    """What `explore` returns. Call it only from the thread that made it."""

    def __init__(self, scene: Scene) -> None:
        # A point's own panel says when rounding has trapped its orbit.
        warnings.filterwarnings("ignore", ".* repelling cycle", RuntimeWarning, "iterata.explorer")
        self._scene, self._worker = scene, Worker()
        # A small picture is computed while the window is made.
        x, *y = scene.over
        self._view = View(scene.map, x, y[0] if y else None, _SKETCH, _SKETCH if y else 400)
        self._compute(self._view)
        self._layout = Layout(scene)
        self.figure, self.axes = self._layout.figure, self._layout.axes
        self.picture: ChartPicture | DiagramPicture | None = None
        self.point: Point | None = None
        """The selected point's `orbit`, `verdict` and, in chaos, `spectrum`."""
        self._errors: dict[str, Exception] = {}
        self._fitted = [spans_of(self.axes)[1].limits]
        self._selected: dict[str, float] = {}
        self._probed: Map | None = None
        self._drawn = self._started = self._listed = self._closed = False
        self._ticking: int | None = None
        """The thread on which the timer runs, while it does."""
        self._mouse = Mouse(self.axes, self._layout.beneath, self._clicked)
        self._sliders = Sliders(scene, self._changed)
        self._connect()
        for span in scene.over:
            own = value_of(scene.map, span.name)
            self.select({span.name: span.rounded(0.5) if own is None else own})
        self._show_sketch()

    @property
    def map(self) -> Map:
        """The map at the selected point, with the sliders' values."""
        return assigned(self._scene.map, self._sliders.values | self._selected)

    @property
    def over(self) -> dict[str, Limits]:
        """The range in view of each swept name."""
        names = [span.name for span in self._scene.over]
        return {name: span.limits for name, span in zip(names, spans_of(self.axes), strict=False)}

    @property
    def error(self) -> Exception | None:
        """What the status line reports, with its traceback."""
        return next(iter(self._errors.values()), None)

    def select(self, values: Mapping[str, float] | None = None, /, **named: float) -> None:
        """Moves the selected point, for swept names, and the sliders, for the others."""
        given = dict(numbers_by_name("the values", values or {}) + numbers_by_name("select", named))
        swept = [span.name for span in self._scene.over]
        if unknown := given.keys() - {*swept, *self._sliders.values}:
            raise ValueError(f"{min(unknown)!r} is neither swept nor on a slider")
        assigned(self._scene.map, given)
        self._selected |= {name: given.pop(name) for name in swept if name in given}
        self._layout.mark(list(self._selected.values()))
        self._sliders.set(given)

    def wait(self, timeout: float = math.inf) -> bool:
        """Draws what arrives until all is finished, and returns False if time ran out first."""
        deadline = time.monotonic() + timeout
        while self._refresh():
            if time.monotonic() >= deadline:
                return False
            self.figure.canvas.flush_events()
            time.sleep(_TICK / 4)
        return True

    def close(self) -> None:
        self._stop()
        pyplot.close(self.figure)

    def __repr__(self) -> str:
        ranges = ", ".join(f"{name} from {a:.6g} to {b:.6g}" for name, (a, b) in self.over.items())
        return f"<Explorer of {self._scene.map.name or 'a map'} over {ranges}>"

    def _connect(self) -> None:
        canvas = self.figure.canvas
        self._timer = canvas.new_timer(round(1000 * _TICK))
        self._timer.add_callback(self._tick)
        self.axes.callbacks.connect("xlim_changed", self._wake)
        self.axes.callbacks.connect("ylim_changed", self._wake)
        canvas.mpl_connect("resize_event", self._wake)
        canvas.mpl_connect("draw_event", self._after_drawing)
        # Matplotlib holds methods weakly, so this closure is what keeps the explorer alive.
        canvas.mpl_connect("close_event", lambda _event: self._stop())

    def _show_sketch(self) -> None:
        """A short wait saves drawing an empty window first."""
        deadline = time.monotonic() + 3 * _TICK
        while not (outcomes := self._worker.collect()) and time.monotonic() < deadline:
            time.sleep(0.002)
        self._worker.cancel()
        if isinstance(sketch := outcomes.get("picture"), ChartPicture | DiagramPicture):
            self._show_picture(replace(sketch, share=0), sketch=True)

    def _after_drawing(self, _event: object) -> None:
        """The sliders and the real work wait for the first drawing, which they would delay."""
        if not self._drawn or self._ticking is not None:
            self._drawn = True
            self._wake()

    def _clicked(self, *shares: float) -> None:
        places = zip(self._scene.over, spans_of(self.axes), shares, strict=False)
        self.select({swept.name: span.rounded(share) for swept, span, share in places})

    def _changed(self) -> None:
        self.figure.stale = True
        self._wake()

    def _wake(self, _event: object = None) -> None:
        """Events only start the timer, so a burst of them costs one new computation."""
        # JupyterLab has a thread for its widgets, and the timer must move to the one that draws.
        if self._drawn and not self._closed and self._ticking != threading.get_ident():
            self._ticking = threading.get_ident()
            self._timer.start()

    def _tick(self) -> None:
        # A notebook's figure leaves pyplot with no event when closed, or else is never in it.
        listed = any(each.canvas.figure is self.figure for each in Gcf.get_all_fig_managers())
        if self._listed and not listed:
            self._stop()
        elif not self._refresh():
            self._ticking = None
            self._timer.stop()
        self._listed = listed

    def _stop(self) -> None:
        self._closed = True
        self._timer.stop()
        self._worker.cancel()

    def _refresh(self) -> bool:
        """Shows what has arrived and starts what is due. Returns whether more is to come."""
        if self._closed:
            return False
        first, self._started = not self._started, True
        if first:
            self._sliders.add_to(self.figure, SLIDERS_BOTTOM)
            self.figure.canvas.draw_idle()
        # Showing comes first, or nothing would appear for as long as a slider kept moving.
        self._show(self._worker.collect())
        view = self._wanted(assigned(self._scene.map, self._sliders.values))
        if first or view != self._view:
            self._view = view
            self._compute(view)
        if (map := self.map) != self._probed:
            self._probed = map
            self._worker.submit("point", PointTask(self._scene, map))
        return self._worker.busy

    def _wanted(self, map: Map) -> View:
        scene, box = self._scene, self.axes.bbox
        chart = len(scene.over) == 2
        x, y = spans_of(self.axes, (scene.over[0].name, scene.over[1].name if chart else ""))
        most = scene.resolution or ((128 if chart else 400) if scene.opaque else 2000)
        columns, rows = (max(2, round(pixels)) for pixels in (box.width, box.height))
        # Until the user zooms, and again after Home, a diagram's range follows the attractor.
        fit = not chart and x == scene.over[0] and y.limits in self._fitted
        return View(
            map, x, None if fit else y, min(columns, most), min(rows, most) if chart else rows
        )

    def _compute(self, view: View) -> None:
        if len(self._scene.over) == 2:
            self._worker.submit("picture", ChartTask(self._scene, view))
            return
        zoom, whole = 1.0, self._scene.over[0]
        if view.y is not None:
            low, high = self._fitted[-1]
            across = (whole.high - whole.low) / (view.x.high - view.x.low)
            zoom = max(across, (high - low) / (view.y.high - view.y.low))
        self._worker.submit("picture", DiagramTask(self._scene, view, zoom))

    def _show(self, outcomes: Mapping[str, Outcome]) -> None:
        for kind, outcome in outcomes.items():
            self._errors.pop(kind, None)
            if isinstance(outcome, Exception):
                self._errors[kind] = outcome
            try:
                if kind == "point":
                    self._show_point(outcome if isinstance(outcome, Point) else None)
                else:
                    self._show_picture(None if isinstance(outcome, Exception | Point) else outcome)
            except Exception as failure:
                # Raised from here, it would stop the timer for good.
                self._errors[kind] = failure
        if error := self.error:
            self._layout.show_error(error)
        else:
            self._layout.show_progress(self.picture.share if self.picture else 0)
        if outcomes:
            self.figure.canvas.draw_idle()

    def _show_point(self, point: Point | None) -> None:
        assert self._probed is not None
        self.point = point
        where = {name: value_of(self._probed, name) or 0.0 for name in self._selected}
        self._layout.show_point(where, point)

    def _show_picture(
        self, picture: ChartPicture | DiagramPicture | None, sketch: bool = False
    ) -> None:
        self.picture = picture
        fitting = self._view.y is None and self._wanted(self._view.map).y is None
        if fitting and isinstance(picture, DiagramPicture):
            self.axes.set_ylim(picture.counted.limits)
            self._fitted.append(spans_of(self.axes)[1].limits)
        self._layout.show_picture(picture, sketch)
