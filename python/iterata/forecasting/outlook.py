"""Scores forecasters on a later stretch of a series, and forecasts beyond its end."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from iterata.arguments import number, show, whole
from iterata.forecasting.base import MOST_STEPS, Forecaster
from iterata.forecasting.linear import Autoregression, Persistence
from iterata.forecasting.networks import GRU, LSTM, RNN, TCN, Ensemble
from iterata.phrases import counted, listed
from iterata.records.record import Record, read_record
from iterata.storage.layout import claim

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Floats, Integers
    from iterata.execution import Progress

type Models = str | Forecaster | Sequence[str | Forecaster]

KINDS: dict[str, type[Forecaster]] = {
    kind.name: kind for kind in (Ensemble, RNN, LSTM, GRU, TCN, Autoregression, Persistence)
}
_STEPS = 10
_MOST_FORECASTS = 200_000
"""Starts × steps. Beyond it, the starts are thinned."""


@dataclass(frozen=True, eq=False, repr=False)
class Outlook:
    model: Forecaster
    """The first that was asked for, fitted again to the whole series."""
    forecast: pd.DataFrame
    """The steps after the end, indexed by time. Empty if the inputs are not known there."""
    scores: pd.DataFrame
    """RMSE and MAE on the later stretch, indexed by column, model and steps ahead."""
    observed: pd.DataFrame
    """The series, a row for each step."""
    split: int
    """The number of steps in the earlier stretch."""
    one_step: pd.DataFrame
    """The first model's forecasts of the later stretch, each from the steps before it."""
    inputs: tuple[str, ...]

    def errors(self, column: str) -> pd.DataFrame:
        """RMSE, with a row for each number of steps ahead and a column for each model."""
        return self.scores.xs(column)["RMSE"].unstack("model", sort=False)

    def table(self) -> pd.DataFrame:
        """The forecast, with beside each column its RMSE that many steps ahead, where known."""
        taken: set[str] = set()
        table = self.forecast.reset_index(allow_duplicates=True)
        table.columns = [claim(name, taken) for name in table.columns]
        for column in self.forecast:
            errors = self.errors(column)[self.model.name].reindex(range(1, len(table) + 1))
            table[claim(f"{column}_rmse", taken)] = errors.to_numpy()
        return table

    def summary(self) -> str:
        from iterata.forecasting.presentation import summary

        return summary(self)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Each column's forecast and errors on a new figure, or the first's forecast on `ax`."""
        from iterata.forecasting.presentation import draw

        return draw(self, ax)

    __repr__ = summary


def forecast(
    data: Any,
    model: Models = "ensemble",
    *,
    steps: int | None = None,
    columns: str | Sequence[str] | None = None,
    inputs: str | Sequence[str] = (),
    time: str | Literal[False] | None = None,
    dt: float | None = None,
    where: Mapping[str, object] | None = None,
    test: float = 0.2,
    progress: Progress = None,
) -> Outlook:
    """Scores models beside the two baselines, and forecasts with the first.

    data: an array, a DataFrame or the path of a table, with a row for each step.
    model: a name in `KINDS` or a forecaster, which is left unchanged; or several.
    steps: how far to forecast and score. By default 10, or as far as the inputs are known.
    columns: those to forecast together; by default all that hold numbers and are not times.
    inputs: columns that are known in advance. Give their future in rows where `columns` are empty.
    time, dt: as for `iterata.fit`.
    where: {column: value} picks the rows of one series from a table of several.
    test: the share of the steps, at the end, that are scored. Nothing is learned from them first.
    """
    record = read_record(data, columns, inputs, time, dt, where)
    return outlook_of(record, model, steps, test, progress)


def outlook_of(
    record: Record, model: Models, steps: float | None, test: float, progress: Progress
) -> Outlook:
    models = _models(model)
    for name, codes in record.codes.items():
        for code in codes:
            warnings.warn(
                f"{code:g} in column {name!r} is unlike the rest, and is taken to mark a gap",
                stacklevel=3,
            )
    values, known, end = record.values, record.known, len(record.values)
    horizon, steps = _steps(record, steps)
    split = _split(record, test)
    starts = _starts(values, split, horizon)
    horizon = min(horizon, max(1, (end - int(starts[0])) // 2))

    def inputs_at(rows: slice) -> Floats | None:
        return known[rows] if record.inputs else None

    def fitted(each: Forecaster, stop: int) -> Forecaster:
        return replace(each).fit(values[:stop], inputs_at(slice(stop)), progress=progress)

    # The baselines go first, since they find a series too short without any training.
    trials = {
        name: fitted(each, split).backtest(
            values, inputs_at(slice(end)), starts=starts, steps=horizon
        )
        for name, each in reversed(models.items())
    }
    name, first = next(iter(models.items()))
    final = fitted(first, end)
    future = final.predict(steps, inputs_at(slice(end, end + steps))) if steps else values[:0]
    times, names = record.clock.at(end + steps), list(record.columns)
    return Outlook(
        final,
        pd.DataFrame(future, times[end:], names),
        _scores(record, starts, {name: trials[name] for name in models}),
        pd.DataFrame(values, times[:end], names),
        split,
        pd.DataFrame(trials[name][:, 0], times[starts], names),
        record.inputs,
    )


def kind_of(name: object) -> type[Forecaster]:
    if not isinstance(name, str) or name.lower() not in KINDS:
        raise ValueError(f"model must be one of {', '.join(KINDS)}, not {show(name)}")
    return KINDS[name.lower()]


def _models(model: Models) -> dict[str, Forecaster]:
    """By name, with a number after a name that recurs."""
    asked = list(model) if isinstance(model, list | tuple) else [model]
    models = [each if isinstance(each, Forecaster) else kind_of(each)() for each in asked]
    present = {each.name for each in models}
    models += [kind() for kind in (Autoregression, Persistence) if kind.name not in present]
    taken: set[str] = set()
    return {claim(each.name, taken): each for each in models}


def _steps(record: Record, steps: float | None) -> tuple[int, int]:
    """How far to score, and how far to forecast."""
    wanted = _STEPS if steps is None else whole("steps", steps, 1, MOST_STEPS)
    if not record.inputs:
        return wanted, wanted
    reach = min(record.reach, MOST_STEPS)
    if steps is None:
        return reach or wanted, reach
    if 0 < reach < wanted:
        raise ValueError(
            f"steps must be at most {reach}, not {wanted}, since {listed(record.inputs)} is known "
            f"for only {counted(reach, 'step')} after the end"
        )
    return wanted, min(wanted, reach)


def _split(record: Record, test: float) -> int:
    test = number("test", test, "a share between 0 and 1", lambda share: 0 < share < 1)
    end = len(record.values)
    split = end - max(1, round(test * end))
    table = np.hstack([record.values[:split], record.known[:split]])
    for name, cells in zip((*record.columns, *record.inputs), table.T, strict=True):
        if np.isfinite(cells).sum() < 2:
            raise ValueError(
                f"column {name!r} has too few values in the first {split} of the {end} steps"
            )
    return split


def _starts(values: Floats, split: int, horizon: int) -> Integers:
    """The steps of the later stretch that have a value. Forecasts begin at each."""
    starts = split + np.flatnonzero(~np.isnan(values[split:]).all(axis=1))
    most = max(20, _MOST_FORECASTS // min(horizon, len(starts)))
    if len(starts) <= most:
        return starts
    # At random, since an even stride could keep to one phase of a cycle.
    return np.sort(np.random.default_rng(0).choice(starts, most, replace=False))


def _scores(record: Record, starts: Integers, trials: Mapping[str, Floats]) -> pd.DataFrame:
    frames = {}
    for j, column in enumerate(record.columns):
        for name, ahead in trials.items():
            offsets = np.arange(ahead.shape[1])
            truth = np.append(record.values[:, j], offsets * np.nan)[starts[:, None] + offsets]
            # A forecast that failed counts as infinitely wrong, not as missing.
            misses = np.nan_to_num(abs(ahead[..., j] - truth), nan=np.inf, posinf=np.inf)
            misses[np.isnan(truth)] = np.nan
            with warnings.catch_warnings(action="ignore"):  # about steps that have no value
                frames[column, name] = pd.DataFrame(
                    {
                        "RMSE": np.sqrt(np.nanmean(misses**2, axis=0)),
                        "MAE": np.nanmean(misses, axis=0),
                        "forecasts": np.isfinite(truth).sum(axis=0),
                    },
                    offsets + 1,
                )
    return pd.concat(frames, names=["column", "model", "ahead"])
