"""What the commands that run an analysis share: their options, and the course of a run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

from typer import Argument, Option

from iterata.cli import values
from iterata.cli.output import Output
from iterata.cli.source import find_map
from iterata.dynamics.result import Result

R = TypeVar("R", bound=Result)
Command: TypeAlias = Callable[..., None]
Texts: TypeAlias = list[str] | None


def count_option(help: str) -> Any:
    """Annotate it as a float, so that 1e6 will do. The analyses refuse fractions."""
    return Option(metavar="N", help=help)


@dataclass(frozen=True, kw_only=True)
class Sweep:
    """The shared options. One named as a keyword of the analysis takes its default from there."""

    map: Annotated[
        str, Argument(metavar="MAP", help="A catalogue name, equations, or a file of equations.")
    ]
    params: Annotated[
        Texts, Option("--set", metavar="NAME=VALUE", help="Parameter values. Repeatable.")
    ] = None
    x0: Annotated[
        Texts, Option("--x0", metavar="VALUES", help="The start: 0.1,0.2 or x=0.1,y=0.2.")
    ]
    over: Annotated[
        Texts,
        Option(
            metavar="NAME=LO:HI:N",
            help="Sweep a parameter or a start; also NAME=1,2,3. Repeat it for a grid.",
        ),
    ]
    transient: Annotated[float, count_option("Steps thrown away.")]
    steps: Annotated[float, count_option("Steps counted after those; for chart, the most.")]
    carry: Annotated[
        bool, Option("--carry", help="Along the last axis, start where the point before ended.")
    ]
    threads: Annotated[float | None, count_option("By default, the CPUs available.")]
    backend: Annotated[str, Option(metavar="NAME", help="auto, interpreter or llvm.")]
    progress: Annotated[
        bool | None,
        Option("--progress/--no-progress", help="By default, a bar on long jobs in a terminal."),
    ]
    output: Annotated[
        Texts,
        Option("--output", "-o", metavar="FILE", help=".png .pdf .svg .nc .json .csv. Repeatable."),
    ] = None
    json: Annotated[bool, Option("--json", help="Print the whole result as JSON.")] = False

    def run(
        self,
        analysis: Callable[..., R],
        show: Callable[[R], None],
        drawing: Mapping[str, object] | None = None,
        **keywords: object,
    ) -> None:
        """`show` prints the result if it goes nowhere else. `drawing` holds options of its plot."""
        params = values.assignments("--set", self.params or ())
        map = find_map(self.map).with_params(params).with_x0(values.start(self.x0 or ()))
        over = values.axes(self.over or ())
        if both := params.keys() & over.keys():
            raise ValueError(f"--set and --over both name {min(both)!r}; keep one")
        output = Output([Path(path) for path in self.output or ()], self.json, drawing or {})
        for name in ("transient", "steps", "carry", "threads", "backend", "progress"):
            keywords[name] = getattr(self, name)
        corners = {name: sorted({axis.min(), axis.max()}) for name, axis in over.items()}
        brief = keywords | {"transient": 0, "steps": min(self.steps, 16), "progress": False}
        output.rehearse(lambda: analysis(map, over=corners, **brief))
        output.deliver(analysis(map, over=over, **keywords), show)


def sweep_command(analysis: Callable[..., Result]) -> Callable[[Command], Command]:
    """Gives a function of a `Sweep` and its own options the signature that Typer needs."""
    shared = signature(Sweep).parameters
    defaults = {name: keyword.default for name, keyword in signature(analysis).parameters.items()}

    def decorate(function: Command) -> Command:
        def command(**given: Any) -> None:
            sweep = Sweep(**{name: given.pop(name) for name in shared})
            function(sweep, **given)

        _, *own = signature(function).parameters.values()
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
