"""The explorer's figure: where each part lies, and how a result replaces the one before."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from matplotlib import pyplot

from iterata.explorer.diagrams import DiagramPicture
from iterata.explorer.sliders import height_of
from iterata.explorer.ticks import typeset, use_deep_ticks
from iterata.plot import palette
from iterata.plot.figures import label, legend, write

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.explorer.charts import ChartPicture
    from iterata.explorer.points import Point
    from iterata.explorer.scene import Scene
    from iterata.plot.figures import Entries

SLIDERS_BOTTOM = 0.05
_LEFT, _WIDTH, _TOP = 0.075, 0.485, 0.945
_PANEL_LEFT, _PANEL_WIDTH = 0.755, 0.23


class Layout:
    """Places are fixed, since a layout engine would take longer than the picture does."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.figure = pyplot.figure(figsize=(11.6, 6.8), dpi=100, layout="none")
        name = scene.map.name or f"a {scene.map.dimension}-D map"
        if manager := self.figure.canvas.manager:
            manager.set_window_title(f"iterata: {name}")
        self._bottom = SLIDERS_BOTTOM + height_of(len(scene.sliders)) + 0.09
        x, *y = scene.over
        strip = 0 if y or scene.opaque else 0.14
        lower = self._bottom + strip
        self.axes = self.figure.add_axes((_LEFT, lower, _WIDTH, _TOP - lower))
        self.beneath = None
        if strip:
            place = (_LEFT, self._bottom, _WIDTH, strip - 0.02)
            self.beneath = self.figure.add_axes(place, sharex=self.axes, autoscale_on=False)
            self.beneath.locator_params(axis="y", nbins=3)
            self.axes.tick_params(labelbottom=False)
            self.axes.xaxis.get_offset_text().set_visible(False)
        self._frame()
        write(self.axes.set_title("", fontsize="medium"), name)
        self._marker = (
            self.axes.plot([], [], "kP", markersize=10, markerfacecolor="white", zorder=9)[0]
            if y
            else self.axes.axvline(x.low, color=palette.UNSTABLE, linewidth=0.8, visible=False)
        )
        self.status = self.figure.text(0.01, 0.012, "", fontsize="small")
        self.caption = self.figure.text(_PANEL_LEFT - 0.05, 0.98, "", va="top", fontsize=9.5)
        self.panels: list[Axes] = []

    def mark(self, values: list[float]) -> None:
        """Moves the mark of the selected point."""
        if len(values) == 2:
            self._marker.set_data(values[:1], values[1:])
        else:
            self._marker.set(xdata=values * 2, visible=True)

    def show_picture(self, picture: ChartPicture | DiagramPicture | None, sketch: bool) -> None:
        """A `sketch` goes without the legend and the exponent, to be on the screen sooner."""
        for ax in filter(None, (self.axes, self.beneath)):
            for artist in (*ax.images, *ax.lines, *ax.patches):
                if artist is not self._marker:
                    artist.remove()
        entries = picture.draw(self.axes) if picture else []
        self._show_legend([] if sketch else entries)
        if isinstance(picture, DiagramPicture) and self.beneath is not None:
            picture.draw_exponent(self.beneath)
            self.beneath.set_visible(not sketch)
            label(self.beneath, y="λ₁")
        # Or the toolbar would show the numbers of the colour under the mouse.
        for image in self.axes.images:
            image.set_mouseover(False)

    def show_point(self, values: dict[str, float], point: Point | None) -> None:
        where = ", ".join(f"{self._words(k)} = {typeset(v)}" for k, v in values.items())
        lines = [where] if len(where) <= 44 else where.split(", ")
        write(self.caption, "\n".join(lines + (point.describe() if point else [])))
        # New axes are unknown to the toolbar, whose Home would bring back an old orbit's limits.
        while self.panels:
            self.panels.pop().remove()
        if point is None:
            return
        for bottom, top in ((self._bottom + 0.23, 0.83), (self._bottom, self._bottom + 0.14)):
            self.panels.append(
                self.figure.add_axes((_PANEL_LEFT, bottom, _PANEL_WIDTH, top - bottom))
            )
        point.draw(self.panels[0], self.panels[1], self._scene.variable)
        for panel in self.panels:
            panel.set_title("")
            panel.tick_params(labelsize="small")
            panel.locator_params(nbins=4)
            if key := panel.get_legend():
                key.remove()

    def show_progress(self, share: float) -> None:
        hint = "Scroll to zoom, drag to pan, click for an orbit."
        write(self.status, hint if share == 1 else f"{hint}   Computing: {min(share, 0.999):.1%}")
        self.status.set_color("#555555")

    def show_error(self, error: Exception) -> None:
        write(self.status, textwrap.shorten(f"{type(error).__name__}: {error}", 160))
        self.status.set_color(palette.UNSTABLE)

    def _show_legend(self, entries: Entries) -> None:
        """Only when it changes, since its layout costs more than the picture's."""
        wanted = [textwrap.fill(words, 15) for _, words in entries]
        old = self.axes.get_legend()
        if old is not None and [text.get_text() for text in old.get_texts()] == wanted:
            return
        if old is not None:
            old.remove()
        legend(self.axes, [(key, words) for (key, _), words in zip(entries, wanted, strict=True)])

    def _frame(self) -> None:
        ax, (x, *y) = self.axes, self._scene.over
        ax.set(xscale="log" if x.log else "linear", xlim=x.limits, autoscale_on=False)
        if y:
            ax.set(yscale="log" if y[0].log else "linear", ylim=y[0].limits)
        use_deep_ticks(ax.xaxis)
        use_deep_ticks(ax.yaxis)
        label(self.beneath or ax, x=self._words(x.name))
        label(ax, y=self._words(y[0].name) if y else self._scene.variable)

    def _words(self, name: str) -> str:
        return f"{name}(0)" if name in self._scene.map.variables else name
