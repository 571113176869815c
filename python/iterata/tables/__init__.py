"""Reads tables as people save them."""

from iterata.tables.reader import numeric, read_table

__all__ = ["numeric", "read_table"]
