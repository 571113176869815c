"""Splits a text file into rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from iterata.tables.cells import Row, is_number, is_word

_SAMPLE = 400
# Text has no such character, so as a separator it leaves each line whole.
_NONE = "\x01"


def read_delimited(path: Path, decimal: str | None) -> tuple[dict[int, Row], str]:
    """The rows by the line on which each starts, and the separator."""
    advice = "save the table as UTF-8 text (CSV UTF-8 in Excel) or as .xlsx"
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"this is not UTF-8 text; {advice}") from None
    if "\0" in text or _NONE in text:
        raise ValueError(f"this is a binary file, or not UTF-8; {advice}")
    lines = text.split("\n")
    if declared := re.fullmatch(r'"?sep=([^"])"?\1* *', lines[0], re.IGNORECASE):
        separator, lines[0] = declared[1], ""
    else:
        separator = _find_separator(lines, decimal)
    return dict(_split(lines, separator)), separator


def _split(lines: Iterable[str], separator: str) -> Iterator[tuple[int, Row]]:
    if separator == " ":
        lines = (line.replace("\t", " ") for line in lines)
    ended = [line.strip(" ") + "\n" for line in lines] + ["\n"]
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    done = 0
    try:
        for row in reader:
            if reader.line_num > done + 1:  # A stray quote would swallow rows without a word.
                next(csv.reader(ended[done : reader.line_num], reader.dialect, strict=True))
            yield done + 1, tuple(map(str.strip, row))
            done = reader.line_num
    except csv.Error:
        raise ValueError(
            f"line {done + 1} has a cell that does not end; close or remove its quotation mark"
        ) from None


def _find_separator(lines: list[str], decimal: str | None) -> str:
    filled = ((n, line) for n, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "#"))
    sample = dict(islice(filled, _SAMPLE))
    scores = {mark: _score(sample.values(), mark) for mark in "\t;|,"}
    best = max(scores, key=scores.__getitem__)
    if any(scores[best]) and (best != "," or _separates(",", sample, decimal)):
        return best
    digits, _ = _score(sample.values(), " ")
    return " " if digits and _separates(" ", sample, decimal) else _NONE


def _score(lines: Iterable[str], separator: str) -> tuple[int, int]:
    """How much of the text a separator turns into numbers, then how many rows agree in width."""
    rows = []
    with suppress(ValueError):  # The sample may end inside a quoted cell.
        for _, row in _split(lines, separator):
            rows += [row] if row else []
    split = [row for row in rows if len(row) > 1]
    later = rows[len(rows) // 2 :]  # Titles come first, and split in any way.
    if not split or 2 * sum(len(row) > 1 for row in later) < len(later):
        return 0, 0
    digits = sum(len(cell) for row in later for cell in row if is_number(cell))
    return digits, max(Counter(map(len, split)).values())


def _separates(mark: str, sample: dict[int, str], decimal: str | None) -> bool:
    """Whether a comma or a space divides columns, when it could be inside numbers such as 1,5."""

    def inside(line: str) -> bool:
        parts = line.split() if mark == "," else [line]
        return all(is_number(part, decimal) and part[-1] != mark for part in parts if mark in part)

    def numbers(line: str) -> bool:
        return not all(map(is_word, line.replace(mark, " ").split()))

    numbered, lines = list(sample), [line.strip() for line in sample.values()]
    start = next((i for i, line in enumerate(lines) if inside(line) and numbers(line)), None)
    if start is None or not all(map(inside, lines[min(start, len(lines) // 2 + 1) :])):
        return True
    above, below = lines[start - 1] if start else "", lines[start:]
    counts = {line.count(mark) for line in below}
    # "t,x" names two columns, but "mass, g" may name one.
    if mark == "," and mark in above and ", " not in above:
        return True
    if len(counts) > 1 or (above and above.count(mark) not in counts):
        return False
    if mark == "," and decimal:
        return decimal == "."
    # No column starts as in 1,05, and none has a space in it as in 1,5 2,5.
    if mark == "," and any(re.search(r",0\d|,\d+ +\S+,", line) for line in below):
        return False
    if counts != {1} or (above and mark == " "):
        return True
    fix = "set decimal to ',' for one or '.' for two, or " * (mark == ",")
    raise ValueError(
        f"line {numbered[start]} has {lines[start]!r}, which could be one number or two; "
        f"{fix}put a header above it, such as x or x{mark}y"
    )
