"""Published results, computed afresh and set beside what their papers claim.

A study is a module here with a function `study(folder, *, options) -> Report`, and an entry in
`NAMES`.
"""

from __future__ import annotations

import inspect
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from iterata.studies.report import Report

NAMES = ("hpm", "fuzzy", "bees", "spect", "piecewise")


def run(name: str, folder: str | PathLike[str] | None = None, **options: object) -> Report:
    """Runs a study, and writes its report and figures to `folder`, by default NAME-study."""
    if name not in NAMES:
        raise ValueError(f"there is no study {name!r}; the studies are {', '.join(NAMES)}")
    path = Path(f"{name}-study" if folder is None else folder).expanduser()
    study = import_module(f"{__name__}.{name}").study
    known = inspect.getfullargspec(study).kwonlyargs
    if unknown := [option for option in options if option not in known]:
        raise TypeError(
            f"the study {name} has no option {unknown[0]!r}; it has {', '.join(known) or 'none'}"
        )
    report: Report = study(path, **options)
    report.write()
    return report
