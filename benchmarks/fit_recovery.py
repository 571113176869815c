"""How often `fit` recovers known parameters, and how often its intervals cover them.

    python benchmarks/fit_recovery.py [--seeds FIRST COUNT] [--loss NAME] [CASE ...]

The series come from plain Python loops, so they owe nothing to iterata.
"""

import argparse
import math
import time
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import iterata as it

TRANSIENT = 100
TOLERANCE = 0.02


def ricker(state, r, K=1.0):
    return [state[0] * math.exp(r * (1 - state[0] / K))]


def henon(state, a, b):
    return [1 - a * state[0] ** 2 + state[1], b * state[0]]


@dataclass(frozen=True)
class Case:
    step: Callable
    truth: dict
    observation: float = 0.02
    """Additive, as a share of each variable's standard deviation."""
    log_observation: float = 0
    log_process: float = 0
    rows: int = 200
    hidden: bool = False
    gaps: float = 0
    counted: bool = False
    """Whether each value is replaced by a Poisson count with that mean."""
    blunder: Callable | None = None
    """What becomes of one value."""

    @property
    def map(self):
        return it.Map(getattr(it.maps, self.step.__name__).equations, self.fixed)

    @property
    def fixed(self):
        return {"K": 1} if self.step is ricker and "K" not in self.truth else {}

    def series(self, random):
        state = random.uniform(0.05, 0.3, self.map.dimension)
        rows = []
        for _ in range(TRANSIENT + self.rows):
            state = np.array(self.step(state, **self.truth))
            state *= math.exp(self.log_process * random.normal())
            rows.append(state)
        data = np.array(rows[TRANSIENT:])
        data += self.observation * data.std(axis=0) * random.normal(size=data.shape)
        data *= np.exp(self.log_observation * random.normal(size=data.shape))
        if self.counted:
            data = random.poisson(data).astype(float)
        if self.blunder:
            row = random.integers(self.rows)
            data[row, 0] = self.blunder(data[row, 0])
        data[random.uniform(size=self.rows) < self.gaps] = np.nan
        return data[:, 0] if self.hidden else data


BOUNDS = {"r": (0, 5), "K": (0.1, 10), "a": (0, 2), "b": (-1, 1)}
CLASSIC = {"a": 1.4, "b": 0.3}
CASES = {
    "ricker_3": Case(ricker, {"r": 3.0}),
    "ricker_3.8": Case(ricker, {"r": 3.8}),
    "ricker_3.8_K": Case(ricker, {"r": 3.8, "K": 1.0}),
    "henon": Case(henon, CLASSIC),
    "henon_x_only": Case(henon, CLASSIC, hidden=True),
    "henon_gaps": Case(henon, CLASSIC, gaps=0.2),
    "henon_noisy": Case(henon, CLASSIC, observation=0.1),
    "ricker_3.8_noisy": Case(ricker, {"r": 3.8}, observation=0.07),
    "ricker_3.8_log": Case(ricker, {"r": 3.8}, observation=0, log_observation=0.1),
    "ricker_cycle": Case(ricker, {"r": 2.3, "K": 1.0}, observation=0.1),
    "ricker_short": Case(ricker, {"r": 2.6, "K": 1.0}, observation=0, log_process=0.1, rows=25),
    "ricker_process": Case(ricker, {"r": 2.6, "K": 1.0}, observation=0, log_process=0.1),
    "ricker_both": Case(
        ricker, {"r": 2.6, "K": 1.0}, observation=0, log_process=0.1, log_observation=0.1
    ),
    "counts_20": Case(ricker, {"r": 3.3, "K": 20}, observation=0, counted=True),
    "counts_200": Case(ricker, {"r": 3.3, "K": 200}, observation=0, counted=True),
    "counts_process": Case(
        ricker, {"r": 3.8, "K": 38}, observation=0, log_process=0.3, counted=True
    ),
    "counts_clumped": Case(
        ricker, {"r": 3.3, "K": 20}, observation=0, log_observation=0.3, counted=True
    ),
    "ricker_slip": Case(ricker, {"r": 3.8}, blunder=lambda x: 10 * x),
    "henon_slip": Case(henon, CLASSIC, blunder=lambda x: x / 10),
    "henon_code": Case(henon, CLASSIC, blunder=lambda x: -999),
    "short_slip": Case(
        ricker,
        {"r": 2.6, "K": 1.0},
        observation=0,
        log_process=0.1,
        rows=25,
        blunder=lambda x: 10 * x,
    ),
}


def study(name, seeds, loss):
    case = CASES[name]
    map, free = case.map, {key: BOUNDS[key] for key in case.truth}
    if case.counted:
        free["K"] = (1, 1000)
    truth = np.array(list(case.truth.values()))
    settled = map.with_params(case.truth).with_x0([0.1] * map.dimension)
    exponent = it.lyapunov(settled, steps=10**7).exponents[0]
    errors, covered, screened, seconds, losses = [], [], [], [], Counter()
    for seed in seeds:
        data = case.series(np.random.default_rng(seed))
        began = time.perf_counter()
        fit = it.fit(map, data, free, loss=loss, seed=seed, threads=1, progress=False)
        seconds.append(time.perf_counter() - began)
        errors.append(abs(fit.estimates / truth - 1).max())
        low, high = np.vstack([fit.limits, fit.exponent_interval]).T
        covered.append((low <= [*truth, exponent]) & (high >= [*truth, exponent]))
        screened.append(fit.outliers.any())
        losses[f"{fit.loss} {fit.noise}"] += 1
    coverage = zip([*free, "exponent"], np.mean(covered, axis=0), strict=True)
    cells = [
        name,
        f"{np.mean(np.array(errors) <= TOLERANCE):.1%}",
        f"{np.median(errors):.3%}",
        ", ".join(f"{key} {share:.1%}" for key, share in coverage),
        f"{np.mean(screened):.1%}",
        ", ".join(f"{key} {count}" for key, count in losses.most_common()),
        f"{np.median(seconds):.2f}",
    ]
    print("| " + " | ".join(cells) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--seeds", nargs=2, type=int, default=(10_000, 300))
    parser.add_argument("--loss", default="auto")
    options = parser.parse_args()
    if unknown := set(options.cases) - CASES.keys():
        parser.error(f"there is no case {min(unknown)!r}; there are {', '.join(CASES)}")
    first, count = options.seeds
    warnings.simplefilter("ignore", it.FitWarning)
    print(
        "| case | within 2% | median error | coverage | with outliers | losses chosen | seconds |"
    )
    print("|---" * 7 + "|")
    for name in options.cases or CASES:
        study(name, range(first, first + count), options.loss)


if __name__ == "__main__":
    main()
