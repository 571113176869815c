"""Forms of a series that do not depend on its units. Each function takes a row for each series."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from iterata.arguments import Floats

SHORTEST = 100
LONGEST = 1024
"""Points that the network sees at once."""


@cache
def _fixed_noise() -> Floats:
    # NumPy never changes the stream of this older generator.
    return np.random.RandomState(0).uniform(-1, 1, (2, LONGEST))


def standardised(x: Floats) -> Floats:
    """Mean 0 and variance 1, without overflow. A constant row gives zeros."""
    x = np.ldexp(x, -np.frexp(abs(x).max(-1, keepdims=True))[1])
    x = x - x[..., :1]
    x -= x.mean(-1, keepdims=True)
    scaled: Floats = x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-300)
    return scaled


def canonical(x: Floats) -> Floats:
    """The same for a*x + b as for x, whatever the sign of a.

    A faint fixed dither breaks ties, which rounding would otherwise break in a way that depends on
    the units.
    """
    z = standardised(x)
    dither = 1e-5 * _fixed_noise()[0, : x.shape[1]]
    leaning = ((z * z + dither) * z).sum(1, keepdims=True)
    return np.where(leaning < 0, -z, z) + dither


def ranked(x: Floats) -> Floats:
    """Ranks with variance 1, which no monotonic distortion and no outlier changes."""
    return _in_order_of(x, np.linspace(-(3**0.5), 3**0.5, x.shape[1]))


def surrogate(ranks: Floats) -> Floats:
    """Noise with the same values and nearly the same spectrum."""
    spectrum = np.fft.rfft(ranks)
    turns = np.exp(1j * np.pi * _fixed_noise()[1, : spectrum.shape[1]])
    return ranked(np.fft.irfft(spectrum * turns, ranks.shape[1]))


def _in_order_of(x: Floats, values: Floats) -> Floats:
    placed = np.empty_like(x)
    np.put_along_axis(placed, x.argsort(1), values[None], 1)
    return placed
