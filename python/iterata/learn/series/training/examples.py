"""Labelled features of measured orbits and of noise."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from iterata.learn.series.features import describe
from iterata.learn.series.training import signals
from iterata.learn.series.training.measurement import log_uniform, measured, observed
from iterata.learn.series.training.orbits import Survey, survey
from iterata.learn.series.views import LONGEST, SHORTEST, standardised
from iterata.learn.series.windows import is_constant

if TYPE_CHECKING:
    from numpy.random import Generator

    from iterata.arguments import Floats, Integers
    from iterata.learn.series.training.families import Family

REGULAR, CHAOTIC, NOISE = range(3)
_BATCH = 24
"""Series of one length."""


@dataclass(frozen=True)
class Batch:
    series: Floats
    labels: Integers


def examples(
    families: Sequence[Family], count: int, random: Generator
) -> Iterator[tuple[Floats, Integers]]:
    """About `count` rows of features and labels, a batch at a time."""
    for batch in batches(families, count, random):
        kept = np.isfinite(batch.series).all(1) & ~is_constant(batch.series)
        if kept.any():
            yield describe(batch.series[kept]), batch.labels[kept]


def batches(families: Sequence[Family], count: int, random: Generator) -> Iterator[Batch]:
    total = sum(family.weight for family in families)
    for family in families:
        wanted = max(1, round(0.72 * count * family.weight / total / _BATCH))
        found = survey(family, 200 + 3 * wanted * _BATCH, random)
        rows = random.choice(len(found.chaotic), (wanted, _BATCH), p=_chances(found))
        for some in rows:
            batch = _orbits(found, some, random)
            yield batch
            if random.random() < 0.1:
                yield _lookalikes(batch.series[batch.labels == CHAOTIC], random)
    for source, label, share in ((signals.noise, NOISE, 0.22), (signals.regular, REGULAR, 0.05)):
        for _ in range(max(1, round(share * count / _BATCH))):
            length = _length(random)
            series = np.array([source(length, random) for _ in range(_BATCH)])
            yield Batch(series, np.full(_BATCH, label))


def _lookalikes(chaos: Floats, random: Generator) -> Batch:
    """Noise with the values of chaos and, unless that has lines, with its spectrum too."""
    length = chaos.shape[1]
    spectra = abs(np.fft.rfft(standardised(chaos)))
    broad = spectra.max(1, keepdims=True) ** 2 < 25 * length * min(1, length / 400)
    values, copies = np.sort(chaos), random.permuted(chaos, axis=1)
    for _ in range(10):
        turns = np.exp(1j * np.angle(np.fft.rfft(copies)))
        shaped = np.where(broad, np.fft.irfft(spectra * turns, length), copies)
        np.put_along_axis(copies, shaped.argsort(1), values, 1)
    return Batch(copies, np.full(len(copies), NOISE))


def _length(random: Generator) -> int:
    low = SHORTEST if random.random() < 0.65 else 350
    return int(np.clip(log_uniform(random, 0.9 * low, 1.15 * LONGEST), SHORTEST, LONGEST))


def _chances(found: Survey) -> Floats:
    """Favours what is rare in the family, such as long periods and weak chaos."""
    strength = np.digitize(found.exponent, [0.02, 0.05, 0.1, 0.2, 0.5])
    kinds = np.where(found.chaotic, 6 + strength, np.digitize(found.period, [1, 3, 5, 9, 20]))
    chances = np.bincount(kinds)[kinds] ** -0.5
    regimes = found.chaotic.astype(int)
    chances /= np.bincount(regimes, chances)[regimes] ** 0.7
    return np.asarray(chances / chances.sum(), np.float64)


def _orbits(found: Survey, rows: Integers, random: Generator) -> Batch:
    length = _length(random)
    least, most = found.family.strides
    stride = int(random.integers(least, most + 1))
    if stride == 1 and random.random() < 0.08:
        levels = np.exp(random.uniform(np.log(1e-3), np.log(0.05), len(rows)))
        states = found.kicked(rows, length, levels, random)
    else:
        states = found.states(rows, length, stride, settled=random.random() > 0.1)
    bounded = (abs(states) < 1e9).all((1, 2))
    chaotic = found.chaotic[rows][bounded]
    series = [
        measured(observed(orbit, random), random, 0.5 if is_chaotic else 1.2)
        for orbit, is_chaotic in zip(states[bounded], chaotic, strict=True)
    ]
    return Batch(np.reshape(series, (-1, length)), np.where(chaotic, CHAOTIC, REGULAR))
