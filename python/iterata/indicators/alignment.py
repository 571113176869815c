"""The alignment indices SALI and GALI."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np

from iterata import _core
from iterata.arguments import number, whole
from iterata.dynamics.job import Job
from iterata.dynamics.result import Followed, array
from iterata.dynamics.running import sweepable
from iterata.indicators.shared import DEFAULT_TIMES, sample_times, span

if TYPE_CHECKING:
    from iterata.arguments import Flags, Floats, Integers, Start
    from iterata.dynamics.job import Axes
    from iterata.dynamics.running import Running
    from iterata.indicators.shared import Times
    from iterata.map import Map


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Alignment(Followed):
    value: Floats = array()
    """The index at the last step, or where it reached the threshold; NaN where `escaped`."""
    steps: Integers = array()
    """The step after the transient at which it reached the threshold; -1 if it did not."""
    history: Floats | None = array("time")
    """Shape (G, times). It keeps its last value once it has reached the threshold."""
    times: Integers | None = array("time", on_grid=False)

    @property
    def aligned(self) -> Flags:
        """Where the index reached the threshold. In a conservative map that is chaos."""
        return np.asarray(self.steps >= 0)

    @property
    def name(self) -> str:
        """SALI, or GALI with its number of vectors."""
        return str(self.settings["index"])

    def summary(self) -> str:
        found, threshold = f"{self.name} {span(self.value)}", f"{self.settings['threshold']:g}"
        if self.grid.shape:
            found += f"; {np.count_nonzero(self.aligned)} reached {threshold}"
        elif self.aligned:
            found += f"; it reached {threshold} at step {self.steps}"
        return found + self._endings()


@sweepable
def sali(
    map: Map,
    *,
    threshold: float = 1e-12,
    times: Times | None = None,
    over: Axes = None,
    at: Axes = None,
    x0: Start | None = None,
    transient: int = 0,
    steps: int = 1000,
    carry: bool = False,
    **running: Unpack[Running],
) -> Alignment:
    """The smaller alignment index: the lesser of |u + v| and |u - v|, for two unit tangents.

    It falls as exp(-(λ1 - λ2) n), so exponentially in chaos, and at most as a power of n on a
    regular orbit of a conservative map (Skokos 2001).

    threshold: an orbit is followed until its index is no more than this. Below 1e-15 is rounding.
    times: the steps of the history, or how many to spread on a logarithmic scale. By default 200
        for one orbit, and no history for a sweep.

    See `orbit` for the other keywords.
    """
    return _align(Job(map, over, at, x0, transient, steps, carry), None, threshold, times, running)


@sweepable
def gali(
    map: Map,
    count: int | None = None,
    *,
    threshold: float = 1e-12,
    times: Times | None = None,
    over: Axes = None,
    at: Axes = None,
    x0: Start | None = None,
    transient: int = 0,
    steps: int = 1000,
    carry: bool = False,
    **running: Unpack[Running],
) -> Alignment:
    """The generalised alignment index: the volume that `count` unit tangents span; by default d.

    It falls as exp(-((λ1 - λ2) + ... + (λ1 - λ_count)) n) (Skokos, Bountis and Antonopoulos 2007).
    See `sali` for the keywords.
    """
    job = Job(map, over, at, x0, transient, steps, carry)
    count = map.dimension if count is None else whole("count", count, 2)
    return _align(job, count, threshold, times, running)


def _align(
    job: Job, count: int | None, threshold: float, times: Times | None, running: Running
) -> Alignment:
    if times is None and not job.grid.shape:
        times = DEFAULT_TIMES
    taken = None if times is None else sample_times(times, job.steps)
    options: list[object] = [number("threshold", threshold), [] if taken is None else taken]
    names = "threshold", "times", "count"
    if count is None:
        arrays = job.run(_core.sali, *options, names=names[:2], **running)
    else:
        arrays = job.run(_core.gali, *options, count, names=names, **running)
    if taken is None:
        arrays["history"] = None
    name = "SALI" if count is None else f"GALI{count}"
    record = job.record(index=name)
    record["settings"]["threshold"] = options[0]
    return Alignment(times=taken, **arrays, **record)
