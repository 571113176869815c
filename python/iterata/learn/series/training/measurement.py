"""What an instrument does to a signal, at random."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from scipy.signal import lfilter

from iterata.learn.series.views import standardised

if TYPE_CHECKING:
    from numpy.random import Generator

    from iterata.arguments import Floats


def log_uniform(random: Generator, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def observed(states: Floats, random: Generator) -> Floats:
    """One number for each state: mostly a variable, or else a function of the state."""
    variables = standardised(states.T)
    choice = random.random()
    x: Floats = variables[random.integers(len(variables))]
    if choice < 0.12:
        x = standardised(random.normal(size=len(variables)) @ variables)
    elif choice < 0.17:
        x = (x - random.normal()) ** 2
    elif choice < 0.22:
        x = np.sin(random.uniform(0.5, 2) * x + random.uniform(0, 6.3))
    elif choice < 0.26:
        x = lfilter([1, random.uniform(-1, 1)], [1, -random.uniform(0, 0.6)], x)
    elif choice < 0.38:
        x = distorted(x, random)
    return standardised(x)


def distorted(z: Floats, random: Generator) -> Floats:
    """Through a monotonic function."""
    z = np.clip(random.choice([-1, 1]) * z + 0.5 * random.normal(), -8, 8)
    shapes = (
        np.exp(random.uniform(0.3, 1.6) * z),
        np.tanh(random.uniform(0.5, 2.5) * z),
        np.sign(z) * abs(z) ** log_uniform(random, 0.4, 3),
        np.maximum(z, random.uniform(-1.2, 0)),
    )
    return standardised(shapes[random.choice(4, p=(0.35, 0.3, 0.25, 0.1))])


def trend(length: int, random: Generator) -> Floats:
    time = np.linspace(-1, 1, length)
    shapes = (time, (time - random.normal()) ** 2, np.exp(random.uniform(-3, 3) * time))
    return standardised(shapes[random.integers(3)])


def quantised(z: Floats, random: Generator, coarsest: float) -> Floats:
    step = log_uniform(random, 0.02, coarsest)
    return step * np.floor(z / step + random.random())


def with_outliers(z: Floats, random: Generator) -> Floats:
    z = z.copy()
    places = random.integers(len(z), size=random.integers(1, 2 + len(z) // 100))
    z[places] += log_uniform(random, 1, 15) * random.normal(size=len(places))
    return z


def _noise(z: Floats, random: Generator) -> Floats:
    """Of variance 1: mostly Gaussian and white."""
    white = random.normal(size=len(z))
    choice = random.random()
    if choice < 0.08:
        white = random.uniform(size=len(z))
    elif choice < 0.16:
        white = random.standard_t(random.uniform(3, 6), len(z))
    elif choice < 0.26:
        white = lfilter([1], [1, -random.uniform(0.1, 0.9)], white)
    elif choice < 0.34:
        white *= (z - z.min() + random.exponential(0.5)) ** random.choice([0.5, 1])
    return standardised(white)


def measured(z: Floats, random: Generator, loudest: float) -> Floats:
    """With noise of up to `loudest` times its spread, and sometimes other faults."""
    choice = random.random()
    if choice > 0.12:
        low, high = (1e-3, 0.03) if choice < 0.55 else (0.02, loudest)
        level = log_uniform(random, low, high)
        z = z + level * _noise(z, random)
    if random.random() < 0.06:
        z = z + log_uniform(random, 0.05, 4) * trend(len(z), random)
    if random.random() < 0.05:
        z = with_outliers(z, random)
    if random.random() < 0.1:
        z = quantised(z, random, loudest)
    return z
