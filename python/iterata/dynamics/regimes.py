"""Charts of regimes."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Unpack

import numpy as np

from iterata import _core
from iterata.arguments import whole
from iterata.dynamics.job import Job
from iterata.dynamics.result import Result, array, numbers
from iterata.dynamics.running import sweepable

if TYPE_CHECKING:
    from iterata.arguments import Flags, Floats, Integers, Start
    from iterata.dynamics.job import Axes
    from iterata.dynamics.running import Running
    from iterata.map import Map


class Regime(IntEnum):
    PERIODIC = 0
    QUASIPERIODIC = 1
    CHAOTIC = 2
    HYPERCHAOTIC = 3
    ESCAPED = 4
    UNDEFINED = 5
    """The equations gave NaN."""
    UNDECIDED = 6


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Chart(Result):
    regime: Integers = array()
    """Values of `Regime`."""
    period: Integers = array()
    """0 where there is none, or it is above `max_period`."""
    exponents: Floats = array("exponent")
    """Exact on a cycle; otherwise from the steps that the verdict needed."""
    min: Floats = array("variable")
    max: Floats = array("variable")
    mean: Floats = array("variable")
    extinct: Flags = array("variable")
    """Where a variable has died away to zero."""
    steps: Integers = array()
    """The steps taken, transient included. For an orbit that ended early, the one that ended it."""
    culprit: Integers = array()
    """The index of the variable that escaped, became NaN or kept spreading; else -1."""
    stuck: Flags = array()
    """Where the regime is undecided because the orbit sits on a repelling cycle."""

    def fractions(self) -> dict[Regime, float]:
        """The share of the points in each regime that occurs."""
        counts = {regime: np.count_nonzero(self.regime == regime.value) for regime in Regime}
        return {regime: int(n) / self.regime.size for regime, n in counts.items() if n}

    def explain(self, index: int | tuple[int, ...] = ()) -> str:
        """The verdict on one point, in words."""
        if np.ndim(self.regime[index]) != 0:
            raise ValueError(f"index {index} is not one point of a grid of shape {self.grid.shape}")
        regime, steps = Regime(int(self.regime[index])), self.steps[index]
        culprit = self.map.variables[self.culprit[index]] if self.culprit[index] >= 0 else None
        if regime is Regime.ESCAPED:
            return f"escaped: {culprit} passed 1e150 at step {steps}"
        if regime is Regime.UNDEFINED:
            return f"undefined: the equation for {culprit} gave NaN at step {steps}"
        if regime is Regime.UNDECIDED:
            return f"undecided after {steps} steps: {_doubt(bool(self.stuck[index]), culprit)}"
        verdict = regime.name.lower()
        if regime is Regime.PERIODIC:
            verdict += f", period {self.period[index] or f'above {self._max_period}'}"
        extinct = np.array(self.map.variables)[self.extinct[index]]
        dead = f"; extinct: {', '.join(extinct)}" if extinct.size else ""
        return f"{verdict}, exponents {numbers(self.exponents[index])}{dead}"

    def summary(self) -> str:
        if not self.grid.shape:
            return self.explain()
        shares = self.fractions().items()
        return ", ".join(f"{100 * share:.3g}% {regime.name.lower()}" for regime, share in shares)

    @property
    def _max_period(self) -> int:
        return int(self.settings["max_period"])


def _doubt(stuck: bool, spreading: str | None) -> str:
    if stuck:
        return (
            "the orbit is held on a repelling cycle or in an unstable subspace; start somewhere "
            "else, or if a variable underflowed to zero, use its logarithm"
        )
    if spreading:
        return (
            f"{spreading} keeps spreading, and may escape with more steps; "
            "if it is a phase, wrap its equation in mod"
        )
    return "the orbit has not settled; allow more steps"


@sweepable
def classify(
    map: Map,
    *,
    max_period: int = 64,
    count: int | None = None,
    over: Axes = None,
    at: Axes = None,
    x0: Start | None = None,
    transient: int = 512,
    steps: int = 262_144,
    carry: bool = False,
    **running: Unpack[Running],
) -> Chart:
    """The regime at each point: periodic, quasiperiodic, chaotic, hyperchaotic or escaped.

    Each point runs in rounds of doubling length until its regime is clear. One that is still
    unclear `steps` steps after the transient is UNDECIDED. `count` is the number of exponents to
    report; by default all, up to 4. See `orbit` for the other keywords.
    """
    job = Job(map, over, at, x0, transient, steps, carry)
    max_period = whole("max_period", max_period, 1)
    count = 0 if count is None else whole("count", count, 1)
    arrays = job.run(_core.classify, max_period, count, names=("max_period", "count"), **running)
    count = arrays["exponents"].shape[-1]
    return Chart(**arrays, **job.record(max_period=max_period, count=count))
