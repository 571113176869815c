"""From a file to a DataFrame, and from one of its columns to an array."""

from __future__ import annotations

import os
from collections.abc import Collection, Hashable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from iterata.arguments import show
from iterata.phrases import abridged
from iterata.tables.cells import MISSING, as_codes, first_word, parse_columns, tidy, twins
from iterata.tables.delimited import read_delimited
from iterata.tables.layout import find_table
from iterata.tables.workbook import read_workbook

if TYPE_CHECKING:
    from iterata.arguments import Floats


def read_table(
    path: str | os.PathLike[str],
    *,
    decimal: str | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
    codes: Collection[str] = (),
) -> pd.DataFrame:
    """The table in a UTF-8 text file or an .xlsx workbook.

    The layout is worked out from the file. Where that would take a guess, a ValueError gives the
    line and the fix, which is often one of the keywords: `decimal` is "." or ","; `sheet` is a
    name, or a number from 1; `header` says whether a row names the columns, which are otherwise
    "1", "2", ... Columns named in `codes` stay text, so that 250.1 and 250.10 differ.
    """
    return with_codes(*read_with_cells(path, decimal, sheet, header), codes)


def with_codes(
    table: pd.DataFrame, written: Mapping[str, Sequence[str]], names: Collection[Hashable]
) -> pd.DataFrame:
    """A table from `read_with_cells`, in which those of these columns that it has are text."""
    result = table.copy(deep=False)
    for name in {names} if isinstance(names, str) else names:
        if name in table.columns and table[name].dtype.kind in "iuf":
            spelled = as_codes(written[str(name)], table[name].to_numpy(), table.attrs["decimal"])
            result[name] = pd.Series(spelled, dtype=object)
            result.attrs["twins"].pop(name, None)
    return result


def read_with_cells(
    path: str | os.PathLike[str], decimal: str | None, sheet: str | int | None, header: bool | None
) -> tuple[pd.DataFrame, Mapping[str, Sequence[str]]]:
    """The table, and each column's cells as they were written."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {show(decimal)}")
    if header is not None and not isinstance(header, bool):
        raise TypeError(f"header must be True, False or None, not {show(header)}")
    file = Path(path)
    try:
        if file.suffix.lower() in (".xlsx", ".xlsm"):
            rows, separator = read_workbook(file, sheet), ""
        elif sheet is None:
            rows, separator = read_delimited(file, decimal)
        else:
            raise ValueError(f"only an .xlsx workbook has sheets; leave out sheet {sheet!r}")
        columns, lines = find_table(rows, header)
        numbers, decimal = parse_columns(columns, lines, decimal, separator)
    except OSError as error:
        raise ValueError(f"cannot read {file}: {error.strerror or error}") from None
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None

    texts = {
        name: [np.nan if cell in MISSING else tidy(cell) for cell in cells]
        for name, cells in columns.items()
        if name not in numbers
    }
    table = pd.DataFrame({**numbers, **texts}, columns=list(columns))
    # pandas copies attrs at every operation, so they hold a cell for each column and no more.
    words = {name: first_word(columns[name]) for name in texts}
    table.attrs["decimal"] = decimal
    table.attrs["first_words"] = {
        name: (tidy(columns[name][row]), f"line {lines[row]} of {file}")
        for name, row in words.items()
        if row is not None
    }
    table.attrs["twins"] = {
        name: pair for name, values in numbers.items() if (pair := twins(columns[name], values))
    }
    return table, columns


def require_distinct_codes(cells: pd.Series) -> None:
    """Refuses a column of codes if two of them, such as 25.1 and 25.10, were read as one number."""
    if pair := cells.attrs.get("twins", {}).get(cells.name):
        raise ValueError(
            f"column {cells.name!r} has {pair[0]!r} and {pair[1]!r}, which are the same number; "
            "give read_table that column in codes, to keep them apart"
        )


def numeric(table: pd.DataFrame, column: str) -> Floats:
    """A new array of a column's numbers, with NaN where they are missing."""
    if column not in table.columns:
        names = abridged(table.columns, 20)
        raise ValueError(f"the table has no column {column!r}; its columns are {names}")
    values = table[column]
    if values.dtype.kind in "biuf":
        return np.array(values.to_numpy(np.float64, na_value=np.nan))
    cells = [str(cell).strip() for cell in values.to_numpy(object, na_value="")]
    row = first_word(cells)
    if row is None:  # The rows with text have been filtered out since the table was read.
        decimal = table.attrs.get("decimal")
        numbers, _ = parse_columns({column: cells}, range(1, len(cells) + 1), decimal, "")
        return numbers[column].astype(np.float64)
    word, place = table.attrs.get("first_words", {}).get(column, (None, None))
    if word != cells[row]:
        place = f"the row with index {values.index[row]}"
    raise ValueError(
        f"column {column!r} must hold numbers, but {place} has {show(cells[row])}; "
        "correct it, or write NA if it is missing"
    )
