"""What all results share."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from os import PathLike

    import xarray
    from matplotlib.axes import Axes

    from iterata.arguments import Complexes, Flags, Floats, Integers
    from iterata.dynamics.grid import Grid
    from iterata.map import Map


def array(*dims: str, on_grid: bool = True) -> Any:
    """Declares an array field by the names of its axes, which follow the grid's if `on_grid`."""
    return field(metadata={"dims": dims, "on_grid": on_grid})


def numbers(values: Floats | Complexes) -> str:
    shown = ", ".join(f"{v if v.imag else v.real + 0:.6g}" for v in values[:8])
    return shown + (", ..." if len(values) > 8 else "")


class Presentable:
    """Something that can be drawn, saved and put into words."""

    map: Map

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draws the result and returns the main axes. `iterata.plot` lists the options."""
        from iterata.plot import draw

        return draw(self, ax, **options)

    def save(self, path: str | PathLike[str], **options: Any) -> None:
        """Writes a file, whose suffix gives its kind. See `iterata.save`."""
        from iterata.storage import save

        save(self, path, **options)

    def summary(self) -> str:
        """What was found."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(Presentable):
    """Arrays whose leading shape is the grid's, with the map and settings that made them."""

    map: Map
    grid: Grid
    settings: Mapping[str, Any]

    def to_xarray(self) -> xarray.Dataset:
        from iterata.storage import to_dataset

        return to_dataset(self)

    def __repr__(self) -> str:
        name = self.map.name or f"a {self.map.dimension}-D map"
        where = f" over {self.grid}" if self.grid.shape else ""
        return f"<{type(self).__name__} of {name}{where}: {self.summary()}>"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Followed(Result):
    """A result of following each orbit for a fixed number of steps, which some may not last."""

    escape_step: Integers = array()
    """The step, counted from the start, at which the orbit passed 1e150 or became NaN; else -1."""
    undefined: Flags = array()
    """Where the orbit ended because the equations gave NaN."""

    @property
    def escaped(self) -> Flags:
        """Where the orbit ended early, for either reason."""
        return np.asarray(self.escape_step >= 0)

    def _endings(self) -> str:
        """A clause about the orbits that ended early; empty if none did."""
        if not self.grid.shape:
            how = "the equations gave NaN" if self.undefined else "escaped"
            return f"; {how} at step {self.escape_step}" if self.escaped else ""
        undefined = np.count_nonzero(self.undefined)
        counts = {"escaped": np.count_nonzero(self.escaped) - undefined, "undefined": undefined}
        return "".join(f"; {count} {how}" for how, count in counts.items() if count)
