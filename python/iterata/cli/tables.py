"""Tables for people to read."""

from collections.abc import Iterable, Sequence

from iterata.dynamics.result import numbers
from iterata.phrases import aligned
from iterata.skeleton.periodic import Cycle, Cycles


def table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns, without those that are empty throughout."""
    cells = [[_cell(value) for value in row] for row in (titles, *rows)]
    columns = [column for column in zip(*cells, strict=True) if any(column[1:])]
    return "\n".join(aligned(list(zip(*columns, strict=True))))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value + 0:.10g}"
    return "" if value is None else str(value)


def cycle_table(found: Cycles, whole: bool = True) -> str:
    """A row for each point, or if not `whole` for the first point of each cycle."""
    rows: list[list[object]] = []
    for i, cycle in enumerate(found):
        first, *rest = cycle.points.tolist()
        rows.append([i, _kind(cycle), *first, numbers(cycle.multipliers), cycle.itinerary])
        rows += [[None, None, *point, None, None] for point in rest if whole]
    return table(["cycle", "kind", *found.map.variables, "multipliers", "itinerary"], rows)


def _kind(cycle: Cycle) -> str:
    return f"{cycle.continuum}-D continuum" if cycle.continuum else cycle.kind
