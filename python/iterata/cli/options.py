"""The options that every analysis has, and the way from a function to a command."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from iterata.arguments import choice
from iterata.cli import values
from iterata.cli.output import Output
from iterata.cli.source import find_map
from iterata.dynamics.result import Presentable, Result
from iterata.map import Map

type Command = Callable[..., None]
Texts = list[str] | None


def count_option(help: str) -> Any:
    """Annotate it as a float, so that 1e6 will do. The analyses refuse fractions."""
    return Option(metavar="N", help=help)


MapSource = Annotated[
    str, Argument(metavar="MAP", help="A catalogue name, equations, or a file of equations.")
]
Json = Annotated[bool, Option("--json", help="Print the whole result as JSON.")]
Seed = Annotated[int, Option(metavar="N", help="The same one gives the same result.")]
Threads = Annotated[float | None, count_option("By default, the CPUs available.")]
Backend = Annotated[str, Option(metavar="NAME", help="auto, interpreter or llvm.")]
Progress = Annotated[
    bool | None,
    Option("--progress/--no-progress", help="By default, a bar on long jobs in a terminal."),
]
Bounds = Annotated[Texts, Option(metavar="NAME=LO:HI", help="Where to seek cycles. Repeatable.")]
Variable = Annotated[
    str | None, Option(metavar="NAME", help="The variable that is drawn. By default, the first.")
]


@dataclass(frozen=True, kw_only=True)
class Options:
    map: MapSource
    params: Annotated[
        Texts, Option("--set", metavar="NAME=VALUE", help="Parameter values. Repeatable.")
    ] = None
    x0: Annotated[
        Texts, Option("--x0", metavar="VALUES", help="The start: 0.1,0.2 or x=0.1,y=0.2.")
    ] = None
    output: Annotated[
        Texts,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help=".png .pdf .svg .json .csv, or for a grid .nc. Repeatable.",
        ),
    ] = None
    json: Json = False

    @property
    def given_params(self) -> dict[str, float]:
        return values.assignments("--set", self.params or ())

    def make_map(self) -> Map:
        return (
            find_map(self.map).with_params(self.given_params).with_x0(values.start(self.x0 or ()))
        )

    def make_output(
        self, kind: type[Presentable] = Result, drawing: Mapping[str, object] | None = None
    ) -> Output:
        """`kind` is the type of the result, and `drawing` holds options of its plot."""
        return Output([Path(path) for path in self.output or ()], self.json, drawing or {}, kind)


def check_variables(map: Map, *names: str | None) -> None:
    """Refuses a --variable before the work, not when the picture is drawn."""
    for name in names:
        if name is not None:
            choice("--variable", name, map.variables)


def command_for(analysis: Callable[..., Presentable]) -> Callable[[Command], Command]:
    """Gives a function of some `Options` and its own options the signature that Typer needs.

    An option named as a keyword of the analysis takes its default from there.
    """
    keywords = signature(analysis).parameters.values()
    defaults = {each.name: each.default for each in keywords if each.default is not each.empty}

    def decorate(function: Command) -> Command:
        first, *own = signature(function).parameters.values()
        shared = signature(first.annotation).parameters

        def command(**given: Any) -> None:
            function(first.annotation(**{name: given.pop(name) for name in shared}), **given)

        options = [
            option.replace(
                kind=Parameter.KEYWORD_ONLY, default=defaults.get(option.name, option.default)
            )
            for option in (*shared.values(), *own)
        ]
        vars(command)["__signature__"] = Signature(options)
        command.__annotations__ = {option.name: option.annotation for option in options}
        command.__doc__ = function.__doc__
        return command

    return decorate
