"""Escape times and survival curves."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Unpack

import numpy as np

from iterata import _core
from iterata.arguments import by_name, floats, interval, show
from iterata.dynamics.job import Job
from iterata.dynamics.result import Result, array
from iterata.dynamics.running import sweepable
from iterata.indicators.shared import span

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Flags, Floats, Integers, Start
    from iterata.dynamics.job import Axes
    from iterata.dynamics.running import Running
    from iterata.map import Map

    type Box = Mapping[str, tuple[float | None, float | None]]

type _Ranges = list[tuple[str, tuple[float, float]]]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class EscapeTimes(Result):
    """The starts that are swept form an ensemble. There is one for each value of the swept
    parameters, whose axes make the shape P; scattered points form a single one."""

    STAYED: ClassVar[int] = -1
    INFINITE: ClassVar[int] = -2
    UNDEFINED: ClassVar[int] = -3

    steps: Integers = array()
    """The first step outside, counted after the transient: 0 for a start outside, -1 for never."""
    exit: Integers = array()
    """How the orbit left, as a key of `exits`."""

    @property
    def escaped(self) -> Flags:
        return np.asarray(self.steps >= 0)

    @property
    def exits(self) -> dict[int, str]:
        """The words for each value of `exit`: each bound's two sides, then the holes."""
        words = [
            f"{name} {sign} {far if edge is None else edge:g}"
            for name, edges in self.settings["bounds"].items()
            for sign, edge, far in zip("<>", edges, (-math.inf, math.inf), strict=True)
        ]
        words += [f"hole {i + 1}" for i in range(len(self.settings["holes"]))]
        others = {self.INFINITE: "infinite", self.UNDEFINED: "undefined", self.STAYED: "stayed"}
        return dict(enumerate(words)) | others

    def fractions(self) -> dict[str, float]:
        """The share of all the points that took each exit."""
        counts = {way: np.count_nonzero(self.exit == code) for code, way in self.exits.items()}
        return {way: float(count / self.exit.size) for way, count in counts.items() if count}

    def survival(self, times: ArrayLike | None = None) -> Floats:
        """Shape (P, times): of the orbits that began inside, the share still there after each time.

        The times are by default 0, 1, ... up to `steps`.
        """
        ensembles, last = self._ensembles(), self.settings["steps"]
        if times is None:
            points = math.prod(ensembles.shape[:-1]) + 4.0
            _core.require_memory(8 * points * (last + 1), "the survival curve", "give times")
        at = np.arange(last + 1) if times is None else floats("times", times)
        if not np.all((at >= 0) & (at <= last)):
            raise ValueError(f"times must be from 0 to {last}, not {show(times)}")
        shares = np.full(ensembles.shape[:-1] + at.shape, np.nan)
        for index in np.ndindex(ensembles.shape[:-1]):
            steps = ensembles[index]
            if inside := np.count_nonzero(steps):
                shares[index] = 1 - np.searchsorted(np.sort(steps[steps > 0]), at, "right") / inside
        return shares

    @property
    def rate(self) -> Floats:
        """Shape (P): the rate κ of the tail exp(-κ n) of the survival curve; NaN with too few."""
        rates = np.apply_along_axis(_tail_rate, -1, self._ensembles(), self.settings["steps"])
        return np.asarray(rates)

    def _ensembles(self) -> Integers:
        starts = [i for i, name in enumerate(self.grid.axes) if name in self.map.variables]
        if self.grid.scattered or not starts:
            return self.steps.reshape(-1)
        moved = np.moveaxis(self.steps, starts, range(-len(starts), 0))
        return moved.reshape(*moved.shape[: -len(starts)], -1)

    def summary(self) -> str:
        last = self.settings["steps"]
        if not self.grid.shape:
            way = self.exits[int(self.exit)]
            return f"left at step {self.steps} ({way})" if self.escaped else f"stayed {last} steps"
        left = self.steps[self.escaped]
        when = f", at step{'s' * bool(np.ptp(left))} {span(left)}" if left.size else ""
        return f"{left.size} of {self.steps.size} left within {last} steps{when}"


def _tail_rate(steps: Integers, last: int) -> float:
    """The likeliest geometric law for the late escapes, since the early ones reflect the starts."""
    left = steps[steps > 0]
    if left.size < 20:
        return math.nan
    begin = int(np.quantile(left, 0.9 if left.size >= 2000 else 0.5, method="lower")) - 1
    late = left[left > begin]
    # If the escapes died out long before the end, those that stayed never will leave.
    waiting = np.count_nonzero(steps < 0) if 2 * left.max() > last else 0
    chance = late.size / (float(np.sum(late - begin)) + waiting * float(last - begin))
    return -math.log1p(-chance) if chance < 1 else math.inf


@sweepable
def escape_times(
    map: Map,
    bounds: Box | None = None,
    *,
    holes: Box | Sequence[Box] = (),
    over: Axes = None,
    at: Axes = None,
    x0: Start | None = None,
    transient: int = 0,
    steps: int = 1000,
    carry: bool = False,
    **running: Unpack[Running],
) -> EscapeTimes:
    """The first step at which each orbit is outside the bounds, or inside a hole.

    bounds: `{name: (lo, hi)}`, edges included; None leaves a side open. A name is a variable, a
        helper or an expression such as "x^2 + y^2". An angle's range may cross its wrap.
    holes: boxes of the same form.

    An orbit that passes 1e150 or becomes NaN has left too. See `orbit` for the other keywords.
    """
    job = Job(map, over, at, x0, transient, steps, carry)
    if not isinstance(holes, Mapping | list | tuple):
        raise TypeError(f"holes must be a dict of ranges or a list of those, not {show(holes)}")
    inside = _ranges("bounds", {} if bounds is None else bounds)
    boxes = [_ranges("a hole", box) for box in ([holes] if isinstance(holes, Mapping) else holes)]
    arrays = job.run(_core.escape_times, inside, boxes, names=("bounds", "holes"), **running)
    record = job.record()
    record["settings"] |= {"bounds": _plain(inside), "holes": [_plain(box) for box in boxes]}
    return EscapeTimes(**arrays, **record)


def _ranges(keyword: str, box: object) -> _Ranges:
    ranges = []
    for name, edges in by_name(keyword, box).items():
        if isinstance(edges, list | tuple) and len(edges) == 2:
            low, high = edges
            edges = -math.inf if low is None else low, math.inf if high is None else high
        ranges.append((name, interval(f"{keyword}[{name!r}]", edges)))
    return ranges


def _plain(ranges: _Ranges) -> dict[str, list[float | None]]:
    """JSON has no infinity."""
    return {name: [None if math.isinf(edge) else edge for edge in pair] for name, pair in ranges}
