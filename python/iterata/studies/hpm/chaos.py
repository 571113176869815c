"""Where the chaos is, and what s2 has to do with it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from iterata import Chart, Map, Regime, Spectrum, bifurcation, classify, follow, lyapunov, orbit
from iterata.dynamics.result import numbers
from iterata.studies.hpm.model import FIGURE_S2, MAPS
from iterata.studies.report import Finding, Report

if TYPE_CHECKING:
    from iterata.arguments import Flags, Floats

FIGURES = ("windows", "attractors")
_STEP = 0.005
_S1 = np.linspace(_STEP, 5, round(5 / _STEP))
_SIDE = np.outer([-1, 1], np.geomspace(0.1, 8, 8)).ravel()
# Just past a crisis an orbit can look chaotic for many thousands of steps before it leaves.
_PATIENCE = 50_000


@dataclass(frozen=True)
class Window:
    """A stretch of s1 with an attractor on which both species persist."""

    map: Map
    """At the first value of s1 that was found, and started on the attractor."""
    sweep: Chart
    """Along s1 from there, each point starting where the one before ended."""

    @property
    def s1(self) -> Floats:
        return self.sweep.grid.axes["s1"]

    @property
    def chaotic(self) -> Floats:
        return self.s1.compress(self.sweep.regime == Regime.CHAOTIC)

    @property
    def positive(self) -> bool:
        """Whether any of its attractors keeps clear of negative populations."""
        return bool((self.sweep.min[_persists(self.sweep)] >= 0).all(axis=-1).any())

    def first(self, kind: str, stop: float) -> float | None:
        """Where the first cycle meets an event of that kind, on its way to `stop`."""
        if not self.sweep.period[0]:
            return None
        events = follow(self.map, "s1", (self.s1[0], stop), max_period=1).events
        return next((event.value for event in events if event.kind == kind), None)


def windows(map: Map) -> list[Window]:
    """Searches s1 and the plane of starts. Only s2 = 1 is needed, since s2 rescales H."""
    scan = classify(map, over={"s1": _S1, "H": _SIDE, "P": _SIDE}, steps=16_384)
    index, h, p = np.nonzero(_persists(scan))
    starts = np.column_stack([_SIDE[h], _SIDE[p]])
    points = {"s1": _S1[index], "H": starts[:, 0], "P": starts[:, 1]}
    lasting = _persists(classify(map, at=points, transient=_PATIENCE))
    index, starts = index[lasting], starts[lasting]
    runs = np.split(np.arange(index.size), 1 + np.flatnonzero(np.diff(index) > 1))
    return [_window(map, _S1[index[run]], starts[run[0]]) for run in runs if run.size]


def spectra_along_s2(map: Map) -> Spectrum:
    """On the map's own attractor, whose H is divided by s2."""
    s2 = np.array(FIGURE_S2)
    hosts = orbit(map, steps=0)["H"][0] * map.params["s2"] / s2
    return lyapunov(map, at={"s2": s2, "H": hosts}, steps=500_000)


def add_to(report: Report) -> None:
    found = [windows(map) for map in MAPS]
    spectra = [spectra_along_s2(map) for map in MAPS]
    report.claim("The model is chaotic at some parameters", map(_somewhere, found))
    report.claim("Chaos grows with s2", map(_grows, spectra))

    report.section(
        "Where the chaos is",
        f"The search takes s1 from {_S1[0]:g} to {_S1[-1]:g} in steps of {_STEP}, with s2 = 1 and "
        f"{_SIDE.size**2} starts of both signs. Each window in which both species persist is then "
        "swept finely, and its first cycle is continued. Narrower windows are missed, and the "
        "chaotic ranges hold periodic windows of their own. Long transients can overstate the "
        "upper end of a range.",
    )
    every = [window for each in found for window in each]
    header = ["map", "first cycle", "born in a fold", "first flip", "chaos", "populations"]
    report.table(header, map(_row, every))
    shown = [window for window in every if window.chaotic.size]
    caption = "Bifurcation diagrams and largest exponents of the windows that hold chaos."
    with report.figure("windows", caption, (len(shown) + 1) // 2, 2) as axes:
        for ax, window in zip(axes.flat, shown, strict=False):
            diagram = bifurcation(
                window.map, {"s1": window.s1}, variable="P", carry=True, transient=5000
            )
            diagram.plot(ax, exponents=1)
        for ax in axes.flat[len(shown) :]:
            ax.remove()

    report.section(
        "The role of s2",
        "In the variable u = s2 H neither map holds s2, so it only sets the unit of H. These are "
        "the exponents on one chaotic attractor, with the start rescaled to match.",
    )
    report.table(
        ["s2", *(f"{map.name} at s1 = {map.params['s1']:g}" for map in MAPS)],
        (
            [str(s2), *(numbers(each.exponents[i].round(3)) for each in spectra)]
            for i, s2 in enumerate(FIGURE_S2)
        ),
    )
    with report.figure("attractors", "Those attractors, at s2 = 1.", 1, len(MAPS)) as axes:
        for ax, each in zip(axes.flat, MAPS, strict=True):
            orbit(each, transient=1000, steps=20_000).plot(ax)


def _persists(chart: Chart) -> Flags:
    settled = np.isin(chart.regime, [Regime.PERIODIC, Regime.QUASIPERIODIC, Regime.CHAOTIC])
    return np.logical_and(settled, ~chart.extinct.any(axis=-1))


def _window(map: Map, s1: Floats, start: Floats) -> Window:
    map = map.with_params(s1=s1[0])
    map = map.with_x0(orbit(map, x0=start, transient=_PATIENCE, steps=0).states[0])
    over = {"s1": np.linspace(s1[0], s1[-1] + 2 * _STEP, 500)}
    return Window(map, classify(map, over=over, carry=True, transient=10_000))


def _extent(window: Window) -> str:
    chaotic = window.chaotic
    return f"{chaotic[0]:.4f} to {chaotic[-1]:.4f}" if chaotic.size else "none"


def _row(window: Window) -> list[str]:
    s1, period = window.s1, window.sweep.period[0]
    events = window.first("fold", s1[0] - 10 * _STEP), window.first("flip", s1[-1])
    return [
        window.map.name,
        f"{f'period {period}' if period else 'none'} at s1 = {s1[0]:g}",
        *("none found" if value is None else f"{value:.7f}" for value in events),
        _extent(window),
        "can stay positive" if window.positive else "go negative",
    ]


def _somewhere(found: list[Window]) -> Finding:
    chaotic = [window for window in found if window.chaotic.size]
    if not chaotic:
        return Finding(False, "None was found")
    caveat = "" if any(w.positive for w in chaotic) else ", but always with negative populations"
    return Finding(True, f"For s1 from {', '.join(map(_extent, chaotic))}{caveat}")


def _grows(spectrum: Spectrum) -> Finding:
    largest, error = spectrum.exponents[:, 0], spectrum.stderr[:, 0].max()
    return Finding(
        bool(largest[-1] - largest[0] > 5 * error),
        f"For s2 from {FIGURE_S2[0]} to {FIGURE_S2[-1]} the largest exponent is between "
        f"{largest.min():.4f} and {largest.max():.4f}, with a standard error of {error:.4f}",
    )
