"""The fixed points: where they are, their stability, and their bifurcations."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from iterata import Continuation, Cycle, Map, cycles, fixed_points, follow
from iterata.dynamics.result import numbers
from iterata.plot.palette import GUIDE, LINES
from iterata.studies.hpm.model import MAPS, NEGLIGIBLE, STARTS, at, fates_of, share_at_origin
from iterata.studies.report import Finding, Report

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIGURES = ("multipliers",)
_EXAMPLE = (5, 4)
_KINDS = {(5, 4): "sink", (1.1, 1.3): "source", (1, 1): "saddle", (1.5, 1.5): "sink"}
_REACH = 1000
# E1 has positive populations above s1 = 1 and s1 = 2, where it comes in from infinity.
_RANGES = {"hpm": (1.05, 20), "hpm_delta": (2.05, 20)}


def equilibria(map: Map) -> tuple[Cycle, Cycle | None]:
    """The origin, and E1 if there is one."""
    found = fixed_points(map, dict.fromkeys(map.variables, (-_REACH, _REACH)))
    origin, *others = sorted(found, key=lambda cycle: np.abs(cycle.points).max())
    return origin, others[0] if others else None


def coexistence(map: Map) -> Cycle:
    _, point = equilibria(map)
    if point is None:
        raise ValueError(f"{map.name} has no fixed point but the origin at {map.params}")
    return point


def follow_coexistence(map: Map) -> Continuation:
    return follow(map, "s1", _RANGES[map.name], coexistence(map), max_period=1)


def add_to(report: Report) -> None:
    maps = [at(map, *_EXAMPLE) for map in MAPS]
    for words, test in (
        ("E1 has P = tan(2/s1) and H = s1 P/(s2 (s1 − 1))", _position),
        ("E1 has the eigenvalues tan(2/s1) and 2 s1 tan(2/s1)/(s2 (s1 − 2))", _eigenvalues),
        ("Both eigenvalues of the origin are −1", _origin_eigenvalues),
        ("The origin is asymptotically stable", _origin_stable),
        ("The origin attracts every start", _origin_attracts_all),
    ):
        report.claim(words, [test(map) for map in maps])
    for (s1, s2), kind in _KINDS.items():
        findings = [_kind(at(map, s1, s2), kind) for map in MAPS]
        report.claim(f"E1 is a {kind} at s1 = {s1}, s2 = {s2}", findings)
    followed = [follow_coexistence(map) for map in maps]
    report.claim("A fixed point has a Neimark-Sacker bifurcation", map(_neimark_sacker, followed))

    report.section(
        "Fixed points",
        f"Fixed points are sought with H and P within ±{_REACH}. "
        f"Claims that name no parameters are tested at s1 = {_EXAMPLE[0]}, s2 = {_EXAMPLE[1]}, and "
        f"shares are of {STARTS}. At s1 = s2 = 1.5 the paper calls E1 globally stable, for which "
        "it must at least be a sink. A fixed point of a map attracts if its multipliers are inside "
        "the unit circle; the paper asks that they be negative, which is the test for a flow.",
    )
    caption = (
        "The real parts of the multipliers of E1, where its populations are positive. "
        "A sink needs both in the grey band."
    )
    with report.figure("multipliers", caption, 1, len(MAPS)) as axes:
        for ax, continuation in zip(axes.flat, followed, strict=True):
            _draw_multipliers(ax, continuation)


def _position(map: Map) -> Finding:
    s1, s2 = map.params["s1"], map.params["s2"]
    printed = np.array([s1 / (s2 * (s1 - 1)), 1]) * math.tan(2 / s1)
    (point,) = coexistence(map).points
    return Finding(
        np.allclose(printed, point),
        f"E1 is ({numbers(point)}), and the formula gives ({numbers(printed)})",
    )


def _eigenvalues(map: Map) -> Finding:
    s1, s2 = map.params["s1"], map.params["s2"]
    printed = np.array([2 * s1 / (s2 * (s1 - 2)), 1]) * math.tan(2 / s1)
    point = coexistence(map)
    mistaken = ", the coordinates of E1" if np.allclose(printed, point.points) else ""
    return Finding(
        np.allclose(np.sort(printed), np.sort(point.multipliers)),
        f"They are {numbers(point.multipliers)}; the formulas give {numbers(printed)}{mistaken}",
    )


def _origin_eigenvalues(map: Map) -> Finding:
    multipliers = equilibria(map)[0].multipliers
    return Finding(np.allclose(multipliers, -1), f"They are {numbers(multipliers)}")


def _origin_stable(map: Map) -> Finding:
    # Multipliers on the unit circle decide nothing, but cycles that crowd the origin do.
    near = cycles(map, 2, dict.fromkeys(map.variables, (-0.01, 0.01)))
    if any(cycle.continuum for cycle in near):
        return Finding(False, "A continuum of 2-cycles runs through it")
    origin, _ = equilibria(map)
    return Finding(origin.stable, f"It is a {origin.kind}")


def _origin_attracts_all(map: Map) -> Finding:
    fates = fates_of(map)
    return Finding(share_at_origin(fates) == 1, fates.summary())


def _kind(map: Map, claimed: str) -> Finding:
    _, point = equilibria(map)
    if point is None:
        return Finding(False, "There is no E1")
    return Finding(
        point.kind == claimed,
        f"A {point.kind} at ({numbers(point.points[0])}), multipliers {numbers(point.multipliers)}",
    )


def _neimark_sacker(followed: Continuation) -> Finding:
    multipliers = np.concatenate([branch.multipliers for branch in followed.branches])
    real = "real" if np.abs(multipliers.imag).max() < NEGLIGIBLE else "sometimes complex"
    events = [f"a {event.kind} at s1 = {event.value:.8g}" for event in followed.events]
    low, high = followed.range
    return Finding(
        any(event.kind == "neimark_sacker" for event in followed.events),
        f"For s1 from {low:g} to {high:g}, E1 has {' and '.join(events) or 'no bifurcation'}. Its "
        f"multipliers are {real}, and one is at least {multipliers.real.max(axis=1).min():.4g}",
    )


def _draw_multipliers(ax: Axes, followed: Continuation) -> None:
    ax.axhspan(-1, 1, color=GUIDE, alpha=0.2, linewidth=0)
    for branch in followed.branches:
        ax.plot(branch.values, np.sort(branch.multipliers.real), color=LINES[0])
    for event in followed.events:
        place = event.value, math.cos(event.angle)
        ax.plot(*place, "o", color=LINES[1])
        ax.annotate(event.kind, place, (6, -12), textcoords="offset points")
    ax.set(title=followed.map.name, xlabel="s1", ylabel="multiplier", xlim=(0, 20), ylim=(-6, 3))
