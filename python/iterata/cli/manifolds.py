"""iterata manifolds"""

from typing import Annotated, Any

from typer import Option

from iterata.cli import values
from iterata.cli.options import Options, Progress, Texts, Threads, command_for, count_option
from iterata.cli.output import summarise
from iterata.indicators import Manifolds, manifolds


@command_for(manifolds)
def command(
    options: Options,
    period: Annotated[float | None, count_option("Of the saddles to seek. By default, 1.")],
    cycle: Annotated[
        str | None, Option(metavar="POINTS", help="One saddle instead, roughly: 0.1,0.2;0.3,0.4.")
    ],
    bounds: Annotated[Texts, Option(metavar="NAME=LO:HI", help="The window. Repeatable.")],
    kind: Annotated[str, Option(metavar="NAME", help="both, stable or unstable.")],
    length: Annotated[float, Option(metavar="X", help="Of each manifold, in window sides.")],
    resolution: Annotated[float, Option(metavar="X", help="The longest segment, in those.")],
    threads: Threads,
    progress: Progress,
) -> None:
    """Trace the stable and unstable manifolds of a planar map's saddles."""
    map, output = options.make_map(), options.make_output(Manifolds)
    points = None if cycle is None else values.points("--cycle", cycle, map.dimension)
    keywords: dict[str, Any] = {"period": period, "kind": kind, "threads": threads}
    keywords |= {"length": length, "resolution": resolution, "progress": progress}
    box = values.ranges("--bounds", bounds or ())
    output.deliver(manifolds(map, points, bounds=box, **keywords), summarise)
