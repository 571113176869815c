"""Regular, chaotic and hyperchaotic orbits of the 3-D normal form: the paper's section 5."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from iterata import bifurcation, lyapunov, maps, orbit, samples
from iterata.plot.figures import legend, swatch
from iterata.plot.palette import INK, LINES
from iterata.studies.piecewise.contest import SPLITS, TITLES, Contest, Effort
from iterata.studies.piecewise.training import add_curves, add_details

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.studies.piecewise.contest import Split
    from iterata.studies.report import Report

FIGURES = ("nf3-labels", "nf3-portraits", "nf3-curves")
_ACCURACY = {"feed_forward": 0.8899, "lstm": 0.935, "rnn": 0.8899}
_DETAILS = {
    "feed_forward": (0.2235, 0.2406, 0.2406, 0.9187, 0.8899),
    "lstm": (0.2067, 0.2048, 0.2048, 0.92, 0.935),
    "rnn": (0.2305, 0.2327, 0.2327, 0.9137, 0.8899),
}
_LENGTH, _ALIGN, _TEST = 16, 2000, 0.2
_EXAMPLES = (-0.941, -0.95, -1.01)
_COLOURS = np.array([LINES[5], LINES[4], LINES[1]])


def add_to(report: Report, effort: Effort) -> None:
    over = {"dr": np.linspace(-1.05, -0.85, effort.points)}

    def held(align: int, *models: str) -> Contest:
        windows = samples.windows(maps.nf3, over=over, length=_LENGTH, align=align)
        options = effort.networks(*models)
        return Contest.hold(windows, _ACCURACY, options, _TEST, effort.network_splits)

    contest, unaligned = held(_ALIGN, *_ACCURACY), held(0, "feed_forward")
    report.claim("Regimes of the 3-D map can be learned to 0.935", [contest.reaches(0.935)])
    report.claim("Regimes of the 3-D map: the LSTM is best", [contest.leads("lstm")])
    report.section(
        "Hyperchaos in the 3-D normal form",
        f"The paper does not name its inputs. Ours are {_LENGTH} successive states, from where "
        f"x is greatest in the {_ALIGN:,} steps after a transient of 10,000. Without that wait, "
        f"the feed-forward network has {unaligned.accuracy('feed_forward'):.3f} on the random "
        f"splits. A fifth is held out. {contest.remark()}",
    )
    report.table(*contest.table())
    add_details(report, contest, _DETAILS)
    caption = (
        "The bifurcation diagram and the Lyapunov spectrum; beneath, the computed labels and those "
        "predicted for the test points of the first splits."
    )
    with report.figure("nf3-labels", caption, 2, 2) as axes:
        bifurcation(maps.nf3, over, transient=10_000).plot(axes[0, 0])
        lyapunov(maps.nf3, over=over, transient=10_000).plot(axes[0, 1])
        for ax, by in zip(axes[1], SPLITS, strict=True):
            _draw_labels(ax, contest, by)
    _add_portraits(report, contest)
    add_curves(report, "nf3-curves", contest)


def _draw_labels(ax: Axes, contest: Contest, by: Split) -> None:
    rows = {"computed": (contest.samples, contest.samples.labels)}
    for name in contest.models:
        score = contest.first(name, by).score
        rows[TITLES[name]] = score.samples, score.predicted
    for k, (shown, labels) in enumerate(rows.values()):
        ax.vlines(shown.points["dr"], k - 0.4, k + 0.4, colors=[*_COLOURS[labels]], linewidth=0.8)
    ax.set_yticks(range(len(rows)), rows)
    ax.set(xlabel="dr", title=by, ylim=(len(rows) - 0.5, -0.5))
    ax.locator_params(axis="x", nbins=5)
    names = contest.samples.names.items()
    legend(ax, [(swatch(_COLOURS[label]), words) for label, words in names], below=True)


def _add_portraits(report: Report, contest: Contest) -> None:
    examples = samples.windows(maps.nf3, over={"dr": _EXAMPLES}, length=_LENGTH, align=_ALIGN)
    verdicts = {m: contest.first(m).model.predict(examples.inputs) for m in contest.models}
    caption = "An attractor of each kind, in x and y, and what each network calls its window."
    with report.figure("nf3-portraits", caption, 1, len(examples)) as axes:
        for k, (ax, dr) in enumerate(zip(axes.flat, examples.points["dr"], strict=True)):
            states = orbit(maps.nf3.with_params(dr=dr), transient=10_000, steps=20_000).states
            ax.plot(*states.T[:2], ".", color=INK, ms=0.6 if examples.labels[k] else 4, mew=0)
            calls = [f"{TITLES[m]}: {examples.names[said[k]]}" for m, said in verdicts.items()]
            ax.set(
                title=f"dr = {dr}: {examples.names[examples.labels[k]]}", xlabel="\n".join(calls)
            )
