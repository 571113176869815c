"""What is explored: the checked arguments, and the part of them that is in view."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from iterata.arguments import by_name, floats, show, whole
from iterata.dynamics.diagrams import bifurcation
from iterata.explorer.defaults import default_names, default_range, value_of
from iterata.map import Map, core_of
from iterata.plot.dispatch import variable_index
from iterata.plot.sweeps import Coordinate

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Floats, Start
    from iterata.plot.dispatch import Limits

    Ranges: TypeAlias = Mapping[str, ArrayLike | None] | Sequence[str] | str | None

FARTHEST = 1e150
"""No axis reaches beyond this, since an orbit that does has escaped."""


@dataclass(frozen=True)
class Span:
    """The range of one name, along an axis or a slider."""

    name: str
    low: float
    high: float
    log: bool = False

    def at(self, shares: ArrayLike) -> Floats:
        """The values that lie these shares of the way along."""
        shares = np.asarray(shares)
        if self.log:
            # This form keeps its digits in a deep zoom, where two logarithms would cancel.
            return np.asarray(self.low + self.low * np.expm1(shares * self._e_folds(self.high)))
        return np.asarray(self.low + shares * (self.high - self.low))

    def share(self, value: float) -> float:
        if self.log:
            return self._e_folds(value) / self._e_folds(self.high) if value > 0 else -np.inf
        return (value - self.low) / (self.high - self.low)

    def rounded(self, share: float) -> float:
        """The value there, with no more digits than a mouse can choose."""
        value, beside = self.at([share, share + 1e-3]).tolist()
        if beside == value:
            return float(value)
        return float(round(value, -int(np.floor(np.log10(beside - value)))))

    def zoomed(self, share: float, factor: float) -> Span:
        """Narrower by `factor` about one place; the same if doubles could not resolve that."""
        with np.errstate(over="ignore"):
            low, high = self.at([share - share / factor, share + (1 - share) / factor]).tolist()
        size = max(abs(low), abs(high))
        too_fine = factor > 1 and high - low < max(2e-13 * size, 1 / FARTHEST)
        too_wide = factor < 1 and (size > FARTHEST or (self.log and low < 1 / FARTHEST))
        return self if too_fine or too_wide else Span(self.name, low, high, self.log)

    def cells(self, count: int) -> Coordinate:
        """Equal cells that fill the range; fewer if it does not hold so many doubles."""
        return Coordinate(self.name, np.unique(self.at((np.arange(count) + 0.5) / count)), self.log)

    @property
    def limits(self) -> Limits:
        return self.low, self.high

    def _e_folds(self, value: float) -> float:
        near = value > self.low / 2
        return float(np.log1p((value - self.low) / self.low) if near else np.log(value / self.low))


@dataclass(frozen=True)
class Scene:
    map: Map
    """With a value for every slider."""
    over: list[Span]
    sliders: list[Span]
    variable: str
    transient: int | None
    steps: int | None
    max_period: int
    resolution: int | None
    threads: int | None

    @classmethod
    def of(
        cls,
        map: Map,
        over: Ranges,
        sliders: Ranges,
        variable: str | None,
        x0: Start | None,
        transient: int | None,
        steps: int | None,
        max_period: int,
        resolution: int | None,
        threads: int | None,
    ) -> Scene:
        core_of(map)
        map = map.with_x0(x0)
        asked = _spans(map, "sliders", sliders)
        taken = [span.name for span in asked]
        swept = _spans(map, "over", default_names(map, taken) if over is None else over)
        names = [span.name for span in swept]
        if len(swept) not in (1, 2):
            raise ValueError(
                f"over must have one name, for a diagram, or two, for a chart, not {show(names)}"
            )
        if both := set(names) & set(taken):
            raise ValueError(f"over and sliders both name {min(both)!r}; keep one")
        others = [name for name in map.params if name not in names + taken]
        unset = [span for span in asked if value_of(map, span.name) is None]
        map = assigned(map, {span.name: span.rounded(0.5) for span in unset})
        if len(swept) == 2:
            variable_index(map, variable)
        # One step lets the core refuse a missing value or a bad expression before a window opens.
        middle = {span.name: span.at([0.5]) for span in swept}
        tried = bifurcation(map, middle, variable=variable, transient=0, steps=1, threads=threads)
        return cls(
            map,
            swept,
            asked + _spans(map, "sliders", others),
            tried.variable,
            None if transient is None else whole("transient", transient),
            None if steps is None else whole("steps", steps, 1),
            whole("max_period", max_period, 1),
            None if resolution is None else whole("resolution", resolution, 2),
            threads,
        )

    @property
    def opaque(self) -> bool:
        """Whether the map is a callback, and so thousands of times slower."""
        return self.map.equations is None

    @property
    def classifying(self) -> dict[str, int]:
        """The keywords of `classify` that the user gave."""
        # A diagram's steps are those that it draws, and would be too few for a verdict.
        steps = self.steps if len(self.over) == 2 else None
        given = {"transient": self.transient, "steps": steps, "threads": self.threads}
        given["max_period"] = self.max_period
        return {name: value for name, value in given.items() if value is not None}


@dataclass(frozen=True)
class View:
    """All that one picture depends on."""

    map: Map
    x: Span
    y: Span | None
    """None asks a diagram to find its own vertical range."""
    columns: int
    rows: int


def assigned(map: Map, values: Mapping[str, float]) -> Map:
    """The map with these values of parameters and starts of variables."""
    starts = {name: value for name, value in values.items() if name in map.variables}
    params = {name: value for name, value in values.items() if name not in starts}
    return map.with_params(params).with_x0(starts or None)


def _spans(map: Map, keyword: str, given: Ranges) -> list[Span]:
    if isinstance(given, str):
        given = [given]
    if isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
        given = dict.fromkeys(given)
    ranges = {} if given is None else by_name(keyword, given)
    return [_span(map, keyword, name, values) for name, values in ranges.items()]


def _span(map: Map, keyword: str, name: str, given: object) -> Span:
    if name not in (*map.parameters, *map.variables):
        raise ValueError(
            f"{keyword} names {name!r}, which {map.name or 'the map'} does not have; "
            f"its parameters are {show(list(map.parameters))} "
            f"and its variables are {show(list(map.variables))}"
        )
    if given is None:
        return Span(name, *default_range(map, name, keyword))
    values = floats(f"{keyword}[{name!r}]", given)
    if isinstance(given, tuple) and len(given) == 3:
        raise ValueError(
            f"{keyword}[{name!r}] must be (low, high), not {show(given)}; "
            "the number of points follows the window, or resolution"
        )
    usable = values.ndim == 1 and values.size > 1 and (np.abs(values) <= FARTHEST).all()
    if not usable or values.min() == values.max():
        raise ValueError(
            f"{keyword}[{name!r}] must be (low, high) or a 1-D array of different finite values, "
            f"not {show(given)}"
        )
    return Span(name, float(values.min()), float(values.max()), Coordinate.of(name, values).log)
