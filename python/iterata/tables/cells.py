"""What a cell means: a number in either notation, a missing value, or a word."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

type Row = tuple[str, ...]

MISSING = frozenset(
    {"", "?", "NA", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"}
)
# Among words these can be meant, as in a column of + and -.
_GAPS = MISSING | {"-", "--", "–", "—", ".", "..", "na", "NAN", "N/a", "n.d.", "ND"}
_GAPS |= {case(gap) for gap in ("none", "null", "missing") for case in (str, str.title, str.upper)}

_GROUPING = " \u00a0\u2009\u202f'’"
_MINUSES = "−–"
_OTHER = {".": ",", ",": "."}


class Stored(str):
    """A number that a workbook stores as one, so that its notation is not in doubt."""


def _notation(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_OTHER[mark]}{_GROUPING}]\d{{3}})++"
    digits = rf"(?:{grouped}|\d++)(?:[{mark}]\d*+)?|[{mark}]\d++"
    return rf"[-+{_MINUSES}]?(?:(?:{digits})(?:[eE][-+{_MINUSES}]?\d++)?|(?i:inf(?:inity)?))"


_NOTATIONS = {".": _notation("."), ",": _notation(","), None: f"{_notation('.')}|{_notation(',')}"}
_NUMBER = {mark: re.compile(notation, re.ASCII) for mark, notation in _NOTATIONS.items()}
_MISFIT = {
    mark: re.compile(rf"^(?!(?:{notation}|nan)$)", re.ASCII | re.MULTILINE)
    for mark, notation in _NOTATIONS.items()
}


def is_number(cell: str, decimal: str | None = None) -> bool:
    return _NUMBER[decimal].fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return cell not in _GAPS and not is_number(cell)


def tidy(word: str) -> str:
    """One spelling for labels that look the same, lest they count as two classes."""
    return normalize("NFC", word.replace("\xa0", " "))


def first_word(cells: Sequence[str]) -> int | None:
    return _misfit(_joined(cells), None)


def twins(cells: Sequence[str], values: NDArray[Any]) -> tuple[str, str] | None:
    """Two spellings of one number that could be different codes, unlike 1 and 1.0."""
    ranked = np.sort(values)
    # Only a value that repeats can have two spellings, and measurements seldom do.
    repeats = ranked[1:] == ranked[:-1]
    repeated = ranked[1:][repeats]
    suspect = np.isin(values, repeated)
    rows = np.flatnonzero(suspect)
    first: dict[float, str] = {}
    for cell, row in {cells[row]: row for row in rows.tolist()}.items():
        other = first.setdefault(values[row], cell)
        if other is not cell and without_empty_fraction(other) != without_empty_fraction(cell):
            return other, cell
    return None


def without_empty_fraction(cell: str) -> str:
    return re.sub("[.,]0*$", "", cell)


def as_codes(cells: Sequence[str], values: NDArray[Any], decimal: str | None) -> list[str | float]:
    """A column of numbers as text, in which 25.10 is not 25.1, nor 007 the same as 7."""
    mark = decimal or "."
    plain = re.compile(rf"[-+]?\d+(?:[{mark}]\d*)?", re.ASCII)
    spelled = {
        cell: without_empty_fraction(
            cell if plain.fullmatch(cell) else str(value).replace(".", mark)
        )
        for cell, value in dict(zip(cells, values.tolist(), strict=True)).items()
        if not math.isnan(value)
    }
    return [spelled.get(cell, np.nan) for cell in cells]


def parse_columns(
    columns: Mapping[str, Sequence[str]], lines: Sequence[int], decimal: str | None, separator: str
) -> tuple[dict[str, NDArray[Any]], str | None]:
    """The columns that hold no words, as numbers, and the decimal mark if it is known."""

    def cite(name: str, row: int) -> str:
        return f"line {lines[row]} has {columns[name][row]!r} in column {name!r}"

    texts, marks = {}, {}
    for name, cells in columns.items():
        text = _joined(cells)
        misfits = {mark: _misfit(text, mark) for mark in decimal or ".,"}
        if fitting := [mark for mark, row in misfits.items() if row is None]:
            texts[name], marks[name] = text, fitting
        elif _misfit(text, None) is None:
            found = ", but ".join(cite(name, row) for row in misfits.values() if row is not None)
            wanted = f"{decimal!r} as the" if decimal else "one"
            raise ValueError(f"{found}; write the whole column with {wanted} decimal mark")

    shown = {fitting[0] for fitting in marks.values() if len(fitting) == 1}
    decimal = shown.pop() if len(shown) == 1 else decimal
    numbers = {}
    for name, text in texts.items():
        if len(marks[name]) > 1 and not decimal and (doubt := _doubt(text, separator)):
            raise ValueError(
                f"{cite(name, text.count(chr(10), 0, doubt.start()))}, where {doubt[0]!r} could "
                f"mark decimals or thousands; set decimal to {doubt[0]!r} for decimals, "
                f"or to {_OTHER[doubt[0]]!r} for thousands"
            )
        mark = decimal if decimal in marks[name] else marks[name][0]
        numbers[name] = _values(columns[name], text, mark)
    return numbers, decimal


def _joined(cells: Sequence[str]) -> str:
    """A line for each cell, since one search of a column is much faster than one of each cell."""
    plain = ["nan" if cell in _GAPS or type(cell) is Stored else cell for cell in cells]
    text = "\n".join(plain)
    if text.count("\n") >= len(cells):
        text = "\n".join(cell.replace("\n", "\r") for cell in plain)
    return text


def _misfit(text: str, mark: str | None) -> int | None:
    found = _MISFIT[mark].search(text) if text else None
    return text.count("\n", 0, found.start()) if found else None


def _doubt(text: str, separator: str) -> re.Match[str] | None:
    """The first mark that could be either kind, in a column that fits both notations."""
    # 1.234 is an everyday decimal, unless semicolons or a neighbour such as 987 hint otherwise.
    hinted = separator == ";" or ("." in text and re.search(r"(?m)^[1-9]\d\d$", text))
    return re.search("[.,]" if hinted else ",", text)


def _values(cells: Sequence[str], text: str, mark: str) -> NDArray[Any]:
    changes = dict.fromkeys(_OTHER[mark] + _GROUPING, "") | dict.fromkeys(_MINUSES, "-")
    plain = text.translate(str.maketrans(changes | {mark: "."})).split()
    with suppress(ValueError, OverflowError):
        return np.array(plain, np.int64)
    values = np.array(plain, np.float64)
    for row in np.flatnonzero(np.isnan(values)).tolist():
        if type(cells[row]) is Stored:
            values[row] = float(cells[row])
    return values
