"""Lyapunov spectra."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np

from iterata import _core
from iterata.arguments import whole
from iterata.dynamics.job import Job, warn_of_traps
from iterata.dynamics.result import Followed, array, numbers
from iterata.dynamics.running import sweepable

if TYPE_CHECKING:
    from iterata.arguments import Floats, Start
    from iterata.dynamics.job import Axes
    from iterata.dynamics.running import Running
    from iterata.map import Map


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Spectrum(Followed):
    exponents: Floats = array("exponent")
    """Shape (G, count): natural log per step, descending; NaN where `escaped`."""
    stderr: Floats = array("exponent")
    """Standard errors, from 16 batches."""

    @property
    def kaplan_yorke(self) -> Floats:
        """The Kaplan-Yorke dimension; NaN where it needs more exponents than were computed."""
        count = self.exponents.shape[-1]
        sums = np.cumsum(self.exponents, axis=-1)
        expanding = np.count_nonzero(sums >= 0, axis=-1, keepdims=True)
        surplus = np.take_along_axis(sums, np.maximum(expanding - 1, 0), axis=-1)
        following = np.take_along_axis(self.exponents, np.minimum(expanding, count - 1), axis=-1)
        with np.errstate(divide="ignore", invalid="ignore"):
            dimension: Floats = np.where(expanding == 0, 0, expanding - surplus / following)
        dimension[expanding == count] = count if count == self.map.dimension else np.nan
        return np.where(np.isnan(sums[..., -1]), np.nan, dimension[..., 0])

    def summary(self) -> str:
        least, greatest = (pick.reduce(self.exponents[..., 0], None) for pick in (np.fmin, np.fmax))
        if np.isnan(least):
            return "no exponents" + (self._endings() or "; a derivative is infinite on the orbit")
        if self.grid.shape:
            return f"largest exponent from {least:.6g} to {greatest:.6g}{self._endings()}"
        return f"exponents {numbers(self.exponents)} (standard error {self.stderr.max():.2g})"


@sweepable
def lyapunov(
    map: Map,
    *,
    count: int | None = None,
    over: Axes = None,
    at: Axes = None,
    x0: Start | None = None,
    transient: int = 1000,
    steps: int = 10_000,
    carry: bool = False,
    **running: Unpack[Running],
) -> Spectrum:
    """The `count` largest Lyapunov exponents; by default all.

    They are the growth rates of the diagonal of R, in the QR factorisation of the product of the
    exact Jacobians (Benettin, Galgani, Giorgilli and Strelcyn 1980). The end of the transient also
    aligns the tangent vectors. See `orbit` for the other keywords.
    """
    job = Job(map, over, at, x0, transient, steps, carry)
    count = map.dimension if count is None else whole("count", count, 1)
    arrays = job.run(_core.lyapunov, count, names=["count"], **running)
    warn_of_traps(
        arrays.pop("trapped"),
        "The exponents are that cycle's. If a variable underflowed to zero, use its logarithm",
    )
    return Spectrum(**arrays, **job.record(count=count))
