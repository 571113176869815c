"""What an executor or a checkpoint costs, against the same call on this machine's threads."""

import itertools
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context

import numpy as np
import pytest

import iterata as it

WORKERS = 2
PLANE = {"a": np.linspace(0, 1.5, 1000), "b": np.linspace(-0.5, 0.5, 1000)}
JOBS = {
    "spectra, 1000 x 1000": lambda **how: it.lyapunov(it.maps.henon, over=PLANE, **how).exponents,
    "chart, 1000 x 1000": lambda **how: it.classify(it.maps.henon, over=PLANE, **how).exponents,
    "one point": lambda **how: it.lyapunov(it.maps.henon, **how).exponents,
}
EXPECTED = {}


@contextmanager
def dask_client():
    from distributed import Client, LocalCluster

    loopback = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    size = {"n_workers": WORKERS, "threads_per_worker": 1}
    with (
        LocalCluster(**size, **loopback, dashboard_address=None) as cluster,
        Client(cluster) as one,
    ):
        yield one


EXECUTORS = {
    "threads": lambda: ThreadPoolExecutor(WORKERS),
    "processes": lambda: ProcessPoolExecutor(WORKERS, get_context("spawn")),
    "Dask": dask_client,
}


@pytest.fixture(scope="module", params=EXECUTORS)
def executor(request):
    with EXECUTORS[request.param]() as started:
        yield request.param, started


def time(measure, name, way, work):
    return measure(f"Sweeps in tiles on {WORKERS} workers, seconds", name, way, work, 1, rounds=2)


@pytest.mark.parametrize("name", JOBS)
def test_plain_call(measure, name):
    EXPECTED[name] = time(measure, name, "iterata", lambda: JOBS[name](threads=WORKERS))


@pytest.mark.parametrize("name", JOBS)
def test_executor(measure, executor, name):
    way, started = executor
    assert is_right(name, time(measure, name, way, lambda: JOBS[name](executor=started)))


@pytest.mark.parametrize("way", ["checkpoint", "reopened"])
@pytest.mark.parametrize("name", JOBS)
def test_checkpoint(measure, name, way, tmp_path):
    folders = itertools.count() if way == "checkpoint" else itertools.repeat(0)

    def work():
        return JOBS[name](threads=WORKERS, checkpoint=tmp_path / str(next(folders)))

    assert is_right(name, time(measure, name, way, work))
    shutil.rmtree(tmp_path)


def is_right(name, exponents):
    return exponents.tobytes() == EXPECTED[name].tobytes()
