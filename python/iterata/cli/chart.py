"""iterata chart"""

from typing import Annotated

from typer import Option

from iterata.cli.options import command_for, count_option
from iterata.cli.output import summarise
from iterata.cli.sweep import Sweep
from iterata.dynamics.regimes import Chart, classify


@command_for(classify)
def command(
    sweep: Sweep,
    max_period: Annotated[float, count_option("The longest period to report.")],
    count: Annotated[float | None, count_option("Exponents to report. By default all, up to 4.")],
    kind: Annotated[
        str | None,
        Option(metavar="NAME", help="The picture: regime, period, exponent, min, max or mean."),
    ] = None,
    variable: Annotated[
        str | None, Option(metavar="NAME", help="The variable whose min, max or mean is drawn.")
    ] = None,
    index: Annotated[
        int | None, Option(metavar="I", help="The exponent that is drawn; 0 is the largest.")
    ] = None,
) -> None:
    """Find the regime at each point, such as periodic or chaotic."""
    drawing = {"kind": kind, "variable": variable, "index": index}
    sweep.run(classify, _show, drawing, max_period=max_period, count=count)


def _show(result: Chart) -> None:
    if result.grid.shape:
        summarise(result)
    else:
        print(result.explain())
