"""iterata bifurcation"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from typer import Option

from iterata.cli.options import command_for, count_option
from iterata.cli.output import summarise
from iterata.cli.sweep import Sweep
from iterata.cli.values import interval
from iterata.dynamics.diagrams import Diagram, bifurcation


@command_for(bifurcation)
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
        _show,
        {"exponents": exponents},
        variable=variable,
        bins=bins,
        limits=None if limits is None else interval("--limits", limits),
    )


def _show(result: Diagram) -> None:
    summary = f"{result.grid}: {result.summary()}"
    if result.density is not None and result.edges is not None:
        used = result.density.reshape(-1, len(result.edges) - 1).any(axis=0)
        seen = np.r_[result.edges[:-1][used], result.edges[1:][used]]
    else:
        assert result.values is not None
        seen = _extremes(result.values)
    if seen.size:
        summary += f"\n{result.variable} ranges from {seen.min():.6g} to {seen.max():.6g}"
    summarise(result, summary)


def _extremes(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of the finite values, a piece at a time, since a checkpoint's may not fit in memory."""
    pieces = np.array_split(values.reshape(-1), 1 + values.size // 2**20)
    finite = (piece[np.isfinite(piece)] for piece in pieces)
    return np.array([(piece.min(), piece.max()) for piece in finite if piece.size])
