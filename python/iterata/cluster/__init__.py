"""Sweeps that are cut into tiles, for an executor to compute or a checkpoint to keep."""
