"""Cobwebs and phase portraits, as square grey pictures with no axes or text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

import numpy as np

from iterata import _core
from iterata.arguments import floats, show, whole
from iterata.execution import executing
from iterata.samples.survey import Survey, Sweep, chosen_variables

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from iterata.arguments import Floats
    from iterata.map import Map
    from iterata.samples.collection import Samples
    from iterata.samples.survey import Points

_SIZES = (8, 4096)
_MARGIN = 0.05
_FINEST = 1e-4
"""The narrowest frame, relative to the size of the values: rounding is not to fill a picture."""


def cobwebs(
    map: Map,
    *,
    size: int = 64,
    steps: int = 100,
    limits: tuple[float, float] | None = None,
    **sweep: Unpack[Sweep],
) -> Samples:
    """Cobwebs of a map with one variable, labelled as by `regimes`.

    Pixels are 255 on the web, 128 on the map's graph, 64 on the diagonal and 0 elsewhere.
    steps: those drawn, after the transient. With `transient=0` the approach shows.
    limits: the (lowest, highest) value shown; by default each picture spans its start and orbit.
    """
    if len(chosen_variables(map, None)) != 1:
        raise ValueError(
            f"a cobweb needs a map with one variable, not {', '.join(map.variables)}; use portraits"
        )
    size, steps = whole("size", size, *_SIZES), whole("steps", steps, 1)
    fixed = _checked_limits(limits, (2,), "a pair (lowest, highest)")
    survey = Survey(map, sweep)

    def draw(orbits: Floats, points: Points) -> NDArray[np.uint8]:
        starts = survey.run(points, 0, 0)["states"]
        frames = _frames(np.hstack([starts, orbits]), starts, fixed)
        edges = np.linspace(frames[:, 0], frames[:, 1], size + 1, axis=1)
        across = {k: v[:, None] for k, v in points.items()} | {map.variables[0]: edges}
        graphs = survey.run(across, 0, 1)["states"][..., 1, 0]
        with executing("cobwebs", survey.threads, False) as execution:
            pixels = _core.draw_cobwebs(orbits[..., 0], graphs, frames, size, execution)
        return pixels.reshape(-1, size, size)

    pictures = survey.gather(steps, (size, size), np.uint8, draw)
    return survey.samples("cobwebs", pictures, map.variables, steps=steps, limits=_plain(fixed))


def portraits(
    map: Map,
    *,
    size: int = 64,
    steps: int = 1000,
    variables: Sequence[str] | None = None,
    limits: Sequence[tuple[float, float]] | None = None,
    **sweep: Unpack[Sweep],
) -> Samples:
    """Phase portraits, labelled as by `regimes`. Pixels are 255 where the orbit went, else 0.

    steps: those drawn, after the transient.
    variables: the two to draw, by default the first. One alone is drawn against its next value.
    limits: (lowest, highest) for each axis; by default each picture spans its own orbit.
    """
    places = chosen_variables(map, variables)
    if variables is not None and len(places) > 2:
        raise ValueError(f"a portrait shows one or two variables, not {show(variables)}")
    places = places[:2]
    size, steps = whole("size", size, *_SIZES), whole("steps", steps, 1)
    fixed = _checked_limits(limits, (2, 2), "a pair (lowest, highest) for each of the two axes")
    survey = Survey(map, sweep)

    def draw(orbits: Floats, points: Points) -> NDArray[np.uint8]:
        shown = orbits if places == list(range(map.dimension)) else orbits.take(places, axis=2)
        if len(places) == 1:
            shown = np.dstack([shown[:, :-1], shown[:, 1:]])
        frames = _frames(shown, survey.run(points, 0, 0)["states"][..., places], fixed)
        with executing("portraits", survey.threads, False) as execution:
            pixels = _core.draw_portraits(shown.reshape(len(shown), -1), frames, size, execution)
        return pixels.reshape(-1, size, size)

    pictures = survey.gather(steps, (size, size), np.uint8, draw)
    columns = [map.variables[k] for k in places]
    return survey.samples("portraits", pictures, columns, steps=steps, limits=_plain(fixed))


def _frames(shown: Floats, starts: Floats, fixed: Floats | None) -> Floats:
    """For each picture, the lowest and the highest value of each axis.

    A frame never depends on other points, so a model can be used on pictures from another sweep.
    """
    if fixed is not None:
        return np.tile(fixed.ravel(), (len(shown), 1))
    axes = [shown[..., k] for k in range(shown.shape[-1])]
    low = np.column_stack([values.min(axis=1) for values in axes])
    high = np.column_stack([values.max(axis=1) for values in axes])
    scale = np.maximum(np.maximum(-low, high), abs(starts[:, 0]))
    # A variable that starts at zero and dies away gives no scale of its own.
    scale = np.where(scale < 1e-150, 1, scale)
    half = (0.5 + _MARGIN) * np.maximum(high - low, _FINEST * scale)
    # Off centre, since a fixed point at the corner of four pixels would flicker among them.
    middle = (low + high) / 2 - half / 9001
    return np.dstack([middle - half, middle + half]).reshape(len(shown), -1)


def _checked_limits(limits: ArrayLike | None, shape: tuple[int, ...], wanted: str) -> Floats | None:
    if limits is None:
        return None
    ends = floats("limits", limits)
    if ends.shape != shape or not np.isfinite(ends).all() or (np.diff(ends) <= 0).any():
        raise ValueError(f"limits must be {wanted}, not {show(limits)}")
    return ends


def _plain(limits: Floats | None) -> object:
    return None if limits is None else limits.tolist()
