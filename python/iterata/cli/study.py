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
    quick: Annotated[
        bool | None, Option("--quick", help="spect, piecewise: less training, in a few minutes.")
    ] = None,
    images: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="spect: pictures in class subfolders, or a MedMNIST .npz."),
    ] = None,
    seeds: Annotated[int | None, Option(metavar="N", help="spect: the repeats.")] = None,
    device: Annotated[
        str | None, Option(metavar="NAME", help="spect, piecewise: where to train, such as cuda.")
    ] = None,
) -> None:
    """Test a paper's claims, and write a report with figures."""
    options = {"quick": quick, "images": images, "seeds": seeds, "device": device}
    report = studies.run(name, output, **{k: v for k, v in options.items() if v is not None})
    print(f"{report.summary()}\n\nThe report is {report.path}")
