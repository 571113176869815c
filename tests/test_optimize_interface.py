"""The kinds of objective, ask and tell, callbacks, plots, the command and bad arguments."""

import json
import math
import re
import shlex
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.optimize
from matplotlib.figure import Figure

import iterata as it
from iterata.cli import main
from iterata.optimize import METHODS, Optimizer, minimize

SQUARE = [(-5, 5)] * 2
TEXT = "(1 - x)^2 + 100*(y - x^2)^2"


def banana(u):
    a, b = 1 - u[0], u[1] - u[0] * u[0]
    return a * a + 100 * (b * b)


def slopes(u):
    return [2 * (u[0] - 1) - 400 * u[0] * (u[1] - u[0] ** 2), 200 * (u[1] - u[0] ** 2)]


def test_every_kind_of_objective_gives_the_same_search():
    with ThreadPoolExecutor(2) as pool:
        kinds = [
            (banana, {}),
            (banana, {"threads": 2}),
            (banana, {"pool": pool}),
            (banana, {"trace": True}),
            (lambda points: banana(points.T), {"vectorized": True}),
            (TEXT, {"backend": "interpreter"}),
            (TEXT, {"backend": "llvm", "threads": 2}),
        ]
        results = [minimize(f, SQUARE, "black_hole", seed=1, **given) for f, given in kinds]
    assert len({(*result.x, *result.history.values) for result in results}) == 1


@pytest.mark.parametrize(
    ("f", "keywords"),
    [
        (TEXT, {}),
        (TEXT, {"backend": "llvm"}),
        (banana, {"trace": True}),
        (banana, {"jac": slopes}),
        (lambda u: (banana(u), slopes(u)), {"jac": True}),
        (lambda u: banana(u.T), {"jac": lambda u: np.transpose(slopes(u.T)), "vectorized": True}),
    ],
)
def test_gradients_are_used(f, keywords):
    result = minimize(f, SQUARE, seed=0, max_evals=300, **keywords)
    assert result.njev > 0
    assert result.x == pytest.approx([1, 1], abs=1e-9)


@pytest.mark.parametrize("seed", [2**53 + 1, 2**64 - 1])
def test_a_numpy_seed_keeps_every_bit(seed):
    assert minimize(TEXT, SQUARE, seed=np.uint64(seed), max_evals=50).seed == seed


def test_the_result():
    seen = []
    result = minimize(lambda u: seen.append(banana(u)) or seen[-1], SQUARE, seed=0)
    assert isinstance(result, scipy.optimize.OptimizeResult)
    assert (result.nfev, result.fun) == (4000, banana(result.x))
    lows = np.minimum.accumulate(seen)
    assert result.history.values.tolist() == np.unique(lows)[::-1].tolist()
    assert np.take(seen, result.history.evaluations - 1).tolist() == result.history.values.tolist()
    assert "lbfgs" in repr(result)
    assert "black_hole" in repr(minimize(banana, SQUARE, "black_hole", max_evals=9))


@pytest.mark.parametrize(
    ("text", "bounds", "params", "expected"),
    [
        ("(x10 - 1)^2 + (x2 + 2)^2", SQUARE, None, {"x2": -2, "x10": 1}),
        ("(x - 1)^2 + (y + 2)^2", {"y": (-5, 5), "x": (0, 3)}, None, {"y": -2, "x": 1}),
        ("G(u) = (u - c)^2 # a bowl\nt = G(x)\nt + G(2*y)\n", SQUARE, {"c": 3}, {"x": 3, "y": 1.5}),
        ("f(x, y) = (x - pi)^2 + (y - e)^2", SQUARE, None, {"x": math.pi, "y": math.e}),
        (
            "f = abs(θ - 2) + (1 if e < 1 else e)",
            {"θ": (0, 3), "e": (2, 3)},
            None,
            {"θ": 2, "e": 2},
        ),
        ("(root(t^3 - x, t, 0, 3) - 2)^2", [(1, 20)], None, {"x": 8}),
        ("x - 2*sqrt(x)", [(-9, 9)], None, {"x": 1}),
    ],
)
def test_equation_text(text, bounds, params, expected):
    result = minimize(text, bounds, params=params, seed=0)
    assert list(result.params) == list(expected)
    assert result.params == pytest.approx(expected, abs=1e-6)


def test_a_guess_is_tried_first_and_exactly():
    bounds = scipy.optimize.Bounds([-0.7, -0.3], 1.9)
    result = minimize(banana, bounds, x0=[1, 1], max_evals=1)
    assert (result.fun, result.x.tolist()) == (0, [1, 1])
    assert minimize(TEXT, SQUARE, x0={"y": 4, "x": 2}, max_evals=1).fun == 1


def test_the_objective_may_change_its_argument():
    def shifting(u):
        u -= 1
        return u @ u

    assert minimize(shifting, SQUARE, seed=0).x == pytest.approx([1, 1])


@pytest.mark.parametrize("keywords", [{}, {"vectorized": True}, {"threads": 3}])
def test_an_exception_reaches_the_caller(keywords):
    error = LookupError("mine")

    def failing(_):
        raise error

    with pytest.raises(LookupError) as caught:
        minimize(failing, SQUARE, **keywords)
    assert caught.value is error


def test_threads_evaluate_at_the_same_time():
    meeting = threading.Barrier(2, timeout=30)
    assert minimize(lambda _: meeting.wait(), SQUARE, max_evals=2, threads=2).fun == 0


def test_a_callback_stops_the_run():
    def impatient(state):
        if state.nfev > 100:
            raise StopIteration

    result = minimize(banana, SQUARE, "black_hole", callback=impatient)
    assert (result.nfev, result.success) == (120, False)
    result = minimize(banana, SQUARE, callback=lambda state: banana(state.x) == state.fun < 1e-3)
    assert "callback" in result.message
    assert result.fun < 1e-3


def test_a_missed_target_is_a_failure():
    assert not minimize(TEXT, SQUARE, target=-1).success


@pytest.mark.parametrize("method", METHODS)
def test_ask_and_tell_is_the_same_search(method):
    optimizer = Optimizer(SQUARE, method, seed=2, max_evals=900)
    with pytest.raises(ValueError, match="tell got 1 values"):
        optimizer.tell([0])
    while not optimizer.done:
        assert (optimizer.ask() == optimizer.ask()).all()
        optimizer.tell(banana(optimizer.ask().T))
    expected = minimize(banana, SQUARE, method, seed=2, max_evals=900)
    assert optimizer.result.x.tolist() == expected.x.tolist()
    assert optimizer.ask().shape == (0, 2)


def test_interrupt():
    code = (
        "import iterata as it\n"
        "it.optimize.minimize('x^2', [(0, 1)], max_evals=1e14, progress=print)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-u", "-c", code], **pipes) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("text", "optimum", "scale"),
    [
        ("x^2 + 1000", None, "linear"),
        ("(x - 1)^2 + 1", 0.999999, "log"),
        ("abs(x) - 1e-4", None, "symlog"),
    ],
)
def test_the_convergence_plot(text, optimum, scale):
    result = minimize(text, [(-5, 5)], "black_hole", x0=4, seed=0)
    ax = result.plot(Figure().add_subplot(), optimum=optimum)
    assert ax.lines[0].get_xydata()[-1].tolist() == [2000, result.fun - (optimum or 0)]
    assert ax.get_yscale() == scale


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"bounds": [(0, 1), (3, 2)]}, "(3, 2) for variable 1; the lower end"),
        ({"bounds": {"k": (0, math.inf)}}, "(0, inf) for k; a global search needs"),
        ({"bounds": [(math.nan, 1)]}, "(nan, 1)"),
        ({"bounds": [(-1e308, 1e308)]}, "finite width"),
        ({"bounds": [(0, None)]}, "not [(0, None)]"),
        ({"bounds": [(0, 1), (0, 1, 2)]}, "pair"),
        ({"bounds": (0, 1)}, "not (0, 1)"),
        ({"bounds": []}, "not []"),
        ({"bounds": "wide"}, "not 'wide'"),
        ({"method": "bfgs"}, "black_hole, not 'bfgs'"),
        ({"max_evals": 0}, "at least 1, not 0"),
        ({"seed": -1}, "not -1"),
        ({"x0": [0, 9]}, "x0 has 9 for variable 1"),
        ({"x0": [0]}, "x0 has length 1"),
        ({"target": math.nan}, "not nan"),
        ({"workers": 4}, "give threads or pool"),
        ({"workers": ["newton"]}, "not 'newton'"),
        ({"stars": 10}, "hbmo has no option 'stars'"),
        ({"queens": 0}, "queens must be at least 1, not 0"),
        ({"method": "ehbmo", "weights": [1, 1, 1, -1]}, "not -1"),
        ({"params": {"a": 1}}, "no meaning with a function"),
        ({"jac": lambda u: [1, 2, 3]}, "gradient has length 3"),
        ({"jac": True}, "must return (value, gradient)"),
        ({"f": 3}, "not 3"),
        ({"f": lambda u: u}, "returned shape (2,)"),
        ({"f": lambda u: None}, "not None"),
        ({"f": lambda u: 1j}, "not 1j"),
        ({"f": np.sum, "vectorized": True}, "must return shape (33,)"),
        ({"f": lambda u: np.random.rand(), "trace": True}, "Without trace=True"),
        ({"f": "x + y + z"}, "unknowns are ['x', 'y', 'z']"),
        ({"f": "a*x", "bounds": {"x": (0, 1)}}, "'a' has neither bounds nor a value"),
        ({"f": "x*y", "params": {"q": 1}}, "params names 'q'"),
        ({"f": "x + * y"}, "line 1, column 5"),
        ({"f": "x' = x*y"}, "no next values"),
        ({"f": " "}, "empty"),
    ],
)
def test_bad_arguments(keywords, words):
    with pytest.raises((ValueError, TypeError), match=re.escape(words)):
        it.optimize.minimize(**({"f": banana, "bounds": SQUARE} | keywords))


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, code=0):
        with pytest.raises(SystemExit) as stop:
            main(["minimize", *shlex.split(line)])
        assert stop.value.code == code
        return capsys.readouterr()

    return run


def test_the_command(run, tmp_path):
    (tmp_path / "f.txt").write_text("(x - a)^2 + y + 1\n")
    printed = run("f.txt --bounds x=-5:5,y=0:1 --set a=2 --seed 3 -o f.png -o f.csv -o f.json").out
    assert printed == "minimum: 1\nx = 2\ny = 0\n4000 evaluations by hbmo, seed 3\n"
    assert (tmp_path / "f.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "f.csv").read_text().endswith(",1.0\n")
    assert json.loads((tmp_path / "f.json").read_text())["fun"] == 1
    document = json.loads(run("x --bounds x=1,2 --workers lbfgs --max-evals 1e2 --json").out)
    assert (document["x"], document["nfev"]) == ({"x": 1}, 100)


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("x --bounds x=2:1", 2, "(2, 1) for x"),
        ("x --bounds 1:2", 2, "NAME=LO:HI"),
        ("x --bounds x=0:1 -o f.nc", 2, "suffix"),
        ("'log(x)' --bounds x=-2:-1", 2, "not finite"),
        ("f.txt --bounds x=0:1", 2, "no file f.txt"),
        ("x --bounds x=0:1 --target -1", 1, "--max-evals"),
    ],
)
def test_the_command_explains(run, line, code, words):
    assert words in run(line, code).err


def test_a_masked_value_ranks_last():
    result = it.optimize.minimize(lambda x: 1 + np.ma.log(x).sum() ** 2, [(-5, 5)], seed=0)
    assert result.fun == pytest.approx(1)
