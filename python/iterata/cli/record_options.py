"""The options that say how a series lies in its table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

from typer import Option

from iterata.cli import values
from iterata.cli.options import Texts

Time = Annotated[
    str | None, Option(metavar="COLUMN", help="Each row's time; none, to go by the order.")
]
Step = Annotated[
    float | None, Option(metavar="TIME", help="One step; by default the least spacing.")
]
Where = Annotated[
    Texts, Option(metavar="COLUMN=VALUE", help="Picks one of several series. Repeatable.")
]

# The library's messages, in the commands' terms.
_PHRASES = {
    "give where": "give --where COLUMN=VALUE",
    "give dt": "give --dt",
    "give fewer lags": "give fewer --lags",
    "name it with column": "name it with --column",
    "time=False": "--time none",
    "test must": "--test must",
}


def layout(time: str | None, dt: float | None, where: Sequence[str] | None) -> dict[str, Any]:
    """The library's keywords."""
    picked = values.named("--where", where or (), "COLUMN=VALUE")
    return {"time": False if time == "none" else time, "dt": dt, "where": picked}


@contextmanager
def naming_options() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        message = str(error)
        for phrase, option in _PHRASES.items():
            message = message.replace(phrase, option)
        raise ValueError(message) from None
