"""The thread that computes, so that the window's own thread never has to."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from iterata.map import Map, callbacks_of, rebuild

if TYPE_CHECKING:
    from iterata.arguments import Floats
    from iterata.explorer.charts import ChartPicture
    from iterata.explorer.diagrams import DiagramPicture
    from iterata.explorer.points import Point

    type Outcome = ChartPicture | DiagramPicture | Point | Exception

type Check = Callable[[float], None]

_ABANDONED = 2.0
"""Seconds without a call of `collect`, after which nobody is taken to be watching."""


class Task(Protocol):
    """Work in pieces, each of which improves on the one before."""

    @property
    def done(self) -> bool: ...

    def advance(self, seconds: float, check: Check) -> None:
        """Does about so much work. If `check` raises, the piece can be tried again."""

    def result(self) -> Outcome: ...


def interruptible(map: Map, check: Check) -> Map:
    """A callback that checks at every step. The core takes steps to be quick, and checks rarely."""
    callbacks = callbacks_of(map)
    if callbacks is None:
        return map

    def step(state: Floats, parameters: Floats) -> object:
        check(0)
        return callbacks.step(state, parameters)

    return rebuild(map.describe(), callbacks._replace(step=step))


class _InterruptedError(Exception):
    pass


@dataclass
class _Entry:
    task: Task
    seconds: float = 0
    next_result: float = 0.02


class Worker:
    """Shares one thread fairly among the latest task of each kind.

    There is only one, because a user's callback need not be thread-safe. It ends when it has
    nothing to do or nobody collects, since not every backend tells when a figure is closed.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: dict[str, _Entry] = {}
        self._outcomes: dict[str, Outcome] = {}
        self._running = self._interrupted = False
        self._collected = time.monotonic()

    @property
    def busy(self) -> bool:
        with self._lock:
            return bool(self._entries or self._outcomes)

    def submit(self, kind: str, task: Task) -> None:
        """Drops the earlier task of this kind, and whatever it has found."""
        with self._lock:
            self._entries[kind] = _Entry(task)
            self._outcomes.pop(kind, None)
            self._interrupted = True
            self._resume()

    def collect(self) -> dict[str, Outcome]:
        """The newest result or error of each kind, once."""
        with self._lock:
            outcomes, self._outcomes = self._outcomes, {}
            self._resume()
        return outcomes

    def cancel(self) -> None:
        with self._lock:
            self._entries.clear()
            self._outcomes.clear()
            self._interrupted = True

    def _resume(self) -> None:
        self._collected = time.monotonic()
        if self._entries and not self._running:
            self._running = True
            threading.Thread(target=self._run, name="iterata explorer").start()

    def _watched(self) -> bool:
        recent = time.monotonic() - self._collected < _ABANDONED
        return recent and threading.main_thread().is_alive()

    def _check(self, _share: float) -> None:
        if self._interrupted or not self._watched():
            raise _InterruptedError

    def _run(self) -> None:
        while True:
            with self._lock:
                if not (self._entries and self._watched()):
                    self._running = False
                    return
                self._interrupted = False
                kind, entry = min(self._entries.items(), key=lambda item: item[1].seconds)
            outcome = self._advance(entry)
            with self._lock:
                if outcome is not None and self._entries.get(kind) is entry:
                    self._outcomes[kind] = outcome
                    if isinstance(outcome, Exception) or entry.task.done:
                        del self._entries[kind]

    def _advance(self, entry: _Entry) -> Outcome | None:
        """Results come ever more rarely, since drawing each takes time from computing."""
        pause = min(max(0.02, entry.seconds), 1.0)
        start = time.monotonic()
        try:
            entry.task.advance(pause, self._check)
            entry.seconds += time.monotonic() - start
            if entry.seconds < entry.next_result and not entry.task.done:
                return None
            entry.next_result = entry.seconds + max(pause, 0.15)
            return entry.task.result()
        except _InterruptedError:
            return None
        except Exception as error:
            return error
