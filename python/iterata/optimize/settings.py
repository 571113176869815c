"""Turns the keywords of a search into the core's options. The core checks their ranges."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

from iterata import _core
from iterata.arguments import choice, floats, number, seed_of, show, whole

if TYPE_CHECKING:
    from iterata.arguments import Start
    from iterata.optimize.box import Box

METHODS = tuple(_core.Method.__members__)
WORKERS = tuple(_core.LocalSearch.__members__)

_COLONY_SIZES = ("queens", "drones", "spermatheca", "broods")


class MethodOptions(TypedDict, total=False):
    """The keywords that belong to some methods only."""

    stars: int
    queens: int
    drones: int
    spermatheca: int
    broods: int
    workers: str | Sequence[str]
    weights: Sequence[float]


@dataclass(frozen=True)
class Settings:
    method: str
    core: _core.MinimizeOptions

    @classmethod
    def of(
        cls,
        box: Box,
        method: str,
        max_evals: int | None,
        seed: int | None,
        x0: Start | None,
        target: float | None,
        options: MethodOptions,
    ) -> Settings:
        core = _core.MinimizeOptions()
        core.method = _member("method", method, _core.Method.__members__)
        core.max_evals = 0 if max_evals is None else whole("max_evals", max_evals, 1)
        core.seed = seed_of(seed)
        if x0 is not None:
            core.start = box.start(x0)
        if target is not None:
            core.target = number("target", target)
        _set_method_options(core, method, options)
        return cls(method, core)


def _options_of(method: str) -> tuple[str, ...]:
    if method.endswith("black_hole"):
        return ("stars",)
    return (*_COLONY_SIZES, "workers", *(["weights"] if method.endswith("ehbmo") else []))


def _set_method_options(core: _core.MinimizeOptions, method: str, options: MethodOptions) -> None:
    known = _options_of(method)
    for name, value in options.items():
        if name not in known:
            raise TypeError(f"{method} has no option {name!r}; its own are {', '.join(known)}")
        if name == "stars":
            core.stars = whole(name, value)
        elif name == "workers":
            core.colony.workers = _workers(value)
        elif name == "weights":
            core.colony.weights = _weights(value)
        else:
            setattr(core.colony, name, whole(name, value))


def _workers(names: object) -> list[_core.LocalSearch]:
    if not isinstance(names, Iterable):
        raise TypeError(
            f"workers must name local searches, such as ['cma', 'lbfgs'], not {show(names)}; "
            "to evaluate in parallel, give threads or pool"
        )
    listed = [names] if isinstance(names, str) else names
    return [_member("a worker", name, _core.LocalSearch.__members__) for name in listed]


def _member[Member](role: str, name: object, members: Mapping[str, Member]) -> Member:
    return list(members.values())[choice(role, name, members)]


def _weights(values: object) -> list[float]:
    array = floats("weights", values)
    if array.shape != (4,):
        raise ValueError(f"weights must be four numbers, not {show(values)}")
    return [float(value) for value in array]
