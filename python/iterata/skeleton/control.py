"""Feedback that makes a cycle attract."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from iterata import _core
from iterata.arguments import choice, floats, number, show, text
from iterata.dynamics.result import Presentable, numbers
from iterata.execution import executing
from iterata.map import Map, core_of, from_core
from iterata.skeleton.periodic import points_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Complexes, Floats
    from iterata.skeleton.periodic import Cycle

Method = Literal["poles", "lqr", "delayed", "cancel"]

_OPTIONS = {"poles": {"poles"}, "lqr": {"Q", "R"}, "delayed": {"gain"}, "cancel": {"poles"}}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Controller(Presentable):
    map: Map
    """The closed loop. Without a cap a linear law holds only near the cycle, so it starts there."""
    open_loop: Map
    method: Method
    control: tuple[str, ...]
    points: Floats
    """The cycle or target, of shape (period, d)."""
    gain: Floats
    """Shape (period, controls, d): near point k, the pushes are `gain[k] @ (x - points[k])`.

    With delayed feedback they are `gain[k] @ (x - x_old)`.
    """
    multipliers: Complexes
    """Of the cycle in the closed loop, largest first."""
    cap: float | None

    @property
    def stable(self) -> bool:
        return bool(abs(self.multipliers[0]) < 1)

    def summary(self) -> str:
        names = self.open_loop.variables
        change = "({0} - {0}_old)" if self.method == "delayed" else "d{0}"
        lines = [
            (f"near ({numbers(point)}): " if self.method != "delayed" else "")
            + f"push on {control} = "
            + " + ".join(f"{g:.9g} {change.format(x)}" for g, x in zip(row, names, strict=True))
            for point, gain in zip(self.points, self.gain, strict=True)
            for control, row in zip(self.control, gain, strict=True)
        ]
        if self.method == "cancel":
            lines = ["the map's own step is cancelled, and replaced by one towards"]
            lines += [f"({numbers(point)})" for point in self.points]
        verdict = "stable" if self.stable else "NOT stable"
        ending = f"closed loop {verdict}, multipliers {numbers(self.multipliers)}"
        return "\n".join([*dict.fromkeys(lines), ending]).replace("+ -", "- ")

    def __repr__(self) -> str:
        return f"<Controller by {self.method}:\n  " + self.summary().replace("\n", "\n  ") + ">"


def stabilize(
    map: Map,
    cycle: Cycle | ArrayLike,
    control: str | Sequence[str] | None = None,
    *,
    method: Method | None = None,
    poles: ArrayLike | None = None,
    Q: ArrayLike | None = None,
    R: ArrayLike | None = None,
    gain: ArrayLike | None = None,
    cap: float | None = None,
) -> Controller:
    """Designs feedback that makes `cycle` attract. The closed loop, `.map`, is itself a Map.

    control: parameters to vary, or variables to whose next value a push is added; by default every
        variable.
    method: by default the one whose options are given, or else "poles".
        "poles" places the cycle's multipliers at `poles`: one for each variable or one for all, by
        default 0.
        "lqr" minimises the sum of dx' Q dx + push' R push. Each cost is a matrix, its diagonal or a
        number; by default 1.
        "delayed" pushes by `gain` times the change of the state over one period (Pyragas 1992).
        The gain becomes a parameter of the closed loop, and is searched for if not given.
        "cancel" replaces the map's step by one towards `cycle`, which may be any target, at the
        rate `poles`.
    cap: no push is made while any would be larger, so the law waits for a chaotic orbit to come by
        (Ott, Grebogi and Yorke 1990).

    Raises ValueError if the controls cannot hold the cycle.
    """
    core, points, names = core_of(map), points_of(map, cycle), _names(map, control)
    method = _method(method, poles=poles, Q=Q, R=R, gain=gain)
    cap = None if cap is None else number("cap", cap)
    with executing("stabilize", 1) as execution:
        made = _core.stabilize(
            core,
            execution,
            points,
            names,
            get_args(Method).index(method),
            _poles(poles),
            _cost("Q", Q, map.dimension),
            _cost("R", R, len(names)),
            _gain(map, names, gain),
            math.inf if cap is None else cap,
        )
    return Controller(
        map=from_core(made["map"]),
        open_loop=map,
        method=method,
        control=tuple(names),
        points=made["points"],
        gain=np.array(made["gain"]),
        multipliers=made["multipliers"],
        cap=cap,
    )


def is_controllable(
    map: Map, cycle: Cycle | ArrayLike, control: str | Sequence[str] | None = None
) -> bool:
    """Whether the controls can steer a small deviation from the cycle in every direction."""
    return _core.is_controllable(core_of(map), points_of(map, cycle), _names(map, control))


def _names(map: Map, control: str | Sequence[str] | None) -> list[str]:
    if control is None:
        return list(map.variables)
    names = [control] if isinstance(control, str) else control
    if not isinstance(names, Sequence) or not names:
        raise TypeError(f"control must be a name or a list of names, not {show(control)}")
    return [text("control", name) for name in names]


def _method(method: Method | None, **options: object) -> Method:
    given = {name for name, value in options.items() if value is not None}
    if method is None:
        method = next((m for m in get_args(Method) if given <= _OPTIONS[m]), "poles")
    choice("method", method, get_args(Method))
    if unused := given - _OPTIONS[method]:
        raise ValueError(f"{min(unused)} has no meaning with method {method!r}")
    return method


def _poles(poles: ArrayLike | None) -> list[complex]:
    try:
        return [] if poles is None else [complex(pole) for pole in np.ravel(poles)]
    except TypeError, ValueError:
        raise TypeError(f"poles must be numbers, not {show(poles)}") from None


def _cost(name: str, cost: ArrayLike | None, size: int) -> Floats:
    matrix = floats(name, 1 if cost is None else cost)
    if matrix.ndim > 2:
        raise ValueError(f"{name} must be a number, a diagonal or a matrix, not {show(cost)}")
    return matrix if matrix.ndim == 2 else np.diag(matrix) if matrix.ndim else matrix * np.eye(size)


def _gain(map: Map, names: list[str], gain: ArrayLike | None) -> Floats:
    if gain is None:
        return np.empty((0, 0))
    matrix = floats("gain", gain)
    if matrix.ndim == 0 and set(names) <= set(map.variables):  # each acts on its own change
        return matrix * np.equal.outer(names, map.variables)
    return np.atleast_2d(matrix).reshape(-1, np.atleast_1d(matrix).shape[-1])
