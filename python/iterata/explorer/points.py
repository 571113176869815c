"""The orbit and exponents of the point that was clicked."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.dynamics.orbits import Orbit, orbit
from iterata.dynamics.regimes import Chart, Regime, classify
from iterata.dynamics.spectra import Spectrum, lyapunov
from iterata.explorer.worker import interruptible
from iterata.plot.orbits import draw_orbit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.explorer.scene import Scene
    from iterata.explorer.worker import Check
    from iterata.map import Map


_SERIES = 100
"""The steps in the time series and the cobweb."""
_CHAOS = (Regime.CHAOTIC, Regime.HYPERCHAOTIC)


@dataclass(frozen=True)
class Point:
    orbit: Orbit
    """After the transient; for one that escapes, its last steps."""
    verdict: Chart | None = None
    spectrum: Spectrum | None = None
    """In chaos, where the verdict's exponents are rough, those of a longer run."""

    def describe(self) -> list[str]:
        """The verdict and the exponents, as lines of text."""
        if self.verdict is None:
            return ["classifying…"]
        lines = textwrap.wrap(re.sub(", exponents [^;]*", "", self.verdict.explain()), 46)
        exponents = (self.spectrum or self.verdict).exponents
        if not np.isnan(exponents).all():
            shown = ", ".join(f"{value:.4g}" for value in exponents).replace("-", "−")
            lines.append(f"λ = {shown}" + ", …" * (len(exponents) < self.orbit.map.dimension))
        if self.spectrum is not None:
            lines.append(f"standard error {self.spectrum.stderr.max():.1g}")
        if self.verdict.regime in _CHAOS and self.orbit.escaped:
            lines.append(f"but only until step {self.orbit.escape_step}, when the orbit ends")
        states = self.orbit.states
        if self.verdict.regime in _CHAOS and (states[:-1] == states[-1]).all(axis=1).any():
            lines.append("rounding has dropped this orbit onto a cycle")
        return lines

    def draw(self, portrait: Axes, series: Axes, variable: str) -> None:
        map = self.orbit.map
        first = variable if variable in map.variables else map.variables[0]
        pair = [first, *(name for name in map.variables[:2] if name != first)][:2]
        # A cobweb runs the map, which a callback must never do on the window's thread.
        if map.dimension == 1 and map.equations:
            draw_orbit(self._last_steps(), portrait, kind="cobweb")
            portrait.set_aspect("auto")
        else:
            draw_orbit(self.orbit, portrait, kind="phase", variables=pair)
        draw_orbit(self._last_steps(), series, kind="series", variables=first)

    def _last_steps(self) -> Orbit:
        states, settings = self.orbit.states, dict(self.orbit.settings)
        end = max(1, int(np.sum(~np.isnan(states).any(axis=1))))
        start = max(0, end - _SERIES - 1)
        settings["transient"] += start
        return replace(self.orbit, states=states[start : end + 1], settings=settings)


class PointTask:
    """A quick orbit, then the verdict with the orbit that it settled on, then the exponents."""

    def __init__(self, scene: Scene, map: Map) -> None:
        self._scene, self._map = scene, map
        self._steps = 400 if scene.opaque else 4000
        self._point: Point | None = None
        self.done = False

    def advance(self, seconds: float, check: Check) -> None:
        if self._point is None:
            transient = min(self._scene.transient or self._steps, self._steps)
            self._point = Point(self._run(orbit, check, transient=transient, steps=self._steps))
        elif self._point.verdict is None:
            self._point = self._classified(check)
        else:
            self._point = self._measured(self._point.orbit, self._point.verdict, check)

    def result(self) -> Point:
        assert self._point is not None
        return self._point

    def _classified(self, check: Check) -> Point:
        verdict = self._run(classify, check, **self._scene.classifying)
        ended = verdict.regime in (Regime.ESCAPED, Regime.UNDEFINED)
        followed = self._orbit_until(int(verdict.steps) + (0 if ended else self._steps), check)
        self.done = verdict.regime not in _CHAOS
        return Point(followed, verdict)

    def _measured(self, followed: Orbit, verdict: Chart, check: Check) -> Point:
        run = {"count": len(verdict.exponents), "transient": verdict.settings["transient"]}
        spectrum = self._run(lyapunov, check, steps=25 * self._steps, **run)
        # What looked like chaos may have been a long transient before an escape.
        if spectrum.escaped:
            followed = self._orbit_until(int(spectrum.escape_step), check)
        self.done = True
        return Point(followed, verdict, None if spectrum.escaped else spectrum)

    def _orbit_until(self, end: int, check: Check) -> Orbit:
        return self._run(orbit, check, transient=max(0, end - self._steps), steps=self._steps)

    def _run[R: (Orbit, Chart, Spectrum)](
        self, analysis: Callable[..., R], check: Check, **keywords: Any
    ) -> R:
        result = analysis(interruptible(self._map, check), progress=check, **keywords)
        return replace(result, map=self._map)
