"""iterata cycles"""

from typing import Annotated, Any

from typer import Option

from iterata.arguments import whole
from iterata.cli import values
from iterata.cli.options import (
    Bounds,
    Options,
    Progress,
    Threads,
    check_variables,
    command_for,
    count_option,
)
from iterata.cli.tables import cycle_table
from iterata.skeleton.periodic import Cycle, Cycles, cycles


@command_for(cycles)
def command(
    options: Options,
    *,
    period: Annotated[float, count_option("The least period.")] = 1,
    bounds: Bounds,
    starts: Annotated[float | None, count_option("Starts of Newton's method. By default, enough.")],
    limit: Annotated[float, count_option("Stop at this many cycles.")],
    threads: Threads,
    progress: Progress,
    variable: Annotated[
        str | None, Option(metavar="NAMES", help="The variables to draw, such as x,y.")
    ] = None,
) -> None:
    """Find the fixed points or cycles, stable or not."""
    map, variables = options.make_map(), values.names(variable)
    check_variables(map, *variables or ())
    if variables and len(variables) > 2:
        raise ValueError(f"--variable takes one or two names, not {len(variables)}")
    output = options.make_output(Cycles, {"variables": variables})
    box = values.ranges("--bounds", bounds or ())
    keywords: dict[str, Any] = {"starts": starts, "limit": limit, "threads": threads}
    found = cycles(map, whole("period", period, 1), box, progress=progress, **keywords)
    output.deliver(found, _show)


def _show(found: Cycles) -> None:
    print(found.summary() + (f"\n\n{cycle_table(found)}" if found else ""))


def pick(found: Cycles, index: int | None) -> Cycle:
    """The cycle that --cycle-index means. A lone cycle needs none."""
    if not found:
        raise ValueError(f"found {found.summary()}; try other --bounds")
    if index is None and len(found) == 1:
        return found[0]
    if index is None or not 0 <= index < len(found):
        wrong = "" if index is None else f", not {index}"
        raise ValueError(
            f"--cycle-index must pick one of these cycles{wrong}\n{cycle_table(found, whole=False)}"
        )
    return found[index]
