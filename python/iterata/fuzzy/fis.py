"""Reads a Sugeno system from one of MATLAB's `.fis` text files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from iterata.arguments import choice, show, whole
from iterata.fuzzy.parts import (
    SHAPES,
    FuzzySet,
    Input,
    Linear,
    Not,
    Output,
    Rule,
    distinct,
)
from iterata.fuzzy.system import METHODS, SugenoSystem

_MOST_BYTES = 64 * 2**20
_MOST_LINES = 500_000
_MOST_PARAMETERS = 8
"""More than any set has. Of a longer list, the rest is not read."""
_LONGEST_MESSAGE = 300
_METHOD_KEYS = dict(zip(METHODS, ("AndMethod", "OrMethod", "DefuzzMethod"), strict=True))
_OCTAVE_METHODS = {"algebraic_product": "prod", "algebraic_sum": "probor"}
_FUNCTION = re.compile(r"'(.*)'\s*:\s*'(\w+)'\s*,\s*(\[[^][]*\])")
_RULE = re.compile(r"([^,()]*),([^,()]*)\(([^()]*)\)\s*:(.*)")


def read_fis(path: str | os.PathLike[str]) -> SugenoSystem:
    """The Sugeno system in a UTF-8 file. A repeated name gets a number.

    The file may have up to 64 MiB and 500,000 lines.
    """
    path = Path(path)
    with path.open("rb") as file:
        content = file.read(_MOST_BYTES + 1)
    with _at(str(path)):
        if len(content) > _MOST_BYTES:
            raise ValueError("this is larger than 64 MiB, the limit for a .fis file")
        if max(content.count(b"\n"), content.count(b"\r")) > _MOST_LINES:
            raise ValueError(f"this has more than {_MOST_LINES} lines, the limit for a .fis file")
        try:
            source = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise ValueError("this is not UTF-8 text; save it as UTF-8") from None
        return _system(_sections(source))


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        message, half = str(error), _LONGEST_MESSAGE // 2
        if len(message) > _LONGEST_MESSAGE:  # it quotes a name or a value, of any length
            message = f"{message[:half]}...{message[-half:]}"
        raise ValueError(f"{place}: {message}") from None


@dataclass
class _Section:
    title: str
    lines: list[tuple[int, str]] = field(default_factory=list)
    entries: dict[str, tuple[int, str]] = field(default_factory=dict)

    def add(self, number: int, line: str) -> None:
        if self.title.lower() == "rules":
            self.lines.append((number, line))
            return
        key, equals, value = (part.strip() for part in line.partition("="))
        if not equals:
            raise ValueError(f"expected Key=value, not {show(line)}")
        if key.lower() in self.entries:
            raise ValueError(f"[{self.title}] has {show(key)} twice")
        self.entries[key.lower()] = number, value

    @contextmanager
    def entry(self, key: str) -> Iterator[str]:
        """The value's text. An error in the block is blamed on its line."""
        if key.lower() not in self.entries:
            raise ValueError(f"[{self.title}] has no {key}")
        number, value = self.entries[key.lower()]
        with _at(f"line {number}"):
            yield value

    def text(self, key: str) -> str:
        with self.entry(key) as value:
            if not value.startswith(("'", '"')):
                return value
            if not value[1:].endswith(value[0]):
                raise ValueError(f"{key} must end with its closing quote, but is {show(value)}")
            return value[1:-1]

    def require_count(self, key: str, found: int) -> None:
        with self.entry(key) as value:
            if _numbers(value, 1)[0] != found:
                raise ValueError(f"{key} is {value}, but {found} are given; is the file whole?")

    def functions(self) -> Iterator[str]:
        """The keys of the membership functions."""
        count = sum(key.startswith("mf") for key in self.entries)
        self.require_count("NumMFs", count)
        return (f"MF{number}" for number in range(1, count + 1))


def _sections(source: str) -> dict[str, _Section]:
    sections: dict[str, _Section] = {}
    current = None
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", source)), 1):
        if not line or line[0] in "%#":
            continue
        with _at(f"line {number}"):
            if heading := re.fullmatch(r"\[\s*(\w+)\s*\]", line):
                if heading[1].lower() in sections:
                    raise ValueError(f"there is a second {show(line)}")
                current = sections[heading[1].lower()] = _Section(heading[1])
            elif current is None:
                raise ValueError(f"a .fis file is UTF-8 and begins [System], not {show(line)}")
            else:
                current.add(number, line)
    return sections


def _numbers(words: str, count: int | None = None) -> list[float]:
    inner = words[1:-1] if words.startswith("[") and words.endswith("]") else words
    try:
        # Python would read 1_0 as ten, and splitting would pass over the gap in 1,,2.
        if re.search(r"_|(?:^|,)\s*,", inner):
            raise ValueError
        found = inner.replace(",", " ").split(maxsplit=count or _MOST_PARAMETERS)
        values = [float(word.split(maxsplit=1)[0]) for word in found]
    except ValueError:
        raise ValueError(f"expected numbers, not {show(words)}") from None
    if count not in (None, len(values)):
        wanted = "one number" if count == 1 else f"{count} numbers"
        raise ValueError(f"expected {wanted}, not {show(words.strip())}")
    return values


def _section(sections: dict[str, _Section], title: str) -> _Section:
    if title.lower() not in sections:
        raise ValueError(f"there is no [{title}] section")
    return sections[title.lower()]


def _variables(sections: dict[str, _Section], kind: str) -> dict[str, _Section]:
    count = sum(title.startswith(kind.lower()) for title in sections)
    sections["system"].require_count(f"Num{kind}s", count)
    if not count:
        raise ValueError(f"there is no [{kind}1] section; a system needs an {kind.lower()}")
    found = [_section(sections, f"{kind}{number}") for number in range(1, count + 1)]
    names = distinct(section.text("Name") or section.title for section in found)
    return dict(zip(names, found, strict=True))


def _system(sections: dict[str, _Section]) -> SugenoSystem:
    header = _section(sections, "System")
    if (kind := header.text("Type")).lower() != "sugeno":
        raise ValueError(f"Type is {show(kind)}; only 'sugeno' systems can be read")
    if "typereductionmethod" in header.entries:
        raise ValueError("it has a TypeReductionMethod; only type-1 systems can be read")
    methods = {}
    for role, key in _METHOD_KEYS.items():
        method = header.text(key).lower()
        methods[role] = _OCTAVE_METHODS.get(method, method)
        choice(key, methods[role], METHODS[role])

    inputs = [_input(name, section) for name, section in _variables(sections, "Input").items()]
    outputs, consequents = [], {}
    for name, section in _variables(sections, "Output").items():
        with section.entry("Range") as value:
            outputs.append(Output(name, _pair(value)))
        consequents[name] = [_consequent(section, key, inputs) for key in section.functions()]

    lines = _section(sections, "Rules").lines
    header.require_count("NumRules", len(lines))
    if not lines:
        raise ValueError("[Rules] is empty; a system needs a rule")
    labels = {variable.name: list(variable.sets) for variable in inputs}
    rules = []
    for number, line in lines:
        with _at(f"line {number}"):
            rules.append(_rule(line, labels, consequents))
    return SugenoSystem(inputs, outputs, rules, name=header.text("Name"), **methods)


def _pair(words: str) -> tuple[float, float]:
    lowest, highest = _numbers(words, 2)
    return lowest, highest


def _function(words: str) -> tuple[str, str, str]:
    if not (parts := _FUNCTION.fullmatch(words)):
        raise ValueError(f"expected 'name':'type',[parameters], not {show(words)}")
    return parts[1], parts[2].lower(), parts[3]


def _input(name: str, section: _Section) -> Input:
    labels, sets = [], []
    for key in section.functions():
        with section.entry(key) as value:
            label, kind, parameters = _function(value)
            shape = list(SHAPES)[choice("an input's type of set", kind, SHAPES.values())]
            labels.append(label or key)
            sets.append(FuzzySet(shape, _numbers(parameters)))
    with section.entry("Range") as value:
        return Input(name, _pair(value), dict(zip(distinct(labels), sets, strict=True)))


def _consequent(section: _Section, key: str, inputs: Sequence[Input]) -> Linear:
    with section.entry(key) as value:
        label, kind, parameters = _function(value)
        linear = choice("an output's type", kind, ("constant", "linear"))
        *slopes, constant = _numbers(parameters, 1 + len(inputs) * linear)
        # MATLAB numbers the functions that nobody has named.
        name = "" if re.fullmatch(r"(out\d+)?mf\d+", label) else label
        return Linear(constant, {inputs[i].name: slope for i, slope in enumerate(slopes)}, name)


def _rule(line: str, labels: dict[str, list[str]], consequents: dict[str, list[Linear]]) -> Rule:
    if not (parts := _RULE.fullmatch(line)):
        raise ValueError(f"expected a rule such as '1 2, 1 (1) : 1', not {show(line)}")
    when: dict[str, str | Not] = {}
    for (name, choices), value in zip(labels.items(), _numbers(parts[1], len(labels)), strict=True):
        if index := whole(f"the set of {name!r}", value, -len(choices), len(choices)):
            when[name] = choices[index - 1] if index > 0 else Not(choices[-index - 1])
    then = {}
    for name, value in zip(consequents, _numbers(parts[2], len(consequents)), strict=True):
        if index := whole(f"the consequent of {name!r}", value, 0, len(consequents[name])):
            then[name] = consequents[name][index - 1]
    weight = _numbers(parts[3], 1)[0]
    if whole("the connective", _numbers(parts[4], 1)[0], 1, 2) == 1:
        return Rule(when, then, "and", weight)
    rule = Rule(when, then, "or", weight)
    return rule if when else replace(rule, weight=0)  # an OR of nothing is false
