"""A fit in words."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from iterata.phrases import aligned

if TYPE_CHECKING:
    from iterata.fitting.result import Fit

_MOST_NAMED = 10
# By the values of the core's Doubt.
_REASONS = {
    1: "it has no effect on the predictions that other unknowns cannot undo; fix it or one of them",
    2: "its interval would be wider than its bounds",
    3: "errors of observation explain the scatter as well as process noise does, and would leave "
    "it open; if you know which it is, choose the loss",
}


def r_squared(fit: Fit) -> dict[str, float]:
    shares = {}
    for name in fit.observed:
        i = fit.map.variables.index(name)
        both = ~np.isnan(fit.data[:, i] + fit.predicted[:, i]) & ~fit.outliers[:, i]
        seen, predicted = fit.data[both, i], fit.predicted[both, i]
        # An angle has no variance to speak of.
        variance = math.nan if name in fit.map.angles else float(seen.var())
        with np.errstate(over="ignore"):
            error = float(np.mean((seen - predicted) ** 2))
        shares[name] = 1 - error / variance if variance > 0 else math.nan
    return shares


def notes(fit: Fit) -> list[str]:
    doubts = zip(fit.names, fit.doubts.tolist(), strict=True)
    found = [f"the data do not determine {name}: {_REASONS[why]}" for name, why in doubts if why]
    for name in fit.on_bound:
        if name not in fit.undetermined:
            value = fit.params[name]
            side = "lower" if value == fit.settings["free"][name][0] else "upper"
            found.append(
                f"{name} is on its {side} bound, {value:g}, so the best value may lie beyond it "
                "and its interval is not to be trusted"
            )
    if fit.outliers.any():
        found.append(_outlier_note(fit))
    counts = fit.data[~np.isnan(fit.data)]
    if fit.noise == "sqrt" and fit.loss != "one_step" and np.mean(counts < 5) > 0.1:
        found.append(
            "many counts are below 5, where the noise of counting is far from Gaussian, "
            "so the estimates may be biased by more than their intervals show; "
            "try the noise poisson"
        )
    if all(share < 0 for share in fit.r_squared.values()):
        found.append("the fitted map predicts the data no better than their mean does")
    return found


def _outlier_note(fit: Fit) -> str:
    rows, variables = np.nonzero(fit.outliers)
    named = [
        f"{fit.map.variables[i]} = {fit.data[row, i]:g} in row {fit.table_row[row]}"
        + f" (replicate {fit.replicate[row]})" * bool(fit.replicate[-1] > 1)
        for row, i in zip(rows[:_MOST_NAMED], variables, strict=False)
    ]
    more = f" and {len(rows) - _MOST_NAMED} more" * (len(rows) > _MOST_NAMED)
    return (
        f"left out as too far from the fit to be its noise: {', '.join(named)}{more}; "
        "correct what is mistaken or, if all are right, set keep_outliers (--keep-outliers)"
    )


def _remark(fit: Fit, name: str) -> str:
    return "undetermined" if name in fit.undetermined else "on its bound" * (name in fit.on_bound)


def line(fit: Fit) -> str:
    estimates = [
        f"{name} = {value:.6g}" + (f" ({remark})" if (remark := _remark(fit, name)) else "")
        for name, value in fit.params.items()
    ]
    return f"{', '.join(estimates)}; {fit.regime.name.lower()}; AIC {fit.aic:.1f}"


def page(fit: Fit) -> str:
    replicates = f" in {fit.replicate[-1]} replicates" if fit.replicate[-1] > 1 else ""
    segments = f" in segments of {fit.settings['segment']}" if fit.loss == "shooting" else ""
    lines = [
        f"{fit.map.name or 'The map'} fitted to {fit.observations} values{replicates}: "
        f"loss {fit.loss}{segments}, {fit.noise} noise",
        "",
        *aligned(_parameter_rows(fit)),
        "",
        *aligned(_variable_rows(fit)),
        "",
        f"AIC {fit.aic:.2f}: log-likelihood {fit.log_likelihood:.2f}, {fit.unknowns} unknowns",
        f"Regime: {fit.dynamics()}",
        *(f"Note: {note}" for note in fit.notes),
    ]
    return "\n".join(lines)


def _parameter_rows(fit: Fit) -> list[list[str]]:
    rows = [["parameter", "estimate", f"{100 * fit.settings['level']:g}% interval", ""]]
    for name, (low, high) in fit.intervals.items():
        interval = "none" if math.isnan(low) else f"{low:.6g} to {high:.6g}"
        rows.append([name, f"{fit.params[name]:.6g}", interval, _remark(fit, name)])
    return rows


def _variable_rows(fit: Fit) -> list[list[str]]:
    rows = [["variable", "column", "start", "process sd", "observation sd", "R^2"]]
    shares = fit.r_squared
    for i, name in enumerate(fit.map.variables):
        seen = ["", "", ""]
        if name in shares:
            seen = [
                f"{fit.process_sd[i]:.3g}",
                f"{fit.observation_sd[i]:.3g}",
                f"{shares[name]:.3f}",
            ]
        column = fit.settings["columns"][name] if name in shares else "unobserved"
        rows.append([name, column, f"{fit.states[0, i]:.6g}", *seen])
    return rows
