"""The study's findings, tables and figures."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from iterata.plot.figures import write
from iterata.plot.palette import GUIDE, LINES
from iterata.studies.report import Finding, Report
from iterata.studies.spect import measures
from iterata.studies.spect.contest import BASELINES, Contest, learning_rate
from iterata.studies.spect.networks import COMMON, HEADS, HIDDEN, HIDDEN_HPM, HPM_HEAD, REFERENCE
from iterata.studies.spect.problems import Problem
from iterata.studies.trials import interval, spread

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIGURES = ("heads", "activations", "curves", "pictures")
_CLASSES_DRAWN = 6


def literal(words: str) -> str:
    """Markdown that shows the words as they are. The report's tables see to their own bars."""
    return re.sub(r"[\\`*_\[\]<>#$~&!{}@]", r"\\\g<0>", " ".join(words.split()))


def add_claims(report: Report, contests: Sequence[Contest]) -> None:
    def claim(words: str, first: str, rivals: Sequence[str], measure: str) -> None:
        report.claim(words, map(partial(_beats, first, rivals, measure), contests))

    for measure in measures.NAMES:
        claim(f"The HPM head has a higher {measure} than sigmoid", HPM_HEAD, [REFERENCE], measure)
    for measure in measures.NAMES[1:]:
        words = f"The hidden HPM has a higher {measure} than the five common activations"
        claim(words, HIDDEN_HPM, [REFERENCE, *COMMON], measure)
    words = "With the HPM head, the CNN is more accurate than logistic regression"
    claim(words, HPM_HEAD, BASELINES[:1], "accuracy")


def _beats(first: str, rivals: Sequence[str], measure: str, contest: Contest) -> Finding:
    gaps = {rival: contest.gap(first, rival, measure) for rival in rivals}
    hardest = min(gaps, key=lambda rival: gaps[rival].mean)
    against = f" against {hardest.split(',')[0].removeprefix('hidden ')}" * (len(gaps) > 1)
    holds = all(gap.clear and gap.mean > 0 for gap in gaps.values())
    return Finding(holds, interval(gaps[hardest]) + against)


def add_scores(report: Report, contests: Sequence[Contest]) -> None:
    report.section("Scores", "On test rows, except for the loss, which is the cross-entropy.")
    rows = []
    for contest in contests:
        for name in contest.outputs:
            scores = contest.scores(name)
            loss = f"{np.mean(contest.losses[name]):.3f}" if name in contest.losses else ""
            rows.append([contest.problem.name, name, *(spread(scores[m]) for m in scores), loss])
    report.table(["data", "method", *measures.NAMES, "validation loss"], rows)


def add_heads(report: Report, contests: Sequence[Contest]) -> None:
    report.section(
        "The head",
        "Each form minus the sigmoid, with ReLU in the hidden layer. For given weights an "
        "increasing head ranks the rows as the sigmoid does, so it can only change the threshold "
        "and the course of training. With σ1 = 1 the host form never reaches 0.5, so of two "
        "classes it always answers the first.",
    )
    pairs = [(name, REFERENCE) for name in HEADS] + [(HPM_HEAD, name) for name in BASELINES]
    _add_differences(report, contests, "heads", pairs)


def add_activations(report: Report, contests: Sequence[Contest]) -> None:
    report.section(
        "The hidden activation",
        "The HPM on 16 pairs of filters, minus each other activation, all with the sigmoid head.",
    )
    rivals = [REFERENCE, *(name for name in HIDDEN if name != HIDDEN_HPM), BASELINES[0]]
    _add_differences(report, contests, "activations", [(HIDDEN_HPM, name) for name in rivals])


def _add_differences(
    report: Report, contests: Sequence[Contest], figure: str, wanted: Iterable[tuple[str, str]]
) -> None:
    pairs = [pair for pair in wanted if set(pair) <= contests[0].outputs.keys()]
    # These differences are so large that the others could not be seen beside them.
    drawn = [pair for pair in pairs if not {"host head", "majority"} & set(pair)]
    caption = "Paired differences, with 95% intervals."
    with report.figure(figure, caption, 1, len(contests)) as axes:
        for ax, contest in zip(axes[0], contests, strict=True):
            _draw_gaps(ax, contest, drawn)
        for ax in axes[0, 1:]:
            ax.tick_params(labelleft=False)
        handles = axes[0, 0].get_legend_handles_labels()
        axes[0, 0].figure.legend(*handles, loc="outside lower center", ncols=3, frameon=False)
    rows = (
        [c.problem.name, " − ".join(pair), *(interval(c.gap(*pair, m)) for m in measures.NAMES)]
        for c in contests
        for pair in pairs
    )
    report.table(["data", "difference", *measures.NAMES], rows)


def _draw_gaps(ax: Axes, contest: Contest, pairs: Sequence[tuple[str, str]]) -> None:
    places = np.arange(len(pairs))
    for k, measure in enumerate(measures.NAMES):
        means, margins = np.transpose([contest.gap(*pair, measure) for pair in pairs])
        shifted = places + 0.22 * (k - 1)
        ax.errorbar(means, shifted, xerr=margins, fmt=".", color=LINES[k], label=measure)
    ax.axvline(0, color=GUIDE, linewidth=0.8)
    ax.set_yticks(places, [" − ".join(pair) for pair in pairs], fontsize="small")
    ax.set_ylim(len(pairs) - 0.5, -0.5)
    ax.locator_params("x", nbins=6)
    ax.set_title(contest.problem.name)


def add_curves(report: Report, contests: Sequence[Contest]) -> None:
    settings = "; ".join(
        f"{c.problem.name}: rate {learning_rate(c.problem):.2g}, at most {c.trainer.epochs} "
        f"epochs, patience {c.trainer.patience}"
        for c in contests
    )
    report.section("Training", f"Adam on batches of 32, the same for every variant. {settings}.")
    names = REFERENCE, HPM_HEAD, HIDDEN_HPM
    with report.figure("curves", "On the first split.", len(contests), len(names)) as axes:
        for row, contest in zip(axes, contests, strict=True):
            for ax, name in zip(row, names, strict=True):
                contest.curves[name].plot(ax).set_title(f"{contest.problem.name}: {name}")


def add_models(report: Report, contests: Sequence[Contest], paths: Sequence[Path]) -> None:
    report.section(
        "Saved models",
        "For each set, the network with the least mean validation loss. Where the split is fixed "
        "it is that of the best seed, and otherwise it is trained again on all the rows, less a "
        "fifth to stop by. It takes raw values as float32, scales them itself, and gives the "
        "probability of each class. `iterata.datasets.read_picture(path, shape)` reads a picture "
        "file as the study did.",
    )
    rows = (
        [
            f"[{path.name}]({path.name})",
            c.winner,
            " × ".join(map(str, ("batch", *c.problem.inputs.shape[1:]))),
            ", ".join(map(literal, c.problem.classes)),
        ]
        for c, path in zip(contests, paths, strict=True)
    )
    report.table(["file", "network", "input", "columns of the output"], rows)


def add_data(report: Report, contests: Sequence[Contest], absence: str) -> None:
    lines = [f"- {literal(_described(contest))}" for contest in contests]
    report.section("Data", "\n".join([*lines, *([f"- {literal(absence)}"] if absence else [])]))
    if (problem := contests[-1].problem).pictorial:
        with report.figure("pictures", "The first pictures of each class, as read.", 1, 1) as axes:
            _draw_pictures(axes[0, 0], problem)


def _described(contest: Contest) -> str:
    problem, first = contest.problem, contest.splits[0]
    sizes = zip(problem.classes, np.bincount(problem.y), strict=True)
    shape = " × ".join(map(str, problem.inputs.shape[1:]))
    kind = f"pictures of {shape}" if problem.pictorial else f"rows of {shape} features"
    protocol = f"{len(contest.splits)} folds in all"
    if problem.parts is not None:
        protocol = (
            f"its own split ({len(first.train)} to learn from, {len(first.validation)} to stop by, "
            f"{len(first.test)} to test), with seeds 0 to {len(contest.splits) - 1}"
        )
    classes = ", ".join(f"{name}: {size}" for name, size in sizes)
    opening = f"{problem.name}: {len(problem.y)} {kind} ({classes}); {protocol}."
    return " ".join([opening, *problem.notes, f"{problem.credit}."])


def _draw_pictures(ax: Axes, problem: Problem) -> None:
    names = problem.classes[:_CLASSES_DRAWN]
    rows = [problem.inputs[problem.y == k][:5] for k in range(len(names))]
    sheet = np.vstack([np.hstack(list(row)) for row in rows])
    ax.imshow((sheet - sheet.min()) / (np.ptp(sheet) or 1), cmap="gray")
    ax.set_xticks([])
    ax.set_yticks([])
    for k, name in enumerate(names):
        height = 1 - (k + 0.5) / len(names)
        text = ax.text(-0.02, height, "", ha="right", va="center", transform=ax.transAxes)
        write(text, textwrap.fill(name, 18, max_lines=2, placeholder="…"))
