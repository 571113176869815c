"""The host-parasitoid map as a network's activation, after Salih et al."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from iterata.arguments import whole
from iterata.datasets import MissingDataError
from iterata.extras import require
from iterata.storage.replacement import require_writable
from iterata.studies.report import Report
from iterata.studies.spect import problems

if TYPE_CHECKING:
    from iterata.studies.spect.problems import Problem

_OPENING = """\
# The host-parasitoid map as an activation: claims and measured results

Salih et al. (2024) put their map on the output of a small CNN, and report 92.3% accuracy on heart
scans against 91.3% for the sigmoid. The two columns of their table are equal in every fold, and
both average 91.3%. Their images are not available, so `iterata study spect` repeats the comparison
on other data. The first claim below is the paper's; the others extend it.

The network is the paper's: 32 filters of 3 × 3, ReLU, and one dense unit. A row of features counts
as a picture one pixel high. The paper gives two formulas for its head and does not say which it
used. Here "the HPM head" is the form `par`, p (1 − atan(1 − p)) with p = sigmoid(z), which
rises from 0 to 1. With more than two classes, each has a unit and a head of its own.

Each seed makes five new stratified folds, unless the data come with a test set. Scaling, early
stopping, the penalty of the logistic regression and the choice of the saved model use no test row
of their split. All variants of one split begin with the same weights and see the same batches.

A result is the mean over the splits ± their standard deviation. A difference is paired by split.
Its 95% interval allows for the overlap of folds (Nadeau and Bengio 2003) or, with a fixed test set,
for both the seeds and the draw of its rows, but not for the number of comparisons. A claim holds
only if the interval lies above zero, so "fails" can mean that the data are too few to tell."""

_QUICK = "\n\n**This is a quick run**, with fewer variants, epochs and pictures."
_QUICK_PICTURES = 600


def study(
    folder: Path,
    *,
    quick: bool = False,
    images: str | PathLike[str] | None = None,
    seeds: int | None = None,
    device: str = "cpu",
) -> Report:
    """images: pictures in place of PneumoniaMNIST, as `datasets.read_pictures` takes them."""
    require("torch", "the study spect", "torch", "onnx", "onnxscript")
    from iterata.export import export_onnx
    from iterata.nn.devices import checked_device
    from iterata.progress import watching
    from iterata.studies.spect import networks, sections
    from iterata.studies.spect.contest import Contest, Trainer

    seeds = (2 if quick else 5) if seeds is None else whole("seeds", seeds, 1, 1000)
    place = checked_device(device)
    chosen, absence = _problems(folder, images, quick)
    contests = [
        Contest(problem, problem.splits(seeds), Trainer(*_limits(problem, quick), place))
        for problem in chosen
    ]
    subjects = [problem.name for problem in chosen]
    report = Report(folder, _OPENING + _QUICK * quick, subjects, sections.FIGURES)
    paths = [folder / f"{name.lower()}.onnx" for name in subjects]
    for path in paths:
        require_writable(path)

    names = list(networks.VARIANTS)
    if quick:
        names = [networks.REFERENCE, networks.HPM_HEAD, networks.HIDDEN_HPM, *networks.COMMON]
    for contest in contests:
        with watching(contest.problem.name, None) as show:
            contest.run(names, show)

    sections.add_claims(report, contests)
    sections.add_heads(report, contests)
    sections.add_activations(report, contests)
    sections.add_scores(report, contests)
    sections.add_curves(report, contests)
    sections.add_models(report, contests, paths)
    sections.add_data(report, contests, absence)
    # An export that fails its check must not lose the results.
    report.write()
    for contest, path in zip(contests, paths, strict=True):
        problem = contest.problem
        notes = {"classes": problem.classes} | (
            {"columns": problem.columns} if problem.columns else {}
        )
        export_onnx(contest.best_model(), path, problem.inputs[:8], notes=notes)
    return report


def _problems(
    folder: Path, images: str | PathLike[str] | None, quick: bool
) -> tuple[list[Problem], str]:
    """Those to run, and why there are no pictures if there are none."""
    if images is not None and folder.resolve().is_relative_to(Path(images).expanduser().resolve()):
        raise ValueError(
            f"the report would go to {folder}, inside {images}, where its figures would be taken "
            "for a class; choose another folder for it"
        )
    try:
        pictures = problems.pneumonia() if images is None else problems.pictures(images)
    except MissingDataError as error:
        return problems.features(), f"No pictures were used: {error}. Or give --images FOLDER."
    return [*problems.features(), pictures.thinned(_QUICK_PICTURES) if quick else pictures], ""


def _limits(problem: Problem, quick: bool) -> tuple[int, int]:
    """The most epochs, and the patience. A large set has more steps in each."""
    if len(problem.y) > 1000:
        return (8, 3) if quick else (20, 3)
    return (30, 5) if quick else (200, 10)
