"""The two readings of the model, and the starts and settings that the parts share."""

import numpy as np

from iterata import Attractor, Basins, Map, basins
from iterata.maps import catalogue

MAPS = tuple(catalogue()[name].map for name in ("hpm", "hpm_delta"))
FIGURE_S2 = (0.75, 1, 2, 3)
"""The values in the paper's Figure 2, which has s1 = 2."""
START = (0.5, 0.4)
"""The paper gives no starts. This one is for pictures of single orbits."""
SIDE = np.linspace(0.02, 7.98, 200)
STARTS = f"{SIDE.size} × {SIDE.size} starts with H and P between 0 and 8"
NEGLIGIBLE = 1e-9


def at(map: Map, s1: float, s2: float) -> Map:
    return map.with_params(s1=s1, s2=s2)


def fates_of(map: Map) -> Basins:
    return basins(map, {"H": SIDE, "P": SIDE})


def is_origin(attractor: Attractor) -> bool:
    return attractor.period == 1 and bool(np.abs(attractor.points).max() < NEGLIGIBLE)


def share_at_origin(fates: Basins) -> float:
    return float(fates.fractions[[is_origin(each) for each in fates.attractors]].sum())
