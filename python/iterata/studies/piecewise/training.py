"""The tables and figures of how the networks learned."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from sklearn.metrics import log_loss

from iterata.plot.palette import LINES
from iterata.studies.piecewise.contest import TITLES, Contest, mean_recall

if TYPE_CHECKING:
    from iterata.studies.report import Report

_MEASURES = ("training loss", "validation loss", "test loss", "training", "validation")


def add_details(report: Report, contest: Contest, paper: Mapping[str, Sequence[float]]) -> None:
    """`paper` holds its figures for the columns, as far as it gives them."""
    classes, rows = list(contest.samples.counts()), []
    for name in contest.models:
        trial = contest.first(name)
        history, test = trial.history, trial.score.samples
        kept = history.best_epoch - 1
        ours = [
            history.training_loss[kept],
            history.validation_loss[kept],
            log_loss(
                test.labels, trial.model.predict_proba(test.inputs), labels=trial.model.classes_
            ),
            history.training_accuracy[kept],
            history.validation_accuracy[kept],
            *(mean_recall([trial.score], each) for each in classes),
        ]
        theirs = [f" ({figure:.4f})" for figure in paper[name]] + [""] * len(classes)
        rows.append([TITLES[name], *(f"{a:.4f}{b}" for a, b in zip(ours, theirs, strict=False))])
    header = [each if "loss" in each else f"{each} accuracy" for each in _MEASURES]
    recalls = [f"recall: {each}" for each in classes]
    report.table(["first random split (paper)", *header, *recalls], rows)


def add_curves(report: Report, figure: str, contest: Contest) -> None:
    caption = "Loss and accuracy after each epoch, on the first random split."
    with report.figure(figure, caption, 2, len(contest.models)) as axes:
        for (above, below), name in zip(axes.T, contest.models, strict=True):
            history = contest.first(name).history
            history.plot(above).set_title(TITLES[name])
            for k, curve in enumerate([history.training_accuracy, history.validation_accuracy]):
                below.plot(np.arange(1, curve.size + 1), curve, color=LINES[k])
            below.sharex(above)
            below.set(xlabel="epoch", ylabel="accuracy")
