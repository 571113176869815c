"""Counts, lists and tables, as messages and reports write them."""

from collections.abc import Iterable, Sequence


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def abridged(items: Iterable[object], most: int) -> str:
    """The first few, and then dots."""
    words = list(map(str, items))
    return ", ".join(words[:most]) + ", ..." * (len(words) > most)


def listed(items: Iterable[object], most: int = 8) -> str:
    """The first few in quotation marks, and then the number of the rest."""
    quoted = list(map(repr, items))
    return ", ".join(quoted[:most]) + f" and {len(quoted) - most} more" * (len(quoted) > most)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row, with the cells in columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
