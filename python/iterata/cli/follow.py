"""iterata follow"""

from typing import Annotated

from typer import Option

from iterata.arguments import whole
from iterata.cli import values
from iterata.cli.cycles import pick
from iterata.cli.messages import note
from iterata.cli.options import (
    Bounds,
    Options,
    Progress,
    Variable,
    check_variables,
    command_for,
    count_option,
)
from iterata.cli.tables import table
from iterata.map import Map
from iterata.skeleton.continuation import Continuation, follow, follow_curve
from iterata.skeleton.curves import Curves
from iterata.skeleton.periodic import cycles


@command_for(follow)
def command(
    options: Options,
    *,
    along: Annotated[
        str,
        Option("--along", "--over", metavar="NAME=START:STOP", help="The parameter and its range."),
    ],
    max_period: Annotated[float, count_option("Follow doubled cycles up to this period.")],
    cycle: Annotated[
        str | None,
        Option(metavar="POINTS", help="Begin on this cycle, not the attractor: 0.1,0.2;0.3,0.4."),
    ],
    cycle_period: Annotated[float | None, count_option("Begin on a cycle of this period.")] = None,
    cycle_index: Annotated[
        int | None, Option(metavar="I", help="Which one, as `iterata cycles` numbers them.")
    ] = None,
    bounds: Bounds = None,
    curve: Annotated[
        str | None,
        Option(metavar="NAME=LO:HI", help="Follow each event in this second parameter too."),
    ] = None,
    variable: Variable = None,
    progress: Progress,
) -> None:
    """Follow a cycle along a parameter, and locate its bifurcations."""
    map = options.make_map()
    name, ends = _parameter_range(map, "--along", along)
    second = None if curve is None else _second_range(map, name, curve)
    check_variables(map, variable)
    if second and variable:
        raise ValueError("--variable has no meaning with --curve, whose picture is a chart")
    output = options.make_output(Curves if second else Continuation, {"variable": variable})
    most = whole("max_period", max_period, 1)

    if cycle_period is None and cycle_index is None and not bounds:
        points = None if cycle is None else values.points("--cycle", cycle, map.dimension)
        result = follow(map, name, ends, points, most, progress=progress)
    elif cycle is None:
        there = map.with_params({name: options.given_params.get(name, ends[0])})
        period = whole("--cycle-period", 1 if cycle_period is None else cycle_period, 1)
        found = cycles(there, period, values.ranges("--bounds", bounds or ()), progress=progress)
        result = follow(map, name, ends, pick(found, cycle_index), most, progress=progress)
    else:
        raise ValueError(
            "--cycle gives the points; leave out --cycle-period, --cycle-index, --bounds"
        )

    if second:
        output.deliver(_curves(result, *second, progress), _show_curves, always=True)
    else:
        output.deliver(result, _show, always=True)


def _parameter_range(map: Map, option: str, text: str) -> tuple[str, tuple[float, float]]:
    (name, ends), *others = values.ranges(option, [text]).items()
    if others:
        raise ValueError(f"{option} takes one parameter, not {text!r}")
    if name not in map.parameters:
        known = ", ".join(map.parameters) or "none"
        raise ValueError(f"{option} names {name!r}, but the map's parameters are: {known}")
    if ends[0] == ends[1]:
        raise ValueError(f"{option} needs two different ends, not {text!r}")
    return name, ends


def _second_range(map: Map, first: str, text: str) -> tuple[str, tuple[float, float]]:
    name, ends = _parameter_range(map, "--curve", text)
    low, high = sorted(ends)
    if name == first:
        raise ValueError(f"--along and --curve both name {name!r}; --curve needs another parameter")
    if not low <= map.params.get(name, low) <= high:
        raise ValueError(
            f"the range of --curve must hold {name} = {map.params[name]:.6g}, where the curves "
            "begin; widen it, or move that with --set"
        )
    return name, (low, high)


def _curves(
    result: Continuation, name: str, ends: tuple[float, float], progress: bool | None
) -> Curves:
    curves = []
    for event in result.events:
        try:
            curves.append(follow_curve(result.map, event, name, ends, progress=progress))
        except ValueError as error:
            note(f"Warning: no curve from the {event.summary()}: {error}")
    if not curves:
        raise ValueError("--curve has no event to begin on; try another range for --along")
    bounds = {result.parameter: (min(result.range), max(result.range)), name: ends}
    return Curves(map=result.map, bounds=bounds, curves=curves)


def _show(result: Continuation) -> None:
    titles = [
        result.parameter,
        "event",
        "period",
        "criticality",
        "coefficient",
        "border",
        "outcome",
    ]
    events = [
        [f"{e.value:.12g}", e.kind, e.period, e.criticality]
        + ([None, e.border, e.far_side] if e.collision else [f"{e.coefficient:.6g}", None, None])
        for e in result.events
    ]
    branches = [[i, b.period, b.values[0], b.reason] for i, b in enumerate(result.branches)]
    print(table(titles, events) or "no bifurcation on the way", end="\n\n")
    print(table(["branch", "period", f"from {result.parameter}", "end"], branches))


def _show_curves(result: Curves) -> None:
    rows: list[list[object]] = []
    for i, curve in enumerate(result.curves):
        event = curve.event
        rows.append([i, event.kind, event.period, f"{event.value:.12g}", curve.reasons[0]])
        rows.append([None, None, None, None, curve.reasons[1]])
    print(table(["curve", "event", "period", f"through {event.parameter}", "ends"], rows))
