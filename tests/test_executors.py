"""Sweeps on threads and processes."""

import inspect
import multiprocessing
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import InterpreterPoolExecutor, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from interrupts import assert_ctrl_c_stops
from tiled_jobs import (
    HENON,
    JOBS,
    PLANE,
    Inline,
    assert_same,
    fussy,
    logistic,
    opaque,
    placebound,
    rates,
)

import iterata as it
from iterata import execution
from iterata.cluster import driver, tiles, worker

SPAWN = multiprocessing.get_context("spawn")


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, SPAWN) as pool:
        yield pool


@pytest.fixture
def threads():
    with ThreadPoolExecutor(3) as pool:
        yield pool


@pytest.mark.parametrize("name", JOBS)
def test_tiles_change_no_bit(name, threads, processes):
    expected = JOBS[name]()
    assert_same(JOBS[name](executor=threads), expected)
    assert_same(JOBS[name](executor=processes, threads=2, backend="llvm"), expected)


@pytest.mark.parametrize("name", ["classify", "bins", "carry at", "traced", "callback"])
def test_results_pickle_with_their_maps(name):
    result = JOBS[name]()
    copy = pickle.loads(pickle.dumps(result))
    assert_same(copy, result)
    assert copy.map == result.map
    assert np.array_equal(copy.map(copy.map.x0), result.map(result.map.x0))


def test_help_shows_the_running_keywords_and_a_misspelt_one_is_refused():
    keywords = inspect.signature(it.classify).parameters
    assert (keywords["checkpoint"].default, keywords["backend"].default) == (None, "auto")
    with pytest.raises(TypeError, match=r"classify\(\) got an unexpected keyword .* 'executer'"):
        it.classify(HENON, executer=None)


def test_the_warning_of_traps_counts_all_tiles(processes):
    def caught(**how):
        tent = it.Map("x' = 2*min(x, 1 - x)")
        with pytest.warns(RuntimeWarning, match="99 orbits fell") as raised:
            it.orbit(tent, over={"x": np.linspace(0.01, 0.99, 99)}, **how)
        return [(str(each.message), each.filename) for each in raised]

    assert caught(executor=processes) == caught()


def test_a_callbacks_warnings_and_errors_reach_the_caller(processes):
    brief = {"steps": 3, "executor": processes}
    with pytest.warns(UserWarning, match="r is large"):
        it.orbit(opaque(fussy), over=rates(20, 3.8), **brief)
    with pytest.raises(ZeroDivisionError, match="r is too large"):
        it.orbit(opaque(fussy), over={"r": [3, 3, 3, 3.95]}, **brief)
    with np.errstate(under="raise"), pytest.raises(FloatingPointError):
        it.orbit(opaque(logistic), over={"r": [3, 3, 3, 1e-200]}, **brief)


def test_a_callback_that_cannot_travel_is_refused(processes):
    with pytest.raises(TypeError, match="cannot be sent to other processes"):
        it.orbit(opaque(lambda u, p: u), executor=processes)


def test_a_callback_that_workers_cannot_import_is_explained():
    typed = """
import iterata as it
from concurrent.futures import ProcessPoolExecutor
def halve(u, p):
    return u / 2
it.orbit(it.Map.from_callback(halve, x0=[1]), executor=ProcessPoolExecutor(1))
"""
    done = subprocess.run([sys.executable, "-c", typed], capture_output=True, text=True)
    assert "cannot import a callback from a notebook or a prompt" in done.stderr


def test_subinterpreters_are_refused():
    with InterpreterPoolExecutor(1) as pool, pytest.raises(TypeError, match="NumPy cannot run"):
        it.orbit(HENON, executor=pool)


def test_a_callback_is_never_called_from_two_threads_at_once(threads):
    scratch = np.empty(1)

    def step(u, p):
        scratch[:] = logistic(u, p)
        time.sleep(1e-5)
        return scratch

    job = {"map": opaque(step), "over": rates(12), "steps": 10}
    assert_same(it.orbit(**job, executor=threads), it.orbit(**job))


def test_workers_that_would_give_other_numbers_are_refused(processes, monkeypatch):
    processes.submit(int).result()
    with monkeypatch.context() as patch:
        patch.setattr(it, "__version__", "9.9")
        with pytest.raises(ValueError, match=r"version of iterata: .* on a worker, but 9\.9 here"):
            it.orbit(HENON, executor=processes)
    with ProcessPoolExecutor(1, SPAWN) as pool:
        with monkeypatch.context() as patch:
            patch.setenv("SCALE", "0.99")
            pool.submit(int).result()
        with pytest.raises(ValueError, match="the callback's results changed"):
            it.orbit(opaque(placebound), executor=pool)


@pytest.mark.skipif(it.instruction_set() == "baseline", reason="needs a CPU with FMA")
def test_a_worker_without_fma_is_refused(monkeypatch):
    monkeypatch.setenv("ITERATA_SIMD", "baseline")
    with ProcessPoolExecutor(1, SPAWN) as pool, pytest.raises(ValueError, match="no FMA"):
        it.orbit(HENON, executor=pool)


@pytest.mark.parametrize(
    "mistake",
    [
        {"over": {"alpha": [1]}},
        {"over": {"a": [*range(999), np.nan]}},
        {"at": {"x": [0, 0, -np.inf]}},
        {"over": {"a": []}},
        {"over": {"a": [1], "x": [0, 1]}, "carry": True},
        {"backend": "gpu"},
        {"threads": 0},
    ],
)
def test_mistakes_are_refused_as_at_home_before_any_tile(mistake):
    executor = Inline()
    with pytest.raises(ValueError, match=r"\w") as local:
        it.orbit(HENON, **mistake)
    with pytest.raises(ValueError, match=r"\w") as tiled:
        it.orbit(HENON, **mistake, executor=executor)
    assert (str(tiled.value), executor.tiles) == (str(local.value), [])


@pytest.mark.parametrize("executor", [4, "tcp://127.0.0.1:8786", ThreadPoolExecutor])
def test_what_is_no_executor_is_refused(executor):
    with pytest.raises(TypeError, match="executor must be"):
        it.orbit(HENON, executor=executor)


@pytest.mark.parametrize("how", [{"executor": Inline()}, {"checkpoint": "unused"}])
def test_basins_says_why_it_stays_on_one_machine(how):
    with pytest.raises(ValueError, match=r"basins cannot use .* depends on the attractors"):
        it.basins(HENON, {"x": [0, 0.1]}, **how)


def test_a_result_too_large_for_memory_points_to_checkpoints():
    wide = np.linspace(0, 1, 10**6)
    with pytest.raises(it.TooLargeError, match="give checkpoint"):
        it.orbit(HENON, at={"a": wide, "b": wide[:, None]}, executor=Inline())


def test_progress_rises_to_one(threads):
    shares = []
    JOBS["bins"](executor=threads, progress=shares.append)
    assert shares == sorted(shares)
    assert 0 < shares[len(shares) // 2] < shares[-1] == 1


def test_ctrl_c_stops_endless_tiles_on_threads():
    assert_ctrl_c_stops("""
import iterata as it, concurrent.futures as futures
with futures.ThreadPoolExecutor(2) as pool:
    tell = lambda share: share and print(share, flush=True)
    it.lyapunov(it.maps.henon, over={"a": [1.4] * 99}, steps=1e14, executor=pool, progress=tell)
""")


def test_tiles_have_one_thread_and_share_their_machine_code(monkeypatch):
    compiled, given = [], set()
    compile_kernel, execution_of = execution.compile_kernel, worker.execution_of
    monkeypatch.setattr(
        execution, "compile_kernel", lambda ir: compiled.append(ir) or compile_kernel(ir)
    )
    monkeypatch.setattr(worker, "execution_of", lambda *a: given.add(a[0]) or execution_of(*a))

    class Copying(Inline):
        def submit(self, function, *arguments):
            return super().submit(function, *pickle.loads(pickle.dumps(arguments)))

    executor = Copying()
    it.lyapunov(it.maps.logistic, over=rates(4000), steps=99, executor=executor, backend="llvm")
    assert given == {1}
    assert 0 < len(compiled) == len(set(compiled)) < len(executor.tiles)


def test_few_tiles_are_in_flight():
    gate, counts = threading.Lock(), []

    class Counting(ThreadPoolExecutor):
        waiting = 0

        def submit(self, function, *arguments):
            def run():
                time.sleep(0.002)
                outcome = function(*arguments)
                with gate:
                    self.waiting -= 1
                return outcome

            with gate:
                self.waiting += 1
                counts.append(self.waiting)
            return super().submit(run)

    with Counting(2) as pool:
        JOBS["orbit"](executor=pool)
    assert max(counts) <= 4 < len(counts)


@pytest.mark.parametrize("patience", [0, 1e9])
def test_a_tile_that_overruns_is_cut_short_and_finished_later(patience, monkeypatch):
    monkeypatch.setattr(tiles, "_MOST_CHAINS_A_CALL", 64)
    monkeypatch.setattr(driver, "seconds_a_tile", lambda slots: patience)
    executor, over = Inline(), PLANE | {"x": np.linspace(0, 0.1, 9)}
    result = it.orbit(HENON, over=over, steps=3, executor=executor)
    assert (len(executor.points) > result.escaped.size) == (patience == 0)
    assert_same(result, it.orbit(HENON, over=over, steps=3))


@pytest.mark.parametrize(("seconds", "bytes"), [(1e-7, 50), (1e-3, 50), (9.0, 50), (1e-6, 1e7)])
def test_tiles_cover_the_gaps_and_keep_to_their_time_and_size(seconds, bytes):
    gaps = [range(30, 3000), range(9000, 60_000)]
    cutter, cut = tiles.Cutter(gaps, 3, 1), []
    while cutter:
        cut.append(tile := cutter.cut(4))
        cutter.learn(len(tile), seconds * len(tile), bytes * len(tile))
        assert tile.start % 3 == tile.stop % 3 == 0
        assert len(tile) <= max(3 * tiles.LANES, tiles.SECONDS / seconds)
        assert len(tile) * bytes <= 2**26
    assert [point for tile in cut for point in tile] == [point for gap in gaps for point in gap]
