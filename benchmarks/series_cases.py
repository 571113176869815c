"""Maps and flows that had no part in making `classify_series`, and random processes."""

import numpy as np
from scipy.signal import lfilter

from iterata.learn.series.training.families import Family, flow

TURN = (0, 6.28)

FAMILIES = (
    Family("Gauss", "x' = exp(-a*x^2) + b", {"a": (4, 8), "b": (-0.8, -0.2)}),
    Family("sine", "x' = r*sin(pi*x)", {"r": (0.8, 1)}),
    Family("continued fraction", "x' = mod(a/(x + b), 1)", {"a": (0.5, 2), "b": (0, 1.2)}),
    Family(
        "Aihara",
        "x' = k*x - 1/(1 + exp(-x/s)) + a",
        {"k": (0.5, 0.9), "s": (0.015, 0.05), "a": (0.05, 0.5)},
    ),
    Family(
        "Nordmark",
        "x' = a*x + y + m - (sqrt(x) if x > 0 else 0); y' = -b*x",
        {"a": (0.3, 1), "b": (0, 0.2), "m": (0.001, 0.1)},
    ),
    Family("Duffing", "x' = y; y' = -b*x + a*y - y^3", {"a": (2.2, 2.8), "b": (0.05, 0.3)}),
    Family(
        "Tinkerbell",
        "x' = x^2 - y^2 + a*x - 0.6013*y; y' = 2*x*y + 2*x + d*y",
        {"a": (0.3, 0.9), "d": (0.4, 0.5), "x": (-0.1, 0), "y": (-0.1, 0)},
    ),
    Family(
        "Kopel",
        "x' = (1 - r)*x + r*m*y*(1 - y); y' = (1 - r)*y + r*m*x*(1 - x)",
        {"r": (0.6, 1), "m": (3.4, 4)},
    ),
    Family(
        "Clifford",
        "x' = sin(a*y) + c*cos(a*x); y' = sin(b*x) + d*cos(b*y)",
        {"a": (1, 2), "b": (-2, 2)},
    ),
    Family(
        "epidemic",
        "n = S*(1 - exp(-b*I)); I' = n + (1 - g)*I*0.5; S' = (S - n)*exp(r*(1 - S - I))",
        {"b": (2, 8), "g": (0.2, 1), "r": (1, 3.5)},
    ),
    Family(
        "Mackey-Glass",
        "x' = s*x + b*w/(1 + w^10); y' = x; z' = y; w' = z",
        {"s": (0.3, 0.7), "b": (0.7, 1.6)},
        start=(0.5, 1.2),
    ),
    Family(
        "Leslie",
        "x' = f*(x + y + z)*exp(-0.1*(x + y + z)); y' = p*x; z' = 0.6*y",
        {"f": (10, 80), "p": (0.5, 0.9)},
        start=(1, 10),
    ),
    Family(
        "Fermi-Ulam",
        "u' = abs(u + sin(t)); t' = mod(t + 2*pi*M/u', 2*pi)",
        {"M": (2, 20), "u": (1, 15), "t": TURN},
    ),
    Family(
        "nontwist",
        "y' = y - b*sin(2*pi*x); x' = mod(x + a*(1 - y'^2), 1)",
        {"a": (0.3, 0.8), "b": (0.05, 0.25), "y": (-0.5, 0.5)},
        start=(0, 1),
    ),
    Family("gingerbread", "x' = 1 - y + a*abs(x); y' = x", {"a": (0.5, 1.2)}, start=(-3, 3)),
    Family(
        "Bogdanov",
        "x' = x + y + k*x*(x - 1) + e*y + m*x*y; y' = x' - x",
        {"k": (1, 1.8), "e": (0, 0.03), "m": (-0.2, 0)},
        start=(-0.3, 0.5),
    ),
)

FLOWS = (
    flow(
        "Chua",
        {"x": "a*(y + x/6 - x^3/16)", "y": "x - y + z", "z": "-14*y"},
        0.02,
        a=(8, 10),
    ),
    flow(
        "Thomas",
        {"x": "sin(y) - b*x", "y": "sin(z) - b*y", "z": "sin(x) - b*z"},
        0.15,
        b=(0.12, 0.26),
    ),
)


def mixer(dimension):
    """A delay map whose next value depends strongly on all of its past."""
    total = " + ".join(f"w{i}*x{i}" for i in range(dimension))
    delays = "".join(f"; x{i}' = x{i - 1}" for i in range(1, dimension))
    return Family(f"mixer of {dimension}", f"x0' = cos({total}){delays}", {}, rest=(1.5, 3))


def autoregression(random, n, *feedback):
    return lfilter([1], [1, *(-a for a in feedback)], random.normal(size=n + 300))[300:]


def resonance(random, n):
    radius, angle = random.uniform(0.7, 0.97), random.uniform(0.2, 2.9)
    return autoregression(random, n, 2 * radius * np.cos(angle), -(radius**2))


def long_memory(random, n):
    order, lags = random.uniform(0.1, 0.9), np.arange(1, n)
    weights = np.r_[1, np.cumprod((lags - 1 + order) / lags)]
    return np.convolve(random.normal(size=2 * n - 1), weights, "valid")


def reflected_walk(random, n):
    return abs(random.normal(0, random.uniform(0.05, 0.3), n).cumsum() % 2 - 1)


def shot_noise(random, n):
    pulses = random.exponential(size=n) * (random.random(n) < random.uniform(0.05, 0.3))
    return lfilter([1], [1, -random.uniform(0.5, 0.9)], pulses)


PROCESSES = {
    "white": lambda random, n: random.normal(size=n),
    "uniform": lambda random, n: random.uniform(size=n),
    "AR(1)": lambda random, n: autoregression(random, n, random.uniform(-0.95, 0.99)),
    "AR(2)": resonance,
    "AR(1), uniform shocks": lambda random, n: lfilter(
        [1], [1, random.uniform(-0.95, 0.95)], random.uniform(-1, 1, n)
    ),
    "random walk": lambda random, n: random.normal(size=n).cumsum(),
    "trend": lambda random, n: autoregression(random, n, 0.5) + np.linspace(0, 10, n),
    # Training has relatives of these, but not these.
    "ARFIMA": long_memory,
    "stochastic volatility": lambda random, n: (
        random.normal(size=n) * np.exp(0.25 * autoregression(random, n, 0.95))
    ),
    "reflected walk": reflected_walk,
    "shot noise": shot_noise,
}
