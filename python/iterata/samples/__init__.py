"""Labelled examples from any map and sweep: tables, pictures and stretches of orbits.

The labels come from `classify` and `follow`. A point that escaped, is undefined or is undecided
gets none: it is left out, and counted in `.left_out`. `iterata.recognition` learns from them.
"""

from iterata.samples.borders import attractor_collisions, border_collisions
from iterata.samples.collection import Samples, load
from iterata.samples.pictures import cobwebs, portraits
from iterata.samples.stretches import windows
from iterata.samples.tables import periods, regimes

__all__ = [
    "Samples",
    "attractor_collisions",
    "border_collisions",
    "cobwebs",
    "load",
    "periods",
    "portraits",
    "regimes",
    "windows",
]
