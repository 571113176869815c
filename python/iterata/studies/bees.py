"""Networks trained by honey-bee mating and by its extended form, after Kalyani."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from iterata import datasets
from iterata.studies import trials
from iterata.studies.report import Finding, Report
from iterata.studies.trials import Problem, interval, spread
from iterata.training import TableModel, estimators

_OPENING = f"""\
# Networks trained by bees: claims and measured results

Kalyani reports that a network trained by extended honey-bee mating optimisation (EHBMO) is 95%
accurate against 75% for plain HBMO, has larger ROC areas, and trains in 9.4 minutes against 15. The
paper's tables hold precisions, areas and accuracies above 1, so they cannot be reproduced as they
stand. `iterata study bees` tests the claims on the five sets that the paper names.

Both methods are `HBMOClassifier` with its defaults, which include back-propagation. The paper's
extended fitness holds no prediction error, so here it only ranks the drones for mating. MLP is
scikit-learn's `MLPClassifier` with its defaults, on standardised inputs.

The liver label is three drinks a day or more: the file's last column, which many papers classify,
is not a diagnosis. Lung cancer keeps its three types, and arrhythmia the 13 classes that occur.
The zeros that stand for missing measurements in the diabetes set are treated as gaps.

{trials.READING}"""

_MEASURES = ("accuracy", "balanced accuracy", "MCC", "ROC area", "seconds")
_CLAIMED_ACCURACY = 0.95
_REPEATS = 5


@dataclass(frozen=True)
class _Results:
    problem: Problem
    methods: dict[str, pd.DataFrame]


def study(folder: Path) -> Report:
    problems = _problems()
    report = Report(folder, _OPENING, [problem.name for problem in problems], ["scores", "times"])
    results = [_measure(problem) for problem in problems]
    for measure in "accuracy", "ROC area":
        words = f"EHBMO has a higher {measure} than HBMO"
        report.claim(words, (_finding(each, measure) for each in results))
    report.claim("EHBMO takes at most two thirds of HBMO's time", map(_saves_time, results))
    report.claim(f"EHBMO is {_CLAIMED_ACCURACY:.0%} accurate", map(_reaches_claim, results))
    _add_scores(report, results)
    _add_differences(report, results)
    report.section("Time", "Processor time to fit one fold. Unlike the scores, it varies by run.")
    with report.figure("times", "Seconds to fit, on a logarithmic scale.", 1, 1) as axes:
        _draw(axes, results, ["seconds"], ["HBMO", "EHBMO", "MLP"])
        axes[0, 0].set_yscale("log")
    report.section("Data", trials.credits(problems))
    return report


def _problems() -> list[Problem]:
    iris = load_iris(as_frame=True)
    sets = {
        "Iris": datasets.Dataset(iris.data, iris.target, "R. A. Fisher (1936)"),
        "liver": datasets.load_liver(),
        "lung cancer": datasets.load_lung_cancer(),
        "diabetes": datasets.load_pima(),
        "arrhythmia": datasets.load_arrhythmia(),
    }
    return [Problem.of(name, data, _REPEATS) for name, data in sets.items()]


def _measure(problem: Problem) -> _Results:
    methods = {name.upper(): estimators.make(name, True, 0, {}) for name in ("hbmo", "ehbmo")}
    methods |= {"MLP": estimators.scaled(MLPClassifier()), **estimators.baselines(True)}
    # The first fit in a process also pays for loading code, which is not training.
    TableModel.fit(methods["HBMO"], problem.examples)
    # By default the MLP stops after 200 epochs, and it is the default that is compared.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return _Results(problem, {name: problem.trial(each) for name, each in methods.items()})


def _finding(results: _Results, measure: str) -> Finding:
    gap = results.problem.gap(results.methods["EHBMO"], results.methods["HBMO"], measure)
    return Finding(gap.clear and gap.mean > 0, interval(gap))


def _saves_time(results: _Results) -> Finding:
    ratios = results.methods["EHBMO"]["seconds"] / results.methods["HBMO"]["seconds"]
    low, median, high = ratios.quantile([0.25, 0.5, 0.75])
    words = f"{median:.2f} times (quartiles {low:.2f} and {high:.2f})"
    return Finding(bool(median <= 2 / 3), words)


def _reaches_claim(results: _Results) -> Finding:
    accuracy = results.methods["EHBMO"]["accuracy"]
    return Finding(bool(round(accuracy.mean(), 3) >= _CLAIMED_ACCURACY), spread(accuracy))


def _add_scores(report: Report, results: list[_Results]) -> None:
    report.section(
        "Scores", "MCC and ROC area are of each class against the rest, weighted by size."
    )
    with report.figure("scores", "Each dot is a fold, and each bar a mean.", 1, 2) as axes:
        _draw(axes, results, ["accuracy", "balanced accuracy"], list(results[0].methods))
    rows = (
        [each.problem.name, name, *(spread(own[measure]) for measure in _MEASURES)]
        for each in results
        for name, own in each.methods.items()
    )
    report.table(["data", "method", *_MEASURES], rows)


def _add_differences(report: Report, results: list[_Results]) -> None:
    means = pd.DataFrame(
        {name: own["accuracy"].mean() for name, own in each.methods.items()} for each in results
    ).mean()
    averages = ", ".join(f"{name} {mean:.3f}" for name, mean in means.items())
    report.section("Against other methods", f"Accuracy averaged over the sets: {averages}.")
    pairs = [(ours, other) for other in ("MLP", "linear") for ours in ("HBMO", "EHBMO")]
    rows = []
    for each in results:
        gaps = (each.problem.gap(each.methods[a], each.methods[b], "accuracy") for a, b in pairs)
        rows.append([each.problem.name, *map(interval, gaps)])
    report.table(["difference in accuracy", *(f"{a} − {b}" for a, b in pairs)], rows)


def _draw(axes: Any, results: list[_Results], measures: list[str], methods: list[str]) -> None:
    for measure, ax in zip(measures, axes[0], strict=True):
        series = {name: [each.methods[name][measure] for each in results] for name in methods}
        trials.draw(ax, [each.problem.name for each in results], series)
        ax.set_ylabel(measure)
    trials.legend_below(axes[0, 0])
