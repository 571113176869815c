"""A progress bar that appears only once a job has turned out to be long."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

PATIENCE = 0.5
"""Seconds before a bar appears unasked."""


class Bar:
    """Called with the share done. Unless `forced`, it shows only in a terminal or a notebook."""

    def __init__(self, label: str, *, forced: bool) -> None:
        self._label = label
        self._forced = forced
        self._due = time.monotonic() + (0 if forced else PATIENCE)
        self._display: Progress | None = None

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

    def _open(self) -> Progress:
        from rich.console import Console
        from rich.progress import Progress

        display = Progress(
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
