"""Cycles, their bifurcations, basins and control."""
