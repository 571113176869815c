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
Backend: TypeAlias = Literal["auto", "interpreter", "llvm"]

_BACKENDS = ("auto", "interpreter", "llvm")


@contextmanager
def executing(
    label: str, threads: int | None = None, progress: Progress = None, backend: Backend = "auto"
) -> Iterator[_core.Execution]:
    """Checks the three keywords, and closes any bar when the work is over."""
    if backend not in _BACKENDS:
        raise ValueError(f"backend must be one of {_BACKENDS}, not {show(backend)}")
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise TypeError(f"progress must be True, False or a function, not {show(progress)}")
    count = 0 if threads is None else whole("threads", threads, 1, 4096)
    bar = Bar(label, forced=progress is True)
    report = progress if callable(progress) else None if progress is False else bar
    try:
        yield _core.Execution(
            count, _BACKENDS.index(backend), compile_kernel, start_seconds(), report
        )
    except BaseException:
        bar.close(finished=False)
        raise
    bar.close(finished=True)
    if callable(progress):
        progress(1.0)
