"""One column of a table: finding it, and reading it as numbers or as labels."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np
import pandas as pd

from iterata.phrases import listed
from iterata.tables import numeric
from iterata.tables.cells import is_number, is_word, without_empty_fraction
from iterata.tables.reader import require_distinct_codes

if TYPE_CHECKING:
    from iterata.arguments import Floats

_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?", re.ASCII)
# Squares of larger numbers overflow.
_LARGEST = 1e150


def gist(word: str) -> str:
    """What is left without differences of case, width, spacing or a final stop."""
    return " ".join(normalize("NFKC", word).casefold().rstrip(".").split())


def match(word: str, known: Sequence[str]) -> str | None:
    """The word itself, or else the only known one with its gist."""
    if word in known:
        return word
    alike = [each for each in known if gist(each) == gist(word)]
    return alike[0] if len(alike) == 1 else None


def find(table: pd.DataFrame, name: str, purpose: str) -> str:
    """The table's spelling of a column's name."""
    names = list(table.columns)
    if found := match(name, names):
        return found
    close = get_close_matches(name, names, 1)
    hint = f"the nearest is {close[0]!r}" if close else f"its columns are {listed(names, 20)}"
    raise ValueError(f"the table has no column {name!r} {purpose}; {hint}")


def with_text_names(table: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"table must be a DataFrame, not a {type(table).__name__}")
    named = table.rename(columns=str)
    if named.columns.has_duplicates:
        twice = named.columns[named.columns.duplicated()][0]
        raise ValueError(f"the table has several columns {twice!r}; give each its own name")
    return named


def holds_numbers(cells: pd.Series) -> bool:
    """Whether most cells are numbers, so that a word among them is likely to be a slip."""
    if cells.dtype.kind in "iuf":
        return True
    counts = cells.dropna().astype(str).value_counts().items()
    return bool(sum(n * (is_number(cell) - is_word(cell)) for cell, n in counts) > 0)


def numbers(table: pd.DataFrame, name: str, advice: str = "") -> Floats:
    try:
        values = numeric(table, name)
    except ValueError as error:
        raise ValueError(f"{error}{advice}") from None
    for row in np.flatnonzero(np.abs(values) > _LARGEST)[:1]:
        raise ValueError(
            f"column {name!r} has {values[row]} in row {row + 1} of the data; "
            f"write a number below {_LARGEST} in size, or NA"
        )
    return values


def labels(cells: pd.Series, known: Sequence[str] = ()) -> pd.Series:
    """Text, or NaN. A code such as 1 has one spelling, whether its column is text or numbers.

    Codes that are one number, like 25.1 and 25.10, keep their own, as do those that are `known`.
    """
    require_distinct_codes(cells)
    local = cells.attrs.get("decimal") == ","
    written = {cell: _spelling(cell, local) for cell in cells.dropna().unique()}
    usual = {word: str(plain(word)) for word in written.values()}
    uses = Counter(usual.values())
    spelled = {
        cell: word if word in known or (uses[usual[word]] > 1 and not known) else usual[word]
        for cell, word in written.items()
    }
    return pd.Series([spelled.get(cell, np.nan) for cell in cells], cells.index, object, cells.name)


def _spelling(cell: object, local: bool) -> str:
    if not isinstance(cell, str):
        return str(plain(cell))
    word = cell.replace(",", ".") if local else cell
    return without_empty_fraction(word) if _PLAIN_NUMBER.fullmatch(word) else cell


def truth(cell: object) -> float | None:
    """1 or 0 for true or false, as a word or a number."""
    return {"true": 1.0, "1": 1.0, "false": 0.0, "0": 0.0}.get(gist(str(plain(cell))))


def plain(cell: object) -> object:
    """A whole number as an int, any other as a float, and the rest as it is."""
    if isinstance(cell, str) and _PLAIN_NUMBER.fullmatch(cell) and len(cell) < 16:
        cell = float(cell)
    if isinstance(cell, float | np.floating):
        number = float(cell)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return cell


def in_order(words: Iterable[str]) -> tuple[str, ...]:
    """Numbers by size, and then the rest by alphabet."""
    return tuple(sorted(words, key=lambda word: (isinstance(key := plain(word), str), key)))
