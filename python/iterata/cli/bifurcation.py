"""iterata bifurcation"""

from typing import Annotated

from typer import Option

from iterata.cli.output import summarise
from iterata.cli.sweep import Sweep, count_option, sweep_command
from iterata.cli.values import interval
from iterata.dynamics.diagrams import bifurcation


@sweep_command(bifurcation)
def command(
    sweep: Sweep,
    variable: Annotated[
        str | None,
        Option(metavar="EXPRESSION", help="What to record. By default, the first variable."),
    ],
    bins: Annotated[float | None, count_option("Count the values in N bins, to save memory.")],
    limits: Annotated[str | None, Option(metavar="LO:HI", help="The range of the bins.")],
    exponents: Annotated[
        bool | None,
        Option("--exponents/--no-exponents", help="By default, they are drawn beneath."),
    ] = None,
) -> None:
    """Record the values that the attractor visits along a sweep."""
    sweep.run(
        bifurcation,
        summarise,
        {"exponents": exponents},
        variable=variable,
        bins=bins,
        limits=None if limits is None else interval("--limits", limits),
    )
