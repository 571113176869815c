"""Reads a measured series from a table, for `forecast` and `classify_series` alike."""
