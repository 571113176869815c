"""Forecasts a series from its own past. The networks need the extra `torch`."""

from iterata.forecasting.base import Forecaster
from iterata.forecasting.linear import Autoregression, Persistence
from iterata.forecasting.networks import GRU, LSTM, RNN, TCN, Ensemble
from iterata.forecasting.outlook import KINDS, Outlook, forecast

__all__ = [
    "GRU",
    "KINDS",
    "LSTM",
    "RNN",
    "TCN",
    "Autoregression",
    "Ensemble",
    "Forecaster",
    "Outlook",
    "Persistence",
    "forecast",
]
