"""How a call of the core runs: its threads, its backend and its progress."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from iterata import _core
from iterata.arguments import choice, whole
from iterata.compiler import compile_kernel, start_seconds
from iterata.progress import Progress as Progress
from iterata.progress import Report, reporting

type Backend = Literal["auto", "interpreter", "llvm"]

_BACKENDS = ("auto", "interpreter", "llvm")


@contextmanager
def executing(
    label: str, threads: int | None = None, progress: Progress = None, backend: Backend = "auto"
) -> Iterator[_core.Execution]:
    """Checks the three keywords, and closes any bar when the work is over."""
    with reporting(label, progress) as report:
        yield execution_of(thread_count(threads) or 0, backend, report)


def thread_count(threads: int | None) -> int | None:
    return None if threads is None else whole("threads", threads, 1, 4096)


def execution_of(threads: int, backend: Backend, report: Report) -> _core.Execution:
    """With 0 threads, it uses all the CPUs that it may."""
    return _core.Execution(
        threads, choice("backend", backend, _BACKENDS), compile_kernel, start_seconds(), report
    )
