"""What a fit expects to be observed next."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from iterata.fitting.intervals import central

if TYPE_CHECKING:
    from iterata.arguments import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """The steps after the data's last row. Summaries have the shape (steps, d).

    They leave out members that have escaped.
    """

    times: Floats
    members: Floats
    """(members, steps, d): possible futures, each with its own parameters, start and noise."""
    level: float

    @property
    def median(self) -> Floats:
        with warnings.catch_warnings(action="ignore"):  # about steps that no member reaches
            return np.asarray(np.nanmedian(self.members, axis=0))

    @property
    def lower(self) -> Floats:
        return np.asarray(central(self.members, self.level)[0])

    @property
    def upper(self) -> Floats:
        return np.asarray(central(self.members, self.level)[1])

    @property
    def escaped(self) -> Floats:
        """(steps,): the share of the members that have escaped."""
        return np.asarray(np.isnan(self.members).any(axis=2).mean(axis=0))

    def __repr__(self) -> str:
        return (
            f"<Forecast from time {self.times[0]:g} to {self.times[-1]:g}: "
            f"{len(self.members)} members, {100 * self.level:g}% band>"
        )
