"""Finds the plot for a result, and checks the options given to it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import singledispatch
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from iterata.arguments import choice, floats, show

if TYPE_CHECKING:
    from iterata.map import Map

type Limits = tuple[float, float]


@singledispatch
def draw(result: object, ax: Axes | None = None, **options: Any) -> Axes:
    """Draws a result and returns the main axes. `iterata.plot` lists the options."""
    raise TypeError(f"there is no plot for {show(result)}; draw takes the result of an analysis")


def drawing[Plot: Callable[..., Axes]](kind: type) -> Callable[[Plot], Plot]:
    """Registers `plot(result, ax, *, options)` with `draw`, which then refuses other options."""

    def register(plot: Plot) -> Plot:
        known = inspect.getfullargspec(plot).kwonlyargs

        def checked(result: object, ax: Axes | None = None, **options: Any) -> Axes:
            if unknown := [name for name in options if name not in known]:
                raise TypeError(
                    f"{kind.__name__}.plot has no option {unknown[0]!r}; "
                    f"it has {', '.join(['ax', *known])}"
                )
            if not isinstance(ax, Axes | None):
                raise TypeError(f"ax must be one Matplotlib Axes, not {show(ax)}")
            return plot(result, ax, **options)

        draw.register(kind, checked)
        return plot

    return register


def variable_index(map: Map, name: object) -> int:
    return 0 if name is None else choice("variable", name, map.variables)


def variable_indices(map: Map, variables: str | Sequence[str] | None) -> list[int]:
    if variables is None:
        return []
    names = variables if isinstance(variables, list | tuple) else [variables]
    return [variable_index(map, name) for name in names]


def refuse(kind: str, **options: object) -> None:
    """Raises if any of these options, which `kind` has no use for, was given."""
    for name, value in options.items():
        if value is not None:
            raise ValueError(f"{name}={show(value)} has no meaning with kind={kind!r}")


def checked_limits(limits: object) -> Limits | None:
    if limits is None:
        return None
    pair = floats("limits", limits)
    if pair.shape != (2,) or not np.isfinite(pair).all() or pair[0] >= pair[1]:
        raise ValueError(f"limits must be (lowest, highest), not {show(limits)}")
    return float(pair[0]), float(pair[1])
