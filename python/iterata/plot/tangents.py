"""Plots of the indicators that come from tangent vectors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize

from iterata.arguments import whole
from iterata.indicators import Alignment, CovariantVectors, FiniteTimeExponents, LyapunovHistory
from iterata.plot import palette
from iterata.plot.dispatch import checked_limits, drawing, variable_indices
from iterata.plot.fields import exponent_range, zero_line
from iterata.plot.figures import Math, colour_bar, exponent_symbol, label, legend, titled_axes
from iterata.plot.indicators import (
    FEW_CURVES,
    draw_curves,
    draw_field,
    draw_point_curves,
    kind_of,
    lasting_colour,
    whole_range,
)
from iterata.plot.ranges import extent, padded

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Floats, Integers
    from iterata.dynamics.result import Result
    from iterata.plot.dispatch import Limits
    from iterata.plot.figures import Entries

_MOST_ARROWS = 250


def _index(index: object, count: int) -> int:
    return 0 if index is None else whole("index", index, 0, count - 1)


def _exponent_curves(
    result: LyapunovHistory | FiniteTimeExponents, ax: Axes, times: Integers, index: int | None
) -> Floats:
    """Each exponent of one orbit, or one of each orbit. Returns those that are drawn."""
    zero_line(ax)
    if result.grid.shape or index is not None:
        index = _index(index, result.exponents.shape[-1])
        legend(ax, draw_point_curves(result, ax, times, result.exponents[..., index]))
        label(ax, y=Math(f"Lyapunov exponent {exponent_symbol(index)}"))
        return result.exponents[..., index]
    names = [exponent_symbol(i) for i in range(FEW_CURVES)]
    legend(ax, draw_curves(ax, times, result.exponents.T, names))
    label(ax, y="Lyapunov exponents")
    return result.exponents.T


@drawing(LyapunovHistory)
def draw_history(
    history: LyapunovHistory,
    ax: Axes | None,
    *,
    index: int | None = None,
    limits: Limits | None = None,
) -> Axes:
    limits, ax = checked_limits(limits), titled_axes(history, ax)
    ax.set_xscale("log")
    drawn = _exponent_curves(history, ax, history.times, index)
    ax.set_ylim(limits or exponent_range(drawn))
    ax.set_xlim(0.9 * history.times[0], 1.1 * history.times[-1])
    label(ax, x="steps")
    return ax


@drawing(FiniteTimeExponents)
def draw_finite_time(
    result: FiniteTimeExponents,
    ax: Axes | None,
    *,
    kind: str | None = None,
    index: int | None = None,
    variables: Sequence[str] | None = None,
    limits: Limits | None = None,
) -> Axes:
    usual = "mean" if result.grid.shape else "histogram"
    kind = kind_of(kind, ("histogram", "series", "phase", "mean"), usual)
    limits, rank = checked_limits(limits), _index(index, result.exponents.shape[-1])
    values = result.exponents[..., rank]
    words = Math(f"{exponent_symbol(rank)} over {result.settings['window']} steps")
    if kind == "mean":
        return draw_field(result, ax, values.mean(axis=-1), words, limits)
    ax = titled_axes(result, ax)
    if kind == "histogram":
        _histogram(ax, values, words, limits)
    elif kind == "phase":
        _coloured_states(result, ax, result.states, values, words, variables, limits)
    else:
        ax.set_ylim(limits or exponent_range(_exponent_curves(result, ax, result.starts, index)))
        label(ax, x="step at which the window begins")
    return ax


@drawing(CovariantVectors)
def draw_covariant(
    result: CovariantVectors,
    ax: Axes | None,
    *,
    kind: str | None = None,
    index: int | None = None,
    variables: Sequence[str] | None = None,
    limits: Limits | None = None,
) -> Axes:
    pairs, states = result.least_angle.shape[-1], result.states
    usual = "vectors" if pairs == 0 else "mean" if result.grid.shape or states is None else "phase"
    kind = kind_of(kind, ("phase", "vectors", "histogram", "least", "mean"), usual)
    if kind != "vectors" and pairs == 0:
        raise ValueError(f"kind={kind!r} shows angles, and one vector has none")
    limits, pair = checked_limits(limits), _index(index, max(pairs, 1))
    words = f"angle between vectors {pair + 1} and {pair + 2}"
    if kind in ("least", "mean"):
        angles = (result.least_angle if kind == "least" else result.mean_angle)[..., pair]
        return draw_field(result, ax, angles, f"{kind} {words}", limits or whole_range(angles))
    if states is None or result.vectors is None or result.angles is None:
        raise ValueError(f"kind={kind!r} needs the vectors, which were not kept")
    ax, limits = titled_axes(result, ax), limits or (0, np.pi / 2)
    if kind == "histogram":
        _histogram(ax, result.angles[..., pair], words, limits)
    elif kind == "phase":
        _coloured_states(result, ax, states, result.angles[..., pair], words, variables, limits)
    else:
        legend(ax, _directions(result, ax, states, result.vectors, variables))
    return ax


@drawing(Alignment)
def draw_alignment(
    result: Alignment, ax: Axes | None, *, kind: str | None = None, limits: Limits | None = None
) -> Axes:
    usual = "value" if result.history is None else "history"
    kind, limits = kind_of(kind, ("history", "value", "steps"), usual), checked_limits(limits)
    floor = max(result.settings["threshold"], 1e-17)
    if kind == "value":
        logs = np.log10(np.maximum(result.value, floor))
        words = Math(rf"$\log_{{10}}$ {result.name}")
        return draw_field(result, ax, logs, words, limits or whole_range(logs))
    if kind == "steps":
        logs = np.log10(np.where(result.aligned, result.steps, np.nan))
        words = Math(rf"$\log_{{10}}$ of the steps until {result.name} $\leq$ {floor:g}")
        never = {("never", lasting_colour(result)): ~result.aligned}
        return draw_field(result, ax, logs, words, limits or whole_range(logs), never)
    if result.history is None or result.times is None:
        raise ValueError("kind='history' needs one; give times")
    ax = titled_axes(result, ax)
    ax.set(xscale="log", yscale="log", ylim=limits or (floor, 2))
    ax.set_xlim(0.9 * result.times[0], 1.1 * result.times[-1])
    curves = np.maximum(result.history, floor / 10)
    legend(ax, draw_point_curves(result, ax, result.times, curves))
    label(ax, "steps", result.name)
    return ax


def _histogram(ax: Axes, values: Floats, words: str, limits: Limits | None) -> None:
    finite = values[np.isfinite(values)]
    limits = limits or padded(extent(finite), 0)
    bins = int(np.clip(np.sqrt(finite.size), 10, 200))
    counts, edges = np.histogram(finite, bins, limits)
    ax.stairs(
        counts / (max(finite.size, 1) * np.diff(edges)), edges, fill=True, color=palette.LINES[0]
    )
    label(ax, words, "density")


def _plane(result: Result, ax: Axes, variables: Sequence[str] | None) -> list[int]:
    chosen = variable_indices(result.map, variables) or [0, 1][: result.map.dimension]
    if len(chosen) != 2:
        raise ValueError(f"this plot shows two variables, not {len(chosen)}")
    label(ax, *(result.map.variables[i] for i in chosen))
    return chosen


def _coloured_states(
    result: Result,
    ax: Axes,
    states: Floats,
    values: Floats,
    words: str,
    variables: Sequence[str] | None,
    limits: Limits | None,
) -> None:
    known = np.isfinite(values)
    x, y = states[known][:, _plane(result, ax, variables)].T
    norm = Normalize(*(limits or padded(extent(values), 0)))
    size = float(np.clip(6000 / (len(x) + 1), 0.5, 20))
    dots = ax.scatter(x, y, size, values[known], norm=norm, cmap="viridis", lw=0, rasterized=True)
    colour_bar(ax, dots, words)


def _directions(
    result: Result, ax: Axes, states: Floats, vectors: Floats, variables: Sequence[str] | None
) -> Entries:
    """Strokes of one length on the page, at some of the states."""
    chosen = _plane(result, ax, variables)
    known = np.isfinite(vectors).all(axis=(-2, -1))
    points, vectors = states[known][:, chosen], vectors[known][..., chosen]
    ax.plot(*points.T, ".", color=palette.BACKDROP, ms=1.5, mew=0, rasterized=True, zorder=1)
    ranges = np.array([padded(extent(values), 0.06) for values in points.T])
    ax.set(xlim=ranges[0], ylim=ranges[1])
    some = slice(None, None, len(points) // _MOST_ARROWS + 1)
    colours = (palette.UNSTABLE, palette.STABLE, *palette.LINES[2:])
    entries: Entries = []
    for k, colour in zip(range(vectors.shape[1]), colours, strict=False):
        along = vectors[some, k]
        half = 0.015 * along / (np.hypot(*(along / np.ptp(ranges, axis=1)).T)[:, None] + 1e-300)
        strokes = np.stack([points[some] - half, points[some] + half], axis=1)
        bundle = LineCollection(list(strokes), color=colour, linewidth=0.7)
        entries.append((ax.add_collection(bundle, autolim=False), f"vector {k + 1}"))
    return entries
