"""Global minimisation in a box, by honey-bee mating or the black hole algorithm."""

from iterata.optimize.history import History
from iterata.optimize.search import Optimizer, minimize
from iterata.optimize.settings import METHODS, WORKERS

__all__ = ["METHODS", "WORKERS", "History", "Optimizer", "minimize"]
