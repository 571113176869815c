"""Sugeno systems tuned by the black hole algorithm, after Najim and Qasim (2021)."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from sklearn.model_selection import KFold

from iterata import datasets
from iterata.plot.palette import GUIDE, INK
from iterata.studies import trials
from iterata.studies.report import Finding, Report
from iterata.studies.trials import Problem, interval, spread
from iterata.training import estimators
from iterata.training.validation import Fold

_OPENING = f"""\
# Fuzzy systems tuned by the black hole: claims and measured results

Najim and Qasim (2021) report that tuning a Sugeno system with the black hole algorithm lowers its
mean squared error (MSE) on training and test data, with Gaussian, Z- and S-shaped membership. Their
table of 150 thalassemia patients is private, so their figures cannot be reproduced. The comparison
is repeated here on two public sets, by `iterata study fuzzy`.

| tuning | membership functions | consequents |
|---|---|---|
| none | as first placed | ridge regression |
| all (the paper's) | black hole | black hole |
| premises (the default) | black hole | ridge regression |

The paper does not say how its untuned system got its consequents. Here they are solved, which makes
that system hard to beat. The search is `iterata.optimize`'s "black_hole", not its weaker textbook
form.

For thalassemia the task is to tell alpha trait from silent carriers by hb, mcv and mch, and the MSE
is that of the probability. For the gas furnace it is to predict CO2(t) from CO2(t − 1) and the gas
rate at t − 4; its folds are stretches of time, since neighbouring rows are nearly copies.

{trials.READING}"""

SHAPES = ("triangular", "trapezoidal", "gaussian", "bell", "z", "s")
TUNINGS = ("none", "all", "premises")
_IN_THE_PAPER = {"gaussian": "Gaussian", "z": "Z-shaped", "s": "S-shaped"}
_MEASURES = ("training MSE", "test MSE")
_REPEATS = 4
_STRETCHES = 10


@dataclass(frozen=True)
class _Results:
    problem: Problem
    systems: dict[tuple[str, str], pd.DataFrame]
    """By shape and tuning."""
    baselines: dict[str, pd.DataFrame]


def study(folder: Path) -> Report:
    problems = _problems()
    report = Report(folder, _OPENING, [problem.name for problem in problems], ["errors"])
    results = [_measure(problem) for problem in problems]
    for measure in _MEASURES:
        for shape, title in _IN_THE_PAPER.items():
            words = f"Tuning all parameters lowers the {measure} with {title} membership"
            report.claim(words, (_finding(each, shape, measure) for each in results))
    report.section("Errors", "Each dot is a fold, and each bar a mean.")
    _draw(report, results)
    for each in results:
        _tabulate(report, each)
    report.section("Data", trials.credits(problems))
    return report


def _problems() -> list[Problem]:
    blood = Problem.of("thalassemia", datasets.load_thalassemia(), _REPEATS, ("hb", "mcv", "mch"))
    furnace = Problem.of("gas furnace", datasets.load_gas_furnace(), 0)
    stretches = KFold(_STRETCHES).split(furnace.examples.inputs)
    return [blood, replace(furnace, folds=[Fold(*pair) for pair in stretches])]


def _measure(problem: Problem) -> _Results:
    classifies = bool(problem.examples.classes)
    systems = {
        (shape, tuning): problem.trial(
            estimators.make("sugeno", classifies, 0, {"membership": shape, "tuning": tuning})
        )
        for shape in SHAPES
        for tuning in TUNINGS
    }
    baselines = estimators.baselines(classifies)
    if classifies:
        # The shares of the classes, not the majority, are the constant with the least MSE.
        baselines["mean"] = baselines.pop("majority").set_params(strategy="prior")
    return _Results(problem, systems, {k: problem.trial(each) for k, each in baselines.items()})


def _finding(results: _Results, shape: str, measure: str) -> Finding:
    tuned, untuned = results.systems[shape, "all"], results.systems[shape, "none"]
    gap = results.problem.gap(tuned, untuned, measure)
    means = f"From {untuned[measure].mean():.3f} to {tuned[measure].mean():.3f}"
    return Finding(gap.clear and gap.mean < 0, f"{means}, a change of {interval(gap)}.")


def _tabulate(report: Report, results: _Results) -> None:
    problem, linear = results.problem, results.baselines["linear"]
    measures = [*_MEASURES, *["balanced accuracy"] * bool(problem.examples.classes)]

    def row(name: str, tuning: str, own: pd.DataFrame, untuned: pd.DataFrame) -> list[str]:
        gaps = (
            "" if other is own else interval(problem.gap(own, other, "test MSE"))
            for other in (untuned, linear)
        )
        return [name, tuning, *(spread(own[measure]) for measure in measures), *gaps]

    rows = [
        row(shape, tuning, own, results.systems[shape, "none"])
        for (shape, tuning), own in results.systems.items()
    ]
    rows += [row(f"*{name} baseline*", "", own, own) for name, own in results.baselines.items()]
    report.section(problem.name.capitalize(), "The last two columns are differences in test MSE.")
    report.table(["membership", "tuning", *measures, "from untuned", "from linear"], rows)


def _draw(report: Report, results: list[_Results]) -> None:
    caption = "MSE for each shape and tuning, on training rows (above) and held-out rows (below)."
    with report.figure("errors", caption, len(_MEASURES), len(results)) as axes:
        for measure, row in zip(_MEASURES, axes, strict=True):
            for each, ax in zip(results, row, strict=True):
                series = {
                    f"tuning: {tuning}": [each.systems[shape, tuning][measure] for shape in SHAPES]
                    for tuning in TUNINGS
                }
                trials.draw(ax, SHAPES, series)
                level = each.baselines["linear"][measure].mean()
                ax.axhline(level, color=INK, linestyle="--", linewidth=1, label="linear baseline")
                ax.set(title=each.problem.name, ylabel=measure)
                if each.problem.examples.classes:
                    level = each.baselines["mean"][measure].mean()
                    ax.axhline(level, color=GUIDE, linestyle=":", label="mean baseline")
                elif measure == "test MSE":
                    ax.set_yscale("log")
        trials.legend_below(axes[0, 0])
