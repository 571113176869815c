"""iterata study"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from iterata import studies


def command(
    name: Annotated[str, Argument(metavar="NAME", help=f"One of: {', '.join(studies.NAMES)}.")],
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FOLDER", help="Where to write. By default NAME-study."),
    ] = None,
) -> None:
    """Test a paper's claims, and write a report with figures."""
    report = studies.run(name, output)
    print(f"{report.summary()}\n\nThe report is {report.path}")
