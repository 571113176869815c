"""Covariant Lyapunov vectors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np

from iterata import _core
from iterata.arguments import flag, show, whole
from iterata.dynamics.job import Job, warn_of_traps
from iterata.dynamics.result import Followed, array
from iterata.dynamics.running import sweepable
from iterata.indicators.shared import TRAP_ADVICE, span, vector_count

if TYPE_CHECKING:
    from iterata.arguments import Floats, Start
    from iterata.dynamics.job import Axes
    from iterata.dynamics.running import Running
    from iterata.map import Map


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CovariantVectors(Followed):
    """All is NaN where `escaped`. With `keep=False` the first three arrays are None."""

    states: Floats | None = array("step", "variable")
    """Shape (G, steps, d), from the state after the transient."""
    vectors: Floats | None = array("step", "vector", "variable")
    """Shape (G, steps, count, d): the unit vectors at each state, the most expanding first."""
    angles: Floats | None = array("step", "pair")
    """Shape (G, steps, count - 1): between each vector and the next, from 0 to pi/2."""
    least_angle: Floats = array("pair")
    """Shape (G, count - 1). Near zero it marks a tangency: the orbit is not hyperbolic."""
    mean_angle: Floats = array("pair")

    def angle(self, first: int | Sequence[int], second: int | Sequence[int]) -> Floats:
        """The least angle between two vectors, or between the spaces that several span.

        Vectors count from 0: `angle([0, 1], 2)` is between the plane of the first two and the
        third. The shape is (G, steps).
        """
        one, other = self._basis("first", first), self._basis("second", second)
        if one.shape[-1] < other.shape[-1]:
            one, other = other, one
        shared = one.swapaxes(-1, -2) @ other
        cosine = np.linalg.svd(shared, compute_uv=False)[..., 0]
        sine = np.linalg.svd(other - one @ shared, compute_uv=False)[..., -1]
        assert self.vectors is not None
        return np.where(np.isnan(self.vectors).any(axis=(-2, -1)), np.nan, np.arctan2(sine, cosine))

    def _basis(self, name: str, indices: int | Sequence[int]) -> Floats:
        if self.vectors is None:
            raise ValueError("angle needs the vectors, which were not kept; use keep=True")
        last = self.vectors.shape[-2] - 1
        chosen = sorted({whole(name, index, 0, last) for index in np.ravel(indices).tolist()})
        if not chosen:
            raise ValueError(f"{name} must name at least one vector, not {show(indices)}")
        return np.asarray(
            np.linalg.qr(np.nan_to_num(self.vectors[..., chosen, :].swapaxes(-1, -2)))[0]
        )

    def summary(self) -> str:
        count = self.settings["count"]
        found = f"{count} vector{'s' * (count > 1)} at {self.settings['steps']} steps"
        if count > 1:
            found += f", least angle {span(self.least_angle.min(axis=-1))}"
        return found + self._endings()


@sweepable
def covariant_vectors(
    map: Map,
    *,
    count: int | None = None,
    settle: int = 500,
    keep: bool = True,
    over: Axes = None,
    at: Axes = None,
    x0: Start | None = None,
    transient: int = 1000,
    steps: int = 1000,
    carry: bool = False,
    **running: Unpack[Running],
) -> CovariantVectors:
    """The directions that the Jacobian carries along the orbit, one for each Lyapunov exponent.

    count: how many of the most expanding; by default all.
    settle: the steps in which they converge, at the end of the transient and again after the last
        step. The error is about exp(-settle * gap), for the least gap between exponents.
    keep: False keeps only the least and mean angles, for a large grid.

    The method is that of Ginelli and others (2007). See `orbit` for the other keywords.
    """
    job = Job(map, over, at, x0, transient, steps, carry)
    keep = flag("keep", keep)
    count, settle, d = vector_count(map, count), whole("settle", settle), map.dimension
    names = "count", "settle", "keep"
    arrays = job.run(_core.covariant_vectors, count, settle, keep, names=names, **running)
    warn_of_traps(arrays.pop("trapped"), TRAP_ADVICE)
    for name, shape in (("states", [d]), ("vectors", [count, d]), ("angles", [count - 1])):
        arrays[name] = arrays[name].reshape(*job.grid.shape, job.steps, *shape) if keep else None
    return CovariantVectors(**arrays, **job.record(count=count, settle=settle))
