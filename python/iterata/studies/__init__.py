"""Published results, computed afresh and set beside what their papers claim.

A study is a module here with a function `study(folder) -> Report`, and an entry in `NAMES`.
"""

from __future__ import annotations

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from iterata.studies.report import Report

NAMES = ("hpm", "fuzzy", "bees")


def run(name: str, folder: str | PathLike[str] | None = None) -> Report:
    """Runs a study, and writes its report and figures to `folder`, by default NAME-study."""
    if name not in NAMES:
        raise ValueError(f"there is no study {name!r}; the studies are {', '.join(NAMES)}")
    path = Path(f"{name}-study" if folder is None else folder).expanduser()
    report: Report = import_module(f"{__name__}.{name}").study(path)
    report.write()
    return report
