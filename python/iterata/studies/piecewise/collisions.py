"""What the two maps of one variable really do: the paper's section 2."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from iterata import Chart, Map, Regime, bifurcation, classify, maps, samples
from iterata.plot.palette import GUIDE, LINES
from iterata.studies.report import Finding, Report

if TYPE_CHECKING:
    from iterata.arguments import Floats
    from iterata.studies.piecewise.contest import Effort

FIGURES = ("diagrams",)
MAPS = {"normal form": maps.nf1, "tent map": maps.tent}
_RANGES = {"nf1": (-0.1, 0.2), "tent": (-1.5, 1.5)}
_LONGEST_SHOWN = 16


def sweep(map: Map, points: int) -> dict[str, Floats]:
    return {"mu": np.linspace(*_RANGES[map.name], points)}


def add_to(report: Report, effort: Effort) -> None:
    charts = [classify(m, over=sweep(m, effort.points), transient=10_000) for m in MAPS.values()]
    events = [samples.attractor_collisions(c.map, over=c.grid.axes) for c in charts]
    fixed = [event.value for event in events[0] if event.period == 1]
    tent = [event.value for event in events[1]]
    step = 3 / (effort.points - 1)
    report.claim(
        "The normal form's fixed points hit the border at μ = 0 and μ = l = −0.1",
        [_located(fixed, [maps.nf1.params["l"], 0], 1e-9)],
    )
    report.claim("The normal form becomes chaotic", [_chaotic(charts[0])])
    report.claim(
        "The tent map has border collisions at μ = ±0.9985, to a step of the sweep",
        [_located(tent, [-0.9985, 0.9985], step)],
    )
    report.claim("The tent map has stable cycles of periods 2 to 16", [_cycles(charts[1])])

    report.section(
        "Border collisions",
        "The normal form is x' = x/2 + μ for x < 0, and x/2 + μ + l otherwise, with l = −0.1. "
        "The tent map is x' = μ min(x, 1 − x). Wherever the itinerary changes along the sweep, "
        f"`follow` continues the cycle to the border. That gives {len(events[1])} collisions in "
        f"the tent map, and {len(events[0])} in the normal form, which has infinitely many more "
        "between the points of the sweep.",
    )
    caption = (
        "Bifurcation diagrams, with the outermost border collisions dashed, and the periods up to "
        f"{_LONGEST_SHOWN}. Period 0 is chaos."
    )
    with report.figure("diagrams", caption, 2, 2) as axes:
        for (above, below), chart, found in zip(axes.T, charts, events, strict=True):
            bifurcation(chart.map, chart.grid.axes, transient=10_000).plot(above)
            shown = chart.period <= _LONGEST_SHOWN
            below.plot(chart.grid["mu"][shown], chart.period[shown], ".", ms=3, color=LINES[0])
            below.set(xlabel="mu", ylabel="period", xlim=above.get_xlim())
            below.locator_params(axis="y", integer=True)
            for event in found[0], found[-1]:
                above.axvline(event.value, color=GUIDE, linestyle="--", linewidth=1)


def _located(found: list[float], claimed: list[float], tolerance: float) -> Finding:
    agree = len(found) == len(claimed) and np.allclose(found, claimed, 0, tolerance)
    values = " and ".join(f"{round(value, 10) + 0:.10g}" for value in found).replace("-", "−")
    return Finding(agree, f"They are at μ = {values}")


def _chaotic(chart: Chart) -> Finding:
    count, largest = np.count_nonzero(chart.regime == Regime.CHAOTIC), chart.exponents.max()
    truth = f"{count} values are chaotic; the largest exponent is {largest:.4f}"
    return Finding(bool(count), truth.replace("-", "−"))


def _cycles(chart: Chart) -> Finding:
    found = np.unique(chart.period[chart.period > 0])
    chaos = abs(chart.grid["mu"][chart.regime == Regime.CHAOTIC]).min()
    return Finding(
        bool((found > 1).any()),
        f"Stable periods: {', '.join(map(str, found))}. Chaos begins by |μ| = {chaos:.4f}",
    )
