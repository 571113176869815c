"""Learning from tables, as scikit-learn estimators."""

from iterata.learn.estimators import HBMOClassifier, HBMORegressor
from iterata.learn.network import ACTIVATIONS, Layer, Network, Standardization

__all__ = ["ACTIVATIONS", "HBMOClassifier", "HBMORegressor", "Layer", "Network", "Standardization"]
