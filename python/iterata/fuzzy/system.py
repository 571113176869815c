"""A Sugeno system, by name. The core holds the same system by number."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from iterata import _core
from iterata.arguments import choice, floats, show, text
from iterata.execution import executing
from iterata.fuzzy.parts import Input, Output, Rule, condition, instance, settle
from iterata.fuzzy.wording import sentence

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

    from iterata.arguments import Floats

METHODS = {
    "and_method": ("prod", "min"),
    "or_method": ("probor", "max", "sum"),
    "defuzzification": ("wtaver", "wtsum"),
}
"""MATLAB's names, in the core's order."""

_MOST_COEFFICIENTS = 30_000_000


@dataclass(frozen=True, repr=False)
class SugenoSystem:
    """Each output is the mean of the rules' consequents, weighted by how strongly they fire.

    and_method: "prod" or "min". or_method: "probor" (a + b - ab), "max" or "sum".
    defuzzification: "wtaver", that mean, or "wtsum", the weighted sum.

    Printing it gives the rules. Where none fires, an output is the middle of its range.
    """

    inputs: Sequence[Input]
    outputs: Sequence[Output]
    rules: Sequence[Rule]
    _: KW_ONLY
    and_method: str = "prod"
    or_method: str = "probor"
    defuzzification: str = "wtaver"
    name: str = "sugeno"

    def __post_init__(self) -> None:
        text("name", self.name)
        settle(
            self,
            inputs=_parts("inputs", self.inputs, Input),
            outputs=_parts("outputs", self.outputs, Output),
            rules=_parts("rules", self.rules, Rule),
        )
        for role, variables in (("inputs", self.inputs), ("outputs", self.outputs)):
            name, count = Counter(variable.name for variable in variables).most_common(1)[0]
            if count > 1:
                raise ValueError(f"{count} {role} are named {name!r}; each needs its own name")
        size = len(self.rules) * len(self.outputs) * (len(self.inputs) + 1)
        if size > _MOST_COEFFICIENTS:
            raise ValueError(
                f"rules x outputs x (inputs + 1) must be at most {_MOST_COEFFICIENTS}, not {size}"
            )
        _ = self._numbered  # finds the names that rules get wrong

    @cached_property
    def _numbered(self) -> _core.SugenoSystem:
        and_method, or_method, defuzzification = (
            choice(role, getattr(self, role), choices) for role, choices in METHODS.items()
        )
        numbering = _Numbering(self)
        rules = []
        for number, rule in enumerate(self.rules, 1):
            try:
                rules.append(numbering.rule(rule))
            except ValueError as error:
                raise ValueError(f"in rule {number}, {error}") from None
        middles = [output.range[0] / 2 + output.range[1] / 2 for output in self.outputs]
        average = defuzzification == 0
        return _core.SugenoSystem(
            len(self.inputs), numbering.sets, rules, middles, and_method, or_method, average
        )

    def predict(self, X: ArrayLike, *, threads: int | None = None) -> Floats:
        """The outputs for each row: (rows,) with one output, and otherwise (rows, outputs).

        A DataFrame's columns are found by name. A flat sequence is one row, unless the system has
        only one input.
        """
        with executing("predict", threads, progress=False) as execution:
            result = self._numbered.infer(self._rows(X), execution)
        return result[:, 0] if len(self.outputs) == 1 else result

    def _rows(self, X: Any) -> Floats:
        names = [variable.name for variable in self.inputs]
        if any(isinstance(column, str) for column in getattr(X, "columns", ())):
            for name in names:
                if name not in X.columns:
                    raise ValueError(f"X has no column {name!r}; it has {show(list(X.columns))}")
            X = X[names]
        rows = X if type(X) is np.ndarray and X.dtype == np.float64 else floats("X", X)
        if rows.ndim == 1 and len(names) in (1, len(rows)):
            rows = rows.reshape(-1, len(names))
        if rows.ndim != 2 or rows.shape[1] != len(names):
            raise ValueError(
                f"X must have a column for each of {show(names)}, not the shape {rows.shape}"
            )
        return np.ascontiguousarray(rows)

    def sentences(self, digits: int = 4) -> list[str]:
        """Each rule as IF ... THEN ..., with that many significant digits in its consequents."""
        inputs = {variable.name: variable for variable in self.inputs}
        return [sentence(rule, inputs, digits) for rule in self.rules]

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draws the memberships, or with kind="surface" an output. See `iterata.plot`."""
        from iterata.plot import draw

        return draw(self, ax, **options)

    def __str__(self) -> str:
        return "\n".join(f"{number}. {words}" for number, words in enumerate(self.sentences(), 1))

    def __repr__(self) -> str:
        inputs = show([variable.name for variable in self.inputs])
        outputs = show([variable.name for variable in self.outputs])
        return f"<SugenoSystem {self.name!r}: {inputs} -> {outputs}, rules: {len(self.rules)}>"

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def _parts[Part](role: str, values: object, kind: type[Part]) -> tuple[Part, ...]:
    if not isinstance(values, Sequence) or not values:
        raise ValueError(
            f"{role} must be a list of at least one {kind.__name__}, not {show(values)}"
        )
    return tuple(instance(f"each of {role}", value, kind) for value in values)


class _Numbering:
    """Replaces the names in rules by numbers."""

    def __init__(self, system: SugenoSystem) -> None:
        self.inputs = {variable.name: i for i, variable in enumerate(system.inputs)}
        self.outputs = {variable.name: i for i, variable in enumerate(system.outputs)}
        self.sets: list[tuple[int, int, Sequence[float]]] = []
        self.places: list[dict[str, int]] = []
        for index, variable in enumerate(system.inputs):
            self.places.append({name: len(self.sets) + i for i, name in enumerate(variable.sets)})
            self.sets += [shape.on_input(index) for shape in variable.sets.values()]

    def rule(self, rule: Rule) -> tuple[list[tuple[int, bool]], bool, float, list[list[float]]]:
        conditions = []
        for name, term in rule.when.items():
            places = self.places[_number("an input", name, self.inputs)]
            label, negated = condition(term)
            conditions.append((_number(f"a set of {name!r}", label, places), negated))
        consequents: list[list[float]] = [[] for _ in self.outputs]
        for name, linear in rule.then.items():
            row = consequents[_number("an output", name, self.outputs)]
            row += [linear.constant] + [0.0] * (len(self.inputs) if linear.slopes else 0)
            for variable, slope in linear.slopes.items():
                row[1 + _number("a slope's input", variable, self.inputs)] = slope
        return conditions, rule.connective == "or", rule.weight, consequents


def _number(role: str, name: object, numbers: dict[str, int]) -> int:
    if isinstance(name, str) and name in numbers:
        return numbers[name]
    return choice(role, name, numbers)
