"""Turns data as users hold them into series with a row for each step."""

from __future__ import annotations

import os
import sys
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.arguments import floats, number
from iterata.fitting.columns import assign, checked_columns, find_time, is_time, require_columns

if TYPE_CHECKING:
    from iterata.arguments import Floats, Integers
    from iterata.map import Map


@dataclass(frozen=True)
class Series:
    times: Floats
    values: Floats
    """A column for each variable, and then for each driver."""
    columns: dict[str, str]
    """Where those came from."""
    rows: Integers
    """Each value's row in its table, counted from 1; 0 for a step that the table leaves out."""


def _as_frame(source: Any, replicate: Hashable | None) -> Any:
    """A DataFrame, or None for an array, which need not wait for pandas to load."""
    if isinstance(source, str | os.PathLike):
        from iterata.tables import read_table

        return read_table(source, codes=[] if replicate is None else [str(replicate)])
    if "pandas" not in sys.modules and not isinstance(source, Mapping):
        return None
    import pandas

    if isinstance(source, Mapping | pandas.Series):
        source = pandas.DataFrame(source)
    if not isinstance(source, pandas.DataFrame):
        return None
    if source.index.dtype.kind in "Mm" and source.index.name is None:
        source = source.rename_axis("date")
    indexed_by_time = is_time(source.index.name) and source.index.name not in source.columns
    return source.reset_index() if indexed_by_time else source


class _Table:
    """An array, a dict of columns, a DataFrame or a file."""

    def __init__(self, source: Any, replicate: Hashable | None = None) -> None:
        self._frame: Any = _as_frame(source, replicate)
        if self._frame is not None:
            self.labels: list[Hashable] = list(self._frame.columns)
            return
        array = floats("data", source)
        if array.ndim not in (1, 2):
            raise ValueError(f"data must have a row for each step, not the shape {array.shape}")
        self._array = array[:, None] if array.ndim == 1 else array
        self.labels = list(range(self._array.shape[1]))

    def numbers(self, label: Any) -> Floats:
        if self._frame is None:
            return self._array[:, self.labels.index(label)]
        from iterata.tables import numeric

        return numeric(self._frame, label)

    def is_calendar(self, label: Hashable) -> bool:
        """Whether a column has dates or words, and no numbers."""
        if self._frame is None:
            return False
        import pandas

        column = self._frame[label]
        return column.dtype.kind in "Mm" or pandas.to_numeric(column, errors="coerce").isna().all()

    def steps(self, label: Hashable, groups: Sequence[Integers]) -> Floats | None:
        from iterata.fitting.calendar import steps_of

        return steps_of(self._frame[label], groups)

    def groups(self, label: Hashable) -> list[Integers]:
        """The rows that share each value of a column, in order of first appearance."""
        import pandas

        from iterata.tables.reader import require_distinct_codes

        if self._frame is not None:
            require_distinct_codes(self._frame[label])
        codes, _ = pandas.factorize(
            self.numbers(label) if self._frame is None else self._frame[label]
        )
        if (codes < 0).any():
            raise ValueError(f"row {codes.argmin() + 1} has no replicate in column {label!r}")
        return [np.flatnonzero(codes == code) for code in range(codes.max(initial=-1) + 1)]


@dataclass(frozen=True)
class Reader:
    """The keywords of `fit` that say how its data are laid out."""

    map: Map
    columns: Mapping[str, Hashable] | None
    time: Hashable | None
    replicate: Hashable | None
    dt: float | None

    @property
    def chosen(self) -> dict[str, Hashable]:
        return {} if self.columns is None else checked_columns(self.map, self.columns)

    @property
    def drivers(self) -> list[str]:
        return [name for name in self.chosen if name not in self.map.variables]

    def read(self, data: Any) -> tuple[list[Series], float]:
        """The replicates, with NaN in their gaps, and the time that a step takes."""
        sources = data if _holds_replicates(data, self.map.dimension) else [data]
        tables = (_Table(source, self.replicate) for source in sources)
        found = [series for table in tables for series in self._split(table)]
        found = [series for series in found if series.times.size]
        if not found:
            raise ValueError("the data have too few rows: none of them holds a value")
        dt = _step_of(found, self.dt)
        return [_on_grid(series, dt, self.map.dimension) for series in found], dt

    def _split(self, table: _Table) -> Iterator[Series]:
        chosen = self.chosen
        time = None if self.time is False else self.time
        if self.time is None and len(table.labels) > 1:
            time = find_time(self.map, table.labels, [*chosen.values(), self.replicate])
        keys = [label for label in (time, self.replicate) if label is not None]
        require_columns(table.labels, [*keys, *chosen.values()])
        columns = assign(self.map, [label for label in table.labels if label not in keys], chosen)
        require_columns(table.labels, list(columns.values()))

        numbers = {name: table.numbers(label) for name, label in columns.items()}
        blank = np.full_like(next(iter(numbers.values())), np.nan)
        names = [*self.map.variables, *self.drivers]
        values = np.column_stack([numbers.get(name, blank) for name in names])
        sources = {name: str(label) for name, label in columns.items()}
        groups = (
            [np.arange(len(values))] if self.replicate is None else table.groups(self.replicate)
        )
        times = None if time is None else self._times(table, time, groups)
        for rows in groups:
            when: Floats = (
                np.arange(len(rows), dtype=np.float64) * _given_step(self.dt)
                if times is None
                else times[rows]
            )
            yield _trimmed(Series(when, values[rows], sources, rows + 1), self.map.dimension, time)

    def _times(self, table: _Table, time: Hashable, groups: Sequence[Integers]) -> Floats | None:
        """None for a column of words that was only guessed to be the time."""
        if table.is_calendar(time):
            if (steps := table.steps(time, groups)) is not None:
                return steps * _given_step(self.dt)
            if self.time is None:
                return None
        return table.numbers(time)


def _holds_replicates(data: object, dimension: int) -> bool:
    """A list of short rows is one series; a list of anything longer is several."""
    if isinstance(data, np.ndarray):
        return data.ndim == 3
    if not isinstance(data, list | tuple) or not data:
        return False
    first = data[0]
    if isinstance(first, str):  # a file's name, or a cell of a column that was never converted
        return os.path.isfile(first) or os.path.splitext(first)[1][1:].isalpha()
    if isinstance(first, Mapping | os.PathLike) or np.ndim(first) > 1:
        return True
    return (
        np.ndim(first) == 1
        and len(first) > dimension
        and (len(first) > len(data) or any(np.shape(other) != np.shape(first) for other in data))
    )


def _trimmed(series: Series, dimension: int, time: Hashable | None) -> Series:
    """Without the empty rows at its ends, and with its times checked."""
    seen = np.flatnonzero(~np.isnan(series.values[:, :dimension]).all(axis=1))
    kept = np.arange(seen[0], seen[-1] + 1) if seen.size else seen
    kept = kept[~np.isnan(series.times[kept]) | np.isin(kept, seen)]
    times = series.times[kept]
    if not np.isfinite(times).all():
        raise ValueError(f"column {time!r} holds the times, so each row with a value needs one")
    if (wrong := np.flatnonzero(np.diff(times) <= 0)).size:
        before, after = times[wrong[0] : wrong[0] + 2]
        raise ValueError(
            f"the times in column {time!r} must rise, but {after:.12g} follows {before:.12g}; "
            "sort the rows or, if the table holds several series, give replicate the column "
            "that names them"
        )
    return replace(series, times=times, values=series.values[kept], rows=series.rows[kept])


def _given_step(dt: float | None) -> float:
    return 1.0 if dt is None else number("dt", dt, "a positive number", lambda x: 0 < x < np.inf)


def _step_of(found: list[Series], dt: float | None) -> float:
    spacings = np.concatenate([np.diff(series.times) for series in found])
    return float(spacings.min()) if dt is None and spacings.size else _given_step(dt)


def _on_grid(series: Series, dt: float, dimension: int) -> Series:
    # Spacings are rounded one by one, so that times with few digits do not drift off the grid.
    spacings = np.diff(series.times) / dt
    steps = np.rint(spacings)
    if (wrong := np.flatnonzero((abs(spacings - steps) > 0.1) | (steps == 0))).size:
        before, after = series.times[wrong[0] : wrong[0] + 2]
        raise ValueError(
            f"the times {before:.12g} and {after:.12g} are not a whole number of steps "
            f"of {dt:g} apart; give dt the time that one step takes"
        )
    if steps.sum() > 1000 * steps.size:
        raise ValueError(
            f"in steps of {dt:g}, the {series.times.size} rows would be spread over "
            f"{steps.sum():g}; give dt the time that one step takes"
        )
    rows = np.concatenate([[0], steps.cumsum()]).astype(np.int64)
    grid = np.arange(rows[-1] + 1)
    values = np.full((grid.size, series.values.shape[1]), np.nan)
    values[rows] = series.values
    # A driver keeps its value through rows that the table leaves out.
    values[:, dimension:] = series.values[np.searchsorted(rows, grid, "right") - 1, dimension:]
    places = np.zeros_like(grid)
    places[rows] = series.rows
    return replace(series, times=np.interp(grid, rows, series.times), values=values, rows=places)
