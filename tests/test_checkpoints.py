"""Sweeps that keep their tiles on disk."""

import json
import os
import pickle
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from interrupts import assert_ctrl_c_stops, python, started
from tiled_jobs import HENON, JOBS, PLANE, Inline, assert_same, logistic, opaque, rates

import iterata as it
from iterata import _core

MANIFEST, LOG = "iterata-checkpoint.json", "iterata-checkpoint.log"
STATES = "iterata-checkpoint.orbit.states.npy"
POINTS = 23 * 41


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def redone(folder, name="orbit"):
    """The points that a resumed job computes. Its result must be right."""
    executor = Inline()
    assert_same(JOBS[name](checkpoint=folder, executor=executor), JOBS[name]())
    return executor.points


@pytest.mark.parametrize("name", JOBS)
def test_a_checkpoint_changes_no_bit_and_is_not_computed_twice(name, tmp_path):
    assert_same(JOBS[name](checkpoint=tmp_path / "new" / "folder"), JOBS[name]())
    assert redone(tmp_path / "new" / "folder", name) == []


@pytest.mark.parametrize("most", [1, 6, 22])
def test_a_job_that_failed_resumes_in_either_pass(most, tmp_path):
    with pytest.raises(ConnectionError):
        JOBS["bins"](checkpoint=tmp_path, executor=(first := Inline(most)))
    assert len(first.points) + len(redone(tmp_path, "bins")) == 2 * POINTS


def test_the_result_is_mapped_and_behaves_like_any_other(tmp_path):
    chart = JOBS["classify"](checkpoint=tmp_path)
    assert isinstance(chart.exponents, np.memmap)
    assert not chart.exponents.flags.writeable
    assert_same(pickle.loads(pickle.dumps(chart)), chart)
    for name in ("chart.nc", "chart.json"):
        chart.save(tmp_path / name)
        assert np.array_equal(it.load(tmp_path / name).period, chart.period)
    stored = np.load(tmp_path / "iterata-checkpoint.classify.period.npy")
    assert np.array_equal(stored, chart.period.ravel())


def test_the_result_never_passes_through_memory_whole(tmp_path):
    code = f"""
import resource, numpy as np, iterata as it, iterata.storage
def peak(): return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
over, before = {{"r": np.linspace(2, 3, 16_000)}}, peak()
for _ in range(2):
    result = it.orbit(it.maps.logistic, over=over, threads=1, checkpoint={str(tmp_path)!r})
print(peak() - before, result.states.nbytes, result.states[0, -1, 0])
"""
    growth, size, last = map(float, subprocess.check_output(python(code)).split())
    (tmp_path / STATES).unlink()
    assert last == pytest.approx(0.5)
    assert growth < size / 2 or os.uname().sysname != "Linux"


def test_a_result_too_large_for_the_disk_is_refused_and_leaves_the_folder_free(tmp_path):
    wide = np.linspace(0, 1, 10**6)
    with pytest.raises(OSError, match=r"checkpoint .* would take .* GB is free"):
        it.orbit(HENON, over={"a": wide, "b": wide}, checkpoint=tmp_path)
    assert len(redone(tmp_path)) == POINTS


STALLING = """
import sys, time
sys.path.insert(0, {tests!r})
from tiled_jobs import JOBS
def stall(share):
    if share > 0.5:
        print(flush=True)
        time.sleep(600)
JOBS["orbit"](checkpoint={folder!r}, threads=1, progress=stall)
"""


def test_a_second_job_is_kept_out_and_a_killed_one_resumes(tmp_path):
    code = STALLING.format(tests=str(Path(__file__).parent), folder=str(tmp_path))
    with started(code), pytest.raises(OSError, match="another job is using it"):
        JOBS["orbit"](checkpoint=tmp_path)
    assert 0 < len(redone(tmp_path)) < 0.75 * POINTS


def test_a_second_job_in_the_same_process_is_kept_out(tmp_path):
    with pytest.raises(OSError, match="another job is using it"):
        JOBS["orbit"](checkpoint=tmp_path, progress=lambda _: JOBS["orbit"](checkpoint=tmp_path))


def test_ctrl_c_stops_an_endless_job(tmp_path):
    assert_ctrl_c_stops(f"""
import iterata as it
tell = lambda share: share and print(share, flush=True)
it.lyapunov(it.maps.henon, steps=1e14, checkpoint={str(tmp_path)!r}, progress=tell)
""")


@pytest.mark.parametrize(
    ("name", "damage", "most"),
    [
        (STATES, lambda data: data[:99_000] + bytes(4096) + data[103_096:], 128),
        (STATES, lambda data: data[: len(data) // 2], POINTS // 2 + 128),
        (STATES, lambda data: b"", POINTS),
        (LOG, lambda data: data[:-3], 64),
        (LOG, lambda data: data[:60] + bytes(25) + data[85:], 3 * 64),
        (LOG, lambda data: data.replace(b"orbit 0 1 ", b"orbit 0 900 "), 1),
    ],
    ids=["lost page", "short array", "empty array", "torn log", "hole in log", "false record"],
)
def test_a_power_cut_costs_only_the_tiles_that_it_damaged(name, damage, most, tmp_path):
    redone(tmp_path)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    assert 0 < len(redone(tmp_path)) <= most
    assert redone(tmp_path) == []


def test_another_jobs_arrays_and_log_are_not_taken_for_this_ones(tmp_path):
    redone(tmp_path / "a")
    it.orbit(HENON, over=PLANE, steps=20, x0=(0.03, 0.07), checkpoint=tmp_path / "b")
    shutil.copy(tmp_path / "a" / MANIFEST, tmp_path / "b")
    assert len(redone(tmp_path / "b")) == POINTS


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"steps": 21}, "steps: 20 there, but 21 now"),
        ({"transient": 1}, "transient: 1000 there, but 1 now"),
        ({"bins": 5}, "bins: 4 there, but 5 now"),
        ({"limits": (0, 1)}, "limits: None there"),
        ({"variable": "y"}, "variable: 'x' there"),
        ({"carry": True}, "carry: False there"),
        ({"x0": {"y": 0.5}}, "the start of y: 0.1 there, but 0.5 now"),
        ({"map": HENON.with_params(b=0.2)}, r"parameter b: 0\.3 there, but 0\.2 now"),
        ({"map": it.maps.lozi}, "the equations"),
        ({"over": {"a": [1, 1.11, 1.2]}}, "the axis a: 3 values from 1 to 1.2"),
        ({"over": {"b": [1, 1.1, 1.2]}}, "the sweep: over a there, but over b now"),
    ],
)
def test_different_work_is_refused_by_name(change, words, tmp_path):
    job = {"map": HENON, "over": {"a": [1, 1.1, 1.2]}, "steps": 20, "bins": 4}
    it.bifurcation(**job, checkpoint=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=f"different work: .*{words}"):
        it.bifurcation(**job | change, checkpoint=tmp_path)
    assert contents(tmp_path) == before


def test_another_analysis_version_or_arithmetic_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(_core, "instruction_set", lambda: "avx512")
    it.orbit(HENON, checkpoint=tmp_path)
    with pytest.raises(ValueError, match="the analysis: orbit there, but lyapunov now"):
        it.lyapunov(HENON, checkpoint=tmp_path)
    monkeypatch.setattr(_core, "instruction_set", lambda: "avx2")
    it.orbit(HENON, checkpoint=tmp_path, threads=3, backend="llvm")
    monkeypatch.setattr(_core, "instruction_set", lambda: "baseline")
    monkeypatch.setattr(it, "__version__", "9.9")
    with pytest.raises(ValueError, match=r"but 9\.9 now; the arithmetic: x86 with FMA there"):
        it.orbit(HENON, checkpoint=tmp_path)


CALLBACK = """
import functools, numpy as np
LATE, calls, table = 3.9, [0], np.array([1.0, 2.0])
class Model:
    def __init__(self): self.gain = 0.9
    def late(self, u): return self.gain * u
def helper(u, power): return u**power
def make(shift):
    model, bent = Model(), functools.partial(helper, power=2)
    def step(u, p):
        calls[0] += 1
        return bent(model.late(u)) * table[1] + shift if p[0] > LATE else p[0] * u * (1 - u)
    return step
step = make(0.1)
"""


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("3.9", "3.8", "LATE in the callback"),
        ("2.0", "2.5", "table in the callback"),
        ("0.9", "0.8", "Model.gain in the callback"),
        ("gain * u", "gain + u", "Model.late in the callback"),
        ("u**power", "u*power", "bent in the callback"),
        ("power=2", "power=3", "bent in the callback"),
        ("make(0.1)", "make(0.2)", "shift in the callback"),
        ("+ shift", "- shift", "the callback's step"),
    ],
)
def test_a_changed_callback_is_refused_even_where_few_points_show_it(old, new, words, tmp_path):
    def run(source, **how):
        exec(source, scope := {"__name__": "__main__"})
        return it.orbit(opaque(scope["step"]), over=rates(20), steps=3, checkpoint=tmp_path, **how)

    run(CALLBACK)
    run("# the same, lower down\n" + CALLBACK.replace("[0], np", "[77], np"), executor=Inline(0))
    with pytest.raises(ValueError, match=f"different work: {words} changed"):
        run(CALLBACK.replace(old, new))


def test_a_callback_that_reads_a_changed_file_is_refused(tmp_path):
    def run(scale):
        (tmp_path / "scale").write_text(scale)
        map = opaque(lambda u, p: logistic(u, p) * float((tmp_path / "scale").read_text()))
        it.orbit(map, steps=3, checkpoint=tmp_path)

    run("1")
    with pytest.raises(ValueError, match="the callback's results changed"):
        run("0.9")


def test_a_callback_is_known_again_in_another_process(tmp_path):
    job = f"""
import iterata as it
it.orbit(it.Map.from_callback(step, [0.3], {{"r": 3}}), steps=3, checkpoint={str(tmp_path)!r})
"""
    source = CALLBACK.replace("> LATE", "> LATE and 'a' in {'a', 'b', 'c'}") + job
    for seed in "12":
        subprocess.run(python(source), check=True, env=os.environ | {"PYTHONHASHSEED": seed})
    assert len((tmp_path / LOG).read_text().split("orbit")) == 2


def test_a_mistaken_call_does_not_claim_the_folder(tmp_path):
    with pytest.raises(ValueError, match="count must be at most 2"):
        it.lyapunov(HENON, count=3, checkpoint=tmp_path)
    assert len(redone(tmp_path)) == POINTS


def test_other_files_are_left_alone(tmp_path):
    theirs = dict.fromkeys(["states.npy", "manifest.json", "notes.tmp"], b"mine")
    for name, data in theirs.items():
        (tmp_path / name).write_bytes(data)
    redone(tmp_path)
    assert theirs.items() <= contents(tmp_path).items()
    with pytest.raises(OSError, match="it is not a folder"):
        redone(tmp_path / "states.npy")
    (tmp_path / STATES).unlink()
    (tmp_path / STATES).symlink_to(tmp_path / "states.npy")
    with pytest.raises(OSError, match="cannot use the checkpoint"):
        redone(tmp_path)
    assert theirs.items() <= contents(tmp_path).items()


@pytest.mark.parametrize("name", [MANIFEST, LOG, STATES])
def test_a_stranger_under_one_of_our_names_is_not_overwritten(name, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ValueError, match="another folder"):
        redone(tmp_path)
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format_version": 2}, "format version 2"),
        ({"work": []}, "damaged"),
        ({"stages": {"orbit": {"arrays": {"../a": ["<f8", []]}, "shared": {}}}}, "damaged"),
        ({"stages": {"orbit": {"arrays": {"states": ["O", [42]]}, "shared": {}}}}, "damaged"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(change, words, tmp_path):
    redone(tmp_path)
    (tmp_path / MANIFEST).write_text(
        json.dumps(json.loads((tmp_path / MANIFEST).read_text()) | change)
    )
    with pytest.raises(ValueError, match=words):
        redone(tmp_path)


def test_the_commands_keep_a_checkpoint(run):
    line = "bifurcation logistic --over r=2.8:4:50 --steps 20"
    expected = run(line).out
    run(f"{line} --checkpoint kept -o diagram.png")
    assert run(f"{line} --checkpoint kept").out == expected
    assert "steps: 20 there, but 2 now" in run(f"{line} --checkpoint kept --steps 2", 2).err
