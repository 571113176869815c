"""Lyapunov exponents as they converge, and in windows along the orbit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np

from iterata import _core
from iterata.arguments import whole
from iterata.dynamics.job import Job, warn_of_traps
from iterata.dynamics.result import Followed, array, numbers
from iterata.dynamics.running import sweepable
from iterata.indicators.shared import DEFAULT_TIMES, TRAP_ADVICE, sample_times, span, vector_count

if TYPE_CHECKING:
    from iterata.arguments import Floats, Integers, Start
    from iterata.dynamics.job import Axes
    from iterata.dynamics.running import Running
    from iterata.indicators.shared import Times
    from iterata.map import Map


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LyapunovHistory(Followed):
    exponents: Floats = array("time", "exponent")
    """Shape (G, times, count), descending; NaN once the orbit has escaped."""
    times: Integers = array("time", on_grid=False)
    """The steps after the transient at which they were taken."""

    def summary(self) -> str:
        last = self.exponents[..., -1, :]
        found = f"largest exponent {span(last[..., 0])}" if self.grid.shape else "exponents "
        found += "" if self.grid.shape else numbers(last)
        return f"{found} after {self.times[-1]} steps, at {len(self.times)} times{self._endings()}"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FiniteTimeExponents(Followed):
    exponents: Floats = array("window", "exponent")
    """Shape (G, windows, count); NaN once the orbit has escaped. They are not sorted within a
    window, so the mean of each column is its Lyapunov exponent."""
    states: Floats = array("window", "variable")
    """Shape (G, windows, d): where each window begins."""

    @property
    def starts(self) -> Integers:
        """The step, counted from the start, at which each window begins."""
        windows = np.arange(self.exponents.shape[-2])
        return np.asarray(self.settings["transient"] + self.settings["window"] * windows)

    def summary(self) -> str:
        windows = self.exponents.shape[-2]
        return (
            f"first exponent {span(self.exponents[..., 0])} in {windows} "
            f"window{'s' * (windows > 1)} of {self.settings['window']} steps{self._endings()}"
        )


@sweepable
def lyapunov_history(
    map: Map,
    *,
    count: int | None = None,
    times: Times = DEFAULT_TIMES,
    over: Axes = None,
    at: Axes = None,
    x0: Start | None = None,
    transient: int = 1000,
    steps: int = 10_000,
    carry: bool = False,
    **running: Unpack[Running],
) -> LyapunovHistory:
    """What `lyapunov` would give if it stopped at each of the `times`.

    times: the steps after the transient, ascending, or how many to spread on a logarithmic scale.

    See `orbit` for the other keywords.
    """
    job = Job(map, over, at, x0, transient, steps, carry)
    count, taken = vector_count(map, count), sample_times(times, job.steps)
    arrays = job.run(_core.lyapunov_history, count, taken, names=("count", "times"), **running)
    warn_of_traps(arrays.pop("trapped"), TRAP_ADVICE)
    arrays["exponents"] = arrays["exponents"].reshape(*job.grid.shape, -1, count)
    return LyapunovHistory(times=taken, **arrays, **job.record(count=count))


@sweepable
def finite_time_exponents(
    map: Map,
    window: int | None = None,
    *,
    count: int | None = None,
    over: Axes = None,
    at: Axes = None,
    x0: Start | None = None,
    transient: int = 1000,
    steps: int = 10_000,
    carry: bool = False,
    **running: Unpack[Running],
) -> FiniteTimeExponents:
    """The growth rate of each Gram-Schmidt vector in successive windows of the orbit.

    window: its length; by default 100 steps, or all of them if there are fewer. Steps that do not
        fill a window are left out.

    The vectors go on from window to window, aligned by the transient. See `orbit` for the other
    keywords.
    """
    job = Job(map, over, at, x0, transient, steps, carry)
    window = min(100, job.steps) if window is None else whole("window", window, 1)
    count = vector_count(map, count)
    arrays = job.run(
        _core.finite_time_exponents, window, count, names=("window", "count"), **running
    )
    warn_of_traps(arrays.pop("trapped"), TRAP_ADVICE)
    for name, size in (("exponents", count), ("states", map.dimension)):
        arrays[name] = arrays[name].reshape(*job.grid.shape, -1, size)
    return FiniteTimeExponents(**arrays, **job.record(window=window, count=count))
