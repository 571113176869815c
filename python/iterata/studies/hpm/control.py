"""The paper's control law: as printed, with its sign corrected, and with a target."""

from iterata import Basins, Map, orbit, stabilize
from iterata.studies.hpm.model import (
    MAPS,
    NEGLIGIBLE,
    START,
    STARTS,
    at,
    fates_of,
    share_at_origin,
)
from iterata.studies.report import Finding, Report

FIGURES = ("control",)
_S1, _S2 = 1, 2
_TARGET, _RATE = (2, 1), 0.5


def loops(map: Map) -> dict[str, Map]:
    # The law U is minus the terms in s1 and s2, so subtracting it doubles them and adding it
    # removes them.
    s1, s2 = map.params["s1"], map.params["s2"]
    return {
        "no control": map,
        "as printed": at(map, 2 * s1, 2 * s2),
        "sign corrected": at(map, 0, 0),
        "with a target": stabilize(map, _TARGET, method="cancel", poles=_RATE).map,
    }


def add_to(report: Report) -> None:
    closed = [loops(at(map, _S1, _S2)) for map in MAPS]
    fates = {law: [fates_of(each[law]) for each in closed] for law in closed[0]}
    for law in "as printed", "sign corrected":
        report.claim(
            f"The control law ({law}) takes every start to the origin",
            [Finding(share_at_origin(each) == 1, each.summary()) for each in fates[law]],
        )
    report.claim(
        "The control law (sign corrected) keeps both species alive",
        map(_alive, fates["sign corrected"], fates["with a target"], strict=True),
    )
    report.section(
        "Control",
        "Equation (9) makes the input U the negative of the nonlinear terms, and (10) subtracts "
        "it, which doubles them. Adding it cancels them, as (11) intends. The last law also puts "
        f"in their place a step towards the target {_TARGET}, which shrinks the distance by the "
        f"factor {_RATE}. These are the fates of {STARTS}, at s1 = {_S1}, s2 = {_S2} as in "
        "Figures 4 to 6.",
    )
    report.table(
        ["law", *report.subjects],
        ([law, *(each.summary() for each in found)] for law, found in fates.items()),
    )
    caption = f"The orbit of {START} under each law."
    with report.figure("control", caption, len(fates), len(MAPS)) as axes:
        for column, name, each in zip(axes.T, report.subjects, closed, strict=True):
            for ax, (law, loop) in zip(column, each.items(), strict=True):
                orbit(loop, x0=START, steps=20).plot(ax, kind="series")
                ax.set_title(f"{name}: {law}", fontsize="medium")


def share_alive(fates: Basins) -> float:
    """Of the starts, those that end with both populations positive at every step."""
    alive = [bool(each.points.min() > NEGLIGIBLE) for each in fates.attractors]
    return float(fates.fractions[alive].sum())


def _alive(cancelled: Basins, aimed: Basins) -> Finding:
    return Finding(
        share_alive(cancelled) == 1,
        f"Both stay positive from {share_alive(cancelled):.0%} of the starts; "
        f"with a target, from {share_alive(aimed):.0%}",
    )
