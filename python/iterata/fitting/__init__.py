"""Fits a map to measured series."""

from iterata.fitting.estimation import FitWarning, fit
from iterata.fitting.forecasts import Forecast
from iterata.fitting.regimes import Dynamics
from iterata.fitting.result import Fit

__all__ = ["Dynamics", "Fit", "FitWarning", "Forecast", "fit"]
