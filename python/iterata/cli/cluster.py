"""The options that take a sweep to a Dask cluster, or keep it on disk."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from iterata.cli.messages import note
from iterata.extras import require

Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="A Dask scheduler to compute on: HOST:PORT, or its .json file."),
]
Checkpoint = Annotated[
    str | None,
    Option(metavar="FOLDER", help="Keep finished tiles here. The same command then resumes."),
]


@contextmanager
def connected(scheduler: str | None) -> Iterator[Any]:
    """A Dask client, or None for no scheduler."""
    if scheduler is None:
        yield None
        return
    require("cluster", "--scheduler")
    from distributed import Client, KilledWorker

    # Dask would start a cluster of its own for no address, and wait for ever for no file.
    is_file = scheduler.lower().endswith(".json")
    if not (Path(scheduler).is_file() if is_file else ":" in scheduler):
        raise ValueError(
            f"--scheduler must be HOST:PORT or a scheduler's .json file, not {scheduler!r}"
        )
    # It would log a traceback for a lost scheduler, beside the error that says so.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    place: dict[str, Any] = {"scheduler_file" if is_file else "address": scheduler}
    client: Any = Client(**place, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    with client:
        if not client.nthreads():
            note(f"The scheduler at {scheduler} has no workers yet. Waiting for one.")
        try:
            yield client
        except (KilledWorker, CancelledError) as error:
            raise ConnectionError(f"the cluster gave up: {error}") from None
