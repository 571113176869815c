"""Interrupts, the GIL, fork, progress and memory."""

import multiprocessing
import subprocess
import sys
import threading

import numpy as np
import pytest
from interrupts import assert_ctrl_c_stops, python

import iterata as it

ENDLESS = [
    "it.lyapunov(it.maps.henon, steps=1e14, progress=tell)",
    "it.orbit(it.maps.ikeda, transient=1e14, over={'u': np.linspace(0, 0.9, 999)}, progress=tell)",
    "it.classify(it.Map('x\\' = x + 1', x0=0), steps=1e14, over={'x': range(200)}, progress=tell)",
    "it.bifurcation(it.maps.logistic, steps=1e14, bins=10, progress=tell)",
    "it.lyapunov(it.maps.logistic_lattice(1500), steps=1e9, progress=tell)",
    "it.lyapunov(it.Map.from_callback(lambda u, p: u/2, [1]), steps=1e14, progress=tell)",
]


IMPORTS = "import numpy as np, iterata as it\n"


@pytest.mark.parametrize("job", ENDLESS)
def test_ctrl_c_stops_an_endless_job(job):
    assert_ctrl_c_stops(f"{IMPORTS}tell = lambda share: print(share, flush=True)\n{job}")


def test_the_gil_is_released():
    # With a switch interval this long, the other thread can run only if the job lets go.
    started, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: (started.wait(), ran.append(True)))
    map = it.maps.henon
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        started.set()
        it.lyapunov(map, steps=1e7, backend="interpreter", progress=False)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def periods(_=None):
    over = {"r": np.tile([2.5, 3.2, 3.5], 500)}
    return it.classify(it.maps.logistic, over=over, threads=2, backend="llvm").period[:3].tolist()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_calls_work_after_fork():
    assert periods() == [1, 2, 4]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(periods, range(2)).get(timeout=60) == [[1, 2, 4]] * 2


def test_one_map_serves_many_threads():
    results = []
    threads = [threading.Thread(target=lambda: results.append(periods())) for _ in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [[1, 2, 4]] * 6


@pytest.mark.parametrize("options", [{"bins": 4}, {"bins": 4, "limits": (0, 1)}])
def test_progress_rises_to_one(options):
    shares = []
    over = {"r": np.linspace(3, 4, 200)}
    it.bifurcation(it.maps.logistic, over, steps=2e6, progress=shares.append, **options)
    assert shares == sorted(shares)
    assert 0 < shares[-2] <= shares[-1] == 1


def test_a_bar_appears_when_asked_for_and_not_in_a_pipe():
    def stderr(progress):
        code = f"it.lyapunov(it.maps.ikeda, steps=4e7, progress={progress})"
        return subprocess.run(
            python(IMPORTS + code), capture_output=True, text=True, check=True
        ).stderr

    assert "100%" in stderr(True)
    assert stderr(None) == ""


def test_memory_does_not_grow_with_steps():
    code = """
import resource
def peak(steps):
    over = {"a": np.linspace(1, 1.4, 64)}
    it.lyapunov(it.maps.henon, over=over, steps=steps, backend="llvm")
    it.bifurcation(it.maps.henon, over, steps=steps, bins=100, backend="llvm")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(peak(1000), peak(3e6))
"""
    short, long = map(int, subprocess.check_output(python(IMPORTS + code)).split())
    assert long < 1.05 * short


def test_importing_loads_only_numpy_and_the_core():
    code = "import sys; it.lyapunov(it.maps.henon); print(*sys.modules)"
    loaded = set(subprocess.check_output(python(IMPORTS + code), text=True).split())
    assert not loaded & {"llvmlite", "matplotlib", "pandas", "xarray", "rich", "scipy"}


def test_a_big_job_is_compiled_unasked():
    code = "import sys; it.lyapunov(it.maps.henon, steps=3e7); print('llvmlite' in sys.modules)"
    assert subprocess.check_output(python(IMPORTS + code)).strip() == b"True"
