"""The benchmark maps: as iterata takes them, and with hand-written Jacobians for the peers.

Every sweep stays bounded, so that nobody gains by stopping early.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import iterata as it


@dataclass(frozen=True)
class Case:
    name: str
    definition: str | Callable
    x0: tuple
    a: tuple
    b: tuple
    formulas: Callable
    """Given an array module and a `where`, makes f(u, a, b) -> (next state, Jacobian) on tuples."""

    def map(self):
        return it.Map(self.definition, x0=self.x0)

    def over(self, side):
        return {"a": np.linspace(*self.a, side), "b": np.linspace(*self.b, side)}

    def points(self, side):
        return tuple(grid.ravel() for grid in np.meshgrid(*self.over(side).values(), indexing="ij"))


def logistic(xp, where):
    def f(u, a, b):
        x = u[0]
        return (a * x * (b - x),), ((a * (b - 2 * x),),)

    return f


def henon(xp, where):
    def f(u, a, b):
        x, y = u[0], u[1]
        return (1 - a * (x * x) + y, b * x), ((-2 * a * x, 1.0), (b, 0.0))

    return f


def ikeda(xp, where):
    def f(u, a, b):
        x, y = u[0], u[1]
        inverse = 1 / (1 + x * x + y * y)
        t = b - 6 * inverse
        c, s = xp.cos(t), xp.sin(t)
        p, q = a * (x * c - y * s), a * (x * s + y * c)
        tx, ty = 12 * x * inverse * inverse, 12 * y * inverse * inverse
        return (1 + p, q), ((a * c - q * tx, -a * s - q * ty), (a * s + p * tx, a * c + p * ty))

    return f


def hpm_delta(xp, where):
    def f(u, a, b):
        h, p = u[0], u[1]
        t, slope = xp.arctan(p), h / (1 + p * p)
        following = (a * h * t - h, b * h * (1 - t) - p)
        return following, ((a * t - 1, a * slope), (b * (1 - t), -b * slope - 1))

    return f


def normal_form(xp, where):
    def f(u, a, b):
        x, y, z = u[0], u[1], u[2]
        t, s, d = where(x <= 0, -0.5, 0.8), where(x <= 0, 0.95, -0.6), where(x <= 0, 0.2, a)
        return (t * x + y + b, -s * x + z, d * x), ((t, 1.0, 0.0), (-s, 0.0, 1.0), (d, 0.0, 0.0))

    return f


def normal_form_function(x, y, z, *, a, b):
    if x <= 0:
        return -0.5 * x + y + b, -0.95 * x + z, 0.2 * x
    return 0.8 * x + y + b, 0.6 * x + z, a * x


def lattice(xp, where, sites=10):
    # Written out, since numba cannot build tuples in a loop.
    def entry(i, j):
        return (
            f"(1 - b)*g{j}"
            if i == j
            else f"b/2*g{j}"
            if (i - j) % sites in (1, sites - 1)
            else "0.0"
        )

    ring = range(sites)
    lines = [f"f{i} = a*u[{i}]*(1 - u[{i}]); g{i} = a*(1 - 2*u[{i}])" for i in ring]
    state = ", ".join(f"(1 - b)*f{i} + b/2*(f{(i - 1) % sites} + f{(i + 1) % sites})" for i in ring)
    rows = ", ".join("(" + ", ".join(entry(i, j) for j in ring) + ")" for i in ring)
    scope = {}
    exec("def f(u, a, b):\n " + "\n ".join([*lines, f"return ({state}), ({rows})"]), scope)
    return scope["f"]


def mira(xp, where):
    def f(u, a, b):
        x, y = u[0], u[1]
        first = 1 / (1 + x * x)
        new = b * y + a * x + 2 * (1 - a) * x * x * first
        second = 1 / (1 + new * new)
        slope = a + 4 * (1 - a) * x * first * first
        next_slope = a + 4 * (1 - a) * new * second * second
        following = (new, a * new + 2 * (1 - a) * new * new * second - x)
        return following, ((slope, b), (next_slope * slope - 1, next_slope * b))

    return f


def froeschle(xp, where):
    def f(u, a, b):
        x, y, p, q = u[0], u[1], u[2], u[3]
        link, stiffness = b * xp.sin(x + y), b * xp.cos(x + y)
        p, q = p + a * xp.sin(x) + link, q + a * xp.sin(y) + link
        kx, ky = a * xp.cos(x) + stiffness, a * xp.cos(y) + stiffness
        return ((x + p) % (2 * np.pi), (y + q) % (2 * np.pi), p, q), (
            (1 + kx, stiffness, 1.0, 0.0),
            (stiffness, 1 + ky, 0.0, 1.0),
            (kx, stiffness, 1.0, 0.0),
            (stiffness, ky, 0.0, 1.0),
        )

    return f


_RING = it.maps.logistic_lattice(10)

CASES = [
    Case("logistic", "x' = a*x*(b - x)", (0.3,), (2.8, 4), (0.9, 1.0), logistic),
    Case("henon", "x' = 1 - a*x^2 + y; y' = b*x", (0.1, 0.1), (0.2, 1.4), (0.05, 0.3), henon),
    Case(
        "ikeda",
        "t = b - 6/(1 + x^2 + y^2); x' = 1 + a*(x*cos(t) - y*sin(t)); y' = a*(x*sin(t) + y*cos(t))",
        (0.1, 0.1),
        (0.5, 0.9),
        (0.3, 0.5),
        ikeda,
    ),
    Case(
        "hpm_delta",
        "H' = a*H*atan(P) - H; P' = b*H*(1 - atan(P)) - P",
        (0.3, 0.1),
        (4.2, 4.42),
        (0.99, 1.01),
        hpm_delta,
    ),
    Case("nf3", normal_form_function, (0.1, 0.1, 0.1), (-1.05, -0.85), (0.05, 0.2), normal_form),
    Case(
        "lattice10",
        _RING.equations.replace("r*u", "a*u").replace("eps", "b"),
        _RING.x0,
        (3.6, 4),
        (0.02, 0.4),
        lattice,
    ),
    # These two were not used in tuning.
    Case(
        "mira",
        "G(u) = a*u + 2*(1 - a)*u^2/(1 + u^2); x' = b*y + G(x); y' = G(x') - x",
        (4.0, 0.0),
        (-0.5, 0.4),
        (0.9, 1.0),
        mira,
    ),
    Case(
        "froeschle",
        "x' = mod(x + p', 2*pi); y' = mod(y + q', 2*pi); c = b*sin(x + y)\n"
        "p' = p + a*sin(x) + c; q' = q + a*sin(y) + c",
        (1.0, 2.0, 0.3, 0.1),
        (0.5, 3),
        (0.05, 0.5),
        froeschle,
    ),
]
