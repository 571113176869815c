"""Features that tell how exactly a series repeats. Each function takes a row for each series."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from iterata.arguments import Floats, Integers


def log(values: Floats) -> Floats:
    return np.log(np.maximum(values, 0) + 1e-9)


def spectrum(z: Floats) -> Floats:
    """How much of the power is in lines, and the shape of the floor between them."""
    taper = np.kaiser(z.shape[1], 9)
    power = abs(np.fft.rfft(z * taper)[:, 1:]) ** 2 / (taper @ taper)
    bins = power.shape[1]
    ordered = np.sort(power)
    levels = log(ordered[:, (bins * np.array([0.1, 0.3, 0.5, 0.7, 0.85, 0.95])).astype(int)])
    below = ordered.cumsum(1) / (ordered.sum(1, keepdims=True) + 1e-30)
    logs = log(power)
    floor = np.column_stack([part.mean(1) for part in np.array_split(logs, 6, 1)])
    # Without a taper, a line is narrowest.
    sharp = abs(np.fft.rfft(z, 2 * z.shape[1])) ** 2 / z.shape[1]
    peak = sharp.argmax(1)[:, None]
    folded = np.concatenate([sharp, sharp[:, -2:0:-1]], 1)
    skirts = [
        log(np.take_along_axis(folded, (peak + np.r_[away, -away]) % folded.shape[1], 1)).mean(1)
        for away in (np.arange(3, 9), np.arange(9, 25))
    ]
    return np.column_stack(
        [
            levels,
            log(below[:, [-6, -13, -31]]),
            floor - levels[:, 2:3],
            logs[:, :4].mean(1),
            abs(logs[:, 4:] - logs[:, :-4]).mean(1),
            log(sharp.max(1)),
            np.log(peak + 1),
            *skirts,
        ]
    )


def _strongest_frequency(z: Floats) -> Floats:
    """In turns a step, between the bins: a tapered line's logarithm is nearly a parabola."""
    size = 4 * z.shape[1]
    levels = log(np.abs(np.fft.rfft(z * np.kaiser(z.shape[1], 7), size)))
    levels = np.pad(levels, ((0, 0), (1, 1)), "reflect")
    peak = levels[:, 1:-1].argmax(1)[:, None]
    left, top, right = np.take_along_axis(levels, peak + np.arange(3), 1).T
    frequency: Floats = (
        peak[:, 0] + (right - left) / (4 * top - 2 * left - 2 * right + 1e-12)
    ) / size
    return frequency


def waveform(z: Floats) -> Floats:
    """How rough the series is in order of phase. On an invariant circle, only noise is left.

    The strongest line may be a harmonic, so its fractions are tried too.
    """
    frequency = _strongest_frequency(z)[:, None]
    time = np.arange(z.shape[1])
    roughness = []
    for harmonic in (1, 2, 3, 4):
        for alias in range(harmonic):
            turns = time * ((frequency + alias) / harmonic)
            # On a cycle, points share a phase. They then go by time, and not by rounding errors.
            phases = (turns + time * 1e-9) % 1
            bends = np.diff(np.take_along_axis(z, phases.argsort(1), 1), 2)
            roughness.append([log(abs(bends).mean(1)), log(abs(bends) + 1e-4).mean(1)])
    found = np.array(roughness)
    return np.column_stack([*found[0], *found.min(0)])


def _mean_square_changes(z: Floats) -> Floats:
    """Over each lag, from 0."""
    size = z.shape[1]
    products = np.fft.irfft(abs(np.fft.rfft(z, 2 * size)) ** 2)[:, :size]
    squares = z * z
    changes: Floats = (squares.cumsum(1) + squares[:, ::-1].cumsum(1))[:, ::-1] - 2 * products
    return changes / np.arange(size, 0, -1)


def returns(z: Floats) -> Floats:
    """The closest return in each range of lags. Only a regular series returns as well late."""
    changes = log(_mean_square_changes(z))
    size = z.shape[1]
    edges = [3, 7, *np.geomspace(13, 0.85 * size, 6).astype(int)]
    closest = np.minimum.reduceat(changes, edges, 1)[:, :-1]
    return np.column_stack([changes[:, 1:3], closest, changes[:, size // 4 : size // 2].std(1)])


def best_period(z: Floats) -> Integers:
    """The period whose means explain most, by the Bayesian information criterion."""
    count, size = z.shape
    periods = np.arange(1, min(64, size // 7) + 1)
    padded = np.pad(z, ((0, 0), (0, periods[-1])))
    explained = np.empty((count, len(periods)))
    for period in periods.tolist():
        turns = -(-size // period)
        sums = np.ones(turns) @ padded[:, : turns * period].reshape(count, turns, period)
        explained[:, period - 1] = (sums * sums) @ (
            1 / ((size - 1 - np.arange(period)) // period + 1)
        )
    left = (z * z).sum(1, keepdims=True) - explained
    best: Integers = periods[(size * log(left / size) + periods * np.log(size)).argmin(1)]
    return best


def bands(z: Floats, periods: Integers) -> Floats:
    """What is left round a cycle. In noise it is patternless; in thin bands of chaos it is not."""
    count, size = z.shape
    width = periods.max()
    time = np.arange(size)
    phases = time % periods[:, None] + width * np.arange(count)[:, None]

    def sums(values: Floats) -> Floats:
        found = np.bincount(phases.ravel(), values.ravel(), count * width)
        return np.asarray(found, np.float64).reshape(count, width)

    visits = sums(np.ones_like(z))

    def centred(values: Floats) -> Floats:
        means: Floats = (sums(values) / np.maximum(visits, 1)).ravel()[phases]
        return values - means

    rest = centred(z)
    energy = sums(rest * rest)
    widest = energy.argmax(1)[:, None]
    variances = log(energy / np.maximum(visits, 1))
    overall = log(energy.sum(1) / size)
    columns = [
        np.log(periods),
        overall,
        np.take_along_axis(variances, widest, 1)[:, 0] - overall,
        (variances * visits).sum(1) / size - overall,
        log((rest**4).mean(1) / (rest**2).mean(1) ** 2),
    ]
    turn = periods[:, None]
    curved = centred(rest * rest)
    pairs = [(rest, lag) for lag in (1, 2, turn, 2 * turn, 3 * turn, 4 * turn)]
    for cause, lag in [*pairs, (curved, turn), (curved, 2 * turn)]:
        later = np.take_along_axis(rest, np.broadcast_to((time + lag) % size, z.shape), 1)
        correlation = sums(cause * later) / np.sqrt(sums(cause**2) * sums(later**2) + 1e-60)
        weights = energy / energy.sum(1, keepdims=True)
        columns += [
            np.take_along_axis(correlation, widest, 1)[:, 0],
            (weights * correlation).sum(1),
            np.log((weights * correlation**2).sum(1) * size / periods + 0.3),
        ]
    return np.column_stack(columns)
