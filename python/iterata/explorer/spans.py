"""The range along an axis or a slider, and the forms in which users give it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from iterata.arguments import by_name, floats, show
from iterata.explorer.defaults import default_range
from iterata.phrases import abridged
from iterata.plot.sweeps import Coordinate

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Floats
    from iterata.map import Map
    from iterata.plot.dispatch import Limits

    type Ranges = Mapping[str, ArrayLike | None] | Sequence[str] | str | None

_FARTHEST = 1e150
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
        too_fine = factor > 1 and high - low < max(2e-13 * size, 1 / _FARTHEST)
        too_wide = factor < 1 and (size > _FARTHEST or (self.log and low < 1 / _FARTHEST))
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


def read_spans(map: Map, keyword: str, given: Ranges) -> list[Span]:
    if isinstance(given, str):
        given = [given]
    if isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
        given = dict.fromkeys(given)
    ranges = {} if given is None else by_name(keyword, given)
    return [_span(map, keyword, name, values) for name, values in ranges.items()]


def _span(map: Map, keyword: str, name: str, given: object) -> Span:
    if name not in (*map.parameters, *map.variables):
        known = abridged(map.parameters, 12)
        raise ValueError(
            f"{keyword} names {name!r}, which {map.name or 'the map'} does not have; "
            f"{f'its parameters are {known}' if known else 'it has no parameters'} "
            f"and its variables are {abridged(map.variables, 12)}"
        )
    if given is None:
        return Span(name, *default_range(map, name, keyword))
    values = floats(f"{keyword}[{name!r}]", given)
    if isinstance(given, tuple) and len(given) == 3:
        raise ValueError(
            f"{keyword}[{name!r}] must be (low, high), not {show(given)}; "
            "the number of points follows the window, or resolution"
        )
    usable = values.ndim == 1 and values.size > 1 and (np.abs(values) <= _FARTHEST).all()
    if not usable or values.min() == values.max():
        raise ValueError(
            f"{keyword}[{name!r}] must be (low, high) or a 1-D array of different finite values, "
            f"not {show(given)}"
        )
    return Span(name, float(values.min()), float(values.max()), Coordinate.of(name, values).log)
