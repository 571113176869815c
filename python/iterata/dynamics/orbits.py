"""Orbits."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from iterata import _core
from iterata.dynamics.job import Job, warn_of_traps
from iterata.dynamics.result import Followed, array, numbers
from iterata.dynamics.running import sweepable

if TYPE_CHECKING:
    from iterata.arguments import Floats, Start
    from iterata.dynamics.job import Axes
    from iterata.dynamics.running import Running
    from iterata.map import Map


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Orbit(Followed):
    states: Floats = array("step", "variable")
    """Shape (G, steps + 1, d), from the state after the transient. NaN follows an escape."""

    def __getitem__(self, variable: str) -> Floats:
        """One variable's values, of shape (G, steps + 1)."""
        if variable not in self.map.variables:
            raise KeyError(f"{variable!r} is not among {', '.join(self.map.variables)}")
        return self.states[..., self.map.variables.index(variable)]

    def summary(self) -> str:
        ends = not self.grid.shape and not self.escaped
        last = f", ending at ({numbers(self.states[-1])})" if ends else ""
        return f"{self.settings['steps']} steps{last}{self._endings()}"


@sweepable
def orbit(
    map: Map,
    *,
    over: Axes = None,
    at: Axes = None,
    x0: Start | None = None,
    transient: int = 0,
    steps: int = 1000,
    carry: bool = False,
    **running: Unpack[Running],
) -> Orbit:
    """Iterates the map, and keeps every state after the transient.

    These keywords are common to all sweeps:

    over: a grid, `{name: 1-D values}`; a name is a parameter, or a variable for its start.
    at: scattered points instead, `{name: values}`, broadcast together.
    x0: the start, as a sequence or a dict by name.
    transient, steps: the steps thrown away, and those counted after them.
    carry: along the last axis, start each point where the one before ended.
    threads: by default, the CPUs that this process may use.
    progress: True for a bar, False for none, or a function that gets the share done. By default
        long jobs show a bar in a terminal or notebook.
    backend: "interpreter" or "llvm" to overrule the automatic choice. Results are the same.
    executor: a `concurrent.futures` executor or a Dask client, which computes the sweep in tiles.
        `threads` is then for each tile, and by default 1. Results are the same.
    checkpoint: a folder that keeps the finished tiles, so that the same call resumes after a kill.
        The result's arrays are mapped from it, read-only, and may be larger than memory.

    Warns if an orbit falls exactly onto a repelling cycle, as rounding can make it.
    """
    job = Job(map, over, at, x0, transient, steps, carry)
    arrays = job.run(_core.orbit, **running)
    warn_of_traps(
        arrays.pop("trapped"),
        "Unless the start was chosen for that, rounding did it, and the true orbit goes elsewhere; "
        "classify is not misled by this",
    )
    arrays["states"] = arrays["states"].reshape(*job.grid.shape, job.steps + 1, map.dimension)
    return Orbit(**arrays, **job.record())
