"""What a Sugeno system is built from. Each part checks itself."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from iterata import _core
from iterata.arguments import by_name, choice, floats, interval, number, show, text

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Floats

SHAPES = {
    "triangular": "trimf",
    "trapezoidal": "trapmf",
    "gaussian": "gaussmf",
    "bell": "gbellmf",
    "z": "zmf",
    "s": "smf",
    "pi": "pimf",
    "linear_z": "linzmf",
    "linear_s": "linsmf",
    "two_sided_gaussian": "gauss2mf",
    "sigmoid": "sigmf",
    "sigmoid_difference": "dsigmf",
    "sigmoid_product": "psigmf",
}
"""With MATLAB's names, and in the core's order."""


def finite(role: str, value: object) -> float:
    return number(role, value, "one finite number", math.isfinite)


def instance[Part](role: str, value: object, kind: type[Part]) -> Part:
    if not isinstance(value, kind):
        raise TypeError(f"{role} must be of type {kind.__name__}, not {show(value)}")
    return value


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number after any that has come before."""
    counts: dict[str, int] = {}
    for name in names:
        numbered = name
        while numbered in counts:
            counts[name] += 1
            numbered = f"{name} #{counts[name]}"
        counts[numbered] = 1
    return list(counts)


def settle(part: object, **fields: object) -> None:
    """Gives a frozen part its checked values."""
    for name, value in fields.items():
        object.__setattr__(part, name, value)


def _checked[Part](
    role: str, values: object, check: Callable[[str, object], Part]
) -> dict[str, Part]:
    return {key: check(f"{role}[{key!r}]", value) for key, value in by_name(role, values).items()}


def _range(name: str, values: object) -> tuple[float, float]:
    role = f"the range of {text('a name', name)!r}"
    lowest, highest = interval(role, values)
    if not -math.inf < lowest < highest < math.inf:
        raise ValueError(f"{role} must be finite and (lowest, highest), not {show(values)}")
    return lowest, highest


@dataclass(frozen=True)
class FuzzySet:
    """A membership function, with MATLAB's parameters. Calling it gives degrees from 0 to 1.

    triangular (foot, peak, foot); trapezoidal and pi (foot, shoulder, shoulder, foot);
    gaussian (sigma, centre); bell (half-width, steepness, centre); z and linear_z (shoulder, foot);
    s and linear_s (foot, shoulder); sigmoid (slope, centre); and two_sided_gaussian,
    sigmoid_difference and sigmoid_product, which take two such pairs.
    """

    shape: str
    parameters: Sequence[float]

    def __post_init__(self) -> None:
        choice("shape", self.shape, SHAPES)
        settle(self, parameters=tuple(floats("parameters", self.parameters).ravel().tolist()))
        try:
            self(())
        except ValueError as error:
            raise ValueError(f"in a {self.shape} set, {error}") from None

    def __call__(self, values: ArrayLike) -> Floats:
        array = floats("values", values)
        return _core.membership(self.on_input(0), array.ravel()).reshape(array.shape)

    def on_input(self, index: int) -> tuple[int, int, Sequence[float]]:
        """As the core takes it."""
        return index, list(SHAPES).index(self.shape), self.parameters


@dataclass(frozen=True)
class Input:
    """A column, and its sets by name. The range is for plots: values outside it are not clipped."""

    name: str
    range: tuple[float, float]
    sets: Mapping[str, FuzzySet] = field(default_factory=dict)

    def __post_init__(self) -> None:
        sets = _checked("sets", self.sets, lambda role, value: instance(role, value, FuzzySet))
        settle(self, range=_range(self.name, self.range), sets=sets)


@dataclass(frozen=True)
class Output:
    """Where no rule fires, its value is the middle of its range."""

    name: str
    range: tuple[float, float]

    def __post_init__(self) -> None:
        settle(self, range=_range(self.name, self.range))


@dataclass(frozen=True)
class Not:
    """The complement of the set with this name, in a rule's conditions."""

    name: str


@dataclass(frozen=True)
class Linear:
    """A consequent: a constant, plus a slope times each named input. It may have a name."""

    constant: float
    slopes: Mapping[str, float] = field(default_factory=dict)
    name: str = ""

    def __post_init__(self) -> None:
        text("a consequent's name", self.name)
        slopes = _checked("slopes", self.slopes, finite)
        settle(self, constant=finite("a consequent", self.constant), slopes=slopes)


@dataclass(frozen=True, init=False)
class Rule:
    """IF each input in `when` is in its set THEN each output in `then` is a number or a `Linear`.

    An input that is left out does not matter, and a rule with no conditions always holds.
    `connective` is "and" or "or". `weight`, from 0 to 1, scales the rule's strength.
    """

    when: Mapping[str, str | Not]
    then: Mapping[str, Linear]
    connective: str
    weight: float

    def __init__(
        self,
        when: Mapping[str, str | Not],
        then: Mapping[str, float | Linear],
        connective: str = "and",
        weight: float = 1.0,
    ) -> None:
        choice("connective", connective, ("and", "or"))
        if not 0 <= finite("weight", weight) <= 1:
            raise ValueError(f"weight must be from 0 to 1, not {weight}")
        settle(self, when=dict(by_name("when", when)), then=_checked("then", then, _consequent))
        settle(self, connective=connective, weight=float(weight))


def _consequent(role: str, value: object) -> Linear:
    return value if isinstance(value, Linear) else Linear(finite(role, value))


def condition(term: str | Not) -> tuple[str, bool]:
    """The set's name, and whether it is negated."""
    return (term.name, True) if isinstance(term, Not) else (term, False)
