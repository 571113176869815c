"""Finds the header and the body among a file's rows."""

import re
from collections import Counter
from itertools import islice, pairwise, takewhile, zip_longest

from iterata.arguments import show
from iterata.phrases import counted
from iterata.tables.cells import Row, is_number, is_word, tidy

_SAMPLE = 400
_COMMENT = re.compile(r"#+(\s+|$)")
_NAME = re.compile(r"[^\W\d]\D*(?<! )\d*")
_NOTE = "if it is a note, start it with '# '"


def find_table(rows: dict[int, Row], header: bool | None) -> tuple[dict[str, list[str]], list[int]]:
    """The cells of each named column, and the line of each row."""
    comments = {n for n, row in rows.items() if row and "#" in row[0] and _COMMENT.match(row[0])}
    # A lone "" is how programs write a missing value in a single column.
    body = {n: row for n, row in rows.items() if (any(row) or len(row) == 1) and n not in comments}
    if not any(map(any, body.values())):
        raise ValueError("the file is empty, or has only comments")
    start, named = _find_start(dict(islice(body.items(), _SAMPLE)), header)
    if not named and header is not False and start - 1 in comments:
        first, *rest = rows[start - 1]  # As NumPy writes a header.
        names = (*filter(None, [_COMMENT.sub("", first, 1)]), *rest)
        names = names if len(names) == len(body[start]) else rows[start - 1]
        if len(names) == len(body[start]) > 1 and all(map(is_word, names)):
            start, named, body = start - 1, True, {start - 1: names} | body
    lines = [line for line in body if line >= start]
    cells = [body[line] for line in lines]
    width = _width(cells, lines)
    columns = [column for j in range(width) if any(column := [row[j] for row in cells])]
    if named:
        del lines[0]
    if not lines:
        raise ValueError(f"there are no rows of data under the header on line {start}")
    if len(columns) == 1:
        _refuse_gaps(start, lines, comments)
    names = tuple(" ".join(column.pop(0).split()) if named else "" for column in columns)
    names = tuple(tidy(name) or str(j) for j, name in enumerate(names, 1))
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(f"line {start} names {count} columns {name!r}; give each its own name")
    _refuse_units_and_totals(columns, lines)
    return dict(zip(names, columns, strict=True)), lines


def _find_start(rows: dict[int, Row], header: bool | None) -> tuple[int, bool]:
    """The table's first line, below any titles, and whether it is a header."""
    columns = list(zip_longest(*list(rows.values())[len(rows) // 2 :], fillvalue=""))
    used = [j for j, cells in enumerate(columns) if any(cells)]
    numeric = [j for j in used if _mostly_numbers(columns[j])]
    top = [line for line, row in rows.items() if not _is_title(row, used)] or list(rows)
    filled = [line for line in top if any(rows[line])]
    if not numeric:
        return top[0], header is not False
    # Lines such as "Year;2020" fall short of the table, and a blank one divides them from it.
    first = next((n for n in filled if sum(map(bool, rows[n])) >= len(used)), filled[0])
    if _names(rows[first], used) == len(used) and not any(rows.get(first - 1, ())):
        filled = filled[filled.index(first) :]
    above = list(
        takewhile(lambda n: _names(rows[n], numeric) or len(rows[n]) <= numeric[0], filled)
    )
    if not above:
        start = top[0]
        # With no header between, a lone word above a column of words is a row with gaps.
        while used[0] not in numeric and len(rows.get(start - 1, ())) == len(rows[start]):
            start -= 1
        return (top[0], True) if header else (start, False)
    headings = [n for n in above if 2 * _names(rows[n], used) > len(used)]
    headings = headings or [n for n in above if _names(rows[n], numeric) == len(numeric)]
    if headings and header is False:
        return next((line for line in top if line > above[-1]), top[0]), False
    if headings:
        return _choose_header(rows, headings, header), True
    if header is None and any(map(is_number, rows[above[0]])):
        raise ValueError(
            f"line {above[0]} {show(rows[above[0]])} has words above numbers, but numbers too; "
            f"set header to say whether it names the columns, or {_NOTE}"
        )
    return above[0], header is not False


def _mostly_numbers(cells: Row) -> bool:
    return sum(map(is_number, cells)) >= max(1, sum(map(is_word, cells)))


def _is_title(row: Row, used: list[int]) -> bool:
    filled = [j for j, cell in enumerate(row) if cell]
    return len(filled) == 1 < len(used) and filled[0] <= used[0] and is_word(row[filled[0]])


def _names(row: Row, columns: list[int]) -> int:
    """How many of these cells could be names, as a mistyped or censored 1O or <5 could not."""
    words = (row[j] for j in columns if j < len(row) and is_word(row[j]))
    return sum(not re.fullmatch(r"[-<>~≤≥]?[\d.,][\d.,Ol]*\W*", word) for word in words)


def _choose_header(rows: dict[int, Row], headings: list[int], header: bool | None) -> int:
    """The last row of words above the numbers, provided that the others are plainly titles."""
    last = headings[-1]

    def is_rival(line: int) -> bool:
        set_apart = any(rows.get(last + 1, ())) and not any(rows.get(line + 1, ()))
        phrase, name = ("".join(rows[n]) for n in (line, last))
        caption = phrase in rows[line] and " " in phrase and _NAME.fullmatch(name)
        return len(rows[line]) == len(rows[last]) and not set_apart and not caption

    first = next(filter(is_rival, headings[:-1]), last)
    if first != last and not header:
        raise ValueError(
            f"line {first} {show(rows[first])} and line {last} {show(rows[last])} both look like "
            f"a header; start a title or units with '# ', or set header if line {last} is data "
            "(and correct it, if it has a word in place of a number)"
        )
    return first


def _width(rows: list[Row], lines: list[int]) -> int:
    """The number of columns. Rows may differ only in empty cells beyond the last."""
    width = len(rows[0])
    if len(set(map(len, rows))) > 1:
        while not any(len(row) >= width and row[width - 1] for row in rows) and width > 1:
            width -= 1
        for line, row in zip(lines, rows, strict=True):
            if len(row) < width or any(row[width:]):
                raise ValueError(
                    f"line {line} has {counted(len(row), 'cell')} {show(row)}, but line "
                    f"{lines[0]} has {width}; write NA for a missing cell, put quotation marks "
                    f"round one that holds the separator, or {_NOTE}"
                )
    return width


def _refuse_gaps(start: int, lines: list[int], comments: set[int]) -> None:
    """Skipping a blank that stands for a missing value would shift the rest of a series."""
    if len(lines) > 2 and lines[0] != start + 1 and all(b - a == 2 for a, b in pairwise(lines)):
        return  # Double spacing, as from CSV written on Windows in text mode.
    for a, b in pairwise(lines):
        if b - a > 1 and (blank := next((n for n in range(a + 1, b) if n not in comments), None)):
            raise ValueError(
                f"line {blank} is blank, which in a single column could be a gap in the series; "
                "write NA there if a value is missing, or else delete the line"
            )


def _refuse_units_and_totals(columns: list[list[str]], lines: list[int]) -> None:
    """Either would pass for one more observation."""
    dashes = {column[0] for column in columns} - {""} == {"-"}
    if dashes and not any("-" in column[1:] for column in columns):
        raise ValueError(f"line {lines[0]} has only dashes; delete it if it is units, or write NA")
    label = next((column[-1] for column in columns if column[-1]), "")
    total = re.fullmatch(r"(?i)((grand )?totals?|sum):?", label)
    if total and len(columns) > 1 and sum(column.count(label) for column in columns) == 1:
        raise ValueError(f"line {lines[-1]} starts with {label!r}, so is not data; delete it")
