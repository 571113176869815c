"""iterata lyapunov"""

import math
from typing import Annotated

from iterata.cli.options import command_for, count_option
from iterata.cli.output import summarise
from iterata.cli.sweep import Sweep
from iterata.dynamics.spectra import Spectrum, lyapunov


@command_for(lyapunov)
def command(
    sweep: Sweep,
    count: Annotated[float | None, count_option("The largest N exponents. By default, all.")],
) -> None:
    """Compute Lyapunov exponents, in natural log per step."""
    sweep.run(lyapunov, _show, count=count)


def _show(result: Spectrum) -> None:
    if result.grid.shape:
        summarise(result)
    elif math.isnan(result.exponents[0]):
        print(result.summary())
    else:
        for i, (exponent, error) in enumerate(zip(result.exponents, result.stderr, strict=True), 1):
            spread = f" +- {error:.2g}" if math.isfinite(error) else ""
            print(f"exponent {i}: {exponent:.6g}{spread}")
        if not math.isnan(dimension := result.kaplan_yorke):
            print(f"Kaplan-Yorke dimension: {dimension:.6g}")
