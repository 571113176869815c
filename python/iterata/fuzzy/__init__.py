"""Sugeno fuzzy systems: fitted to data, built by hand, or read from MATLAB's `.fis` files."""

from importlib import import_module
from typing import TYPE_CHECKING

from iterata.fuzzy.fis import read_fis
from iterata.fuzzy.fis_writer import write_fis
from iterata.fuzzy.parts import FuzzySet, Input, Linear, Not, Output, Rule
from iterata.fuzzy.system import SugenoSystem

if TYPE_CHECKING:
    from iterata.fuzzy.estimators import SugenoClassifier, SugenoRegressor

__all__ = [
    "FuzzySet",
    "Input",
    "Linear",
    "Not",
    "Output",
    "Rule",
    "SugenoClassifier",
    "SugenoRegressor",
    "SugenoSystem",
    "read_fis",
    "write_fis",
]


# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Only the estimators need scikit-learn, which is slow to import.
        if name in ("SugenoClassifier", "SugenoRegressor"):
            return getattr(import_module("iterata.fuzzy.estimators"), name)
        raise AttributeError(f"module 'iterata.fuzzy' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
