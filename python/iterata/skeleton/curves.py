"""Several bifurcation curves as one result, so that one file can hold them."""

from collections.abc import Mapping
from dataclasses import dataclass

from iterata.dynamics.result import Presentable
from iterata.map import Map
from iterata.skeleton.continuation import Curve


@dataclass(frozen=True, kw_only=True, eq=False)
class Curves(Presentable):
    """At least one curve, all in the same two parameters."""

    map: Map
    bounds: Mapping[str, tuple[float, float]]
    """The range of each parameter that a chart of them shows."""
    curves: list[Curve]

    def summary(self) -> str:
        return "\n".join(curve.summary() for curve in self.curves)
