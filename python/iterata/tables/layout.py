"""Finds the header and the body among a file's rows."""

import re
from collections import Counter
from itertools import islice, pairwise, zip_longest

from iterata.arguments import show
from iterata.tables.cells import Row, is_number, is_word

_SAMPLE = 400
_COMMENT = re.compile(r"#+(\s+|$)")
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
        _refuse_gaps(lines, comments)
    names = tuple((named and column.pop(0)) or str(j) for j, column in enumerate(columns, 1))
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(f"line {start} names {count} columns {name!r}; give each its own name")
    _refuse_footer(columns, lines[-1])
    return dict(zip((" ".join(name.split("\n")) for name in names), columns, strict=True)), lines


def _find_start(rows: dict[int, Row], header: bool | None) -> tuple[int, bool]:
    """The table's first line, below any titles, and whether it is a header."""
    later = list(rows.values())[len(rows) // 2 :]
    columns = list(zip_longest(*later, fillvalue=""))
    used = [j for j, cells in enumerate(columns) if any(cells)]
    numeric = [j for j in used if sum(map(is_number, columns[j])) >= sum(map(is_word, columns[j]))]
    numeric = [j for j in numeric if any(map(is_number, columns[j]))]

    def words(row: Row, among: list[int]) -> int:
        # A mistyped or censored number such as 1O or <5 is not a name.
        named = (j for j in among if j < len(row) and is_word(row[j]))
        return sum(not re.fullmatch(r"[-<>~≤≥\d.,].{0,1}[\d.,]*\W*", row[j]) for j in named)

    def is_title(row: Row) -> bool:
        filled = [j for j, cell in enumerate(row) if cell]
        narrow = len(filled) == 1 < len(used) and filled[0] <= used[0]
        return narrow and is_word(row[filled[0]])

    above = []
    for line, row in rows.items():
        if is_title(row):
            continue
        above.append(line)
        if not numeric or not (words(row, numeric) or len(row) <= numeric[0]):
            break
    if not above:
        return next(iter(rows)), header is not False
    *above, first = above
    if not above:
        return first, not numeric if header is None else header
    full = [n for n in above if words(rows[n], numeric) == len(numeric)]
    full = [n for n in above if 2 * words(rows[n], used) > len(used)] or full
    full = [n for n in full if len(rows[n]) == len(rows[full[-1]])]
    start = (full or above)[-1]
    if header is False:
        return (first if full else above[0]), False
    if start - 1 in full and (len(used) > 1 or " " not in "".join(rows[start - 1])):
        if header:
            return start - 1, True
        raise ValueError(
            f"line {start - 1} {show(rows[start - 1])} and line {start} {show(rows[start])} both "
            "look like a header; start the one that is a title or units with '# '"
        )
    if not full and header is None and any(map(is_number, rows[start])):
        raise ValueError(
            f"line {start} {show(rows[start])} has words above numbers, but numbers too; "
            f"set header to say whether it names the columns, or {_NOTE}"
        )
    return (start if full or not header else above[0]), True


def _width(rows: list[Row], lines: list[int]) -> int:
    """The number of columns. Rows may differ only in empty cells beyond the last."""
    width = len(rows[0])
    if len(set(map(len, rows))) > 1:
        while not any(len(row) >= width and row[width - 1] for row in rows) and width > 1:
            width -= 1
        for line, row in zip(lines, rows, strict=True):
            if len(row) < width or any(row[width:]):
                raise ValueError(
                    f"line {line} has {len(row)} cell{'s' * (len(row) > 1)} {show(row)}, but line "
                    f"{lines[0]} has {width}; write NA for a missing cell, put quotation marks "
                    f"round one that holds the separator, or {_NOTE}"
                )
    return width


def _refuse_gaps(lines: list[int], comments: set[int]) -> None:
    """Skipping a blank that stands for a missing value would shift the rest of a series."""
    if len(lines) > 2 and all(b - a == 2 for a, b in pairwise(lines)):
        return  # Double spacing, as from CSV written on Windows in text mode.
    for a, b in pairwise(lines):
        if b - a > 1 and (blank := next((n for n in range(a + 1, b) if n not in comments), None)):
            raise ValueError(
                f"line {blank} is blank, which in a single column could be a gap in the series; "
                "write NA there if a value is missing, or else delete the line"
            )


def _refuse_footer(columns: list[list[str]], line: int) -> None:
    """A row of totals would pass for one more observation."""
    label = next((column[-1] for column in columns if column[-1]), "")
    total = re.fullmatch(r"(?i)((grand )?totals?|sum):?", label)
    if total and len(columns) > 1 and sum(column.count(label) for column in columns) == 1:
        raise ValueError(f"line {line} starts with {label!r}, so is not data; delete it")
