"""The function `fit`."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from iterata import _core
from iterata.arguments import by_name, choice, flag, interval, seed_of, whole
from iterata.dynamics.grid import Grid
from iterata.execution import executing
from iterata.fitting.intervals import central, checked_level, least_samples
from iterata.fitting.regimes import survey
from iterata.fitting.result import LOSSES, NOISES, Fit
from iterata.fitting.series import Reader, Series
from iterata.map import Map, core_of

if TYPE_CHECKING:
    from iterata.execution import Backend, Progress


class FitWarning(UserWarning):
    """One of a fit's `notes`."""


def fit(
    map: Map,
    data: object,
    free: Mapping[str, tuple[float, float]],
    *,
    loss: Literal["auto", "one_step", "shooting", "kalman"] = "auto",
    noise: Literal["auto", "additive", "log", "sqrt", "poisson"] = "auto",
    keep_outliers: bool = False,
    columns: Mapping[str, Hashable] | None = None,
    time: Hashable | None = None,
    replicate: Hashable | None = None,
    dt: float | None = None,
    segment: int | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    max_evals: int | None = None,
    seed: int | None = 0,
    threads: int | None = None,
    progress: Progress = None,
    backend: Backend = "auto",
) -> Fit:
    """Estimates the parameters in `free`, each within its (lowest, highest), from measured series.

    data: (T, d), (T,) for the first variable alone, a DataFrame, a file, or a list of these for
        several replicates. NaN is a gap, and a variable with no column is unobserved. `free` may
        bound the start of such a variable.
    loss: where the noise is. "one_step": in the process. "shooting": in the observations, with
        segments of `segment` rows. "kalman": in both. "auto" chooses by likelihood.
    noise: the scale on which it is additive. "auto" takes the likeliest of "additive", "log"
        for positive values, and "sqrt" and "poisson" for counts.
    keep_outliers: otherwise values that are likelier to be blunders than noise, such as -999 or
        a slipped decimal point, are fitted as gaps, and named in the notes.
    columns: the column of each variable, if names or order do not tell. A parameter named here
        takes its values from that column, as a treatment or the weather would.
    time, replicate: the columns with each row's time, and the name of its series. Times that are
        left out are gaps. A step takes `dt`, by default the least spacing. `time=False` stops a
        heading such as "year" from being taken for the times.
    bootstrap: the refits behind the intervals of `level`; by default 399, or 39 for a callback.
    max_evals: for each global search; by default 500 for each unknown.
    seed: the same one gives the same result, whatever the threads. None draws one.
    """
    core = core_of(map)
    bounds = {k: list(interval(f"free[{k!r}]", v)) for k, v in by_name("free", free).items()}
    level = checked_level(level)
    refits = _refits(map, bootstrap, level)
    seed, keep_outliers = seed_of(seed), flag("keep_outliers", keep_outliers)
    options = (
        choice("loss", loss, LOSSES),
        choice("noise", noise, NOISES),
        keep_outliers,
        0 if segment is None else whole("segment", segment, 2),
        refits,
        0 if max_evals is None else whole("max_evals", max_evals, 1),
    )
    reader = Reader(map, columns, time, replicate, dt)
    replicates, dt = reader.read(data)
    values = [series.values for series in replicates]
    ranges = [(name, low, high) for name, (low, high) in bounds.items()]
    with executing("fit", threads, progress, backend) as execution:
        found = _core.fit(core, values, ranges, reader.drivers, *options, seed, execution)

    fitted = _with_values(map, found["map"])
    names, samples = found["ensemble"]["parameters"], found["ensemble"]["samples"][:refits]
    quiet = None if progress is None else False
    regimes, periods, exponents = survey(
        fitted, names, samples, found["states"], threads=threads, backend=backend, progress=quiet
    )
    limits = central(samples, level).T
    doubts = np.array(found["doubts"], np.uint8)
    limits[doubts > 0] = np.array([bounds[name] for name in names])[doubts > 0]
    settings = {
        "free": bounds,
        "loss": LOSSES[found["loss"]],
        "noise": NOISES[found["ensemble"]["noise"]],
        "keep_outliers": keep_outliers,
        "segment": found["segment"] or None,
        "columns": replicates[0].columns,
        "dt": dt,
        "bootstrap": refits,
        "level": level,
        "max_evals": options[-1] or None,
        "seed": seed,
    }
    result = Fit(
        map=fitted,
        grid=Grid({}),
        settings=settings,
        estimates=np.array([fitted.params[name] for name in names]),
        limits=limits,
        doubts=doubts,
        regimes=regimes,
        periods=periods,
        exponents=exponents,
        **_stacked(replicates, map.dimension),
        **_arrays(found),
    )
    for note in result.notes:
        warnings.warn(note, FitWarning, stacklevel=2)
    return result


def _refits(map: Map, bootstrap: int | None, level: float) -> int:
    least = least_samples(level)
    if bootstrap is None:
        return max(399 if map.equations else 39, least)
    count = whole("bootstrap", bootstrap)
    if 0 < count < least:
        raise ValueError(
            f"bootstrap must be at least {least} for {100 * level:g}% intervals, or 0 for none, "
            f"not {count}"
        )
    return count


def _with_values(map: Map, core: _core.Map) -> Map:
    d = map.dimension
    params = dict(zip(core.parameters, core.inputs[d:], strict=True))
    return map.with_params(params).with_x0(core.inputs[:d])


def _stacked(replicates: list[Series], dimension: int) -> dict[str, Any]:
    lengths = [len(series.times) for series in replicates]
    return {
        "replicate": np.repeat(np.arange(1, len(lengths) + 1), lengths),
        "table_row": np.concatenate([series.rows for series in replicates]),
        "time": np.concatenate([series.times for series in replicates]),
        "data": np.concatenate([series.values[:, :dimension] for series in replicates]),
    }


def _arrays(found: dict[str, Any]) -> dict[str, Any]:
    """The fields that come from the core as they are."""
    own = ("states", "predicted", "likelihood", "unknowns", "observations")
    sampled = ("samples", "ends", "process_sd", "observation_sd", "floor")
    arrays = {name: np.asarray(found[name]) for name in own}
    arrays["outliers"] = np.zeros(arrays["states"].shape, np.bool_)
    for cell in found["outliers"]:
        arrays["outliers"][cell] = True
    return arrays | {name: found["ensemble"][name] for name in sampled}
