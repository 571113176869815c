"""Sweeps that must come out the same in tiles, and callbacks that other processes can import."""

import dataclasses
import os
import warnings
from concurrent.futures import Executor, Future

import numpy as np

import iterata as it

HENON = it.maps.henon
PLANE = {"b": np.linspace(-0.5, 0.5, 23), "a": np.linspace(0, 2, 41)}
ROWS = {"a": np.linspace(0.9, 1.6, 37), "b": np.array([[0.3], [0.1], [-0.2]])}


def skew_tent(x, *, right=-1.8):
    return 1 + 0.5 * x if x < 0 else 1 + right * x


def logistic(u, p):
    return p[0] * u * (1 - u)


def fussy(u, p):
    if p[0] > 3.9:
        raise ZeroDivisionError("r is too large")
    if p[0] > 3.6:
        warnings.warn("r is large", UserWarning, stacklevel=1)
    return logistic(u, p)


def placebound(u, p):
    return logistic(u, p) * float(os.environ.get("SCALE", 1))


def opaque(function):
    return it.Map.from_callback(function, [0.3], {"r": 3.5})


def rates(count, highest=4):
    return {"r": np.linspace(2.5, highest, count)}


JOBS = {
    "orbit": lambda **how: it.orbit(HENON, over=PLANE, steps=20, **how),
    "one point": lambda **how: it.lyapunov(HENON, steps=500, **how),
    "three axes": lambda **how: it.orbit(
        HENON, over={"x": [0, 0.1, 0.2], "b": np.linspace(0, 0.3, 7), "a": PLANE["a"]}, **how
    ),
    "lyapunov": lambda **how: it.lyapunov(
        it.maps.ikeda, over={"u": np.linspace(0.5, 1, 300)}, steps=300, **how
    ),
    "classify": lambda **how: it.classify(HENON, over=PLANE, steps=2000, **how),
    "carry": lambda **how: it.classify(HENON, over=PLANE, steps=2000, carry=True, **how),
    "at": lambda **how: it.lyapunov(HENON, at=ROWS, steps=300, count=1, **how),
    "carry at": lambda **how: it.bifurcation(HENON, at=ROWS, steps=9, carry=True, **how),
    "limits": lambda **how: it.bifurcation(HENON, PLANE, bins=7, limits=(-1, 1), **how),
    "bins": lambda **how: it.bifurcation(HENON, PLANE, bins=7, variable="log(x)", **how),
    "bins, carried": lambda **how: it.bifurcation(HENON, PLANE, bins=7, carry=True, **how),
    "bins of fixed points": lambda **how: it.bifurcation(
        it.maps.logistic, {"r": [2.0, 2.5, 7.0]}, bins=3, **how
    ),
    "bins of one value": lambda **how: it.bifurcation(HENON, PLANE, bins=3, variable="2", **how),
    "bins of nothing": lambda **how: it.bifurcation(HENON, {"a": [8, 9]}, bins=3, **how),
    "traced": lambda **how: it.lyapunov(
        it.Map(skew_tent, x0=0.1), over={"right": np.linspace(-2, 0, 99)}, steps=99, **how
    ),
    "callback": lambda **how: it.lyapunov(
        opaque(logistic), over=rates(9), transient=5, steps=32, **how
    ),
}


def assert_same(result, expected):
    """Bit for bit, so NaN equals NaN and 0 is not -0."""
    assert repr(result) == repr(expected)
    assert result.settings == expected.settings
    for field in dataclasses.fields(expected):
        one, other = getattr(result, field.name), getattr(expected, field.name)
        if isinstance(other, np.ndarray):
            assert (one.dtype, one.shape) == (other.dtype, other.shape), field.name
            assert one.tobytes() == other.tobytes(), field.name


class Inline(Executor):
    """Computes each tile as it is submitted, and notes its points. It fails after `most` tiles."""

    num_workers = 2

    def __init__(self, most=None):
        self.tiles, self.most = [], most

    def submit(self, function, work, tile):
        future = Future()
        if len(self.tiles) == self.most:
            future.set_exception(ConnectionError("the link is down"))
        else:
            self.tiles.append(tile.points)
            future.set_result(function(work, tile))
        return future

    @property
    def points(self):
        return [point for tile in self.tiles for point in tile]
