"""Write an iterated map once, and analyse it at the speed of the hardware."""

from importlib import import_module
from typing import TYPE_CHECKING

from iterata._core import TooLargeError, instruction_set
from iterata.dynamics.diagrams import Diagram, bifurcation
from iterata.dynamics.grid import Grid
from iterata.dynamics.orbits import Orbit, orbit
from iterata.dynamics.regimes import Chart, Regime, classify
from iterata.dynamics.spectra import Spectrum, lyapunov
from iterata.map import Map
from iterata.skeleton.attraction import Attractor, Basins, basins
from iterata.skeleton.continuation import Branch, Continuation, Curve, Event, follow, follow_curve
from iterata.skeleton.control import Controller, is_controllable, stabilize
from iterata.skeleton.periodic import Cycle, Cycles, cycles, fixed_points

if TYPE_CHECKING:
    from iterata import (
        datasets,
        forecasting,
        fuzzy,
        indicators,
        learn,
        maps,
        optimize,
        plot,
        recognition,
        samples,
        studies,
        training,
    )
    from iterata import nn as nn
    from iterata.explorer import explore
    from iterata.export import export_onnx
    from iterata.fitting import Fit, FitWarning, fit
    from iterata.indicators import (
        birkhoff_average,
        covariant_vectors,
        escape_times,
        finite_time_exponents,
        gali,
        lyapunov_history,
        manifolds,
        mean_squared_displacement,
        rotation_number,
        sali,
    )
    from iterata.storage import load, save
    from iterata.tracing import TraceError

__version__ = "0.1.0"
__all__ = [
    "Attractor",
    "Basins",
    "Branch",
    "Chart",
    "Continuation",
    "Controller",
    "Curve",
    "Cycle",
    "Cycles",
    "Diagram",
    "Event",
    "Fit",
    "FitWarning",
    "Grid",
    "Map",
    "Orbit",
    "Regime",
    "Spectrum",
    "TooLargeError",
    "TraceError",
    "basins",
    "bifurcation",
    "birkhoff_average",
    "classify",
    "covariant_vectors",
    "cycles",
    "datasets",
    "escape_times",
    "explore",
    "export_onnx",
    "finite_time_exponents",
    "fit",
    "fixed_points",
    "follow",
    "follow_curve",
    "forecasting",
    "fuzzy",
    "gali",
    "indicators",
    "instruction_set",
    "is_controllable",
    "learn",
    "load",
    "lyapunov",
    "lyapunov_history",
    "manifolds",
    "maps",
    "mean_squared_displacement",
    "optimize",
    "orbit",
    "plot",
    "recognition",
    "rotation_number",
    "sali",
    "samples",
    "save",
    "stabilize",
    "studies",
    "training",
]

# Loaded on first use, so that the first answer does not wait for them.
_HOMES = {
    "explorer": ("explore",),
    "export": ("export_onnx",),
    "fitting": ("Fit", "FitWarning", "fit"),
    "indicators": (
        "birkhoff_average",
        "covariant_vectors",
        "escape_times",
        "finite_time_exponents",
        "gali",
        "lyapunov_history",
        "manifolds",
        "mean_squared_displacement",
        "rotation_number",
        "sali",
    ),
    "storage": ("load", "save"),
    "tracing": ("TraceError",),
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # nn is left out of __all__, so that `import *` works without torch.
        if name not in __all__ and name != "nn":
            raise AttributeError(f"module 'iterata' has no attribute {name!r}")
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"iterata.{home}"), name)
                return globals()[name]
        return import_module(f"iterata.{name}")


def __dir__() -> list[str]:
    return __all__
