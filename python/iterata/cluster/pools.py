"""One face for Dask's clients, other executors, and this machine's own threads."""

from __future__ import annotations

import os
import pickle
import sys
import uuid
from collections.abc import Iterator
from concurrent.futures import InterpreterPoolExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from iterata.arguments import show
from iterata.cluster.worker import compute

if TYPE_CHECKING:
    from iterata.cluster.tiles import Tile
    from iterata.cluster.worker import Work
    from iterata.map import Map

_SLOTS_IF_UNKNOWN = 32
_WHY_BROKEN = (
    "A worker was killed, or could not start. Workers import your script, so make the pool under "
    '`if __name__ == "__main__":`. They cannot import a callback from a notebook or a prompt; '
    "move it to a module, or use Dask."
)


class Pool:
    on_dask = False

    def __init__(self, executor: Any, threads: int) -> None:
        self._executor = executor
        self.threads = threads
        """Of each tile."""

    def slots(self) -> int:
        """How many tiles it computes at once."""
        # The interface has no way to ask. These are the standard library's name and mpi4py's.
        for name in ("_max_workers", "num_workers"):
            if count := getattr(self._executor, name, None):
                return int(count)
        return max(_SLOTS_IF_UNKNOWN, _cpus())

    def submit(self, work: Work, tile: Tile) -> Any:
        return self._executor.submit(compute, work, tile)

    def cancel(self, futures: list[Any]) -> None:
        for future in futures:
            future.cancel()


class DaskPool(Pool):
    on_dask = True

    def slots(self) -> int:
        return max(1, sum(self._executor.nthreads().values()))

    def submit(self, work: Work, tile: Tile) -> Any:
        key = f"{work.analysis.__name__}-{uuid.uuid4().hex}"
        return self._executor.submit(compute, work, tile, key=key)

    def cancel(self, futures: list[Any]) -> None:
        for future in futures:
            future.release()  # which, unlike cancel, does not wait for a scheduler that has gone


@contextmanager
def pool_for(executor: Any, threads: int | None, map: Map) -> Iterator[Pool]:
    """An executor's workers are its parallelism, so by default each tile gets one thread."""
    if executor is None:
        count = 1 if map.equations is None else threads or _cpus()
        with ThreadPoolExecutor(count, "iterata") as own:
            yield Pool(own, 1)
    elif _is_dask_client(executor):
        if executor.asynchronous:
            raise TypeError("executor must be a Dask client made without asynchronous=True")
        yield DaskPool(executor, threads or 1)
    elif isinstance(executor, InterpreterPoolExecutor):
        raise TypeError("NumPy cannot run in an InterpreterPoolExecutor; use a ProcessPoolExecutor")
    elif isinstance(executor, type) or not callable(getattr(executor, "submit", None)):
        raise TypeError(
            "executor must be a concurrent.futures executor, such as ProcessPoolExecutor(), "
            f"or a Dask Client, not {show(executor)}"
        )
    else:
        if isinstance(executor, ProcessPoolExecutor):
            _require_picklable(map)
        try:
            yield Pool(executor, threads or 1)
        except BrokenProcessPool as error:
            error.add_note(_WHY_BROKEN)
            raise


def _is_dask_client(executor: object) -> bool:
    return isinstance(executor, getattr(sys.modules.get("distributed"), "Client", ()))


def _require_picklable(map: Map) -> None:
    try:
        pickle.dumps(map)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise TypeError(
            f"the map's callback cannot be sent to other processes: {error}. Define it at the top "
            "level of a module, or trace it with Map.from_vector"
        ) from error


def _cpus() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
