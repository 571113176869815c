"""Tidy CSV tables of the results that have no grid: a row for each point of each cycle."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from functools import singledispatch
from typing import TYPE_CHECKING

from iterata.indicators import Manifolds
from iterata.skeleton.continuation import Continuation, Curve
from iterata.skeleton.control import Controller
from iterata.skeleton.curves import Curves
from iterata.skeleton.periodic import Cycles
from iterata.storage.layout import claim

if TYPE_CHECKING:
    from iterata.arguments import Complexes, Floats
    from iterata.map import Map

type Row = list[object]
type Table = tuple[list[str], list[Row]]


class _Echo:
    """Makes `writerow` return its line."""

    def write(self, line: str) -> str:
        return line.removesuffix("\r\n") + "\n"


def line(cells: Row | list[str]) -> str:
    """One row as text. None is an empty cell."""
    return str(csv.writer(_Echo()).writerow(map(_inert, cells)))


def lines(result: object) -> Iterator[str]:
    titles, rows = _table(result)
    taken: set[str] = set()
    yield line([claim(title, taken) for title in titles])
    yield from map(line, rows)


def _inert(cell: object) -> object:
    """A spreadsheet takes text that begins with one of these signs as a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell


@singledispatch
def _table(result: object) -> Table:
    raise TypeError(f"a {type(result).__name__} has no table")


def _cycle_titles(map: Map) -> list[str]:
    ranks = range(1, map.dimension + 1)
    parts = [f"multiplier_{rank}_{part}" for rank in ranks for part in ("real", "imag")]
    return ["period", "step", *map.variables, *parts]


def _cycle_rows(leading: Row, points: Floats, multipliers: Complexes) -> list[Row]:
    parts = [part for value in multipliers.tolist() for part in (value.real, value.imag)]
    return [
        [*leading, len(points), step, *point, *parts] for step, point in enumerate(points.tolist())
    ]


@_table.register(Cycles)
def _cycles(found: Cycles) -> Table:
    rows = []
    for i, cycle in enumerate(found):
        leading: Row = [i, cycle.kind, cycle.itinerary, cycle.continuum]
        rows += _cycle_rows(leading, cycle.points, cycle.multipliers)
    return ["cycle", "kind", "itinerary", "continuum", *_cycle_titles(found.map)], rows


@_table.register(Continuation)
def _continuation(result: Continuation) -> Table:
    rows = []
    for i, branch in enumerate(result.branches):
        for k, value in enumerate(branch.values.tolist()):
            leading: Row = [value, i, bool(branch.stable[k]), None, None, None, None]
            rows += _cycle_rows(leading, branch.points[k], branch.multipliers[k])
    for e in result.events:
        leading = [e.value, None, None, e.kind, e.criticality, e.coefficient, e.border]
        rows += _cycle_rows(leading, e.points, e.multipliers)
    titles = [result.parameter, "branch", "stable", "event", "criticality", "coefficient", "border"]
    return titles + _cycle_titles(result.map), rows


@_table.register(Curve)
def _curve(curve: Curve) -> Table:
    rows = []
    for k, values in enumerate(curve.values.tolist()):
        rows += _cycle_rows([*values, curve.event.kind], curve.points[k], curve.multipliers[k])
    return [*curve.parameters, "event", *_cycle_titles(curve.map)], rows


@_table.register(Curves)
def _curves(result: Curves) -> Table:
    tables = [_curve(curve) for curve in result.curves]
    rows: list[Row] = [[i, *row] for i, (_, own) in enumerate(tables) for row in own]
    return ["curve", *tables[0][0]], rows


@_table.register(Manifolds)
def _manifolds(result: Manifolds) -> Table:
    kinds = ["stable" if stable else "unstable" for stable in result.curve_stable]
    saddles = result.curve_saddle.tolist()
    curves = (i for i, size in enumerate(result.curve_size) for _ in range(size))
    rows: list[Row] = [
        [i, kinds[i], saddles[i], *point]
        for i, point in zip(curves, result.points.tolist(), strict=True)
    ]
    return ["curve", "kind", "saddle", *result.map.variables], rows


@_table.register(Controller)
def _controller(controller: Controller) -> Table:
    names = controller.open_loop.variables
    rows: list[Row] = [
        [step, control, *point, *gains]
        for step, point in enumerate(controller.points.tolist())
        for control, gains in zip(controller.control, controller.gain[step].tolist(), strict=True)
    ]
    return ["step", "control", *names, *(f"gain_{name}" for name in names)], rows
