"""The keywords that say how a sweep runs. None of them changes its result."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING, TypedDict

from iterata.execution import Backend, Progress

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from distributed import Client


class Running(TypedDict, total=False):
    """An analysis takes `**running: Unpack[Running]` and hands it to `Job.run`. See `orbit`."""

    threads: int | None
    progress: Progress
    backend: Backend
    executor: Executor | Client | None
    checkpoint: str | PathLike[str] | None


DEFAULTS: Running = {
    "threads": None,
    "progress": None,
    "backend": "auto",
    "executor": None,
    "checkpoint": None,
}


def sweepable[Analysis: Callable[..., object]](analysis: Analysis) -> Analysis:
    """Spells out `**running` in the signature that `help` and notebooks show."""
    signature = inspect.signature(analysis)
    *own, _ = signature.parameters.values()
    shared = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=default,
            annotation=Running.__annotations__[name].__forward_arg__,
        )
        for name, default in DEFAULTS.items()
    ]
    analysis.__signature__ = signature.replace(parameters=own + shared)  # type: ignore[attr-defined]
    return analysis


def completed(label: str, running: Running) -> Running:
    """With the defaults filled in. Python leaves it to us to refuse a misspelt keyword."""
    for name in running:
        if name not in DEFAULTS:
            raise TypeError(f"{label}() got an unexpected keyword argument {name!r}")
    return DEFAULTS | running


def is_tiled(running: Running) -> bool:
    return running["executor"] is not None or running["checkpoint"] is not None
