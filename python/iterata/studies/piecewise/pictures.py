"""Chaos from cobwebs and phase portraits: the paper's section 4."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata import Map, maps, samples
from iterata.extras import MissingExtraError
from iterata.studies.piecewise.contest import TITLES, Contest, Effort
from iterata.studies.piecewise.training import add_curves, add_details
from iterata.studies.report import Finding, Report

if TYPE_CHECKING:
    from collections.abc import Callable

    from iterata.samples import Samples

FIGURES = ("tent-examples", "tent-curves", "lozi-examples", "lozi-curves")
_SIZE, _TEST = 48, 0.3


@dataclass(frozen=True)
class _Task:
    title: str
    draw: Callable[..., Samples]
    map: Map
    parameter: str
    range: tuple[float, float]
    examples: tuple[float, float]
    """The paper's regular and chaotic one."""
    accuracy: dict[str, float]
    details: dict[str, tuple[float, ...]]


_TASKS = (
    _Task(
        "Cobwebs of the tent map",
        samples.cobwebs,
        maps.tent,
        "mu",
        (-1.5, 1.5),
        (-0.53, -1.37),
        {"cnn": 1, "resnet": 0.996, "conv_lstm": 0.6901},
        {
            "cnn": (0.0001, 0.000002, 0.00000045, 1, 1, 1, 1),
            "resnet": (0.1741, 0.0977, 0.0866, 1, 0.9955, 1, 0.987),
            "conv_lstm": (0.6323, 0.6739, 0.6215, 0.6739, 0.6797, 1, 0),
        },
    ),
    _Task(
        "Portraits of the Lozi map",
        samples.portraits,
        maps.lozi,
        "a",
        (-0.1, 1.7),
        (1.1, 1.68),
        {"cnn": 1, "resnet": 0.6851, "conv_lstm": 0.6363},
        {
            "cnn": (0.0222, 0.0114, 0.0113, 1, 1, 1, 1),
            "resnet": (0.5607, 0.2903, 0.6367, 0.7216, 0.1, 1, 0),
            "conv_lstm": (0.6475, 0.6327, 0.6609, 0.6853, 0.7179, 1, 0),
        },
    ),
)


def add_to(report: Report, effort: Effort) -> None:
    models = _models(report, effort)
    for task in _TASKS:
        values = np.sort(np.random.default_rng(0).uniform(*task.range, effort.points))
        pictures = task.draw(task.map, over={task.parameter: values}, size=_SIZE)
        contest = Contest.hold(pictures, task.accuracy, models, _TEST, effort.network_splits)
        examples = task.draw(task.map, over={task.parameter: task.examples}, size=_SIZE)
        report.claim(f"{task.title} can be classified without error", [contest.reaches(1)])
        report.claim(f"{task.title}: the CNN is best", [contest.leads("cnn")])
        regular, chaotic = (f"{task.parameter} = {v}".replace("-", "−") for v in task.examples)
        report.claim(
            f"{task.title}: {regular} is regular and {chaotic} chaotic",
            [
                Finding(
                    examples.labels.tolist() == [0, 1], " and ".join(examples.counts()).capitalize()
                )
            ],
        )
        low, high = (str(end).replace("-", "−") for end in task.range)
        report.section(
            task.title,
            f"The pictures have {_SIZE} x {_SIZE} pixels, and show {pictures.settings['steps']} "
            f"steps after 10,000, at random values of {task.parameter} from {low} to {high}. "
            f"{len(np.unique(pictures.inputs, axis=0))} of them are distinct, and {_TEST:.0%} are "
            f"held out. {contest.remark()}",
        )
        report.table(*contest.table())
        add_details(report, contest, task.details)
        _add_examples(report, contest, examples)
        add_curves(report, f"{task.map.name}-curves", contest)


def _models(report: Report, effort: Effort) -> dict[str, dict[str, Any]]:
    from iterata.nn.pretrained import FrozenResNet

    models = effort.networks("cnn", "resnet", "conv_lstm")
    try:
        models["resnet"]["resnet"] = FrozenResNet(effort.resnet, effort.resolution)
    except (MissingExtraError, OSError) as error:
        del models["resnet"]
        report.omit("ResNet-50", str(error))
    return models


def _add_examples(report: Report, contest: Contest, examples: Samples) -> None:
    ((name, values),) = examples.points.items()
    verdicts = {m: contest.first(m).model.predict(examples.inputs) for m in contest.models}
    caption = "The paper's two examples as the networks see them, and what each calls them."
    with report.figure(f"{examples.map.name}-examples", caption, 1, 2) as axes:
        for k, ax in enumerate(axes.flat):
            ax.imshow(examples.inputs[k], "gray_r", vmin=0, vmax=255)
            calls = [f"{TITLES[m]}: {examples.names[said[k]]}" for m, said in verdicts.items()]
            title = f"{name} = {values[k]}: {examples.names[examples.labels[k]]}"
            ax.set(title=title, xlabel="\n".join(calls), xticks=[], yticks=[])
