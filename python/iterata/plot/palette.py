"""Colours. Cycles are cool, chaos is warm, and points with no verdict are grey.

Any two colours of a chart, and white, are at least 16 apart in CIELAB, with normal vision and under
the protanopia and deuteranopia of Machado, Oliveira and Fernandes (2009).
"""

from iterata.dynamics.regimes import Regime

PERIODS = (
    "#c4e1f8",
    "#5fa5e6",
    "#3aa17b",
    "#2160b0",
    "#b3e3a0",
    "#12653a",
    "#a070af",
    "#142870",
    "#7bbc4c",
    "#8060f0",
    "#5f3061",
    "#ca9bc8",
)
"""For periods 1, 2, ... More could not be told apart, so longer periods share a colour."""
LONG_PERIOD = "#3a1ab8"
ABOVE_MAX_PERIOD = "#1b1c33"
NOT_PERIODIC = "#ffffff"
REGIMES = {
    Regime.QUASIPERIODIC: "#f7e362",
    Regime.CHAOTIC: "#de6b1e",
    Regime.HYPERCHAOTIC: "#8c1c0b",
    Regime.ESCAPED: "#c4c4c4",
    Regime.UNDEFINED: "#666666",
    Regime.UNDECIDED: "#000000",
}

LINES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's, without the yellow, which is faint on white."""
STABLE, UNSTABLE = LINES[:2]
BASINS = (
    PERIODS[1],
    REGIMES[Regime.QUASIPERIODIC],
    PERIODS[2],
    REGIMES[Regime.CHAOTIC],
    *(PERIODS[i] for i in (11, 0, 4, 9, 3, 8, 6, 5)),
)
"""A chart's lighter colours, on which a dark attractor shows."""
BACKDROP = "#a8a8a8"
INK = "#0b1f3f"
GUIDE = "#808080"
OFF_SCALE = "#f3e3c3"
DIVERGING = "RdBu_r"
SEQUENTIAL = "YlGnBu"
