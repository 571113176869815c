"""iterata fit"""

import warnings
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from iterata.arguments import whole
from iterata.cli import values
from iterata.cli.messages import note
from iterata.cli.options import Json, MapSource, Progress, Seed, Texts, Threads, count_option
from iterata.cli.output import Output, refuse_overwriting
from iterata.cli.source import find_map
from iterata.cli.table_options import Decimal, Header, Sheet
from iterata.fitting import Fit, FitWarning, fit
from iterata.phrases import aligned
from iterata.storage.files import PICTURES


def _column_option(help: str) -> Any:
    return Option(metavar="COLUMN", help=help)


def command(
    map: MapSource,
    data: Annotated[str, Argument(metavar="DATA", help="A table: delimited text or .xlsx.")],
    free: Annotated[
        list[str], Option(metavar="NAME=LO:HI", help="A parameter to estimate. Repeatable.")
    ],
    params: Annotated[
        Texts, Option("--set", metavar="NAME=VALUE", help="The other parameters' values.")
    ] = None,
    column: Annotated[
        Texts,
        Option(metavar="NAME=COLUMN", help="The column of a variable or a parameter. Repeatable."),
    ] = None,
    time: Annotated[
        str | None, _column_option("Each row's time; none, to go by the order.")
    ] = None,
    replicate: Annotated[str | None, _column_option("The name of each row's series.")] = None,
    dt: Annotated[
        float | None, Option(metavar="TIME", help="One step; by default the least spacing.")
    ] = None,
    loss: Annotated[
        str, Option(metavar="NAME", help="auto, one_step, shooting or kalman.")
    ] = "auto",
    noise: Annotated[
        str, Option(metavar="NAME", help="auto, additive, log, sqrt or poisson.")
    ] = "auto",
    keep_outliers: Annotated[
        bool, Option("--keep-outliers", help="Fit even values that look like blunders.")
    ] = False,
    segment: Annotated[float | None, count_option("Rows in a segment of shooting.")] = None,
    bootstrap: Annotated[
        float | None, count_option("Refits for the intervals: by default 399; 0 for none.")
    ] = None,
    level: Annotated[float, Option(metavar="SHARE", help="Of the intervals.")] = 0.95,
    forecast: Annotated[float | None, count_option("Steps to forecast.")] = None,
    max_evals: Annotated[float | None, count_option("For each global search.")] = None,
    seed: Seed = 0,
    threads: Threads = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    header: Header = None,
    progress: Progress = None,
    output: Annotated[
        Texts,
        Option("--output", "-o", metavar="FILE", help=".png .pdf .svg .nc .json .csv. Repeatable."),
    ] = None,
    json: Json = False,
) -> None:
    """Estimate a map's parameters, regime and largest exponent from a measured series."""
    from iterata.tables import read_table

    fixed = values.assignments("--set", params or ())
    bounds = values.ranges("--free", free)
    if both := fixed.keys() & bounds.keys():
        raise ValueError(f"--set and --free both name {min(both)!r}; keep one")
    steps = None if forecast is None else whole("--forecast", forecast)
    paths = [Path(path) for path in output or ()]
    for path in paths:
        refuse_overwriting("-o", path, data)
    drawn = any(path.suffix.lower() in PICTURES for path in paths)
    destination = Output(paths, json, {"forecast": steps} if drawn else {}, Fit)
    keywords: dict[str, Any] = {
        "columns": values.named("--column", column or (), "VARIABLE=COLUMN"),
        "time": False if time == "none" else time,
        "replicate": replicate,
        "dt": dt,
        "loss": loss,
        "noise": noise,
        "keep_outliers": keep_outliers,
        "segment": segment,
        "bootstrap": bootstrap,
        "level": level,
        "max_evals": max_evals,
        "seed": seed,
        "threads": threads,
        "progress": progress,
    }
    model = find_map(map).with_params(fixed)
    table = read_table(
        data, decimal=decimal, sheet=sheet, header=header, codes=[replicate] if replicate else []
    )
    with warnings.catch_warnings(action="ignore", category=FitWarning):
        result = fit(model, table, bounds, **keywords)

    destination.deliver(result, print)
    if json or paths:
        for words in result.notes:
            note(f"Warning: {words}")
    if steps and not json:
        _show_forecast(result, steps)


def _show_forecast(result: Fit, steps: int) -> None:
    future = result.forecast(steps)
    band = f"{100 * future.level:g}% band"
    rows = [["time", *(title for name in result.map.variables for title in (name, band))]]
    for time, *summaries in zip(
        future.times, future.median, future.lower, future.upper, strict=True
    ):
        rows.append([f"{time:g}"])
        for median, low, high in zip(*summaries, strict=True):
            rows[-1] += [f"{median:.4g}", f"{low:.4g} to {high:.4g}"]
    print("", *aligned(rows), sep="\n")
