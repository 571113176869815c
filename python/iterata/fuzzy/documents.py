"""A system as plain data, which JSON can hold."""

from __future__ import annotations

from typing import Any

from iterata.fuzzy.parts import FuzzySet, Input, Linear, Not, Output, Rule
from iterata.fuzzy.system import METHODS, SugenoSystem

_SETTINGS = ("name", *METHODS)


def to_document(system: SugenoSystem) -> dict[str, Any]:
    return {key: getattr(system, key) for key in _SETTINGS} | {
        "inputs": [_input_document(variable) for variable in system.inputs],
        "outputs": [{"name": v.name, "range": list(v.range)} for v in system.outputs],
        "rules": [_rule_document(rule) for rule in system.rules],
    }


def _input_document(variable: Input) -> dict[str, Any]:
    sets = [[label, s.shape, list(s.parameters)] for label, s in variable.sets.items()]
    return {"name": variable.name, "range": list(variable.range), "sets": sets}


def _rule_document(rule: Rule) -> dict[str, Any]:
    # Lists, since JSON may sort keys and the order of conditions decides a product's last bit.
    return {
        "when": [
            [name, {"not": term.name} if isinstance(term, Not) else term]
            for name, term in rule.when.items()
        ],
        "then": [
            [name, then.constant, [list(pair) for pair in then.slopes.items()], then.name]
            for name, then in rule.then.items()
        ],
        "connective": rule.connective,
        "weight": rule.weight,
    }


def from_document(document: Any) -> SugenoSystem:
    """Raises KeyError, TypeError or ValueError if it is not such a document."""
    return SugenoSystem(
        [_input(fields) for fields in document["inputs"]],
        [Output(fields["name"], fields["range"]) for fields in document["outputs"]],
        [_rule(fields) for fields in document["rules"]],
        **{key: document[key] for key in _SETTINGS},
    )


def _input(fields: Any) -> Input:
    sets = {label: FuzzySet(shape, parameters) for label, shape, parameters in fields["sets"]}
    return Input(fields["name"], fields["range"], sets)


def _rule(fields: Any) -> Rule:
    return Rule(
        {
            name: Not(term["not"]) if isinstance(term, dict) else term
            for name, term in fields["when"]
        },
        {
            name: Linear(constant, dict(slopes), label)
            for name, constant, slopes, label in fields["then"]
        },
        fields["connective"],
        fields["weight"],
    )
