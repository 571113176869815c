"""How often `classify_series` is right on systems that it has not seen.

    python benchmarks/series_accuracy.py [accuracy] [peers] [limits] [--development]

`peers` needs nolds. Noise is Gaussian, and a share of the series' standard deviation.
"""

import argparse
import time
import warnings
from functools import cache

import numpy as np
from series_cases import FAMILIES, FLOWS, PROCESSES, mixer

import iterata as it
from iterata.learn.series.training.families import DEVELOPMENT
from iterata.learn.series.training.orbits import survey

LABELS = ("regular", "chaotic", "noise")
random = np.random.default_rng(2)
surveys = {}


def draw(families, count, make):
    """Up to `count` regular and as many chaotic series of each family's first variable."""
    series, labels, exponents, names = [], [], [], []
    for family in families:
        if family.name not in surveys:
            surveys[family.name] = survey(family, 1500, np.random.default_rng(1))
        found = surveys[family.name]
        for label in (0, 1):
            rows = np.flatnonzero(found.chaotic == label)[:count]
            if not rows.size:
                continue
            for x, row in zip(make(found, rows)[..., 0], rows, strict=True):
                if (abs(x) < 1e9).all():
                    series.append(x)
                    labels.append(label)
                    exponents.append(found.exponent[row])
                    names.append(family.name)
    return series, np.array(labels), np.array(exponents), np.array(names)


def orbits(families, count, length=500, **options):
    return draw(families, count, lambda found, rows: found.states(rows, length, **options))


def noises(count, length=500):
    return [process(random, length) for process in PROCESSES.values() for _ in range(count)]


def noisy(series, level=0.01):
    return [x + level * x.std() * random.normal(size=len(x)) for x in series]


def probabilities(series):
    return np.array([[*it.learn.classify_series(x).probabilities.values()] for x in series])


def recalls(said, labels):
    return [np.mean(said[labels == label] == label) for label in np.unique(labels)]


def row(title, series, labels):
    shares = probabilities(series)
    said = shares.argmax(1)
    cells = [f"{LABELS[k]} {np.mean(said[labels == k] == k):6.1%}" for k in np.unique(labels)]
    hidden = np.mean(said[labels == 1] == 2) if (labels == 1).any() else 0
    print(f"{title:32}", *cells, f"(chaos called noise {hidden:.0%})", sep="  ", flush=True)
    return shares


def with_noises(series, labels, count):
    extra = noises(count, len(series[0]))
    return [*series, *extra], np.r_[labels, [2] * len(extra)]


def calibration(shares, labels):
    """With the three labels weighted equally."""
    weights = 1 / (3 * np.bincount(labels)[labels])
    confidence, right = shares.max(1), shares.argmax(1) == labels
    bins, error = np.digitize(confidence, [0.6, 0.8, 0.9, 0.97]), 0
    for inside in (bins == index for index in np.unique(bins)):
        stated, found = (
            np.average(v[inside], weights=weights[inside]) for v in (confidence, right)
        )
        error += weights[inside].sum() * abs(stated - found)
        print(f"  stated {stated:.3f}, right {found:.3f}, {inside.sum()} series")
    print(f"  expected calibration error {error:.3f}")


@cache
def target_set(development):
    series, *rest = orbits(DEVELOPMENT if development else FAMILIES, 60)
    return noisy(series), *rest


def accuracy(development):
    series, labels, exponents, names = target_set(development)
    series = [*series, *noisy(noises(60))]
    start = time.process_time()
    shares = probabilities(series)
    print(f"500 points, 1% noise; {1e3 * (time.process_time() - start) / len(series):.1f} ms each")
    labels = np.r_[labels, [2] * 60 * len(PROCESSES)]
    names = np.r_[names, np.repeat(list(PROCESSES), 60)]
    said = shares.argmax(1)
    for name in dict.fromkeys(names):
        own = names == name
        counts = [
            f"{LABELS[k]} {(said[own & (labels == k)] == k).sum()}/{(own & (labels == k)).sum()}"
            for k in np.unique(labels[own])
        ]
        print(f"  {name:24}", *counts, sep="  ")
    found = recalls(said, labels)
    print(f"  counts {np.bincount(labels)}, recalls {np.round(found, 4)}")
    print(f"  balanced accuracy {np.mean(found):.1%}; on the maps alone {np.mean(found[:2]):.1%}")
    for low, high in ((0, 0.02), (0.02, 0.05), (0.05, 0.1), (0.1, np.inf)):
        rows = np.flatnonzero(
            (labels[: len(exponents)] == 1) & (low < exponents) & (exponents <= high)
        )
        print(f"  exponent {low} to {high}: {np.mean(said[rows] == 1):.1%} of {len(rows)}")
    calibration(shares, labels)


def zero_one(x, damping):
    """Gottwald and Melbourne's (2009) correlation form, with their term that damps weak noise."""
    x = (x - x.mean()) / x.std()
    n, lags = len(x), np.arange(1, len(x) // 10 + 1)
    angles = np.linspace(np.pi / 5, 4 * np.pi / 5, 100)[:, None] + 1e-3
    path = (x * np.exp(1j * angles * np.arange(n))).cumsum(1)
    ends = (abs(path) ** 2).cumsum(1)
    overlaps = np.fft.ifft(abs(np.fft.fft(path, 2 * n)) ** 2).real[:, lags]
    squares = (ends[:, -1:] - ends[:, lags - 1] + ends[:, n - 1 - lags] - 2 * overlaps) / (n - lags)
    return [
        np.median(np.corrcoef(lags, squares + size * np.sin(2**0.5 * lags))[0, 1:])
        for size in damping
    ]


def best_threshold(scores, labels):
    """The highest balanced accuracy of any threshold, chosen on these same series."""
    order = np.argsort(np.nan_to_num(scores, nan=-np.inf))
    regular, chaotic = (np.cumsum(labels[order] == k) / np.sum(labels == k) for k in (0, 1))
    return np.max(regular + 1 - chaotic) / 2


def peers(development):
    import nolds

    series, labels, *_ = target_set(development)
    said = probabilities(series).argmax(1)
    ours, either = (np.mean(recalls(each, labels)) for each in (said, np.minimum(said, 1)))
    print(f"Regular against chaotic. Ours: {ours:.1%}, or {either:.1%} if noise counts as chaotic")
    damping = (0, 0.03, 0.1, 0.3, 1, 3)
    tests = np.transpose([zero_one(x, damping) for x in series])
    scores = {f"0-1 test, damping {size}": k for size, k in zip(damping, tests, strict=True)}
    settings = [
        {"emb_dim": m, "lag": 1, "min_tsep": 10, "trajectory_len": n}
        for m, n in ((1, 6), (2, 8), (3, 12), (4, 20), (10, 20), (10, 50))
    ]
    for options in ({}, *settings):
        with warnings.catch_warnings(action="ignore"):
            found = [nolds.lyap_r(x, fit="poly", **options) for x in series]
        scores[f"Rosenstein, {options or 'defaults'}"] = found
    for name, score in scores.items():
        theirs = best_threshold(score, labels)
        print(f"  {name:82} {theirs:.1%}; our errors are {(1 - ours) / (1 - theirs):.2f} of its")


def limits(development):
    families = DEVELOPMENT if development else FAMILIES
    pooled = []
    for length, level in (
        *((length, 0.01) for length in (100, 200, 1000, 4000)),
        *((500, level) for level in (0, 0.05, 0.1, 0.2, 0.5, 1)),
    ):
        series, labels = with_noises(*orbits(families, 15, length)[:2], 20)
        pooled.append(
            (row(f"{length} points, {level:.0%} noise", noisy(series, level), labels), labels)
        )
    print("Calibration over those rows, but for the last:")
    calibration(*map(np.concatenate, zip(*pooled[:-1], strict=True)))
    for level in (0.001, 0.01, 0.05):
        series, labels, *_ = draw(
            families,
            15,
            lambda found, rows, level=level: found.kicked(
                rows, 500, np.full(len(rows), level), random
            ),
        )
        row(f"dynamical noise {level:.1%}", noisy(series), labels)
    series, labels, *_ = orbits(families, 15, settled=False)
    row("with the transient", noisy(series), labels)
    series, labels, *_ = orbits(families, 15)
    row("ten levels", [np.floor(9.99 * (x - x.min()) / np.ptp(x)) for x in noisy(series)], labels)
    for length, stride in ((500, 1), (500, 4), (500, 16), (500, 64), (10_000, 1)):
        series, labels, *_ = orbits(FLOWS, 30, length, stride=stride)
        row(f"flows, {length} points, stride {stride}", noisy(series), labels)
    for dimension in (2, 3, 4, 6, 10):
        series, labels, *_ = orbits([mixer(dimension)], 50)
        row(f"mixer of {dimension}", noisy(series), labels)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["accuracy", "peers", "limits"])
    parser.add_argument("--development", action="store_true", help="the families used in tuning")
    arguments = parser.parse_args()
    for part in arguments.parts:
        {"accuracy": accuracy, "peers": peers, "limits": limits}[part](arguments.development)
