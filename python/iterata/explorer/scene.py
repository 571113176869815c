"""What is explored: the checked arguments, and the part of them that is in view."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from iterata.arguments import show, whole
from iterata.dynamics.diagrams import bifurcation
from iterata.explorer.defaults import default_names, value_of
from iterata.explorer.spans import Span, read_spans
from iterata.map import Map, core_of
from iterata.plot.dispatch import variable_index

if TYPE_CHECKING:
    from iterata.arguments import Start
    from iterata.explorer.spans import Ranges


@dataclass(frozen=True)
class Scene:
    map: Map
    """With a value for every slider."""
    over: list[Span]
    sliders: list[Span]
    variable: str
    transient: int | None
    steps: int | None
    max_period: int
    resolution: int | None
    threads: int | None

    @classmethod
    def of(
        cls,
        map: Map,
        over: Ranges,
        *,
        sliders: Ranges,
        variable: str | None,
        x0: Start | None,
        transient: int | None,
        steps: int | None,
        max_period: int,
        resolution: int | None,
        threads: int | None,
    ) -> Scene:
        core_of(map)
        map = map.with_x0(x0)
        asked = read_spans(map, "sliders", sliders)
        taken = [span.name for span in asked]
        swept = read_spans(map, "over", default_names(map, taken) if over is None else over)
        names = [span.name for span in swept]
        if len(swept) not in (1, 2):
            raise ValueError(
                f"over must have one name, for a diagram, or two, for a chart, not {show(names)}"
            )
        if both := set(names) & set(taken):
            raise ValueError(f"over and sliders both name {min(both)!r}; keep one")
        others = [name for name in map.params if name not in names + taken]
        unset = [span for span in asked if value_of(map, span.name) is None]
        map = assigned(map, {span.name: span.rounded(0.5) for span in unset})
        if len(swept) == 2:
            variable_index(map, variable)
        # One step lets the core refuse a missing value or a bad expression before a window opens.
        middle = {span.name: span.at([0.5]) for span in swept}
        tried = bifurcation(map, middle, variable=variable, transient=0, steps=1, threads=threads)
        return cls(
            map,
            swept,
            asked + read_spans(map, "sliders", others),
            tried.variable,
            None if transient is None else whole("transient", transient),
            None if steps is None else whole("steps", steps, 1),
            whole("max_period", max_period, 1),
            None if resolution is None else whole("resolution", resolution, 2),
            threads,
        )

    @property
    def opaque(self) -> bool:
        """Whether the map is a callback, and so thousands of times slower."""
        return self.map.equations is None

    @property
    def classifying(self) -> dict[str, int]:
        """The keywords of `classify` that the user gave."""
        # A diagram's steps are those that it draws, and would be too few for a verdict.
        steps = self.steps if len(self.over) == 2 else None
        given = {"transient": self.transient, "steps": steps, "threads": self.threads}
        given["max_period"] = self.max_period
        return {name: value for name, value in given.items() if value is not None}


@dataclass(frozen=True)
class View:
    """All that one picture depends on."""

    map: Map
    x: Span
    y: Span | None
    """None asks a diagram to find its own vertical range."""
    columns: int
    rows: int


def assigned(map: Map, values: Mapping[str, float]) -> Map:
    """The map with these values of parameters and starts of variables."""
    starts = {name: value for name, value in values.items() if name in map.variables}
    params = {name: value for name, value in values.items() if name not in starts}
    return map.with_params(params).with_x0(starts or None)
