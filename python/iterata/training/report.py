"""A training in words, and as plain data."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import shorten
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata.phrases import aligned, counted, listed
from iterata.training import scores, validation
from iterata.training.encoding import Category

if TYPE_CHECKING:
    import pandas as pd

    from iterata.training.trainer import Training

# A confusion matrix any wider would wrap.
_MOST_CLASSES_SHOWN = 16
_LONGEST_RULE = 500


def page(training: Training) -> str:
    blocks = [
        list(_opening(training)),
        _table("held out", training.scores, ".3f" if training.examples.classes else ".4g"),
        list(_verdicts(training)),
    ]
    if (each := training.by_class) is not None:
        blocks.append(_table("class", each, ".3f"))
        if len(each) <= _MOST_CLASSES_SHOWN:
            blocks.append(_confusion(training))
    if rules := _rules(training):
        blocks.append(list(_abridged(rules)))
    return "\n\n".join("\n".join(block) for block in blocks)


def data(training: Training) -> dict[str, Any]:
    examples, each = training.examples, training.by_class
    content = {
        "model": training.name,
        "task": "classification" if examples.classes else "regression",
        "target": training.model.target,
        "inputs": list(examples.inputs.columns),
        "rows": len(examples.target),
        "folds": len(training.folds),
        "scores": training.scores.to_dict(),
        "by_fold": {training.headline: {k: training.fold_scores(k) for k in training.held_out}},
        "rules": _rules(training),
        "notes": list(training.notes),
    }
    if each is not None:
        counts = scores.confusion(examples, training.held_out[training.name])
        content |= {"by_class": each.to_dict("index"), "confusion": counts.tolist()}
    return content


def _opening(training: Training) -> Iterator[str]:
    examples, model = training.examples, training.model
    task = f"classification into {len(model.classes)} classes" if model.classes else "regression"
    grouped = "" if examples.groups is None else f" grouped by {examples.groups.name!r}"
    yield (
        f"{training.name} for {model.target!r}: {task}, {len(examples.target)} rows, "
        f"{len(training.folds)} folds{grouped}"
    )
    for title, wanted in ("Numbers", False), ("Categories", True):
        if names := [each.name for each in model.inputs if isinstance(each, Category) == wanted]:
            yield f"{title}: {listed(names, 16)}"
    if gaps := int(examples.inputs.isna().to_numpy().sum()):
        yield f"Filled {counted(gaps, 'missing cell')} from the training rows of each fold"


def _table(corner: str, frame: pd.DataFrame, form: str) -> list[str]:
    rows = [
        [name, *(format(value, form) if isinstance(value, float) else str(value) for value in row)]
        for name, *row in frame.itertuples()
    ]
    return aligned([[corner, *frame.columns], *rows])


def _verdicts(training: Training) -> Iterator[str]:
    own, *baselines = training.held_out
    mine = training.fold_scores(own)
    yield (
        f"By fold, {training.headline} is {np.mean(mine):.3g} with standard deviation "
        f"{np.std(mine, ddof=1):.2g}. Differences, with 95% intervals:"
    )
    for name in baselines:
        gap = validation.difference(mine, training.fold_scores(name), training.folds)
        better = (gap.mean > 0) == bool(training.examples.classes)
        verdict = ("better" if better else "worse") if gap.clear else "no clear difference"
        yield f"  from {name}: {gap.mean:+.3g} +/- {gap.margin:.2g}, {verdict}"


def _confusion(training: Training) -> list[str]:
    classes = training.examples.classes
    counts = scores.confusion(training.examples, training.held_out[training.name])
    rows = [[label, *map(str, row)] for label, row in zip(classes, counts, strict=True)]
    return aligned([["true \\ predicted", *classes], *rows])


def _abridged(rules: list[str]) -> Iterator[str]:
    """With hundreds of inputs, whole rules would push the scores off the screen."""
    yield "Rules, fitted to all rows:"
    yield from (shorten(rule, _LONGEST_RULE, placeholder=" ...") for rule in rules)
    if max(map(len, rules)) > _LONGEST_RULE:
        yield "The JSON report has the rules in full. Order 0, or fewer inputs, gives shorter ones."


def _rules(training: Training) -> list[str]:
    return str(training.model.estimator.rules()).splitlines() if training.name == "sugeno" else []
