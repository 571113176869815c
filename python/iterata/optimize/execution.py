"""The core's Execution, with its progress bar, for the length of a job."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from iterata import _core
from iterata.arguments import show, whole
from iterata.compiler import compile_kernel, start_seconds
from iterata.dynamics.job import _BACKENDS
from iterata.progress import Bar

if TYPE_CHECKING:
    from iterata.dynamics.job import Backend, Progress


@contextmanager
def executing(
    label: str, threads: int | None, progress: Progress, backend: Backend
) -> Iterator[_core.Execution]:
    if backend not in _BACKENDS:
        raise ValueError(f"backend must be one of {_BACKENDS}, not {show(backend)}")
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise TypeError(f"progress must be True, False or a function, not {show(progress)}")
    count = 0 if threads is None else whole("threads", threads, 1, 4096)
    bar = Bar(label, forced=progress is True)
    report = progress if callable(progress) else None if progress is False else bar
    finished = False
    try:
        yield _core.Execution(
            count, _BACKENDS.index(backend), compile_kernel, start_seconds(), report
        )
        finished = True
    finally:
        bar.close(finished=finished)
    if callable(progress):
        progress(1.0)
