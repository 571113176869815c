"""iterata stabilize"""

import shlex
import warnings
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Option

from iterata.arguments import whole
from iterata.cli import values
from iterata.cli.cycles import pick
from iterata.cli.maps import pairs
from iterata.cli.messages import note
from iterata.cli.options import (
    Bounds,
    Options,
    Variable,
    check_variables,
    command_for,
    count_option,
)
from iterata.cli.output import refuse_overwriting
from iterata.cli.tables import cycle_table, table
from iterata.dynamics.orbits import orbit
from iterata.dynamics.result import numbers
from iterata.map import Map
from iterata.skeleton.control import Controller, stabilize
from iterata.skeleton.periodic import Cycle, Cycles, cycles
from iterata.storage.replacement import replacing, require_writable


def _text(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help)


@command_for(stabilize)
def command(
    options: Options,
    *,
    control: Annotated[
        str | None,
        _text("NAMES", "Parameters to vary or variables to push. By default, the latter."),
    ],
    period: Annotated[float | None, count_option("The cycle's period. By default, 1.")] = None,
    cycle_index: Annotated[
        int | None, _text("I", "Which cycle. By default, the unstable one nearest the attractor.")
    ] = None,
    bounds: Bounds = None,
    cycle: Annotated[str | None, _text("POINTS", "The cycle itself: 0.1,0.2;0.3,0.4.")] = None,
    target: Annotated[
        str | None, _text("POINTS", "Any state to steer to, with the method cancel.")
    ] = None,
    method: Annotated[str | None, _text("NAME", "poles, lqr, delayed or cancel.")],
    poles: Annotated[str | None, _text("VALUES", "The multipliers wanted: 0.3+0.4j,0.3-0.4j.")],
    Q: Annotated[
        str | None, _text("MATRIX", "lqr's cost of deviations: 1, 2,1 or 2,0;0,1.", "--Q")
    ],
    R: Annotated[str | None, _text("MATRIX", "lqr's cost of pushes.", "--R")],
    gain: Annotated[str | None, _text("MATRIX", "Of delayed feedback. By default it is sought.")],
    cap: Annotated[str | None, _text("SIZE", "Wait until no push would be larger.")],
    equations: Annotated[
        Path | None, _text("FILE", "Write the closed loop's equations, for use as MAP.")
    ] = None,
    variable: Variable = None,
) -> None:
    """Design feedback that makes an unstable cycle attract."""
    map = options.make_map()
    check_variables(map, variable)
    output = options.make_output(Controller, {"variable": variable})
    if equations is not None:
        refuse_overwriting("--equations", equations, options.map)
        require_writable(equations)
    design: dict[str, Any] = {
        "method": method or (None if target is None else "cancel"),
        "poles": None if poles is None else values.complexes("--poles", poles),
        "cap": None if cap is None else values.number("--cap", cap),
    }
    for name, text in (("Q", Q), ("R", R), ("gain", gain)):
        design[name] = None if text is None else values.matrix(f"--{name}", text)

    searching = period is not None or cycle_index is not None or bool(bounds)
    if searching + (cycle is not None) + (target is not None) > 1:
        raise ValueError("give only one of --cycle, --target, and --period with its options")
    if cycle is not None:
        points = values.points("--cycle", cycle, map.dimension)
    elif target is not None:
        points = values.points("--target", target, map.dimension)
    else:
        box = values.ranges("--bounds", bounds or ())
        found = cycles(map, whole("period", 1 if period is None else period, 1), box)
        points = _choose(found, cycle_index).points

    controller = stabilize(map, points, values.names(control), **design)
    if equations is not None:
        _write_equations(controller.map, equations)
    output.deliver(controller, _show, always=True)
    if equations is None and not options.json:
        note("To use the closed loop as MAP, add --equations FILE.")


def _choose(found: Cycles, index: int | None) -> Cycle:
    if index is not None or len(found) < 2:
        return pick(found, index)
    states = np.zeros((1, found.map.dimension))
    if found.map.x0 is not None:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            followed = orbit(found.map, transient=1000, steps=2000)
        states = np.array([found.map.x0]) if followed.escaped else followed.states

    def rank(i: int) -> tuple[bool, float]:
        gaps = np.linalg.norm(found[i].points[:, None] - states, axis=-1)
        # Chaos may brush past an outlying cycle, so the typical gap counts beside the least.
        return found[i].stable, float(gaps.min(axis=1).max() + 0.1 * gaps.min(axis=0).mean())

    index = min(range(len(found)), key=rank)
    note(
        f"Holding cycle {index}; --cycle-index picks another.\n{cycle_table(found, whole=False)}\n"
    )
    return found[index]


def _write_equations(closed: Map, path: Path) -> None:
    """Equation text holds no values, so a comment gives the options that supply them."""
    described = closed.describe()
    words = []
    for option, given in (("--set", described["params"]), ("--x0", described["x0"])):
        if known := {name: value for name, value in given.items() if value is not None}:
            words += [option, pairs(known)]
    with replacing(path) as draft:
        draft.write_text(f"# {shlex.join(words)}\n{closed.equations}\n", encoding="utf-8")
    note(f"Use the closed loop as in: iterata chart {shlex.join([str(path), *words])}")


def _show(controller: Controller) -> None:
    names, delayed = controller.open_loop.variables, controller.method == "delayed"
    rows = [
        [step, *point, control, *gains]
        for step, point in enumerate(controller.points.tolist())
        for control, gains in zip(controller.control, controller.gain[step].tolist(), strict=True)
    ]
    changes = [f"gain on {x} - {x}_old" if delayed else f"gain on d{x}" for x in names]
    print(table(["point", *names, "control", *changes], rows))
    verdict = "stable" if controller.stable else "NOT stable"
    print(f"\nclosed loop {verdict}, multipliers {numbers(controller.multipliers)}")
