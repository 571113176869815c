"""What a fitted map does in the long run, and how sure that is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from iterata import _core
from iterata.dynamics.job import Job
from iterata.dynamics.regimes import Regime, classify
from iterata.fitting.intervals import central

if TYPE_CHECKING:
    from iterata.arguments import Floats, Integers
    from iterata.execution import Backend, Progress
    from iterata.map import Map


@dataclass(frozen=True)
class Dynamics:
    """The behaviour of the fitted map with no noise, and its spread over the bootstrap."""

    regime: Regime
    period: int
    """0 if there is none."""
    exponent: float
    """The largest Lyapunov exponent; NaN if the orbit escapes or underflows to zero."""
    exponent_interval: tuple[float, float]
    """Over the refits whose orbits do not escape."""
    shares: dict[Regime, float]
    """Of the refits, the commonest first."""

    @classmethod
    def of(cls, regimes: Integers, periods: Integers, exponents: Floats, level: float) -> Dynamics:
        """From the arrays of `survey`."""
        low, high = central(exponents[1:], level)
        counts = np.bincount(regimes[1:])
        commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        shares = {Regime(i): float(counts[i] / counts.sum()) for i in commonest.tolist()}
        return cls(
            Regime(regimes[0]),
            int(periods[0]),
            float(exponents[0]),
            (float(low), float(high)),
            shares,
        )

    def __str__(self) -> str:
        text = self.regime.name.lower() + (f", period {self.period}" if self.period else "")
        if not np.isnan(self.exponent):
            text += f", largest exponent {self.exponent:.3g}"
            if not np.isnan(self.exponent_interval[0]):
                text += " ({:.3g} to {:.3g})".format(*self.exponent_interval)
        shares = [f"{share:.1%} {regime.name.lower()}" for regime, share in self.shares.items()]
        return text + (f"; refits: {', '.join(shares)}" if shares else "")


def survey(
    map: Map,
    names: Sequence[str],
    samples: Floats,
    states: Floats,
    *,
    threads: int | None = None,
    progress: Progress = None,
    backend: Backend = "auto",
) -> tuple[Integers, Integers, Floats]:
    """The regime, period and largest exponent of the map itself, and then of each sample."""
    at = {name: np.append(map.params[name], samples[:, i]) for i, name in enumerate(names)}
    map = map.with_x0(_most_central(states))
    # A callback takes a thousand times as long over a step.
    budget, steps = (262_144, 20_000) if map.equations else (32_768, 2000)
    chart = classify(map, at=at, steps=budget, threads=threads, progress=progress, backend=backend)
    spectrum = Job(map, None, at, None, 1000, steps, False).run(
        _core.lyapunov, 1, threads=threads, progress=progress, backend=backend
    )
    # A population that underflows to zero shows the exponent of the origin, not of its orbit.
    largest = np.where(spectrum["trapped"], np.nan, spectrum["exponents"][:, 0])
    on_cycle = chart.regime == Regime.PERIODIC
    return (
        chart.regime,
        chart.period,
        np.where(on_cycle, chart.exponents[:, 0], largest),
    )


def _most_central(states: Floats) -> Floats:
    """Noise can put a state at the edge of the data outside the attractor's basin."""
    states = states[np.isfinite(states).all(axis=1)]
    offsets = abs(states - states.mean(axis=0))
    reach = offsets.max(axis=0)
    return np.asarray(states[(offsets / np.where(reach > 0, reach, 1)).sum(axis=1).argmin()])
