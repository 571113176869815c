"""Reads one sheet of an Excel workbook into rows of cells."""

import warnings
from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from iterata.tables.cells import Row, Stored, is_number


def read_workbook(path: Path, sheet: str | int | None) -> dict[int, Row]:
    """The rows, by the numbers that Excel shows."""
    try:
        with warnings.catch_warnings(action="ignore"):  # They concern styles and extensions.
            grid = _load(path, sheet, computed=False)
            formulas = [(i, j) for i, row in enumerate(grid) for j in _formulas(row)]
            if formulas:
                grid = _load(path, sheet, computed=True)
    except BadZipFile, KeyError, SyntaxError:
        raise ValueError("this is not an Excel workbook; save it again as .xlsx or .csv") from None
    for i, j in formulas:
        if grid[i][j].value is None and grid[i][j].data_type == "n":
            raise ValueError(
                f"the formula in cell {grid[i][j].coordinate} has no stored result; "
                "open the workbook in a spreadsheet program and save it"
            )
    width = max(map(len, grid), default=0)
    return {
        line: tuple(_text(cell.value) for cell in row) + ("",) * (width - len(row))
        for line, row in enumerate(grid, 1)
        if any(cell.value is not None for cell in row)
    }


def _formulas(row: Any) -> list[int]:
    return [j for j, cell in enumerate(row) if cell.data_type == "f"]


def _load(path: Path, sheet: str | int | None, computed: bool) -> list[Any]:
    from openpyxl import load_workbook  # Slow to import, and most tables are text.

    with closing(load_workbook(path, read_only=True, data_only=computed)) as book:
        pages = [page for page in book.worksheets if page.sheet_state == "visible"]
        for page in pages:
            page.reset_dimensions()  # Some programs record too small a size.
        if sheet is None:
            # A sheet with no numbers beside one with them is notes.
            chosen = _holding(pages, is_number) or _holding(pages, bool) or pages[:1]
        else:
            chosen = [page for page in pages if page.title == sheet]
            chosen = chosen or [page for n, page in enumerate(pages, 1) if str(n) == str(sheet)]
        if len(chosen) != 1:
            problem = "several sheets hold data" if chosen else f"there is no sheet {sheet!r}"
            names = ", ".join(repr(page.title) for page in chosen or pages)
            raise ValueError(f"{problem}; set sheet to one of {names}")
        return list(chosen[0].rows)


def _holding(pages: list[Any], test: Callable[[str], bool]) -> list[Any]:
    return [page for page in pages if any(test(_text(v)) for row in page.values for v in row)]


def _text(value: object) -> str:
    if isinstance(value, float):
        return Stored(value)
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value).strip()
