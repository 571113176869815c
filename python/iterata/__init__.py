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
        nn,
        optimize,
        plot,
        recognition,
        samples,
        studies,
        training,
    )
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
    "nn",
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
_LAZY_MODULES = (
    "datasets",
    "forecasting",
    "fuzzy",
    "indicators",
    "learn",
    "maps",
    "nn",
    "optimize",
    "plot",
    "recognition",
    "samples",
    "studies",
    "training",
)
_LAZY_NAMES = {"load": "storage", "save": "storage", "TraceError": "tracing"}
_LAZY_NAMES |= dict.fromkeys(("fit", "Fit", "FitWarning"), "fitting")
_LAZY_NAMES |= {"explore": "explorer", "export_onnx": "export"}
_LAZY_NAMES |= dict.fromkeys(
    (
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
    "indicators",
)


def __getattr__(name: str) -> object:
    if name in _LAZY_MODULES:
        return import_module(f"iterata.{name}")
    if name in _LAZY_NAMES:
        return getattr(import_module(f"iterata.{_LAZY_NAMES[name]}"), name)
    raise AttributeError(f"module 'iterata' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
