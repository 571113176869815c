"""What becomes of the populations at the parameters of the paper's figures."""

import numpy as np

from iterata import Basins, Regime, bifurcation
from iterata.studies.hpm.model import FIGURE_S2, MAPS, START, STARTS, at, fates_of
from iterata.studies.report import Finding, Report

FIGURES = ("diagram", "basins")
_SETTINGS = [*((2, s2) for s2 in FIGURE_S2), (1, 1), (1, 2)]


def add_to(report: Report) -> None:
    fates = {setting: [fates_of(at(map, *setting)) for map in MAPS] for setting in _SETTINGS}
    report.claim(
        "The figures without control (s1 = 1 and s1 = 2) show chaos",
        [_chaotic(found) for found in zip(*fates.values(), strict=True)],
    )
    report.section(
        "The figures' parameters",
        f"Figure 2 has s1 = 2 and Figure 5 has s1 = 1. These are the fates of {STARTS}. An orbit "
        "that escapes to infinity also separates from its neighbours, and is easily taken for "
        "chaos.",
    )
    report.table(
        ["s1", "s2", *report.subjects],
        ([*map(str, key), *(each.summary() for each in found)] for key, found in fates.items()),
    )
    with report.figure("basins", "Basins at two of those settings.", 2, len(MAPS)) as axes:
        for ax, found in zip(axes.flat, fates[2, 1] + fates[1, 1], strict=True):
            found.plot(ax)
    caption = f"The bifurcation diagram from the start {START}."
    with report.figure("diagram", caption, 1, len(MAPS)) as axes:
        for ax, each in zip(axes.flat, MAPS, strict=True):
            over = {"s1": np.linspace(0.01, 5, 1000)}
            diagram = bifurcation(each, over, variable="P", x0=START, transient=5000)
            diagram.plot(ax, limits=(-3, 3))


def _chaotic(fates: tuple[Basins, ...]) -> Finding:
    attractors = [attractor for found in fates for attractor in found.attractors]
    kinds = {
        f"period {each.period}" if each.period else each.regime.name.lower() for each in attractors
    }
    escape = ", or escape" if any((f.labels == Basins.ESCAPED).any() for f in fates) else ""
    return Finding(
        any(each.regime in (Regime.CHAOTIC, Regime.HYPERCHAOTIC) for each in attractors),
        f"Orbits end on {' or '.join(sorted(kinds))}{escape}",
    )
