"""How tracing says no."""

import linecache

Place = tuple[str, int]

CALLBACK = "Map.from_callback runs a function f(u, p) as it is, without tracing, but more slowly."
PURE = "a map must depend on its state and parameters alone, or its exponents are wrong"


class TraceError(ValueError, TypeError):
    """A function cannot be turned into equations."""


class Refusal(BaseException):
    """The cause of a TraceError, not yet placed. No `except Exception` on its way can catch it."""

    def __init__(self, cause: str, place: Place | None = None) -> None:
        super().__init__(cause)
        self.place = place


class BadResult(Exception):
    """The function returned something other than real numbers."""


def trace_error(name: str, cause: str, place: Place | None) -> TraceError:
    lines = [f"cannot trace {name}: {cause}"]
    if place:
        lines.append(f'  File "{place[0]}", line {place[1]}')
        if source := linecache.getline(*place).strip():
            lines.append(f"    {source}")
    return TraceError("\n".join([*lines, CALLBACK]))
