"""Works out which column of a table holds what."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

from iterata.arguments import by_name, show
from iterata.phrases import abridged

if TYPE_CHECKING:
    from iterata.map import Map

# The headings of a time column, in lower case.
_TIMES = {"t", "time", "step", "generation", "gen"}
_TIMES |= {"year", "yr", "month", "week", "wk", "day", "date"}


def is_time(label: Hashable) -> bool:
    return str(label).lower().removesuffix("s") in _TIMES


def find_time(map: Map, labels: Sequence[Hashable], used: Sequence[Hashable]) -> Hashable | None:
    """The first column that is headed as a time, and is not wanted for anything else."""
    for label in labels:
        spare = label not in used and label not in map.variables
        if spare and is_time(label):
            return label
    return None


def checked_columns(map: Map, columns: object) -> dict[str, Hashable]:
    chosen = {}
    for name, label in by_name("columns", columns).items():
        if name not in map.variables + map.parameters:
            raise ValueError(
                f"columns names {name!r}, which {map.name or 'the map'} does not have; its keys "
                f"are variables ({', '.join(map.variables)}) or parameters, and its values columns"
            )
        if not isinstance(label, Hashable):
            raise TypeError(f"columns[{name!r}] must name one column, not {show(label)}")
        chosen[name] = label
    return chosen


def assign(
    map: Map, labels: Sequence[Hashable], chosen: Mapping[str, Hashable]
) -> dict[str, Hashable]:
    """The column of each observed variable and each driver. `chosen` is what the user said."""
    spare = [label for label in labels if label not in chosen.values()]
    named = {name: name for name in map.variables if name in spare}
    if named or any(name in map.variables for name in chosen):
        return {**named, **chosen}
    if len(spare) in (1, map.dimension):
        return {**dict(zip(map.variables, spare, strict=False)), **chosen}
    raise ValueError(
        f"cannot tell which of the data's {len(spare)} columns ({listed(spare)}) hold the "
        f"variables {', '.join(map.variables)}; give columns, to pair each observed variable "
        "with its column"
    )


def require_columns(labels: Sequence[Hashable], wanted: Sequence[Hashable]) -> None:
    for label in wanted:
        if labels.count(label) != 1:
            count = "several columns named" if label in labels else "no column"
            raise ValueError(f"the data have {count} {label!r}; their columns are {listed(labels)}")


def listed(labels: Sequence[Hashable]) -> str:
    return abridged(labels, 12)
