"""Learning the behaviour of piecewise-smooth maps, after Vismaya, Nair and Muni (2024)."""

from pathlib import Path

from iterata.extras import require
from iterata.studies.piecewise import chart, collisions, hyperchaos, periods, pictures
from iterata.studies.piecewise.contest import FULL, QUICK, SEED, Effort
from iterata.studies.report import Report

_OPENING = """\
# Learning the behaviour of piecewise-smooth maps

Vismaya, Nair and Muni (2024, arXiv:2406.17001) train classifiers to recognise periods, chaos and
hyperchaos. `iterata study piecewise` computed every result below, except those marked as the
paper's. {effort}

Labels come from `classify`. Points that escape or stay undecided get none, and no exponent is ever
an input. Settings and epochs are chosen on the training rows. Each model is tested in two ways:

- **Random**, as in the paper. Every test point lies among training points: this is interpolation.
- **Blocks** of parameter values are held out whole, from 20 along a line or 10 x 10 in a plane.

A result is the mean over the splits ± their standard deviation; their seeds count up from {seed}.
Balanced accuracy is the mean recall of the classes in the test set. Of the two baselines,
*majority* is the best constant answer, and *nearest parameter* copies the label of the nearest
training point. A claim that a model is best holds unless another has a higher mean on the random
splits, to three decimals."""

_QUICK = "This is the **quick** run, with fewer splits and a fifth of the training."
_PARTS = (collisions, periods, pictures, hyperchaos, chart)


def study(folder: Path, *, quick: bool = False, device: str = "cpu") -> Report:
    require("torch", "The study piecewise")
    return conduct(folder, (QUICK if quick else FULL).on(device))


def conduct(folder: Path, effort: Effort) -> Report:
    opening = _OPENING.format(seed=SEED, effort=_QUICK if effort.training < 1 else "")
    figures = [name for part in _PARTS for name in part.FIGURES]
    report = Report(folder, opening, ["computed"], figures)
    for part in _PARTS:
        part.add_to(report, effort)
    return report
