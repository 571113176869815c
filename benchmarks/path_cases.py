"""Each feature at a given size, as a Python call and as a command. No code was tuned on these."""

import math
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch

import iterata as it

PREY = it.Map("N' = N*exp(r*(1 - N) - P); P' = c*N*P", params={"r": 2.3, "c": 2.98}, x0=(0.5, 0.5))
HARPER = it.Map(
    "p' = mod(p + K*sin(q), 2*pi); q' = mod(q - L*sin(p'), 2*pi)",
    params={"K": 1.6, "L": 1.4},
    x0=(0.1, 0.2),
)
BURGERS = it.Map("x' = a*x - y^2; y' = b*y + x*y", params={"a": 0.75, "b": 1.75}, x0=(-0.1, 0.1))
NAMES = {PREY: "prey", HARPER: "harper", BURGERS: "burgers"}


class Job(NamedTuple):
    python: Callable[[], object] | None
    command: str | None = None


class Case(NamedTuple):
    name: str
    unit: str
    sizes: tuple[int, ...]
    """Tiny, usual, and ten times that."""
    prepare: Callable[[int], Job]


CASES: list[Case] = []


def case(name, unit, tiny, usual, most=None):
    def register(prepare):
        CASES.append(Case(name, unit, (tiny, usual, most or 10 * usual), prepare))
        return prepare

    return register


def written(map):
    """The map, as a command takes it."""
    Path(NAMES[map]).write_text(map.equations)
    values = ",".join(f"{name}={value}" for name, value in map.params.items() if name in "rLab")
    return f"{NAMES[map]} --x0 {','.join(str(x) for x in map.x0)} --set {values}"


def grid(points, **ranges):
    """About that many points, as `over` and as options."""
    side = round(points ** (1 / len(ranges)))
    over = {name: np.linspace(*ends, side) for name, ends in ranges.items()}
    return over, " ".join(f"--over {name}={lo}:{hi}:{side}" for name, (lo, hi) in ranges.items())


def sweep(function, map, command, usual, ranges, options="", **keywords):
    @case(function, "points", 1, usual)
    def prepare(points):
        over, axes = grid(points, **ranges)
        call = partial(getattr(it, function), map, over=over, **keywords)
        return Job(call, f"{command} {written(map)} {axes} {options}")


CASES.append(Case("the catalogue", "call", (1,), lambda _: Job(it.maps.catalogue, "maps")))
CASES.append(Case("--help", "call", (1,), lambda _: Job(None, "--help")))
CASES.append(Case("study --help", "call", (1,), lambda _: Job(None, "study --help")))

ALONG = {"c": (1.8, 3)}
TORUS = {"p": (0.01, 6.27), "q": (0.01, 6.27)}


@case("Map from text, and its first orbit", "variables", 2, 200)
def _(size):
    text = it.maps.logistic_lattice(max(size, 3)).equations
    return Job(lambda: it.orbit(it.Map(text, {"r": 3.9, "eps": 0.1}, x0=[0.3] * max(size, 3))))


@case("Map traced from NumPy code", "variables", 2, 200)
def _(size):
    def ring(u, p):
        return p[0] * np.sin(u) + 0.1 * np.roll(u, 1)

    return Job(lambda: it.Map.from_vector(ring, x0=np.ones(size), params={"k": 2.0}))


@case("orbit", "steps", 10, 100_000)
def _(steps):
    command = f"orbit {written(PREY)} --set c=2.98 --steps {steps} -o orbit.csv"
    return Job(lambda: it.orbit(PREY, steps=steps), command)


sweep("lyapunov", PREY, "lyapunov", 10_000, ALONG)
sweep("classify", PREY, "chart", 2_000, ALONG)
sweep("bifurcation", PREY, "bifurcation", 10_000, ALONG)
sweep("basins", BURGERS, "basins", 100_000, {"x": (-2, 0.5), "y": (-1.5, 1.5)})


@case("lyapunov of a callback", "steps", 100, 10_000)
def _(steps):
    opaque = it.Map.from_callback(lambda u, p: [2.9 * math.sin(u[0])], x0=[0.3])
    return Job(lambda: it.lyapunov(opaque, transient=0, steps=steps))


@case("lyapunov, all 200 exponents of a lattice", "steps", 10, 500)
def _(steps):
    command = f"lyapunov lattice:200 --transient 100 --steps {steps}"
    lattice = it.maps.logistic_lattice(200)
    return Job(lambda: it.lyapunov(lattice, transient=100, steps=steps), command)


@case("classify, a 200-site lattice", "points", 1, 8)
def _(points):
    over, axes = grid(points, r=(3.7, 4))
    lattice = it.maps.logistic_lattice(200)
    return Job(lambda: it.classify(lattice, over=over), f"chart lattice:200 {axes}")


@case("a loop of lyapunov, 100 steps each", "calls", 1, 10_000)
def _(calls):
    values = np.linspace(2, 2.9, calls).tolist()
    return Job(lambda: [it.lyapunov(PREY.with_params(c=c), transient=0, steps=100) for c in values])


@case("a loop of map(state)", "calls", 1, 10_000)
def _(calls):
    return Job(lambda: [PREY((0.5, 0.5)) for _ in range(calls)])


@case("classify on two processes, with a checkpoint", "points", 1, 2_000)
def _(points):
    over, _ = grid(points, **ALONG)

    def work():
        with ProcessPoolExecutor(2) as pool, TemporaryDirectory() as folder:
            it.classify(PREY, over=over, executor=pool, checkpoint=folder)

    return Job(work)


for _suffix in "png", "nc":

    @case(f"a Hénon chart, saved as .{_suffix}", "points", 4, 400_000)
    def _(points, suffix=_suffix):
        over, axes = grid(points, a=(0, 1.5), b=(-0.5, 0.5))
        chart = it.classify(it.maps.henon, over=over)
        return Job(lambda: chart.save(f"chart.{suffix}"), f"chart henon {axes} -o chart.{suffix}")


@case("load of that chart", "points", 4, 400_000)
def _(points):
    it.classify(it.maps.henon, over=grid(points, a=(0, 1.5), b=(-0.5, 0.5))[0]).save("chart.nc")
    return Job(lambda: it.load("chart.nc"))


@case("a diagram, saved as .png", "points", 2, 2_000)
def _(points):
    over, axes = grid(points, **ALONG)
    diagram = it.bifurcation(PREY, over)
    return Job(lambda: diagram.save("d.png"), f"bifurcation {written(PREY)} {axes} -o d.png")


def indicator(function, usual, options="", **keywords):
    command = f"indicator {function.replace('_', '-')}"
    sweep(function, HARPER, command, usual, TORUS, f"--set K=1.6 {options}", **keywords)


indicator("lyapunov_history", 2_500)
indicator("finite_time_exponents", 2_500)
indicator("covariant_vectors", 2_500, "--no-keep", keep=False)
indicator("sali", 40_000)
indicator("gali", 40_000)
indicator("rotation_number", 2_500)
indicator("birkhoff_average", 2_500, "--expression cos(q)", expression="cos(q)")
indicator("escape_times", 40_000, "--hole q=1:1.1", holes={"q": (1, 1.1)})
indicator("mean_squared_displacement", 40_000)


@case("manifolds", "window sides long", 1, 20)
def _(length):
    command = f"manifolds {written(HARPER)} --set K=1.6 --length {length}"
    return Job(lambda: it.manifolds(HARPER, length=length), command)


@case("cycles", "as the period", 1, 6, 10)
def _(period):
    return Job(lambda: it.cycles(BURGERS, period), f"cycles {written(BURGERS)} --period {period}")


@case("follow", "as the longest period", 1, 16, 128)
def _(period):
    command = f"follow hassell --along s=5:100 --max-period {period}"
    return Job(lambda: it.follow(it.maps.hassell, "s", (5, 100), max_period=period), command)


@case("stabilize, with the search for the cycle", "as the period", 1, 4, 8)
def _(period):
    lozi = it.maps.lozi
    command = f"stabilize lozi --period {period} --cycle-index 0 --control a"
    return Job(lambda: it.stabilize(lozi, it.cycles(lozi, period)[0], control="a"), command)


@case("minimize", "evaluations", 100, 100_000)
def _(evaluations):
    text = " + ".join(f"(x{i}^2 - 11 + x{i + 1})^2 + sin(3*x{i})" for i in range(7))
    bounds = {f"x{i}": (-5, 5) for i in range(8)}
    ranges = ",".join(f"{name}=-5:5" for name in bounds)
    return Job(
        lambda: it.optimize.minimize(text, bounds, max_evals=evaluations, seed=0),
        f"minimize '{text}' --bounds {ranges} --max-evals {evaluations} --seed 0",
    )


def series(rows):
    x = it.orbit(it.maps.hassell, transient=100, steps=rows - 1)["x"]
    x = x * np.exp(0.02 * np.random.default_rng(0).normal(size=rows))
    pd.DataFrame({"x": x}).to_csv("series.csv", index=False)
    return x


@case("fit", "rows", 20, 200)
def _(rows):
    x, free = series(rows), {"s": (10, 200), "mu": (2, 12)}
    command = "fit hassell series.csv --free s=10:200 --free mu=2:12"
    return Job(lambda: it.fit(it.maps.hassell, x, free=free, seed=0), command)


@case("classify_series", "rows", 100, 10_000)
def _(rows):
    x = series(rows)
    return Job(lambda: it.learn.classify_series(x), "classify-series series.csv")


@case("forecast, 20 epochs of the ensemble", "rows", 50, 300)
def _(rows):
    x, model = series(rows), it.forecasting.Ensemble(epochs=20)
    return Job(lambda: it.forecasting.forecast(x, model), "forecast series.csv --epochs 20")


def table(rows):
    inputs = np.random.default_rng(0).uniform(-1, 1, (rows, 5))
    frame = pd.DataFrame(inputs, columns=list("abcde"))
    frame["y"] = np.sin(3 * frame.a) * frame.b + np.abs(frame.c)
    frame.to_csv("table.csv", index=False)
    return frame


for _model in "sugeno", "hbmo":

    @case(f"train {_model}, with two folds", "rows", 20, 1_000)
    def _(rows, model=_model):
        frame, command = table(rows), f"train table.csv --target y --model {model} --folds 2"
        return Job(lambda: it.training.train(frame, "y", model, folds=2), command)


for _suffix in "json", "onnx":

    @case(f"predict from .{_suffix}", "rows", 2, 20_000)
    def _(rows, suffix=_suffix):
        model = it.training.train(known := table(200), "y", "sugeno", folds=2).model
        it.training.save_model(model, "model.json")
        it.export_onnx(model, "model.onnx", known)
        load = it.training.load_model if suffix == "json" else it.training.load_onnx
        frame, command = table(rows), f"predict model.{suffix} table.csv -o out.csv"
        return Job(lambda: load(f"model.{suffix}").predict(frame), command)


@case("samples.portraits", "pictures", 2, 1_000)
def _(count):
    return Job(lambda: it.samples.portraits(PREY, over=grid(count, **ALONG)[0]))


@case("recognition.fit, one epoch of the CNN", "pictures", 20, 200)
def _(count):
    pictures = it.samples.portraits(PREY, over=grid(count, **ALONG)[0])
    return Job(lambda: it.recognition.fit("cnn", pictures, epochs=1))


@case("HPM, forward and backward", "elements", 64, 1_000_000)
def _(size):
    x, module = torch.randn(size // 64, 64, requires_grad=True), it.nn.HPM()
    return Job(lambda: torch.autograd.grad(module(x), x, x))


@case("MapLayer, 10 steps forward and backward", "states", 1, 100_000)
def _(size):
    x, layer = torch.full((size, 2), 0.5), it.nn.MapLayer(PREY, 10)
    return Job(lambda: layer(x).sum().backward())


@case("export_onnx of a MapLayer", "steps", 1, 5)
def _(steps):
    layer = it.nn.MapLayer(PREY.with_params(c=1.8), steps)
    return Job(lambda: it.export_onnx(layer, "layer.onnx", [[0.5, 0.5]]))
