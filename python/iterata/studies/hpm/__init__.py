"""The dynamics of the host-parasitoid model of Salih, Al-Saidi, Malik and Obaiys (2024)."""

from pathlib import Path

from iterata.studies.hpm import chaos, control, equilibria, fates
from iterata.studies.hpm.model import MAPS
from iterata.studies.report import Report

_OPENING = """\
# The host-parasitoid model: claims and computed results

Salih, Al-Saidi, Malik and Obaiys (2024) model hosts H and parasitoids P, with a share atan P of the
hosts escaping. Their equations can be read in two ways, so each claim is tested on both. The
parameters s1 and s2 are their σ1 and σ2, and E1 is the fixed point other than the origin.

| map | next H | next P | reading |
|---|---|---|---|
| `hpm` | s1 H atan P | s2 H (1 − atan P) | equation (6), of which (8) gives the increments |
| `hpm_delta` | s1 H atan P − H | s2 H (1 − atan P) − P | those increments, iterated as a map |

Every result and verdict below was computed by `iterata study hpm`. Searches over starts and
parameters are evidence, not proof. Exponents are natural logarithms per step."""

_PARTS = (equilibria, fates, chaos, control)


def study(folder: Path) -> Report:
    figures = [name for part in _PARTS for name in part.FIGURES]
    report = Report(folder, _OPENING, [map.name for map in MAPS], figures)
    for part in _PARTS:
        part.add_to(report)
    return report
