"""iterata indicator"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from inspect import Parameter, signature
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from iterata import indicators
from iterata.cli import values
from iterata.cli.options import Texts, command_for, count_option
from iterata.cli.output import summarise
from iterata.cli.sweep import Sweep
from iterata.dynamics.result import Result
from iterata.indicators.shared import span
from iterata.map import Map

_INDICATORS: dict[str, Callable[..., Result]] = {
    analysis.__name__.replace("_", "-"): analysis
    for analysis in (
        indicators.lyapunov_history,
        indicators.finite_time_exponents,
        indicators.covariant_vectors,
        indicators.sali,
        indicators.gali,
        indicators.rotation_number,
        indicators.birkhoff_average,
        indicators.escape_times,
        indicators.mean_squared_displacement,
    )
}


@dataclass(frozen=True, kw_only=True)
class _Named:
    name: Annotated[str, Argument(metavar="NAME", help=", ".join(_INDICATORS) + ".")]


@dataclass(frozen=True, kw_only=True)
class _Request(Sweep, _Named):
    """NAME comes before MAP."""


def _text(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help)


@command_for(partial(indicators.sali, transient=None, steps=None, threshold=None))  # type: ignore[arg-type]
def command(
    request: _Request,
    count: Annotated[float | None, count_option("Tangent vectors. By default, all.")] = None,
    times: Annotated[str | None, _text("N|N1,N2", "The steps of a history, or how many.")] = None,
    window: Annotated[float | None, count_option("finite-time-exponents: its steps.")] = None,
    settle: Annotated[float | None, count_option("covariant-vectors: steps to converge.")] = None,
    keep: Annotated[
        bool | None, Option("--keep/--no-keep", help="covariant-vectors: keep each step's.")
    ] = None,
    threshold: Annotated[float | None, _text("X", "sali, gali: where to stop.")] = None,
    expression: Annotated[str | None, _text("TEXT", "birkhoff-average: of what.")] = None,
    variable: Annotated[str | None, _text("NAMES", "What turns, is averaged or is drawn.")] = None,
    period: Annotated[str | None, _text("X", "rotation-number: of an angle with no mod.")] = None,
    centre: Annotated[str | None, _text("X,Y", "rotation-number: of two variables.")] = None,
    bounds: Annotated[
        Texts, _text("NAME=LO:HI", "escape-times: where to stay. Repeatable.")
    ] = None,
    hole: Annotated[Texts, _text("NAME=LO:HI,...", "escape-times: a way out. Repeatable.")] = None,
    kind: Annotated[str | None, _text("KIND", "Which picture to draw.")] = None,
    index: Annotated[int | None, _text("I", "Which exponent or angle to draw, from 0.")] = None,
) -> None:
    """Compute an indicator of chaos, rotation or transport.

    The defaults of --transient and --steps are the indicator's. For mean-squared-displacement, the
    starts that --over sweeps are the ensemble.
    """
    if (analysis := _INDICATORS.get(request.name.replace("_", "-").lower())) is None:
        raise ValueError(f"NAME must be one of {', '.join(_INDICATORS)}, not {request.name!r}")
    known, names = signature(analysis).parameters, values.names(variable)
    drawing: dict[str, object] = {"kind": kind, "index": index}
    if names and analysis is indicators.mean_squared_displacement:
        drawing["variable"], names = ",".join(names), None
    elif names and analysis in (indicators.finite_time_exponents, indicators.covariant_vectors):
        drawing["variables"], names = names, None
    elif names and analysis is indicators.birkhoff_average and expression is None:
        expression, names = variable, None
    own = {
        "count": count,
        "times": times and values.matrix("--times", times).tolist(),
        "window": window,
        "settle": settle,
        "keep": keep,
        "threshold": threshold,
        "expression": expression,
        "variable": names or None,
        "period": period and values.number("--period", period),
        "centre": centre and values.interval("--centre", centre),
        "bounds": values.ranges("--bounds", bounds) if bounds else None,
        "holes": [values.ranges("--hole", [box]) for box in hole] if hole else None,
    }
    given = {name: value for name, value in own.items() if value is not None}
    if foreign := [name for name in [*given, *["carry"] * request.carry] if name not in known]:
        raise ValueError(f"{request.name} has no option --{foreign[0].replace('holes', 'hole')}")
    lengths = {
        name: _or_default(getattr(request, name), known[name]) for name in ("transient", "steps")
    }
    run = partial(_run, analysis, lengths["steps"])
    replace(request, **lengths).run(run, _show, drawing, **given)


def _or_default(value: object, keyword: Parameter) -> Any:
    return keyword.default if value is None else value


def _run(analysis: Callable[..., Result], asked: float, map: Map, **keywords: Any) -> Result:
    if not keywords["carry"]:
        del keywords["carry"]
    if keywords["steps"] != asked:  # a rehearsal, too short for these
        keywords |= {name: 4 for name in ("window", "times") if name in keywords}
    return analysis(map, **keywords)


def _show(result: Result) -> None:
    summary = result.summary()
    if isinstance(result, indicators.EscapeTimes) and result.grid.shape:
        summary += "".join(
            f"\n{way}: {100 * share:.4g}%" for way, share in result.fractions().items()
        )
        if np.isfinite(rates := result.rate).any():
            summary += f"\nescape rate {span(rates)}"
    if result.grid.shape or not isinstance(result, indicators.Average | indicators.EscapeTimes):
        summarise(result, summary)
    else:
        print(summary)
