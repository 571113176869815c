"""Indicators of chaos, rotation and transport, and the manifolds of saddles."""

from iterata.indicators.alignment import Alignment, gali, sali
from iterata.indicators.averages import Average, birkhoff_average
from iterata.indicators.covariance import CovariantVectors, covariant_vectors
from iterata.indicators.displacement import Displacement, mean_squared_displacement
from iterata.indicators.escapes import EscapeTimes, escape_times
from iterata.indicators.exponents import (
    FiniteTimeExponents,
    LyapunovHistory,
    finite_time_exponents,
    lyapunov_history,
)
from iterata.indicators.rotation import Rotation, rotation_number
from iterata.indicators.saddles import Manifolds, manifolds

__all__ = [
    "Alignment",
    "Average",
    "CovariantVectors",
    "Displacement",
    "EscapeTimes",
    "FiniteTimeExponents",
    "LyapunovHistory",
    "Manifolds",
    "Rotation",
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
]
