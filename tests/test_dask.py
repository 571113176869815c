"""Sweeps on a Dask cluster of processes, all on loopback."""

import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from tiled_jobs import HENON, JOBS, assert_same, opaque, rates

import iterata as it

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    loopback = "127.0.0.1:0"
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": loopback},
            local_directory=tmp_path_factory.mktemp("dask"),
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize("name", ["carry", "at", "bins", "traced", "one point"])
def test_a_cluster_changes_no_bit(name, client):
    assert_same(JOBS[name](executor=client), JOBS[name]())


def test_a_lambda_travels_and_its_error_comes_back(client):
    job = {"map": opaque(lambda u, p: u / [1, 2, 3][int(p[0]) - 2]), "steps": 3}
    assert_same(it.orbit(**job, over=rates(9), executor=client), it.orbit(**job, over=rates(9)))
    with pytest.raises(IndexError):
        it.orbit(**job, over={"r": [3, 3, 3, 9]}, executor=client)


def test_a_clients_own_executor_serves_too(client):
    assert_same(JOBS["at"](executor=client.get_executor()), JOBS["at"]())


def test_an_interrupt_frees_the_workers(client):
    def interrupt(_):
        if all(client.run(lambda dask_worker: dask_worker.state.executing_count).values()):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        it.lyapunov(HENON, over={"a": [1.4] * 9}, steps=1e14, executor=client, progress=interrupt)
    for worker in client.nthreads():
        assert client.submit(abs, -1, workers=worker, pure=False).result(timeout=60) == 1


def test_the_commands_take_a_scheduler(client, run):
    line = "lyapunov henon --over a=1:1.4:20 --steps 100 --json"
    Path("scheduler.json").write_text(json.dumps({"address": client.scheduler.address}))
    with distributed.get_task_stream(client) as stream:
        for scheduler in (client.scheduler.address, "scheduler.json"):
            assert run(f"{line} --scheduler {scheduler}").out == run(line).out
    assert stream.data
    for mistake in ("''", "missing.json"):
        assert "--scheduler must be" in run(f"{line} --scheduler {mistake}", 2).err


def test_a_worker_killed_midway_changes_no_bit(client, tmp_path):
    victims = list(client.run(os.getpid).values())[:1]

    def kill(share):
        if share > 0.3 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    job = {"map": HENON, "over": {"a": np.linspace(1, 1.5, 3000)}, "steps": 20_000}
    result = it.lyapunov(**job, executor=client, checkpoint=tmp_path, progress=kill)
    assert not victims
    assert_same(result, it.lyapunov(**job))
