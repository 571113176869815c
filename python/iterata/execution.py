"""How a call of the core runs: its threads, its backend and its progress."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, TypeAlias

from iterata import _core
from iterata.arguments import show, whole
from iterata.compiler import compile_kernel, start_seconds
from iterata.progress import Bar

Progress: TypeAlias = bool | Callable[[float], object] | None
Report: TypeAlias = Callable[[float], object] | None
Backend: TypeAlias = Literal["auto", "interpreter", "llvm"]

_BACKENDS = ("auto", "interpreter", "llvm")


@contextmanager
def executing(
    label: str, threads: int | None = None, progress: Progress = None, backend: Backend = "auto"
) -> Iterator[_core.Execution]:
    """Checks the three keywords, and closes any bar when the work is over."""
    with reporting(label, progress) as report:
        yield execution_of(thread_count(threads) or 0, backend, report)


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


def thread_count(threads: int | None) -> int | None:
    return None if threads is None else whole("threads", threads, 1, 4096)


def execution_of(threads: int, backend: Backend, report: Report) -> _core.Execution:
    """With 0 threads, it uses all the CPUs that it may."""
    if backend not in _BACKENDS:
        raise ValueError(f"backend must be one of {_BACKENDS}, not {show(backend)}")
    return _core.Execution(
        threads, _BACKENDS.index(backend), compile_kernel, start_seconds(), report
    )
