"""A chart of regimes that sharpens as it is computed."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.colors import to_rgba_array

from iterata.dynamics.regimes import Chart, Regime, classify
from iterata.explorer.batches import Queue, interlaced, sources
from iterata.explorer.worker import interruptible
from iterata.plot.charts import chart_categories
from iterata.plot.extinction import is_dark, mark_extinct
from iterata.plot.regions import paint
from iterata.plot.sweeps import Sweep

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Integers
    from iterata.explorer.scene import Scene, View
    from iterata.explorer.worker import Check
    from iterata.plot.figures import Entries

_BRIEF = 2560
"""The steps of a first try, in which most points reach their verdict."""


@dataclass(frozen=True)
class ChartPicture:
    sweep: Sweep
    codes: Integers
    """Shape (x, y): an index into `categories`, or -1 where nothing is known yet."""
    categories: list[tuple[str, str]]
    """Labels and colours."""
    losses: Chart | None
    """If a variable died out anywhere, a chart whose `extinct` covers the picture."""
    share: float
    """Of the work that is done."""

    def draw(self, ax: Axes) -> Entries:
        entries = paint(ax, self.sweep, self.codes, self.categories)
        if self.losses is not None:
            dark = is_dark(to_rgba_array([colour for _, colour in self.categories]))
            entries += mark_extinct(ax, self.sweep, self.losses, dark[self.codes])
        return entries


class ChartTask:
    """Tries every point briefly, and gives half the time to those that need a long run.

    So a few slow points never hold the picture up, and it ends as `classify` would give it.
    """

    def __init__(self, scene: Scene, view: View) -> None:
        assert view.y is not None
        self._scene, self._map = scene, view.map
        self._x, self._y = view.x.cells(view.columns), view.y.cells(view.rows)
        self._shape = len(self._x.values), len(self._y.values)
        size = self._shape[0] * self._shape[1]
        self._codes = np.full(size, -1, np.int8)
        self._extinct = np.zeros((size, view.map.dimension), bool)
        self._any_extinct = False
        self._fresh = Queue(scene, interlaced(*self._shape))
        self._slow = Queue(scene, self._fresh.points[:0])
        self._latest: Chart | None = None

    @property
    def done(self) -> bool:
        return not (self._fresh or self._slow)

    def advance(self, seconds: float, check: Check) -> None:
        # The long runs wait until the brief ones have made a first picture.
        lead = self._fresh.seconds - self._slow.seconds
        brief = bool(self._fresh) and (not self._slow or lead < 0.1)
        keywords: dict[str, Any] = self._scene.classifying
        cut_short = brief and keywords.get("steps", np.inf) > _BRIEF
        if cut_short:
            keywords["steps"] = _BRIEF
        map = interruptible(self._map, check)
        with (self._fresh if brief else self._slow).batch(seconds) as points:
            column, row = np.unravel_index(points, self._shape)
            at = {self._x.name: self._x.values[column], self._y.name: self._y.values[row]}
            chart = classify(map, at=at, count=1, progress=check, **keywords)
        codes = chart_categories(chart, periods_only=False)[0]
        if cut_short:
            undecided = chart.regime == Regime.UNDECIDED
            codes[undecided] = -1
            again = undecided | (chart.steps >= chart.settings["transient"] + _BRIEF)
            self._slow.points = np.r_[self._slow.points, points[again]]
        self._codes[points], self._latest = codes, chart
        self._any_extinct |= bool(chart.extinct.any())
        if self._any_extinct:
            self._extinct[points] = chart.extinct

    def result(self) -> ChartPicture:
        assert self._latest is not None
        source = sources(self._codes.reshape(self._shape) >= 0)
        losses = None
        if self._any_extinct:
            losses = replace(self._latest, extinct=self._extinct[source] & (source >= 0)[..., None])
        return ChartPicture(
            Sweep(self._x, self._y, scattered=False, sliced=np.s_[:, :]),
            np.where(source >= 0, self._codes[source], -1),
            chart_categories(self._latest, periods_only=False)[1],
            losses,
            1 - (len(self._fresh) + len(self._slow)) / source.size,
        )
