"""iterata orbit"""

import sys
from typing import Annotated

from typer import Option

from iterata.cli.messages import note
from iterata.cli.options import command_for
from iterata.cli.sweep import Sweep
from iterata.cli.values import names
from iterata.dynamics.orbits import Orbit, orbit
from iterata.storage import table


@command_for(orbit)
def command(
    sweep: Sweep,
    kind: Annotated[
        str | None, Option(metavar="NAME", help="The picture: series, cobweb or phase.")
    ] = None,
    variable: Annotated[
        str | None, Option(metavar="NAMES", help="The variables to draw, such as x,y.")
    ] = None,
) -> None:
    """Iterate a map, and print its states as CSV."""
    sweep.run(orbit, _show, {"kind": kind, "variables": names(variable)})


def _show(result: Orbit) -> None:
    sys.stdout.writelines(table.text(result))
    if result.escaped.any():
        note(f"Warning: {result.summary()}")
