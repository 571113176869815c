"""Learning: scikit-learn estimators for tables, and a trained classifier of measured series."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from iterata.learn.estimators import HBMOClassifier, HBMORegressor
    from iterata.learn.network import ACTIVATIONS, Layer, Network, Standardization
    from iterata.learn.series.verdict import SeriesVerdict, classify_series

__all__ = [
    "ACTIVATIONS",
    "HBMOClassifier",
    "HBMORegressor",
    "Layer",
    "Network",
    "SeriesVerdict",
    "Standardization",
    "classify_series",
]

# Loaded on first use, so that classifying a series does not wait for scikit-learn.
_MODULES = dict.fromkeys(("HBMOClassifier", "HBMORegressor"), "estimators")
_MODULES |= dict.fromkeys(("ACTIVATIONS", "Layer", "Network", "Standardization"), "network")
_MODULES |= dict.fromkeys(("SeriesVerdict", "classify_series"), "series.verdict")


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
