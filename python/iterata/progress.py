"""A progress bar that appears only once a job has turned out to be long."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from iterata.arguments import show

if TYPE_CHECKING:
    from rich.progress import Progress as Display

type Progress = bool | Callable[[float], object] | None
type Report = Callable[[float], object] | None

PATIENCE = 0.5
"""Seconds before a bar appears unasked."""


@contextmanager
def reporting(label: str, progress: Progress) -> Iterator[Report]:
    """The function to call with the share done, if anyone wants to know."""
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise TypeError(f"progress must be True, False or a function, not {show(progress)}")
    bar = Bar(label, forced=progress is True)
    try:
        yield progress if callable(progress) else None if progress is False else bar
    except BaseException:
        bar.close(finished=False)
        raise
    bar.close(finished=True)
    if callable(progress):
        progress(1.0)


@contextmanager
def watching(label: str, progress: Progress) -> Iterator[Callable[[float], object]]:
    """As `reporting`, for work that is driven from Python: there is always a function to call."""
    with reporting(label, progress) as report:
        yield report or (lambda _: None)


class Bar:
    """Called with the share done. Unless `forced`, it shows only in a terminal or a notebook."""

    def __init__(self, label: str, *, forced: bool) -> None:
        self._label = label
        self._forced = forced
        self._due = time.monotonic() + (0 if forced else PATIENCE)
        self._display: Display | None = None

    def __call__(self, share: float) -> None:
        if self._display is None:
            if time.monotonic() < self._due or not (self._forced or _is_watched()):
                return
            self._display = self._open()
        self._display.update(self._display.task_ids[0], completed=share, refresh=True)

    def close(self, *, finished: bool) -> None:
        if self._display is not None:
            if finished:
                self(1)
            self._display.stop()

    def _open(self) -> Display:
        from rich.console import Console
        from rich.progress import Progress as Display

        display = Display(
            console=Console(stderr=True),
            auto_refresh=False,
            transient=not self._forced,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        display.add_task(self._label, total=1)
        display.start()
        return display


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
