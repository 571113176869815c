"""iterata basins"""

from typing import Annotated, Any

from typer import Option

from iterata.cli import values
from iterata.cli.options import (
    Backend,
    Options,
    Progress,
    Texts,
    Threads,
    command_for,
    count_option,
)
from iterata.cli.tables import table
from iterata.dynamics.result import numbers
from iterata.skeleton.attraction import Basins, basins


@command_for(basins)
def command(
    options: Options,
    over: Annotated[
        Texts,
        Option(metavar="NAME=LO:HI:N", help="The starts of a variable. Repeat it for a grid."),
    ],
    steps: Annotated[float, count_option("A start that is unsettled after these is undecided.")],
    max_attractors: Annotated[float, count_option("The most attractors to tell apart.")],
    threads: Threads,
    backend: Backend,
    progress: Progress,
) -> None:
    """Find the coexisting attractors, and the starts that lead to each."""
    map, starts = options.make_map(), values.axes(over or ())
    if not starts:
        raise ValueError(f"basins needs starts, such as --over {map.variables[0]}=-2:2:500")
    output = options.make_output(Basins)
    keywords: dict[str, Any] = {"max_attractors": max_attractors, "threads": threads}
    keywords |= {"steps": steps, "backend": backend, "progress": progress}
    output.rehearse(lambda: basins(map, values.corners(starts), steps=16, progress=False))
    output.deliver(basins(map, starts, **keywords), _show, always=True)


def _show(result: Basins) -> None:
    rows: list[list[object]] = [
        [i, f"{100 * share:.4g}%", attractor.summary(), numbers(attractor.exponents)]
        for i, (attractor, share) in enumerate(
            zip(result.attractors, result.fractions, strict=True)
        )
    ]
    for label, words in ((Basins.ESCAPED, "escaped"), (Basins.UNDECIDED, "undecided")):
        if share := (result.labels == label).mean():
            rows.append([label, f"{100 * share:.4g}%", words, None])
    print(table(["label", "share", "attractor", "exponents"], rows))
    print("\nbasin entropy {:.4g}, on the boundaries {:.4g}".format(*result.basin_entropy()))
