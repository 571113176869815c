"""Progress for work that is driven from Python."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from iterata import progress as bars
from iterata.execution import Progress


@contextmanager
def reporting(label: str, progress: Progress) -> Iterator[Callable[[float], object]]:
    """A function to call with the share done, even if no one wants to know."""
    with bars.reporting(label, progress) as report:
        yield (lambda _: None) if report is None else report
