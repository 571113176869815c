"""Border collisions of the cycles that a sweep meets, and tables labelled by them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Unpack

import numpy as np

from iterata.arguments import floats, show
from iterata.dynamics.grid import Grid
from iterata.map import Map, core_of
from iterata.samples.collection import points_at
from iterata.samples.survey import Survey, Sweep
from iterata.samples.tables import table_of
from iterata.skeleton.continuation import Event, follow

if TYPE_CHECKING:
    from iterata.arguments import Floats, Integers
    from iterata.samples.collection import Samples

_NAMES = {0: "clear", 1: "border collision"}
_SAME = 1e-6
"""Values within this share of a step of the sweep are one."""


def attractor_collisions(map: Map, *, max_period: int = 64, **sweep: Unpack[Sweep]) -> list[Event]:
    """The exact border collisions of the attracting cycles along one parameter, in order.

    Wherever the itinerary changes between neighbouring points, `follow` continues the cycle of each
    towards the other. A cycle that lives wholly between two points is missed.
    """
    survey = _survey(map, sweep, max_period)
    if len(survey.grid.axes) > 1:
        raise ValueError(f"sweep one parameter, not {', '.join(survey.grid.axes)}")
    return next(_events_by_line(survey))


def border_collisions(
    map: Map,
    *,
    within: float | None = None,
    max_period: int = 64,
    state: bool = False,
    **sweep: Unpack[Sweep],
) -> Samples:
    """Each point, labelled 1 if a border collision is near it along the last name of `over`.

    The collisions are those of `attractor_collisions`, on each line of the grid.
    within: the distance that counts as near. By default only the nearest example is labelled 1.
    state: as for `regimes`.
    """
    reach = None if within is None else floats("within", within)
    if reach is not None and (reach.ndim or not 0 < reach < math.inf):
        raise ValueError(f"within must be a positive number, not {show(within)}")
    survey = _survey(map, sweep, max_period)
    *_, values = survey.grid.axes.values()
    labels = np.zeros((survey.chart.regime.size // len(values), len(values)), int)
    lines = list(_events_by_line(survey))
    inputs, columns = table_of(survey, state)
    # A point exactly on a collision is often left out, and its neighbour is then the nearest.
    kept = np.zeros(labels.shape, bool)
    kept.flat[survey.index] = True
    for line, present, events in zip(labels, kept, lines, strict=True):
        for event in events:
            distance = np.where(present, abs(values - event.value), np.inf)
            line[distance.argmin() if reach is None else distance <= reach] = 1
    classes = labels.ravel()[survey.index], _NAMES
    radius = None if reach is None else float(reach)
    return survey.samples("border_collisions", inputs, columns, classes, within=radius)


def _survey(map: Map, sweep: Sweep, max_period: int) -> Survey:
    if not core_of(map).borders:
        raise ValueError(f"{map.name or 'the map'} has no borders, so nothing can collide with one")
    grid = Grid.of(sweep.get("over"), sweep.get("at"))
    if grid.scattered or not grid.axes or [*grid.axes][-1] in map.variables:
        raise ValueError("border collisions need over=, with a parameter as its last name")
    return Survey(map, sweep, max_period)


def _events_by_line(survey: Survey) -> Iterator[list[Event]]:
    *_, (name, values) = survey.grid.axes.items()
    rising = np.unique(values, return_index=True)[1]
    # A point exactly on an event would hide it from both sides, so its neighbours reach across it.
    neutral = (survey.chart.period > 0) & (abs(survey.chart.exponents[..., 0]) < _SAME)
    for first in range(0, neutral.size, len(values)):
        order = rising[~neutral.ravel()[first + rising]]
        if not order.size:
            yield []
            continue
        cycles = list(_cycles(survey, first + order))
        itineraries = [_itinerary(*cycle) for cycle in cycles]
        events = []
        for k in range(len(order) - 1):
            if itineraries[k] != itineraries[k + 1]:
                low, high = values[order[k : k + 2]]
                events += _collisions(*cycles[k], name, low, high)
                events += _collisions(*cycles[k + 1], name, high, low)
        yield _distinct(events)


def _cycles(survey: Survey, index: Integers) -> Iterator[tuple[Map, Floats]]:
    """At each place, the map and the points of its attracting cycle, if it has one."""
    points, periods = points_at(survey.grid, index), survey.chart.period.ravel()[index]
    waited = int(survey.chart.steps.ravel()[index].max(where=periods > 0, initial=0))
    orbits = survey.run(points, waited, int(periods.max()))["states"]
    parameters = {k: v for k, v in points.items() if k not in survey.map.variables}
    for row, (orbit, period) in enumerate(zip(orbits, periods, strict=True)):
        yield survey.map.with_params({k: v[row] for k, v in parameters.items()}), orbit[:period]


def _itinerary(map: Map, cycle: Floats) -> list[bytes]:
    """The same whichever point comes first."""
    sides = [map.region(point).tobytes() for point in cycle]
    return min((sides[k:] + sides[:k] for k in range(len(sides))), default=[])


def _collisions(map: Map, cycle: Floats, name: str, start: float, stop: float) -> list[Event]:
    if not len(cycle):
        return []
    # A collision exactly on the neighbouring point must be inside the range.
    ends = start, stop + _SAME * (stop - start)
    try:
        events = follow(map, name, ends, cycle, 2 * len(cycle), progress=False).events
    except ValueError as error:
        # Within rounding of a jump, the orbit can close a cycle that the equations do not have.
        if "is not a cycle of the map" not in str(error):
            raise
        return []
    # Past the first event a cycle may repel, and its collisions then change nothing that is seen.
    return [
        event
        for event in events
        if event.kind == "border_collision"
        and (
            abs(event.value - events[0].value) <= _SAME * event.span
            or abs(event.multipliers).max() < 1
        )
    ]


def _distinct(events: list[Event]) -> list[Event]:
    """A cycle that crosses a border and goes on is met from both sides."""
    kept: list[Event] = []
    for event in sorted(events, key=lambda event: (event.period, event.value)):
        last = kept[-1] if kept and kept[-1].period == event.period else None
        if last is None or event.value - last.value > _SAME * event.span:
            kept.append(event)
    return sorted(kept, key=lambda event: event.value)
