"""Prepares orbits for drawing: which part to show, and in what colours."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, to_hex
from matplotlib.lines import Line2D

from iterata.dynamics.regimes import Regime
from iterata.plot import palette
from iterata.plot.figures import assignments, colour_bar
from iterata.plot.ranges import bulk, extent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Flags, Floats
    from iterata.dynamics.orbits import Orbit
    from iterata.map import Map
    from iterata.plot.dispatch import Limits
    from iterata.plot.figures import Entries

_SHADES = 32


@dataclass(frozen=True)
class Tracks:
    orbit: Orbit
    states: Floats
    """Shape (orbits, steps + 1, d)."""
    in_view: Flags
    """Shape (orbits, steps + 1): False where an orbit is on its way to infinity."""

    @classmethod
    def of(cls, orbit: Orbit) -> Tracks:
        states = orbit.states.reshape(-1, *orbit.states.shape[-2:])
        size = np.abs(states).max(axis=-1)
        reach = _reach(size, orbit.escaped.ravel())
        return cls(orbit, states, np.isfinite(size) & (size <= reach[:, None]))

    def extent(self, variable: int | list[int]) -> Limits:
        return extent(self.states[self.in_view][:, variable])

    def colours(self, ax: Axes, colour: str) -> tuple[list[tuple[str, Flags]], Entries]:
        """Colours with the orbits that get each, and their legend. A lone orbit gets `colour`."""
        count, escaped = len(self.states), self.orbit.escaped.ravel()
        swept = self.swept()
        if count == 1:
            return [(colour, np.ones(1, bool))], self.ending(colour)
        if count <= len(palette.LINES) - 1:
            entries: Entries = []
            for i, shade in enumerate(palette.LINES[:count]):
                values = {name: v[i] for name, v in swept.items()}
                words = ", ".join(assignments(self.orbit.map, values)[:3]) or f"orbit {i}"
                entries.append((key(shade), words + (f" ({self._how(i)})" if escaped[i] else "")))
            return [(palette.LINES[i], np.arange(count) == i) for i in range(count)], entries
        shades, codes = list(palette.LINES), np.arange(count) % len(palette.LINES)
        if len(swept) == 1 and (name := next(iter(swept))) in self.orbit.map.parameters:
            # The yellow end would be faint on white.
            shades = [to_hex(colormaps["viridis"](i)) for i in np.linspace(0, 0.85, _SHADES)]
            scale = ScalarMappable(Normalize(*extent(swept[name])), ListedColormap(shades))
            colour_bar(ax, scale, name)
            codes = np.interp(swept[name], extent(swept[name]), (0, _SHADES - 0.5)).astype(int)
        groups = [(shade, (codes == i) & ~escaped) for i, shade in enumerate(shades)]
        entries = []
        undefined = self.orbit.undefined.ravel()
        for regime, where in (
            (Regime.ESCAPED, escaped & ~undefined),
            (Regime.UNDEFINED, undefined),
        ):
            if where.any():
                groups.insert(0, (palette.REGIMES[regime], where))
                entries.append((key(palette.REGIMES[regime]), regime.name.lower()))
        return [group for group in groups if group[1].any()], entries

    def ending(self, colour: str) -> Entries:
        """For a lone orbit that ended early, an entry that says when."""
        if len(self.states) > 1 or not self.orbit.escaped.any():
            return []
        return [(key(colour), f"{self._how(0)} at step {self.orbit.escape_step.item()}")]

    def swept(self) -> dict[str, Floats]:
        """Each orbit's value of each name that varies."""
        grid = self.orbit.grid
        values = list(grid.axes.values())
        spread = values if grid.scattered else np.meshgrid(*values, indexing="ij")
        return {k: v.ravel() for k, v in zip(grid.axes, spread, strict=True) if np.ptp(v) > 0}

    def _how(self, index: int) -> str:
        return "undefined" if self.orbit.undefined.ravel()[index] else "escaped"


def _reach(size: Floats, escaped: Flags) -> Floats:
    """For each orbit, the size beyond which it is only running away."""
    early = size[:, : (size.shape[1] + 1) // 2].max(axis=1, initial=1.0)
    leaving = escaped | (size.max(axis=1) / 1e6 > early)
    start = size[:, 0]
    if not leaving.all():
        return np.where(leaving, np.fmax(size[~leaving].max(), bulk(start)[1]), np.inf)
    # An orbit may wander for long, at some size of its own, before it leaves.
    usual = [np.quantile(np.r_[row[np.isfinite(row)], 0], 0.25) for row in size]
    unit = np.fmax(start, 1)
    return np.asarray(2 * np.clip(usual, unit, 1e3 * unit))


def key(colour: str) -> Line2D:
    return Line2D([], [], color=colour, linestyle="", marker="o", markersize=4)


def marker(shape: str, colour: str, size: float = 6) -> dict[str, Any]:
    """The style of outlined points, which lie above any lines."""
    outline = {"markeredgecolor": "black", "markeredgewidth": size / 9}
    return {"linestyle": "", "marker": shape, "color": colour, "ms": size, "zorder": 5} | outline


def started(map: Map, point: Floats) -> Map:
    """The map with a start: its own, or else one beside the point, which may repel."""
    if map.x0 is not None and not np.isnan(map.x0).any():
        return map
    return map.with_x0(point + 1e-3 * (np.abs(point).max() or 1))


def joined(rows: Floats) -> Floats:
    """Rows end to end, with NaN between them to lift the pen."""
    return np.pad(rows, ((0, 0), (0, 1)), constant_values=np.nan).ravel()
