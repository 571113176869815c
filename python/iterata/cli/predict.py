"""iterata predict"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated

import numpy as np
from typer import Argument, Option

from iterata import _core
from iterata.cli.table_options import Decimal, Header, Sheet, Table, checked_output
from iterata.phrases import counted
from iterata.storage.layout import claim
from iterata.storage.replacement import replacing
from iterata.storage.rows import line

if TYPE_CHECKING:
    import pandas as pd

    from iterata.arguments import Floats

_ROWS_AT_ONCE = 20_000


def command(
    model: Annotated[str, Argument(metavar="MODEL", help="From iterata train, or any .onnx.")],
    table: Table,
    decimal: Decimal = None,
    sheet: Sheet = None,
    header: Header = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help=".csv. By default, print it.")
    ] = None,
) -> None:
    """Add a saved model's predictions to each row of a table."""
    from iterata.tables.reader import read_with_cells, with_codes
    from iterata.training import load_model
    from iterata.training.deployed import load_onnx

    path = None if output is None else checked_output(output, ".csv", table, model)
    trained = load_onnx(model) if model.lower().endswith(".onnx") else load_model(model)
    frame, written = read_with_cells(table, decimal, sheet, header)
    codes = trained.codes_in(frame)
    predictions = trained.predict(with_codes(frame, written, codes))
    for name in [*frame.columns.difference(trained.columns_in(frame)), *codes]:
        frame[name] = _as_written(frame[name], written[name])
    # Bytes, so that redirected output is UTF-8 in any locale.
    lines = map(str.encode, _lines(frame, predictions))
    if path is None:
        sys.stdout.buffer.writelines(lines)
        return
    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines(lines)
    print(f"Wrote {counted(len(frame), 'row')} to {path}")


def _as_written(values: pd.Series, cells: Sequence[str]) -> list[object]:
    """An identifier such as 007 must not change. Signed and local numbers go out as numbers."""
    from iterata.tables.cells import is_number

    local = values.attrs["decimal"] == ","
    return [
        value
        if not isinstance(value, str)
        and is_number(cell)
        and (cell[0] in "-−–" or (local and not cell.isdigit()))
        else cell
        for value, cell in zip(values, cells, strict=True)
    ]


def _lines(table: pd.DataFrame, predictions: pd.DataFrame) -> Iterator[str]:
    taken: set[str] = set()
    yield line([claim(name, taken) for name in (*table.columns, *predictions.columns)])
    columns = [_cells(each, classes=False) for _, each in table.items()]
    columns += [_cells(each, classes=True) for _, each in predictions.items()]
    for first in range(0, len(table), _ROWS_AT_ONCE):
        yield _core.csv_lines([each[first : first + _ROWS_AT_ONCE] for each in columns], True)


def _cells(column: pd.Series, *, classes: bool) -> Floats | list[str]:
    """A class such as -1 goes out as a number, or it would be marked as text."""
    from iterata.training.columns import plain

    if column.dtype == np.float64:
        return np.ascontiguousarray(column)

    @lru_cache(None, typed=True)
    def written(cell: object) -> str:
        is_text = isinstance(cell, str) and not (classes and str(plain(cell)) == cell)
        shown = cell if is_text else plain(cell)
        if isinstance(shown, str) and not shown.replace(".", "").isalnum():
            return line([shown])[:-1] if shown else ""
        return "" if shown is None else str(shown)

    return list(map(written, column.astype(object).to_numpy(object, na_value=None)))
