"""What to explore when the user does not say."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from iterata import maps

if TYPE_CHECKING:
    from iterata.map import Map
    from iterata.plot.dispatch import Limits

_CATALOGUE: dict[str, dict[str, Limits]] = {
    "logistic": {"r": (2.8, 4)},
    "henon": {"a": (0, 2), "b": (-0.5, 0.5)},
    "ikeda": {"u": (0.3, 0.9)},
    "standard": {"theta": (0, math.tau), "p": (0, math.tau)},
    "circle": {"Omega": (0, 1), "K": (0, 2)},
    "cat": {"x": (0, 1), "y": (0, 1)},
    "rulkov": {"alpha": (1.5, 6)},
    "tinkerbell": {"a": (0, 1), "b": (-0.8, -0.3)},
    "folded_towel": {"a": (2.8, 4), "b": (0, 0.6)},
    "lattice": {"r": (3.4, 4), "eps": (0, 0.5)},
    "hassell": {"s": (1, 150), "mu": (1, 12)},
    "ricker": {"r": (1.5, 4)},
    "ricker_s": {"s": (1, 40)},
    "bellows": {"s": (1, 20), "mu": (0.5, 2.5)},
    "delayed_logistic": {"r": (1.8, 2.27)},
    "nicholson_bailey": {"R": (1, 5), "K": (10, 200)},
    "beddington": {"r": (0, 4), "a": (0.02, 0.3)},
    "lpa": {"cpa": (0, 1)},
    "hp_exp": {"s1": (1, 10), "mu": (0.1, 1)},
    "hp_power": {"s1": (1, 10), "mu": (0.1, 1.5)},
    "hpm": {"s1": (1.015, 1.04)},
    "hpm_delta": {"s1": (3.9, 4.5)},
    "nf1": {"mu": (-0.02, 0.12)},
    "nf2": {"tL": (-2, 2), "tR": (-1.5, 1.5)},
    "nf3": {"tr": (-1, 1.5), "dr": (-1.5, 0.5)},
    "tent": {"mu": (1, 2)},
    "lozi": {"a": (0, 2), "b": (-1, 1)},
}


def default_names(map: Map, taken: list[str]) -> list[str]:
    """The names to sweep, of those that are not `taken` by sliders."""
    wanted = [name for name in map.parameters if name not in map.params]
    for names in (wanted, _known(map), map.parameters, map.variables):
        if free := [name for name in names if name not in taken]:
            return free[:2]
    raise ValueError("sliders names every parameter and variable, which leaves nothing to sweep")


def default_range(map: Map, name: str, keyword: str) -> Limits:
    """From zero to beyond the map's own value, unless the catalogue knows better."""
    if known := _known(map).get(name):
        return known
    value = value_of(map, name)
    if value is None:
        raise ValueError(f"{name!r} has no value to explore around; give {keyword} a range for it")
    return (min(0, 1.5 * value), max(0, 1.5 * value)) if value else (-1, 1)


def value_of(map: Map, name: str) -> float | None:
    """A parameter's value, or a variable's start."""
    described = map.describe()
    return (described["params"] | described["x0"])[name]


def _known(map: Map) -> dict[str, Limits]:
    if map.name not in _CATALOGUE:
        return {}
    # A user's map may have the same name and other equations. A lattice has any number of sites.
    first_lines = {(m.equations or "").partition("\n")[0] for m in (map, getattr(maps, map.name))}
    ranges = _CATALOGUE[map.name]
    same = len(first_lines) == 1 and ranges.keys() <= {*map.parameters, *map.variables}
    return ranges if same else {}
