"""The share of BBOB targets that each optimiser reaches, and its time outside the objective.

    python benchmarks/bbob.py run hbmo pycma --dimensions 10
    python benchmarks/bbob.py report

Each run is added to a file as it ends, so a study can be stopped, resumed, or fed from several
environments. Instances 1 to 5 were used for tuning, so the default leaves them out.
"""

import argparse
import contextlib
import itertools
import json
import statistics
import time
from collections import defaultdict
from pathlib import Path

import ioh
import numpy as np
from optimisers import CONTENDERS

TARGETS = 10 ** np.linspace(2, -8, 51)
EVALUATIONS_A_DIMENSION = 2000
FUNCTIONS = range(1, 25)
GROUPS = {
    "separable": range(1, 6),
    "moderate": range(6, 10),
    "ill-conditioned": range(10, 15),
    "multimodal": range(15, 20),
    "weak structure": range(20, 25),
}


class Finished(BaseException):
    """Ends a run. No optimiser's `except Exception` can swallow it."""


class Referee:
    """The objective that every contender gets: one point a call, counted and timed."""

    def __init__(self, function, instance, dimension):
        self.problem = ioh.get_problem(function, instance, dimension)
        self.optimum = self.problem.optimum.y
        self.budget = EVALUATIONS_A_DIMENSION * dimension
        self.gap, self.evaluations, self.seconds = np.inf, 0, 0.0

    def __call__(self, x):
        began = time.perf_counter()
        value = self.problem(np.asarray(x).tolist())
        self.evaluations += 1
        self.gap = min(self.gap, value - self.optimum)
        self.seconds += time.perf_counter() - began
        if self.evaluations == self.budget or self.gap <= TARGETS[-1]:
            raise Finished
        return value

    def __deepcopy__(self, memo):
        return self  # pygmo copies its problem, and the count must be shared


def run_one(contender, dimension, function, instance):
    referee = Referee(function, instance, dimension)
    began = time.perf_counter()
    with contextlib.suppress(Finished):
        # One that stops early starts again, so that all have the whole budget.
        for restart in itertools.count():
            seed = 10_000 * restart + 100 * instance + function
            CONTENDERS[contender](referee, dimension, referee.budget - referee.evaluations, seed)
    return {
        "reached": float(np.mean(referee.gap <= TARGETS)),
        "evaluations": referee.evaluations,
        "outside": time.perf_counter() - began - referee.seconds,
    }


def read(path):
    lines = path.read_text().splitlines() if path.exists() else []
    return {tuple(row["run"]): row for row in map(json.loads, lines)}


def run(contenders, dimensions, instances, path):
    done = read(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    for contender in contenders:
        run_one(contender, 2, 1, 1)  # so that imports are not timed
        for dimension, instance, function in itertools.product(dimensions, instances, FUNCTIONS):
            if (key := (contender, dimension, function, instance)) not in done:
                row = {"run": key, **run_one(*key)}
                with path.open("a") as file:
                    print(json.dumps(row), file=file)


def share(rows):
    """The mean over the functions, with its standard error from the spread among instances."""
    by_function = defaultdict(list)
    for row in rows:
        by_function[row["run"][2]].append(100 * row["reached"])
    samples = by_function.values()
    mean = statistics.fmean(map(statistics.fmean, samples))
    if min(map(len, samples)) < 2:
        return f"{mean:.1f}"
    variance = sum(statistics.variance(sample) / len(sample) for sample in samples)
    return f"{mean:.1f} ± {variance**0.5 / len(samples):.1f}"


def report(path):
    studies = defaultdict(list)
    for (contender, dimension, _, _), row in read(path).items():
        studies[dimension, contender].append(row)
    columns = ["dimension", "optimiser", "runs", "% reached", *GROUPS, "µs outside an evaluation"]
    print("| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
    for (dimension, contender), rows in sorted(studies.items(), key=lambda study: study[0][0]):
        groups = ([r["reached"] for r in rows if r["run"][2] in g] for g in GROUPS.values())
        outside = sum(row["outside"] for row in rows) / sum(row["evaluations"] for row in rows)
        cells = [dimension, contender, len(rows), share(rows)]
        cells += [f"{100 * statistics.fmean(group):.0f}" if group else "" for group in groups]
        print("| " + " | ".join(map(str, [*cells, f"{1e6 * outside:.2f}"])) + " |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("action", choices=["run", "report"])
    parser.add_argument("contenders", nargs="*", help=", ".join(CONTENDERS))
    parser.add_argument("--dimensions", nargs="+", type=int, default=[5, 10, 20])
    parser.add_argument("--instances", nargs="+", type=int, default=range(6, 11))
    parser.add_argument("--file", type=Path, default=Path("build/bbob.jsonl"))
    given = parser.parse_args()
    if unknown := set(given.contenders) - set(CONTENDERS):
        parser.error(f"there is no contender {min(unknown)!r}; choose from {', '.join(CONTENDERS)}")
    if given.action == "report":
        report(given.file)
    else:
        usual = [name for name in CONTENDERS if not name.startswith("mealpy")]
        run(given.contenders or usual, given.dimensions, given.instances, given.file)


if __name__ == "__main__":
    main()
