"""Periods from tables, and the border collisions that they imply: the paper's section 3."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from iterata import recognition, samples
from iterata.plot.palette import GUIDE, LINES, SEQUENTIAL
from iterata.recognition.classical import NAMES
from iterata.studies.piecewise.collisions import MAPS, sweep
from iterata.studies.piecewise.contest import (
    SEED,
    SPLITS,
    TITLES,
    Contest,
    Effort,
    Split,
    mean_recall,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata import Event, Map
    from iterata.arguments import Floats
    from iterata.studies.report import Report

FIGURES = ("period-models", "predicted-collisions")
_PAPER = {
    "normal form": dict(zip(NAMES, (0.965, 0.685, 0.955, 0.975, 0.685), strict=True)),
    "tent map": dict(zip(NAMES, (0.992, 0.95, 0.985, 0.978, 0.971), strict=True)),
}
_TEST, _LISTED_PERIOD = 0.2, 4


def add_to(report: Report, effort: Effort) -> None:
    contests = {}
    for title, map in MAPS.items():
        table = samples.periods(map, over=sweep(map, effort.points), state=True)
        paper, models = _PAPER[title], {name: {} for name in NAMES}  # type: ignore[var-annotated]
        contest = contests[title] = Contest.hold(table, paper, models, _TEST, effort.table_splits)
        best = max(paper, key=paper.__getitem__)
        words = f"Periods of the {title}"
        report.claim(f"{words} can be learned to {paper[best]}", [contest.reaches(paper[best])])
        report.claim(f"{words}: the {TITLES[best]} is best", [contest.leads(best)])
        firsts = ", ".join(f"{TITLES[n]} {contest.first(n).score.accuracy:.3f}" for n in NAMES)
        report.section(
            words,
            f"The inputs are μ and the state after 10,000 steps, and a fifth is held out. "
            f"{contest.remark()}\n\nOn the first random split alone: {firsts}. With ten times as "
            f"many values of μ, the random forest has {_denser(map, 10 * effort.points):.4f}.",
        )
        report.table(*contest.table())
    caption = "Accuracy (left), and the recall of each period on the random splits (right)."
    with report.figure("period-models", caption, 2, 2) as axes:
        for (left, right), (title, contest) in zip(axes, contests.items(), strict=True):
            _draw_accuracies(left, contest, title)
            _draw_recalls(right, contest)
    _add_collisions(report, contests)


def predicted_collisions(contest: Contest, model: str, by: Split) -> Floats:
    """Halfway between each two neighbours to which the model gives different periods."""
    mu = contest.samples.points["mu"]
    changes = np.flatnonzero(np.diff(contest.first(model, by).everywhere))
    return (mu[changes] + mu[changes + 1]) / 2


def _add_collisions(report: Report, contests: dict[str, Contest]) -> None:
    exact = {
        title: samples.attractor_collisions(each.samples.map, over=each.samples.grid.axes)
        for title, each in contests.items()
    }
    report.section(
        "Predicted and exact border collisions",
        "The models predict periods. A collision is predicted wherever that prediction changes "
        "along the sweep, training points included, for the first split of each kind. An exact "
        "collision is found if one is predicted within a step of the sweep; a prediction with no "
        "exact one that near is false.",
    )
    header = ["map", "model", *(f"{by}: {what}" for by in SPLITS for what in ("found", "false"))]
    report.table(
        header,
        (
            [title, TITLES[name], *_tallies(contest, name, exact[title])]
            for title, contest in contests.items()
            for name in NAMES
        ),
    )
    report.table(
        ["map", "period", "exact μ", *(f"random forest, {by}" for by in SPLITS)],
        (
            [title, str(event.period), _signed(event.value, 10), *_nearest(contest, event)]
            for title, contest in contests.items()
            for event in exact[title]
            if event.period <= _LISTED_PERIOD
        ),
    )
    caption = "The random forest's periods in the normal form. Grey lines are the exact collisions."
    with report.figure("predicted-collisions", caption, 1, 2) as axes:
        for ax, by in zip(axes.flat, SPLITS, strict=True):
            _draw_periods(ax, contests["normal form"], by, exact["normal form"])


def _denser(map: Map, points: int) -> float:
    train, test = samples.periods(map, over=sweep(map, points), state=True).split(_TEST, seed=SEED)
    return recognition.score(recognition.fit("forest", train, seed=SEED), test).accuracy


def _tallies(contest: Contest, model: str, exact: list[Event]) -> Iterator[str]:
    step = np.diff(contest.samples.grid["mu"][:2])
    for by in SPLITS:
        guesses = predicted_collisions(contest, model, by)
        near = abs(guesses[:, None] - [event.value for event in exact]) <= step
        yield f"{near.any(axis=0).sum()} of {len(exact)}"
        yield f"{(~near.any(axis=1)).sum()} of {len(guesses)}"


def _nearest(contest: Contest, event: Event) -> Iterator[str]:
    for by in SPLITS:
        guesses = predicted_collisions(contest, "forest", by)
        yield _signed(guesses[abs(guesses - event.value).argmin()], 5) if len(guesses) else "none"


def _signed(value: float, digits: int) -> str:
    return f"{round(value, digits) + 0:.{digits}f}".replace("-", "−")


def _draw_accuracies(ax: Axes, contest: Contest, title: str) -> None:
    bars = {"paper": [contest.paper[name] for name in NAMES]}
    for by in SPLITS:
        bars[by] = [float(np.mean([s.accuracy for s in contest.scores(n, by)])) for n in NAMES]
    for k, ((words, heights), colour) in enumerate(
        zip(bars.items(), (GUIDE, *LINES), strict=False)
    ):
        ax.bar(np.arange(len(NAMES)) + (k - 1) * 0.27, heights, 0.27, color=colour, label=words)
    ax.set_xticks(range(len(NAMES)), [TITLES[name].replace(" ", "\n") for name in NAMES], size=8)
    ax.set(ylim=(0, 1.15), yticks=np.linspace(0, 1, 6), ylabel="accuracy", title=title)
    ax.legend(loc="upper center", ncols=3, frameon=False, fontsize="small")


def _draw_recalls(ax: Axes, contest: Contest) -> None:
    classes = list(contest.samples.counts())
    recalls = [[mean_recall(contest.scores(name), each) for each in classes] for name in NAMES]
    ax.figure.colorbar(
        ax.imshow(recalls, SEQUENTIAL, vmin=0, vmax=1, aspect="auto"), label="recall"
    )
    ax.set_xticks(range(len(classes)), [each.removeprefix("period ") for each in classes])
    ax.set_yticks(range(len(NAMES)), [TITLES[name] for name in NAMES], size=9)
    ax.set_xlabel("period")


def _draw_periods(ax: Axes, contest: Contest, by: Split, exact: list[Event]) -> None:
    trial, test = contest.first("forest", by), contest.first("forest", by).score.samples
    ax.vlines([event.value for event in exact], 0, 11, color=GUIDE, linewidth=0.4)
    mu = contest.samples.points["mu"]
    ax.step(mu, trial.everywhere, where="mid", color=LINES[0], linewidth=1, label="predicted")
    ax.plot(test.points["mu"], test.labels, ".", color=LINES[1], ms=4, label="true, held out")
    ax.set(xlim=(-0.01, 0.11), ylim=(0, 11), xlabel="mu", ylabel="period", title=by)
    ax.legend(loc="upper center", fontsize="small")
