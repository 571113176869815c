"""A Sugeno system's fuzzy sets, and its outputs as surfaces."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle, product
from typing import TYPE_CHECKING

import numpy as np

from iterata.arguments import by_name, choice, show
from iterata.fuzzy.parts import Input, finite
from iterata.fuzzy.system import SugenoSystem
from iterata.plot.dispatch import drawing, refuse
from iterata.plot.figures import colour_bar, figure_maker, label, legend, write
from iterata.plot.palette import LINES, SEQUENTIAL

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PANELS = 8


@drawing(SugenoSystem)
def plot_system(
    system: SugenoSystem,
    ax: Axes | None,
    *,
    kind: str = "memberships",
    inputs: str | Sequence[str] | None = None,
    output: str | None = None,
    at: Mapping[str, float] | None = None,
) -> Axes:
    surface = choice("kind", kind, ("memberships", "surface"))
    most = 2 if surface else _MOST_PANELS if ax is None else 1
    names = [variable.name for variable in system.inputs]
    if inputs is None:
        # The inputs that have sets are those along which the output bends.
        chosen = [variable for variable in system.inputs if variable.sets]
        if surface or not chosen:
            chosen += [variable for variable in system.inputs if not variable.sets]
    else:
        asked = list(inputs) if isinstance(inputs, list | tuple) else [inputs]
        chosen = [system.inputs[choice("an input", name, names)] for name in asked]
        if not 1 <= len(set(asked)) == len(asked) <= most:
            raise ValueError(f"inputs must be 1 to {most} different names, not {show(inputs)}")
    if surface:
        return _surface(system, ax, chosen[:most], output, at or {})
    refuse(kind, output=output, at=at)
    return _memberships(ax, chosen[:most])


def _panels(count: int, height: float) -> list[Axes]:
    figure = figure_maker.get()(figsize=(6.4, height), dpi=200, layout="constrained")
    return list(figure.subplots(count, squeeze=False)[:, 0])


def _memberships(ax: Axes | None, inputs: Sequence[Input]) -> Axes:
    rows = min(21, max(len(variable.sets) for variable in inputs))
    height = len(inputs) * max(1.7, 0.5 + 0.19 * rows)
    panels = _panels(len(inputs), height) if ax is None else [ax]
    for panel, variable in zip(panels, inputs, strict=True):
        lowest, highest = variable.range
        entries = []
        styles = cycle(product(("-", "--", ":"), LINES))
        for (name, shape), (dashes, colour) in zip(variable.sets.items(), styles, strict=False):
            corners = np.clip(shape.parameters, lowest, highest)
            x = np.union1d(np.linspace(lowest, highest, 400), corners)
            entries.append((panel.plot(x, shape(x), dashes, color=colour)[0], name))
        panel.set(xlim=variable.range, ylim=(-0.03, 1.05))
        label(panel, variable.name, "membership")
        legend(panel, entries)
    return panels[0]


def _surface(
    system: SugenoSystem,
    ax: Axes | None,
    inputs: Sequence[Input],
    output: str | None,
    at: Mapping[str, float],
) -> Axes:
    names = [variable.name for variable in system.inputs]
    outputs = [variable.name for variable in system.outputs]
    index = 0 if output is None else choice("output", output, outputs)
    held = {v.name: sum(v.range) / 2 for v in system.inputs if v not in inputs}
    for name, value in by_name("at", at).items():
        choice("a name in at", name, list(held))
        held[name] = finite(f"at[{name!r}]", value)

    axes = [np.linspace(*variable.range, 160) for variable in inputs]
    grids = np.meshgrid(*axes)
    rows = np.tile([held.get(name, 0.0) for name in names], (grids[0].size, 1))
    for variable, grid in zip(inputs, grids, strict=True):
        rows[:, names.index(variable.name)] = grid.ravel()
    values = system.predict(rows).reshape(*grids[0].shape, -1)[..., index]

    ax = _panels(1, 4.4)[0] if ax is None else ax
    if len(inputs) == 1:
        ax.plot(axes[0], values, color=LINES[0])
        label(ax, inputs[0].name, outputs[index])
    else:
        colour_bar(ax, ax.contourf(*axes, values, levels=24, cmap=SEQUENTIAL), outputs[index])
        label(ax, inputs[0].name, inputs[1].name)
    listed = [f"{name} = {value:.4g}" for name, value in held.items()]
    listed[3:] = ["…"] if listed[3:] else []
    write(ax.set_title("", fontsize="medium"), ", ".join(listed))
    return ax
