"""The installed package does its jobs. With --no-extras, the rest says what to install."""

import math
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image

import iterata as it
from iterata.extras import MissingExtraError


def command(line):
    script = Path(sysconfig.get_path("scripts"), "iterata")
    return subprocess.run([script, *line.split()], capture_output=True, text=True)


def main_job():
    done = command("chart henon --over a=0:1.5:1000 --over b=-0.5:0.5:1000 -o h.png -o h.nc")
    assert done.returncode == 0, done.stderr
    Image.open("h.png").verify()
    chart = it.load("h.nc")
    # The fixed point flips at a = 3(1 - b)^2/4.
    past_flip = chart.grid["a"][:, None] - 0.75 * (1 - chart.grid["b"]) ** 2
    assert (chart.period[(past_flip > -0.2) & (past_flip < -0.01)] == 1).mean() > 0.9
    assert not (chart.period[past_flip > 0.01] == 1).any()
    for backend in ("interpreter", "llvm"):
        exponents = it.lyapunov(it.maps.henon, backend=backend).exponents
        assert math.isclose(exponents.sum(), math.log(0.3))


def other_jobs():
    assert command("--help").returncode == 0
    for name in set(it.__all__) - {"nn"}:
        getattr(it, name)
    matplotlib.use("Agg")
    explorer = it.explore(it.maps.logistic, show=False, resolution=50)
    assert explorer.wait(60)
    assert explorer.error is None
    series = it.orbit(it.maps.ricker, steps=30).states
    fitted = it.fit(it.maps.ricker, series, free={"r": (1, 4)}, seed=0)
    assert math.isclose(fitted.params["r"], 3, rel_tol=1e-3)


def shipped_data():
    assert it.datasets.load_spect().X.shape == (267, 22)
    assert it.datasets.load_spectf().X.shape == (267, 44)
    chaos = it.orbit(it.maps.logistic, steps=1000)["x"]
    assert it.learn.classify_series(chaos).label == "chaotic"
    assert it.learn.classify_series(np.random.default_rng(0).normal(size=1000)).label == "noise"


def refusal(use):
    try:
        use()
    except MissingExtraError as error:
        return str(error)
    return ""


def missing_extras():
    assert "extra 'torch'" in refusal(lambda: it.nn.HPM)
    assert "extra 'onnx'" in refusal(lambda: it.export_onnx(None, "m.onnx", None))
    for line in ("study spect", "study piecewise"):
        done = command(line)
        assert "extra 'torch'" in done.stderr, done.stderr
        assert "Traceback" not in done.stderr, done.stderr


if __name__ == "__main__":
    assert Path(it.__file__).is_relative_to(sysconfig.get_path("platlib")), it.__file__
    assert it.__version__ == metadata.version("iterata")
    jobs = [main_job, other_jobs, shipped_data] + [missing_extras] * ("--no-extras" in sys.argv)
    for job in jobs:
        job()
    print("passed", ", ".join(job.__name__ for job in jobs))
