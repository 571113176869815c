"""Series whose label follows from how they are made: random processes and regular signals."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

import numpy as np
from scipy.signal import butter, lfilter, sosfilt

from iterata.learn.series.training import measurement
from iterata.learn.series.training.measurement import log_uniform
from iterata.learn.series.views import standardised

if TYPE_CHECKING:
    from numpy.random import Generator

    from iterata.arguments import Floats

type Source = Callable[[int, Generator], Floats]

_WARM_UP = 200


def white(n: int, random: Generator) -> Floats:
    shape = log_uniform(random, 0.3, 5)
    draws: tuple[Callable[[], Floats], ...] = (
        lambda: random.uniform(size=n),
        lambda: random.gamma(shape, size=n),
        lambda: random.standard_t(0.7 + shape, n),
        lambda: random.beta(shape, log_uniform(random, 0.3, 5), n),
        lambda: random.poisson(shape**3 + 0.05, n).astype(float),
        lambda: random.choice(random.normal(size=random.integers(2, 9)), n),
        lambda: random.normal(size=n) + 3 * shape * (random.random(n) < random.uniform(0.05, 0.5)),
        lambda: random.standard_t(random.uniform(0.7, 2), n),
        lambda: np.exp(random.uniform(1, 3) * random.normal(size=n)),
        lambda: (random.random(n) < log_uniform(random, 0.02, 0.5)).astype(float),
        lambda: random.normal(size=n),
    )
    return standardised(draws[random.integers(len(draws))]())


def _shocks(n: int, random: Generator) -> Floats:
    return random.normal(size=n) if random.random() < 0.65 else white(n, random)


def autoregressive(n: int, random: Generator) -> Floats:
    """ARMA, with a memory that is short against the series."""
    poles: list[complex] = []
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        radius = 1 - log_uniform(random, 4 / n, 0.9)
        angle = random.choice([0, 0, np.pi, *random.uniform(0, np.pi, 3)])
        pole = radius * np.exp(1j * angle)
        poles += [pole.real] if angle in (0, np.pi) else [pole, pole.conjugate()]
    average = [1, *random.uniform(-1, 1, random.choice([0, 0, 1, 2]))]
    x: Floats = lfilter(average, np.poly(poles).real, _shocks(2 * n, random))
    return x[n:]


def moving_average(n: int, random: Generator) -> Floats:
    size = int(random.integers(2, 16))
    weights = np.ones(size) if random.random() < 0.4 else random.normal(size=size)
    return np.convolve(_shocks(n + size - 1, random), weights, "valid")


def seasonal(n: int, random: Generator) -> Floats:
    feedback = np.r_[1, np.zeros(random.integers(1, 13)), random.uniform(-0.85, 0.6)]
    x: Floats = lfilter([1], feedback, _shocks(n + _WARM_UP, random))
    return x[_WARM_UP:]


def filtered(n: int, random: Generator) -> Floats:
    low = log_uniform(random, 0.03, 0.6)
    band = (low, min(0.95, low + log_uniform(random, 0.06, 0.5)))
    edges, kind = (band, "bandpass") if random.random() < 0.4 else (low, "lowpass")
    sections = butter(random.integers(1, 6), edges, kind, output="sos")
    x: Floats = sosfilt(sections, _shocks(n + _WARM_UP, random))
    return x[_WARM_UP:]


def power_law(n: int, random: Generator) -> Floats:
    size = n * int(random.choice([1, 4]))
    spectrum = np.fft.rfft(random.normal(size=size))
    slope = random.uniform(-2, 3.2)
    return np.fft.irfft(spectrum * np.arange(1, len(spectrum) + 1) ** (-slope / 2), size)[:n]


def walk(n: int, random: Generator) -> Floats:
    steps = lfilter([1], [1, random.choice([0, random.uniform(-0.9, 0.6)])], _shocks(n, random))
    if random.random() < 0.15:
        steps = np.sign(steps - np.median(steps))
    x: Floats = (steps + random.choice([0, 0, random.normal(0, 0.3)])).cumsum()
    return x.cumsum() if random.random() < 0.08 else x


def switching(n: int, random: Generator) -> Floats:
    """Jumps between levels at random times."""
    spells = (random.random(n) < log_uniform(random, 3 / n, 0.4)).cumsum()
    levels = np.resize([-1.0, 1.0], n + 1) if random.random() < 0.5 else random.normal(size=n + 1)
    x: Floats = levels[spells] + log_uniform(random, 0.01, 1) * random.normal(size=n)
    return x


def markov(n: int, random: Generator) -> Floats:
    """A chain on a few values."""
    size = random.integers(2, 9)
    edges = random.dirichlet(np.full(size, log_uniform(random, 0.5, 3)), size).cumsum(1)
    # For each step, where every state would go.
    moves = (random.random((n, 1, 1)) > edges[:, :-1]).sum(2).tolist()
    states = list(accumulate(moves, lambda state, move: move[state], initial=0))[1:]
    levels = np.arange(size, dtype=float) if random.random() < 0.5 else random.normal(size=size)
    chain: Floats = levels[states]
    return chain


def resampled(n: int, random: Generator) -> Floats:
    """Noise that was read more often than it changes."""
    time = np.arange(n) / random.choice([2, 3, 4, random.uniform(1.5, 8)])
    held = np.floor(time) if random.random() < 0.5 else time
    x: Floats = np.interp(held, np.arange(n), autoregressive(n, random))
    return x


def volatile(n: int, random: Generator) -> Floats:
    """GARCH(1, 1), as returns or as prices."""
    persistence = 1 - log_uniform(random, 0.005, 0.5)
    reaction = persistence * log_uniform(random, 0.05, 0.9)
    variance, returns = 1.0, []
    for shock in random.normal(size=n).tolist():
        returns.append(shock * variance**0.5)
        variance = (
            1 - persistence + reaction * returns[-1] ** 2 + (persistence - reaction) * variance
        )
    return np.cumsum(returns) if random.random() < 0.2 else np.array(returns)


def nonlinear(n: int, random: Generator) -> Floats:
    """Threshold, bilinear or saturating autoregression, which without its shocks comes to rest."""
    a, b = random.uniform(-0.85, 0.85, 2).tolist()
    rules: tuple[Callable[[float, float], float], ...] = (
        lambda x, _: a * x if x < 0 else b * x,
        lambda x, shock: 0.6 * (a * x + b * x * shock),
        lambda x, _: a * x / (1 + (b * x) ** 2),
        lambda _, shock: a * shock + 0.7 * b * shock**2,
    )
    rule = rules[random.integers(len(rules))]
    shocks = random.normal(size=n).tolist()
    x = [shocks[0]]
    for before, shock in pairwise(shocks):
        x.append(rule(x[-1], before) + shock)
    return np.array(x)


_PROCESSES: dict[Source, float] = {
    white: 4,
    autoregressive: 6,
    moving_average: 1,
    seasonal: 0.5,
    filtered: 1.5,
    power_law: 2,
    walk: 2.5,
    switching: 0.7,
    markov: 0.8,
    resampled: 0.6,
    volatile: 1,
    nonlinear: 1,
}


def noise(n: int, random: Generator) -> Floats:
    """Any of the random processes, as it might be measured."""
    weights = np.array(list(_PROCESSES.values()))
    process = list(_PROCESSES)[random.choice(len(weights), p=weights / weights.sum())]
    z = standardised(process(n, random))
    choice = random.random()
    if choice < 0.2:
        z = measurement.distorted(z, random)
    elif choice < 0.23:
        z = standardised(abs(z) ** random.uniform(1, 2))
    elif choice < 0.27:
        rates = log_uniform(random, 0.5, 200) * np.exp(random.uniform(0.2, 1) * np.clip(z, -5, 5))
        z = standardised(random.poisson(rates).astype(float))
    elif choice < 0.3 and process is walk:
        z = standardised(z % random.uniform(0.5, 2))
    if random.random() < 0.12:
        z = standardised(z + log_uniform(random, 0.2, 30) * measurement.trend(n, random))
    if random.random() < 0.4:
        z = z + log_uniform(random, 1e-3, 0.5) * random.normal(size=n)
    if random.random() < 0.04:
        z = measurement.with_outliers(z, random)
    return measurement.quantised(z, random, 2) if random.random() < 0.1 else z


def regular(n: int, random: Generator) -> Floats:
    """A repeated pattern, a wave, or a signal that dies or drifts away."""
    time = np.arange(n)
    turns = time * log_uniform(random, 3 / n, 0.5) + random.random()
    choice = random.random()
    if choice < 0.3:
        x = np.resize(white(n, random)[: int(log_uniform(random, 2, n / 2.5))], n)
    elif choice < 0.5:
        x = np.sin(2 * np.pi * turns)
    elif choice < 0.62:
        x = np.exp(log_uniform(random, 1, 30) * (np.cos(2 * np.pi * turns) - 1))
    elif choice < 0.7:
        x = (turns % 1 < random.uniform(0.1, 0.9)).astype(float)
    elif choice < 0.75:
        x = np.sin(2 * np.pi * turns) + random.random() * np.sin(
            log_uniform(random, 20 / n, 3) * time
        )
    else:
        rate = log_uniform(random, 1 / n, 1)
        wave = np.cos(random.choice([0, np.pi, *random.uniform(0.05, 3, 2)]) * time)
        # Under noise, these are a trend or a spike in that noise.
        if rate > 15 / n or wave.min() > 0 or choice > 0.95:
            return wave * np.exp(-rate * time) if choice < 0.95 else measurement.trend(n, random)
        x = wave * np.exp(-rate * time)
    return measurement.measured(standardised(x), random, 1.2)
