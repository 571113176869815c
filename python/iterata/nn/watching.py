"""Progress for work that is driven from Python."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from iterata.arguments import show
from iterata.progress import Bar

if TYPE_CHECKING:
    from iterata.execution import Progress


@contextmanager
def reporting(label: str, progress: Progress) -> Iterator[Callable[[float], object]]:
    """A function to call with the share done. Any bar is closed when the work is over."""
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise TypeError(f"progress must be True, False or a function, not {show(progress)}")
    bar = Bar(label, forced=progress is True)
    try:
        yield progress if callable(progress) else (lambda _: None) if progress is False else bar
    except BaseException:
        bar.close(finished=False)
        raise
    bar.close(finished=True)
    if callable(progress):
        progress(1.0)
