"""Runs a job in tiles: hands them to a pool, and stores what comes back."""

from __future__ import annotations

import math
import queue
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from iterata import _core
from iterata.arguments import show
from iterata.cluster import identity, opaque
from iterata.cluster.checkpoint import Checkpoint
from iterata.cluster.disk import Disk
from iterata.cluster.pools import Pool, pool_for
from iterata.cluster.stores import Memory, Store
from iterata.cluster.tiles import Cutter, Tile, seconds_a_tile
from iterata.cluster.worker import Watch, Work
from iterata.execution import execution_of, thread_count
from iterata.map import core_of
from iterata.progress import watching

if TYPE_CHECKING:
    from iterata.dynamics.job import Analysis, Arrays, Job, Survey
    from iterata.dynamics.running import Running

_PULSE = 0.05
"""Seconds between reports of progress."""
_SECONDS_BETWEEN_COUNTS = 2
"""Of a cluster's workers, which come and go."""


def run_in_tiles(
    job: Job,
    analysis: Analysis,
    options: Sequence[object],
    names: Sequence[str],
    survey: Survey | None,
    running: Running,
) -> Arrays:
    label, threads = analysis.__name__, thread_count(running["threads"])
    points = _checked_points(job, execution_of(1, running["backend"], None))
    samples = opaque.samples_of(job.grid)
    with ExitStack() as stack:
        report = stack.enter_context(watching(label, running["progress"]))
        pool = stack.enter_context(pool_for(running["executor"], threads, job.map))
        checkpoint = None
        if running["checkpoint"] is not None:
            identified = identity.machine() | identity.describe(job, label, options, names)
            identified |= opaque.fingerprint(job.map, samples)
            checkpoint = stack.enter_context(Checkpoint(_folder(running["checkpoint"]), identified))
        expected = identity.machine() | opaque.behaviour(job.map, samples)

        def run(step: Analysis, options: Sequence[object], begin: float, end: float) -> Arrays:
            work = Work(
                analysis=step,
                map=job.map,
                arguments=(job.transient, job.steps, *options),
                threads=pool.threads,
                backend=running["backend"],
                samples=samples,
                expected=expected,
                watch=Watch(),
                on_dask=pool.on_dask,
            )
            store = Disk(checkpoint, step.__name__, points) if checkpoint else Memory(points)
            _fill(
                store, job, work, pool, lambda done: report(begin + (end - begin) * done / points)
            )
            return store.arrays()

        if survey is None:
            return run(analysis, options, 0, 1)
        return run(analysis, survey.refine(run(survey.analysis, survey.options, 0, 0.5)), 0.5, 1)


def _folder(checkpoint: object) -> Path:
    if not isinstance(checkpoint, str | PathLike):
        raise TypeError(f"checkpoint must be the path of a folder, not {show(checkpoint)}")
    if checkpoint == "":
        raise ValueError("checkpoint must be the path of a folder, not ''")
    return Path(checkpoint).expanduser().absolute()


def _checked_points(job: Job, execution: _core.Execution) -> int:
    """Has the core look at each axis's extremes, so that no bad value waits for its tile."""
    grid = job.grid
    for extreme in ("min", "max"):
        axes = [
            (name, getattr(identity.unbroadcast(values), extreme)().reshape(1))
            if values.size
            else (name, values)
            for name, values in grid.axes.items()
        ]
        over, at = ([], axes) if grid.scattered else (axes, [])
        _core.orbit(core_of(job.map), _core.Sweep(over, at, job.carry, 0), execution, 0, 0)
    if (points := math.prod(grid.shape)) > 10**15:
        raise _core.TooLargeError("the grid is too large: it has more than 1e15 points")
    return points


def _fill(
    store: Store, job: Job, work: Work, pool: Pool, report: Callable[[float], object]
) -> None:
    """`report` gets the number of points done, which never falls."""
    assert work.watch is not None
    chain = (1, *job.grid.shape)[-1] if job.carry else None
    gaps = store.gaps()
    cutter = Cutter(gaps, chain or 1, pool.threads)
    done = reported = float(math.prod(job.grid.shape) - sum(map(len, gaps)))
    # A finished future is known by its tile, so that the queue keeps no result alive.
    flying: dict[range, Any] = {}
    landed: queue.SimpleQueue[range] = queue.SimpleQueue()
    slots, next_count = 1, 0.0
    warned: dict[Any, Any] = {}
    try:
        while cutter or flying:
            if time.monotonic() >= next_count:
                slots, next_count = pool.slots(), time.monotonic() + _SECONDS_BETWEEN_COUNTS
            while cutter and len(flying) < cutter.most_in_flight(slots):
                points = cutter.cut(slots)
                tile = Tile.of(job.grid, points, chain, cutter.stint(), 3 * seconds_a_tile(slots))
                flying[points] = pool.submit(work, tile)
                flying[points].add_done_callback(partial(_land, landed, points))
            try:
                points = landed.get(timeout=_PULSE)
            except queue.Empty:
                pass
            else:
                outcome = flying.pop(points).result()
                store.put(outcome)
                cutter.learn(len(outcome.points), outcome.seconds, outcome.bytes)
                cutter.give_back(points[len(outcome.points) :])
                work.watch.shares.pop(points, None)
                done += len(outcome.points)
                for text, category, file, line in outcome.warnings:
                    warnings.warn_explicit(text, category, file, line, registry=warned)
            reported = max(reported, done + sum(list(work.watch.shares.values())))
            report(reported)
    finally:
        work.watch.stopped = True
        pool.cancel(list(flying.values()))


def _land(landed: queue.SimpleQueue[range], points: range, _: object) -> None:
    landed.put(points)
