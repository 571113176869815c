"""The two-parameter chart of the 2-D normal form, reconstructed: the paper's section 6."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.colors import ListedColormap
from numpy.lib.stride_tricks import sliding_window_view

from iterata import Regime, maps, samples
from iterata.plot.figures import legend, swatch
from iterata.plot.palette import LINES, REGIMES
from iterata.studies.piecewise.contest import NEAREST, SEED, SPLITS, TITLES, Contest, Effort
from iterata.studies.report import Finding, Report
from iterata.studies.trials import spread

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Flags, Integers
    from iterata.samples import Samples
    from iterata.studies.piecewise.contest import Split

FIGURES = ("charts",)
_RANGES = {"tL": (-1, 3), "tR": (-0.2, 1)}
_TEST, _BATCH = 0.2, 128
_COLOURS = {"regular": LINES[5], "chaotic": LINES[4], "no label": REGIMES[Regime.ESCAPED]}


def cells(side: int) -> Samples:
    """At the centres of side x side cells. Like the paper, this counts hyperchaos as chaos."""
    over = {name: np.linspace(*ends, 2 * side + 1)[1::2] for name, ends in _RANGES.items()}
    return samples.regimes(maps.nf2, over=over).merge("hyperchaotic", into="chaotic")


def interior(chart: Samples) -> Flags:
    """For each cell of the flattened grid, whether it has eight neighbours with its own label."""
    labels = chart.on_grid()
    around = sliding_window_view(np.pad(labels, 1, constant_values=np.nan), (3, 3))
    return np.asarray((around == labels[..., None, None]).all(axis=(2, 3)).ravel())


def add_to(report: Report, effort: Effort) -> None:
    side = effort.points // 10
    chart = cells(side)
    models = effort.networks("lstm", "rnn", batch_size=_BATCH)
    contest = Contest.hold(chart, {}, models, _TEST, effort.network_splits)
    escaped = chart.left_out.get("escaped", 0)
    report.claim(
        "Each cell of the 2-D chart is regular or chaotic",
        [Finding(not escaped, f"In {escaped / side**2:.1%} the orbit escapes")],
    )
    report.claim("The LSTM reconstructs the chart better than the RNN", [contest.leads("lstm")])
    report.section(
        "A two-parameter chart",
        f"The 2-D normal form has dL = 2, dR = −0.2 and μ = −1, on {side} x {side} cells from "
        "the start (0, 0). The inputs are tL and tR alone, as a sequence of their sines and "
        "cosines at doubling frequencies. A fifth of the labelled cells is held out, and batches "
        f"have {_BATCH} rows. We have no figures from the paper to compare. {contest.remark()}",
    )
    report.table(*contest.table())
    inside = interior(chart)
    report.table(
        ["accuracy where the eight neighbours share the label", *SPLITS],
        (
            [TITLES[name], *(_accuracy_within(inside, contest, name, by) for by in SPLITS)]
            for name in [*contest.models, NEAREST]
        ),
    )
    caption = "The computed chart, and those that the networks give after the first splits."
    with report.figure("charts", caption, 2, 3) as axes:
        for (left, *others), by in zip(axes, SPLITS, strict=True):
            seen, title = chart, "computed"
            if by == "blocks":
                seen, title = chart.split(_TEST, by, seed=SEED)[0], "without the test blocks"
            _draw(left, seen, seen.labels, title)
            legend(
                left, [(swatch(colour), words) for words, colour in _COLOURS.items()], below=True
            )
            for ax, name in zip(others, contest.models, strict=True):
                _draw(ax, chart, contest.first(name, by).everywhere, f"{TITLES[name]}, {by}")


def _accuracy_within(inside: Flags, contest: Contest, model: str, by: Split) -> str:
    hits = [
        (score.predicted == score.samples.labels)[inside[score.samples.index]]
        for score in contest.scores(model, by)
    ]
    return spread([each.mean() for each in hits])


def _draw(ax: Axes, shown: Samples, labels: Integers, title: str) -> None:
    regular, chaotic, missing = _COLOURS.values()
    colours = ListedColormap([regular, chaotic]).with_extremes(bad=missing)
    ax.pcolormesh(*shown.grid.axes.values(), shown.on_grid(labels).T, cmap=colours, vmin=0, vmax=1)
    ax.set(xlabel="tL", ylabel="tR", title=title)
