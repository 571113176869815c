"""What runs on a worker: one tile."""

from __future__ import annotations

import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.cluster.identity import differences, machine
from iterata.cluster.opaque import Inputs, behaviour
from iterata.cluster.tiles import Tile
from iterata.execution import Backend, execution_of
from iterata.map import Map, core_of

if TYPE_CHECKING:
    from iterata.dynamics.job import Analysis, Arrays

type Raised = dict[tuple[str, type[Warning], str, int], None]
"""The text, category, file and line of each distinct warning."""


@dataclass
class Watch:
    """How a job follows and stops the tiles that run in its own process."""

    shares: dict[range, float] = field(default_factory=dict)
    stopped: bool = False


@dataclass(frozen=True, kw_only=True)
class Work:
    """What all the tiles of a job share."""

    analysis: Analysis
    map: Map
    arguments: tuple[object, ...]
    threads: int
    backend: Backend
    samples: list[Inputs]
    """Where a callback is tried, to see that the worker's is the same."""
    expected: dict[str, str]
    watch: Watch | None
    on_dask: bool
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    float_errors: Any = field(default_factory=np.geterr)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"watch": None}


@dataclass(frozen=True)
class Outcome:
    points: range
    """The tile's points, or the first of them if it took far longer than planned."""
    arrays: Arrays
    seconds: float
    warnings: Raised

    @property
    def bytes(self) -> int:
        return sum(each.nbytes for each in self.arrays.values() if isinstance(each, np.ndarray))


@dataclass
class _Resident:
    """A job's map, kept from tile to tile with its derivatives and its machine code."""

    map: Map
    checked: bool = False
    turn: threading.Lock = field(default_factory=threading.Lock)


_RESIDENTS: dict[str, _Resident] = {}
_MOST_RESIDENTS = 8


def compute(work: Work, tile: Tile) -> Outcome:
    resident = _RESIDENTS.setdefault(work.token, _Resident(work.map))
    for token in list(_RESIDENTS)[:-_MOST_RESIDENTS]:
        _RESIDENTS.pop(token, None)
    raised: Raised = {}
    # A callback need not be safe on several threads at once.
    with resident.turn if work.map.equations is None else nullcontext():
        if not resident.checked and work.watch is None:
            _require_alike(work)
            resident.checked = True
        began = time.perf_counter()
        with _as_at_home(work, raised):
            points, arrays = _in_parts(work, resident.map, tile)
    return Outcome(points, arrays, time.perf_counter() - began, raised)


def _require_alike(work: Work) -> None:
    here = machine() | behaviour(work.map, work.samples)
    if found := differences(here, work.expected, "on a worker", "here"):
        raise ValueError(
            f"a worker would not give the same numbers as this process: {found}. Workers need the "
            "same iterata, the same code for a callback, and the same kind of CPU"
        )


@contextmanager
def _as_at_home(work: Work, raised: Raised) -> Iterator[None]:
    """Gives a callback the caller's `np.errstate`, and collects its warnings for the caller."""

    def collect(message: object, category: type[Warning], file: str, line: int, *_: object) -> None:
        raised[str(message), category, file, line] = None

    with np.errstate(**work.float_errors):
        if work.watch is not None or work.map.equations is not None:
            yield
            return
        with warnings.catch_warnings(action="default"):
            warnings.showwarning = collect  # type: ignore[assignment]
            yield


def _in_parts(work: Work, map: Map, tile: Tile) -> tuple[range, Arrays]:
    """One point may cost a million times another, so a tile that overruns is cut short."""
    deadline = time.perf_counter() + tile.patience
    is_stopped = _stop_signal(work)

    def report(part: range, share: float) -> None:
        if is_stopped():
            raise CancelledError
        if work.watch is not None:
            work.watch.shares[tile.points] = part.start - tile.points.start + share * len(part)

    parts: list[Arrays] = []
    done = 0
    while done < len(tile.points) and (not parts or time.perf_counter() < deadline):
        part = tile.points[done : done + tile.stint]
        report(part, 0)
        execution = execution_of(work.threads, work.backend, partial(report, part))
        parts.append(work.analysis(core_of(map), tile.sweep(part), execution, *work.arguments))
        done += len(part)
    return tile.points[:done], {
        name: np.concatenate([part[name] for part in parts])
        if isinstance(value, np.ndarray) and len(parts) > 1
        else value
        for name, value in parts[0].items()
    }


def _stop_signal(work: Work) -> Callable[[], bool]:
    if (watch := work.watch) is not None:
        return lambda: watch.stopped
    if not work.on_dask:
        return lambda: False
    from distributed import get_worker

    # Dask marks a running task that nobody wants any more, but cannot stop it.
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return lambda: task.state == "cancelled"
