"""Writes a Sugeno system as one of MATLAB's `.fis` text files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from iterata.fuzzy.parts import (
    SHAPES,
    FuzzySet,
    Input,
    Linear,
    Output,
    condition,
    distinct,
    instance,
)
from iterata.fuzzy.system import SugenoSystem

# MATLAB refuses a rule with no conditions, so such a rule is written with this one.
_ANYTHING = FuzzySet("trapezoidal", (-2e300, -1e300, 1e300, 2e300))


def write_fis(system: SugenoSystem, path: str | os.PathLike[str]) -> None:
    """Writes a system, such as a fitted estimator's `system_`, with every digit of its numbers."""
    from iterata.storage.replacement import replacing

    source = "\n".join(_lines(_with_conditions(instance("system", system, SugenoSystem)))) + "\n"
    with replacing(Path(path)) as draft:
        draft.write_text(source, encoding="utf-8")


def _with_conditions(system: SugenoSystem) -> SugenoSystem:
    if all(rule.when for rule in system.rules):
        return system
    first, *others = system.inputs
    label = distinct([*first.sets, "anything"])[-1]
    return replace(
        system,
        inputs=[replace(first, sets={**first.sets, label: _ANYTHING}), *others],
        rules=[replace(rule, when=rule.when or {first.name: label}) for rule in system.rules],
    )


def _quoted(name: str) -> str:
    """The format has no escapes, so a line break becomes a space."""
    return f"'{' '.join(name.splitlines())}'"


def _listed(values: Iterable[float]) -> str:
    return f"[{' '.join(repr(value).removesuffix('.0') for value in values)}]"


def _variable_lines(
    title: str, variable: Input | Output, functions: Sequence[tuple[str, str, Iterable[float]]]
) -> Iterator[str]:
    yield f"\n[{title}]\nName={_quoted(variable.name)}\nRange={_listed(variable.range)}"
    yield f"NumMFs={len(functions)}"
    for number, (label, kind, parameters) in enumerate(functions, 1):
        yield f"MF{number}={_quoted(label or f'mf{number}')}:'{kind}',{_listed(parameters)}"


def _lines(system: SugenoSystem) -> Iterator[str]:
    yield f"[System]\nName={_quoted(system.name)}\nType='sugeno'\nVersion=2.0"
    yield f"NumInputs={len(system.inputs)}\nNumOutputs={len(system.outputs)}"
    yield f"NumRules={len(system.rules)}"
    yield f"AndMethod='{system.and_method}'\nOrMethod='{system.or_method}'"
    yield f"ImpMethod='prod'\nAggMethod='sum'\nDefuzzMethod='{system.defuzzification}'"

    premises: list[list[int]] = [[] for _ in system.rules]
    for number, variable in enumerate(system.inputs, 1):
        sets = [(label, SHAPES[s.shape], s.parameters) for label, s in variable.sets.items()]
        yield from _variable_lines(f"Input{number}", variable, sets)
        places = {None: 0} | {label: i for i, label in enumerate(variable.sets, 1)}
        for rule, row in zip(system.rules, premises, strict=True):
            term = rule.when.get(variable.name)
            label, negated = (None, False) if term is None else condition(term)
            row.append(-places[label] if negated else places[label])

    conclusions: list[list[int]] = [[] for _ in system.rules]
    for number, output in enumerate(system.outputs, 1):
        # MATLAB wants an output's functions all constant or all linear.
        sloped = any(rule.then.get(output.name, Linear(0.0)).slopes for rule in system.rules)
        kind, inputs = ("linear", system.inputs) if sloped else ("constant", ())
        functions: dict[tuple[str, str, tuple[float, ...]], int] = {}
        for rule, row in zip(system.rules, conclusions, strict=True):
            if (then := rule.then.get(output.name)) is None:
                row.append(0)
                continue
            values = (*(then.slopes.get(variable.name, 0.0) for variable in inputs), then.constant)
            row.append(functions.setdefault((then.name, kind, values), len(functions) + 1))
        yield from _variable_lines(f"Output{number}", output, list(functions))

    yield "\n[Rules]"
    for rule, *rows in zip(system.rules, premises, conclusions, strict=True):
        indices = ", ".join(" ".join(map(str, row)) for row in rows)
        yield f"{indices} ({_listed([rule.weight])[1:-1]}) : {1 + (rule.connective == 'or')}"
