"""The catalogue: `maps.henon`, `maps.ricker`, ... Each is equation text, as a user's map would be.

`lattice` has ten sites, and `logistic_lattice(n)` makes one of any size.
"""

from dataclasses import dataclass
from functools import cache

from iterata import _core
from iterata.arguments import whole
from iterata.dynamics.regimes import Regime
from iterata.map import Map, from_core


@dataclass(frozen=True)
class Entry:
    map: Map
    description: str
    source: str
    regime: Regime
    """What `classify` finds with the defaults."""


@cache
def _entries() -> dict[str, Entry]:
    return {
        entry.name: Entry(
            from_core(entry.map()), entry.description, entry.source, Regime(entry.regime)
        )
        for entry in _core.catalogue()
    }


def catalogue() -> dict[str, Entry]:
    """Every built-in map by name, with its description and source."""
    return dict(_entries())


def logistic_lattice(sites: int) -> Map:
    """A ring of `sites` logistic maps, `x0`, `x1`, ..., each coupled to its neighbours by `eps`."""
    return from_core(_core.logistic_lattice(whole("sites", sites, 1, 100_000)).map())


def __getattr__(name: str) -> Map:
    if name.startswith("_") or name not in _entries():
        raise AttributeError(f"the catalogue has no map {name!r}; it has {', '.join(_entries())}")
    return _entries()[name].map


def __dir__() -> list[str]:
    return [*_entries(), "Entry", "catalogue", "logistic_lattice"]
