"""The mean squared displacement of an ensemble."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np

from iterata import _core
from iterata.arguments import by_name, floats, show
from iterata.dynamics.grid import Grid
from iterata.dynamics.job import Job
from iterata.dynamics.result import Result, array
from iterata.dynamics.running import sweepable
from iterata.indicators.periods import hidden_wraps
from iterata.indicators.shared import DEFAULT_TIMES, sample_times, span

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Floats, Integers, Start
    from iterata.dynamics.job import Axes
    from iterata.dynamics.running import Running
    from iterata.indicators.shared import Times
    from iterata.map import Map


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Displacement(Result):
    value: Floats = array("time", "variable")
    """Shape (G, times, d): the mean of (x(n) - x(0))^2, with angles unwrapped."""
    drift: Floats = array("time", "variable")
    """The mean of x(n) - x(0)."""
    members: Integers = array()
    """How many did not escape. The means are over those."""
    times: Integers = array("time", on_grid=False)

    def __getitem__(self, variable: str) -> Floats:
        """One variable's mean squared displacement, of shape (G, times)."""
        if variable not in self.map.variables:
            raise KeyError(f"{variable!r} is not among {', '.join(self.map.variables)}")
        return self.value[..., self.map.variables.index(variable)]

    @property
    def diffusion(self) -> Floats:
        """Shape (G, d): the variance of the displacement over 2n, at the last time."""
        variance = self.value[..., -1, :] - self.drift[..., -1, :] ** 2
        return np.asarray(np.maximum(variance, 0) / (2 * self.times[-1]))

    @property
    def exponent(self) -> Floats:
        """Shape (G, d): the power of n over the last decade; 1 if diffusive, 2 if ballistic."""
        first = max(
            0, min(int(np.searchsorted(self.times, self.times[-1] / 10)), len(self.times) - 2)
        )
        logs = np.log(self.times[first:])
        logs -= logs.mean()
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(logs @ np.log(self.value[..., first:, :]) / (logs @ logs))

    def summary(self) -> str:
        size, diffusion = self.settings["members"], self.diffusion
        found = [f"{k} {span(diffusion[..., i])}" for i, k in enumerate(self.map.variables[:4])]
        lost = size * self.members.size - int(self.members.sum())
        return (
            f"{size} members for {self.times[-1]} steps; diffusion coefficient of "
            f"{', '.join(found)}{', ...' * (self.map.dimension > 4)}"
            f"{f'; {lost} escaped' * (lost > 0)}"
        )


@sweepable
def mean_squared_displacement(
    map: Map,
    ensemble: Mapping[str, ArrayLike] | ArrayLike | None = None,
    *,
    times: Times = DEFAULT_TIMES,
    over: Axes = None,
    at: Axes = None,
    x0: Start | None = None,
    transient: int = 0,
    steps: int = 1000,
    **running: Unpack[Running],
) -> Displacement:
    """How far the members of an ensemble move from their states after the transient.

    ensemble: their starts, as `{name: values}` broadcast together, or an array of shape (n, d).
        Each point of `over` or `at` has the whole ensemble. Without it, the starts that those
        sweep are the ensemble.
    times: the steps after the transient, ascending, or how many to spread on a logarithmic scale.

    A variable whose equation is a `mod` moves by what is inside it; one that is found to wrap in
    another way is NaN. Members that escape are left out. See `orbit` for the other keywords.
    """
    job = Job(map, over, at, x0, transient, steps, False)
    if ensemble is None:
        ensemble, job.grid = _split(map, job.grid)
    members, taken = _members(map, ensemble), sample_times(times, job.steps)
    arrays = job.run(
        _core.mean_squared_displacement, members, taken, names=("ensemble", "times"), **running
    )
    if wrapped := hidden_wraps(job.map, {**job.grid.axes, **dict(members)}):
        message = (
            f"the displacement of {', '.join(wrapped)} is NaN, since whole turns are lost where "
            "it wraps. Make the whole equation a mod, or leave the wrap out"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    for name in ("value", "drift"):
        arrays[name] = arrays[name].reshape(*job.grid.shape, -1, map.dimension)
        if wrapped:
            arrays[name] = np.where(np.isin(map.variables, wrapped), np.nan, arrays[name])
    return Displacement(times=taken, **arrays, **job.record(members=len(members[0][1])))


def _split(map: Map, grid: Grid) -> tuple[Mapping[str, Floats], Grid]:
    """The swept starts, and the grid that is left."""
    starts = {name: values for name, values in grid.axes.items() if name in map.variables}
    others = {name: values for name, values in grid.axes.items() if name not in starts}
    if not starts or (grid.scattered and others):
        raise ValueError(
            "give the ensemble: its starts, such as "
            f"{{{map.variables[0]!r}: numpy.linspace(0, 1, 1000)}}, or sweep them with over"
        )
    if not grid.scattered:
        starts = dict(zip(starts, np.ix_(*starts.values()), strict=True))
    return starts, Grid(others)


def _members(map: Map, ensemble: object) -> list[tuple[str, Floats]]:
    if not isinstance(ensemble, Mapping):
        states = floats("ensemble", ensemble)
        states = states[:, None] if states.ndim == 1 == map.dimension else states
        if states.ndim != 2 or states.shape[1] != map.dimension:
            raise ValueError(
                f"ensemble must be a dict or of shape (n, {map.dimension}), not {show(ensemble)}"
            )
        ensemble = dict(zip(map.variables, states.T, strict=True))
    given = {k: floats(f"ensemble[{k!r}]", v) for k, v in by_name("ensemble", ensemble).items()}
    try:
        axes = Grid.of(None, given).axes
    except ValueError as error:
        raise ValueError(str(error).replace(" of at", " of ensemble")) from None
    return [(name, values.ravel()) for name, values in axes.items()]
