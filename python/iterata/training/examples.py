"""Decides what each column of a table is for. No input is compared with the target here."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from iterata.arguments import choice
from iterata.phrases import counted, listed
from iterata.training import columns

TASKS = ("auto", "classification", "regression")
_LEAST_ROWS = 6
_MOST_CODES = 20
_LEAST_GROUPS = 10
_IDENTIFIES = "taken to identify rows; list it in inputs to use it"
_SURELY_AN_ID = re.compile(r"(?i:(^|[\W_])(id|mrn|uuid)$|^id[\W_])|[a-z]I[Dd]$")
_PERHAPS_AN_ID = re.compile(
    r"(?i)(^|[\W_])(no|nr|number|index|row|patient|subject|case|sample|record)\.?$|#"
    r"|(?-i:[a-z](No|Nr|Number|Index)$)"
)
_AMOUNT = re.compile(r"[$€£<>]?\s*[-+−]?[\d.,]+\s*(%|[$€£]|\s[^\W\d]\S*)?")


@dataclass(frozen=True, eq=False)
class Examples:
    inputs: pd.DataFrame
    """Columns of floats or of labels, with NaN for gaps."""
    target: pd.Series
    classes: tuple[str, ...] = ()
    """Empty in regression."""
    groups: pd.Series | None = None
    notes: tuple[str, ...] = ()

    def take(self, rows: object) -> Examples:
        return Examples(self.inputs.iloc[rows], self.target.iloc[rows], self.classes)


def examples_of(
    table: pd.DataFrame,
    target: str,
    *,
    task: str = "auto",
    inputs: Sequence[str] | None = None,
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    group: str | None = None,
) -> Examples:
    choice("task", task, TASKS)
    table = columns.with_text_names(table).reset_index(drop=True)
    target = columns.find(table, target, "to predict")
    group = None if group is None else columns.find(table, group, "to group rows by")
    asked = _named(table, inputs or (), "to use as an input")
    coded = _named(table, categorical, "to treat as categories")
    unused = {target, group, *_named(table, ignore, "to ignore")}
    if target in asked:
        raise ValueError(f"the target {target!r} cannot also be an input; leave it out of inputs")

    answers = _answers(table, target, "classification" if target in coded else task)
    known = answers.notna()
    answers = answers[known]
    classes = _classes(answers)
    notes = [] if known.all() else [f"left out {counted((~known).sum(), 'row')} with no {target!r}"]
    notes += _spelling_notes(answers)

    names = [name for name in asked or table.columns if name not in unused]
    chosen, reasons = {}, dict[str, list[str]]()
    for name in names:
        free = not asked and name not in coded and len(names) > 1
        if reason := _useless(table[name][known], may_be_id=free):
            reasons.setdefault(reason, []).append(name)
        else:
            chosen[name] = _input(table, name, name in coded)[known]
            notes += _spelling_notes(chosen[name])
            notes += [] if name in coded else _category_notes(chosen[name])
    notes += [f"left out {listed(left)}: {reason}" for reason, left in reasons.items()]
    if not chosen:
        raise ValueError("; ".join([f"no column is left to predict {target!r} from", *notes]))
    repeating = [name for name in reasons.get(_IDENTIFIES, []) if _repeats(table[name][known])]
    if group is None and repeating:
        group = repeating[0]
        notes.append(f"{group!r} repeats, so the rows that share it stay in one fold")
    elif group is None:
        notes += _copy_notes(pd.DataFrame(chosen))
    groups = None if group is None else _groups(table[group][known])
    return Examples(pd.DataFrame(chosen), answers, classes, groups, tuple(notes))


def _named(table: pd.DataFrame, names: Sequence[str], purpose: str) -> list[str]:
    names = [names] if isinstance(names, str) else names
    return list(dict.fromkeys(columns.find(table, name, purpose) for name in names))


def _answers(table: pd.DataFrame, name: str, task: str) -> pd.Series:
    """The target: floats for regression, and labels for classification."""
    if task == "classification" or (task == "auto" and not columns.holds_numbers(table[name])):
        return columns.labels(table[name])
    advice = "; if these are classes, set task to classification" * (task == "auto")
    values = pd.Series(columns.numbers(table, name, advice), name=name)
    distinct = values.dropna().unique()
    codes = (distinct % 1 == 0).all() and len(distinct) <= min(_MOST_CODES, values.count() / 5)
    classifies = task == "auto" and (codes or len(distinct) <= 2)
    return columns.labels(table[name].where(values.notna())) if classifies else values


def _classes(answers: pd.Series) -> tuple[str, ...]:
    """Also refuses a target from which nothing could be learned and then tested."""
    name, counts = answers.name, answers.value_counts()
    if len(answers) < _LEAST_ROWS:
        raise ValueError(
            f"{name!r} has a value in {counted(len(answers), 'row')}; "
            f"training needs at least {_LEAST_ROWS}"
        )
    if len(counts) == 1:
        raise ValueError(f"{name!r} is {answers.iloc[0]} in every row; choose a target that varies")
    if answers.dtype != object:
        return ()
    if (counts > 1).sum() < 2 or 2 * (counts == 1).sum() > len(answers):
        raise ValueError(
            f"{name!r} has only one row each of {listed(counts.index[counts == 1], 3)}; "
            "classes need several rows each, and regression needs plain numbers"
        )
    return columns.in_order(counts.index)


def _useless(cells: pd.Series, may_be_id: bool) -> str | None:
    """Why a column should not be an input. An identifier can leak the order of a sorted table."""
    filled, name = cells.dropna(), str(cells.name)
    distinct = filled.nunique()
    if distinct < 2:
        return "the same throughout" if distinct else "empty"
    if not may_be_id:
        return None
    identifies = distinct > 2 and _SURELY_AN_ID.search(name)
    if filled.dtype.kind in "iuf":
        if distinct == len(cells) and (filled % 1 == 0).all():
            identifies = identifies or _PERHAPS_AN_ID.search(name) or (np.diff(filled) == 1).all()
    elif not columns.holds_numbers(filled) and 2 * distinct > max(len(filled), 10):
        return "text that seldom repeats, such as names, dates or numbers with units"
    return _IDENTIFIES if identifies else None


def _repeats(identifiers: pd.Series) -> bool:
    """Whether they name individuals with several rows each, and enough of those to fill folds."""
    # Twins are too long to be told apart as numbers.
    if identifiers.name in identifiers.attrs.get("twins", {}):
        return False
    return bool(
        identifiers.notna().all() and _LEAST_GROUPS <= identifiers.nunique() < len(identifiers)
    )


def _copy_notes(inputs: pd.DataFrame) -> Iterator[str]:
    """Rows of a few codes agree by chance, but rows of measurements do not."""
    copies = int(inputs.duplicated().sum())
    if 10 * copies > len(inputs) and (inputs.nunique() > _MOST_CODES).sum() > 1:
        yield f"{counted(copies, 'row')} repeat the inputs of others, which flatters the scores"


def _input(table: pd.DataFrame, name: str, coded: bool) -> pd.Series:
    if coded or not columns.holds_numbers(table[name]):
        return columns.labels(table[name])
    advice = "; if these are codes, list the column in categorical"
    return pd.Series(columns.numbers(table, name, advice), name=name)


def _spelling_notes(cells: pd.Series) -> Iterator[str]:
    """They are not merged, since genotypes such as Aa and aa differ in case alone."""
    if cells.dtype == object:
        words = pd.Series(cells.dropna().unique())
        if len(alike := words[words.map(columns.gist).duplicated(keep=False)]):
            yield f"{cells.name!r} has {listed(sorted(alike))}, which count as different"


def _category_notes(cells: pd.Series) -> Iterator[str]:
    """Signs that a column of text is not quite the categories that it is taken for."""
    if cells.dtype != object:
        return
    counts = cells.value_counts()
    if all(map(_AMOUNT.fullmatch, counts.index)):
        yield (
            f"{cells.name!r} is taken as categories, since cells such as {counts.index[0]!r} are "
            "text; remove the units to use it as numbers"
        )
    elif len(lone := counts.index[counts == 1]):
        yield f"{cells.name!r} has labels that occur once, and may be mistyped: {listed(lone)}"


def _groups(cells: pd.Series) -> pd.Series:
    if cells.isna().any():
        row = cells.index[cells.isna()][0] + 1
        raise ValueError(f"{cells.name!r} is empty in row {row} of the data; each needs a group")
    if cells.nunique() < 2:
        raise ValueError(f"{cells.name!r} puts every row in one group; folds need at least two")
    return columns.labels(cells)
