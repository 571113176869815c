"""The result of a fit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from iterata import _core
from iterata.arguments import numbers_by_name, whole
from iterata.dynamics.result import Result, array
from iterata.execution import executing
from iterata.fitting import report
from iterata.fitting.forecasts import Forecast
from iterata.fitting.intervals import checked_level
from iterata.fitting.regimes import Dynamics, survey
from iterata.map import core_of

if TYPE_CHECKING:
    from iterata.arguments import Flags, Floats, Integers
    from iterata.dynamics.regimes import Regime

# In the order of the core's enums.
LOSSES = ("auto", "one_step", "shooting", "kalman")
NOISES = ("auto", "additive", "log", "sqrt", "poisson")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Fit(Result):
    """A fitted map. `print` gives a report.

    `map` has the estimates, the first replicate's start, and the drivers' last values. Arrays by
    row hold the replicates one after another, with a row for each step of a gap too.
    """

    replicate: Integers = array("row")
    """Counted from 1."""
    table_row: Integers = array("row")
    """The row of the table that was given, counted from 1; 0 for a step that it left out."""
    time: Floats = array("row")
    data: Floats = array("row", "variable")
    outliers: Flags = array("row", "variable")
    """The values of `data` that were taken for blunders, and fitted as gaps."""
    predicted: Floats = array("row", "variable")
    """From the rows before, for the observed variables."""
    states: Floats = array("row", "variable")
    """The estimated true states, in gaps and of unobserved variables too."""
    estimates: Floats = array("parameter", on_grid=False)
    limits: Floats = array("parameter", "end", on_grid=False)
    """The ends of `intervals`."""
    doubts: Integers = array("parameter", on_grid=False)
    """0, or the reason for which a parameter is `undetermined`."""
    likelihood: Floats = array(on_grid=False)
    """The logarithm; `log_likelihood` is the same as a float."""
    unknowns: Integers = array(on_grid=False)
    """What AIC counts: the parameters, the unobserved starts and the levels of noise."""
    observations: Integers = array(on_grid=False)
    """The values that were predicted: all but outliers and each replicate's first row."""
    process_sd: Floats = array("variable", on_grid=False)
    """On the scale of `noise`."""
    observation_sd: Floats = array("variable", on_grid=False)
    floor: Floats = array("variable", on_grid=False)
    """0 for a variable that a forecast keeps from going negative; else -inf."""
    samples: Floats = array("sample", "parameter", on_grid=False)
    """The bootstrap's refits; with none, the estimates alone."""
    ends: Floats = array("sample", "variable", on_grid=False)
    """Each sample's state at the last row."""
    regimes: Integers = array("case", on_grid=False)
    """These three are of the fitted map, and then of each refit."""
    periods: Integers = array("case", on_grid=False)
    exponents: Floats = array("case", on_grid=False)

    @property
    def names(self) -> tuple[str, ...]:
        """The free parameters, in the order of the arrays."""
        return tuple(name for name in self.settings["free"] if name in self.map.parameters)

    @property
    def params(self) -> dict[str, float]:
        """The estimates of the free parameters."""
        return dict(zip(self.names, self.estimates.tolist(), strict=True))

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """From the bootstrap, and NaN without it. An undetermined parameter gets its bounds."""
        ends = zip(self.names, self.limits.tolist(), strict=True)
        return {name: (low, high) for name, (low, high) in ends}

    @property
    def undetermined(self) -> tuple[str, ...]:
        """The parameters that the data do not determine. `notes` says why."""
        return tuple(name for name, doubt in zip(self.names, self.doubts, strict=True) if doubt)

    @property
    def on_bound(self) -> tuple[str, ...]:
        bounds = self.settings["free"]
        return tuple(name for name, value in self.params.items() if value in bounds[name])

    @property
    def notes(self) -> list[str]:
        """What a reader of the estimates must know. `fit` also gives each as a warning."""
        return report.notes(self)

    @property
    def loss(self) -> str:
        """The one used: "one_step", "shooting" or "kalman"."""
        return str(self.settings["loss"])

    @property
    def noise(self) -> str:
        """The scale used: "additive", "log", "sqrt" or "poisson"."""
        return str(self.settings["noise"])

    @property
    def observed(self) -> tuple[str, ...]:
        seen = [not np.isnan(column).all() for column in self.data.T]
        return tuple(name for name, flag in zip(self.map.variables, seen, strict=True) if flag)

    @property
    def log_likelihood(self) -> float:
        return float(self.likelihood)

    @property
    def aic(self) -> float:
        """Lower is better. It compares any fits to the same values, whatever the loss and scale."""
        return 2 * int(self.unknowns) - 2 * self.log_likelihood

    @property
    def r_squared(self) -> dict[str, float]:
        """For each observed variable, the share of its variance that `predicted` explains."""
        return report.r_squared(self)

    @property
    def regime(self) -> Regime:
        return self.dynamics().regime

    @property
    def regime_shares(self) -> dict[Regime, float]:
        """Of the bootstrap's refits."""
        return self.dynamics().shares

    @property
    def exponent(self) -> float:
        """The largest Lyapunov exponent of the fitted map, without its noise."""
        return self.dynamics().exponent

    @property
    def exponent_interval(self) -> tuple[float, float]:
        return self.dynamics().exponent_interval

    def dynamics(self, params: Mapping[str, float] | None = None, /, **values: float) -> Dynamics:
        """The regime and exponent with their uncertainty, with any other values of parameters."""
        changes = dict(numbers_by_name("params", {} if params is None else params)) | values
        found = (self.regimes, self.periods, self.exponents)
        if changes:
            samples = self.samples[: self.settings["bootstrap"]].copy()
            for name in changes.keys() & self.names:
                samples[:, self.names.index(name)] = changes[name]
            found = survey(self.map.with_params(changes), self.names, samples, self.states)
        return Dynamics.of(*found, self.settings["level"])

    def forecast(
        self, steps: int = 10, *, level: float | None = None, members: int = 2000, seed: int = 0
    ) -> Forecast:
        """Continues the last replicate. The band allows for the parameters, state and noise."""
        steps, members = whole("steps", steps, 1), whole("members", members, 1)
        level = checked_level(self.settings["level"] if level is None else level)
        seed = whole("seed", seed, 0, 2**64 - 1)
        ensemble = vars(self) | {"parameters": self.names, "noise": NOISES.index(self.noise)}
        with executing("forecast") as execution:
            futures = _core.forecast(core_of(self.map), ensemble, steps, members, seed, execution)
        times = self.time[-1] + self.settings["dt"] * np.arange(1.0, steps + 1)
        return Forecast(times, futures.reshape(members, steps, -1), level)

    def summary(self) -> str:
        return report.line(self)

    def __str__(self) -> str:
        return report.page(self)
