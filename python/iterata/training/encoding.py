"""Turns columns with gaps and labels into the full table of numbers that an estimator takes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from iterata.arguments import text
from iterata.extremes import extreme
from iterata.phrases import counted, listed
from iterata.storage.layout import claim
from iterata.tables.cells import is_number, is_word
from iterata.training import columns

if TYPE_CHECKING:
    from iterata.arguments import Floats

_MOST_LEVELS = 50


@dataclass(frozen=True)
class Measurement:
    """A column of numbers. A gap takes the median."""

    name: str
    median: float
    low: float
    high: float

    @classmethod
    def learn(cls, cells: pd.Series) -> Measurement:
        seen = cells.dropna().to_numpy() if cells.count() else np.zeros(1)
        seen = seen[~extreme(seen)]
        return cls(str(cells.name), float(np.median(seen)), float(seen.min()), float(seen.max()))

    def read(self, table: pd.DataFrame, column: str) -> pd.Series:
        cells = table[column]
        if cells.dtype.kind not in "iuf" and (self.low, self.high) == (0, 1):
            flags = {cell: columns.truth(cell) for cell in cells.dropna().unique()}
            if None not in flags.values():
                return cells.map(flags).astype(np.float64)
        return pd.Series(columns.numbers(table, column), table.index)

    def encode(self, cells: pd.Series) -> Iterator[tuple[str, Floats]]:
        values = cells.to_numpy(np.float64)
        yield self.name, np.where(np.isnan(values), self.median, values)

    def surprise(self, cells: pd.Series) -> str | None:
        """Values so far out that their unit may have changed."""
        width = self.high - self.low
        far = cells[(cells < self.low - width) | (cells > self.high + width)]
        if far.empty:
            return None
        return (
            f"{self.name!r} has {counted(len(far), 'value')}, such as {far.iloc[0]:g}, far outside "
            f"the {self.low:g} to {self.high:g} of training; check the units"
        )


@dataclass(frozen=True)
class Category:
    """A column of labels, as an indicator for each. A gap or a new label takes their means."""

    name: str
    shares: Mapping[str, float]

    @classmethod
    def learn(cls, cells: pd.Series) -> Category:
        shares = cells.value_counts(normalize=True).sort_index()
        common = columns.in_order(shares.nlargest(_MOST_LEVELS).index)
        return cls(str(cells.name), {level: float(shares[level]) for level in common})

    def read(self, table: pd.DataFrame, column: str) -> pd.Series:
        levels = list(self.shares)
        cells = columns.labels(table[column], levels)
        flags = {columns.truth(level): level for level in levels}
        if None in flags or len(flags) < len(levels):
            flags = {}
        spelled = {
            word: columns.match(word, levels) or flags.get(columns.truth(word), word)
            for word in cells.dropna().unique()
        }
        return cells.map(spelled).astype(object)

    def encode(self, cells: pd.Series) -> Iterator[tuple[str, Floats]]:
        levels = list(self.shares)
        codes = pd.Index(levels, dtype=object).get_indexer(cells)
        # Of two levels, either indicator says it all.
        for code in [1] if len(levels) == 2 else range(len(levels)):
            share = self.shares[levels[code]]
            yield f"{self.name}={levels[code]}", np.where(codes < 0, share, codes == code)

    def surprise(self, cells: pd.Series) -> str | None:
        gaps = [level for level in self.shares if not (is_word(level) or is_number(level))]
        if gaps and cells.isna().all():
            return (
                f"{self.name!r} reads as empty, as does a column with nothing but {gaps[0]!r}; "
                "if that label is meant, add a row with another"
            )
        new = [word for word in cells.dropna().unique() if word not in self.shares]
        if not new:
            return None
        return (
            f"{self.name!r} has {listed(new)}, taken as missing; "
            f"the model knows {listed(self.shares)}"
        )


type Input = Measurement | Category


def learn(inputs: pd.DataFrame) -> tuple[Input, ...]:
    return tuple(
        (Category if cells.dtype == object else Measurement).learn(cells)
        for _, cells in inputs.items()
    )


def encode(inputs: Sequence[Input], table: pd.DataFrame) -> pd.DataFrame:
    taken: set[str] = set()
    pairs = [pair for each in inputs for pair in each.encode(table[each.name])]
    names = [claim(name, taken) for name, _ in pairs]
    return pd.DataFrame(np.column_stack([values for _, values in pairs]), columns=names)


def describe(each: Input) -> dict[str, Any]:
    """Plain data. Levels are a list, since tools that rewrite JSON may reorder an object."""
    if isinstance(each, Category):
        return {"name": each.name, "kind": "category", "shares": [*map(list, each.shares.items())]}
    return {"name": each.name, "kind": "number"} | asdict(each)


def restore(data: Mapping[str, Any]) -> Input:
    name = text("a column's name", data["name"])
    if data["kind"] == "category":
        return Category(name, {text("a level", key): float(share) for key, share in data["shares"]})
    if data["kind"] == "number":
        return Measurement(name, *(float(data[key]) for key in ("median", "low", "high")))
    raise ValueError(f"column {name!r} is of the unknown kind {data['kind']!r}")
