"""iterata forecast"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from iterata.cli.options import Progress, Seed, Texts, count_option
from iterata.cli.record_options import Step, Time, Where, layout, naming_options
from iterata.cli.table_options import Decimal, Header, Sheet, Table, checked_output
from iterata.extras import require
from iterata.storage.files import PICTURES, split_suffix
from iterata.storage.replacement import replacing
from iterata.storage.rows import line

if TYPE_CHECKING:
    import pandas as pd

    from iterata.forecasting import Forecaster, Outlook


def command(
    table: Table,
    model: Annotated[
        Texts,
        Option(
            metavar="NAME",
            help="ensemble (the default), rnn, lstm, gru, tcn, autoregression, persistence or all. "
            "Repeatable: all are scored, and the first forecasts.",
        ),
    ] = None,
    steps: Annotated[float | None, count_option("How far ahead. By default 10.")] = None,
    column: Annotated[
        Texts, Option(metavar="NAME", help="What to forecast; by default all numbers. Repeatable.")
    ] = None,
    inputs: Annotated[
        Texts, Option("--input", metavar="NAME", help="A column known in advance. Repeatable.")
    ] = None,
    time: Time = None,
    dt: Step = None,
    where: Where = None,
    test: Annotated[float, Option(metavar="SHARE", help="The later stretch, to score.")] = 0.2,
    lags: Annotated[int | None, Option(metavar="N", help="Past steps to read.")] = None,
    hidden: Annotated[int | None, Option(metavar="N", help="Units in a hidden layer.")] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="The most to train for.")] = None,
    seed: Seed = 0,
    device: Annotated[str, Option(metavar="NAME", help="Where to train, such as cuda.")] = "cpu",
    decimal: Decimal = None,
    sheet: Sheet = None,
    header: Header = None,
    progress: Progress = None,
    output: Annotated[
        Texts,
        Option("--output", "-o", metavar="FILE", help=".csv .png .pdf .svg .onnx. Repeatable."),
    ] = None,
    json: Annotated[bool, Option("--json", help="Print the scores and forecast as JSON.")] = False,
) -> None:
    """Forecast a series, with scores from its later stretch beside two baselines."""
    from iterata.forecasting.outlook import outlook_of
    from iterata.forecasting.presentation import as_json, missing_future
    from iterata.records.record import read_record
    from iterata.tables import read_table

    suffixes = [split_suffix(name, "write", (".csv", *PICTURES, ".onnx")) for name in output or ()]
    paths = {checked_output(str(path), suffix, table): suffix for path, suffix in suffixes}
    if ".onnx" in paths.values():
        require("torch", "-o FILE.onnx", "torch", "onnx", "onnxscript")
    settings = {"lags": lags, "hidden": hidden, "epochs": epochs, "seed": seed, "device": device}
    models = _models(model or ["ensemble"], settings)
    keywords = layout(time, dt, where)
    frame = read_table(table, decimal=decimal, sheet=sheet, header=header)
    with naming_options():
        record = read_record(frame, column, inputs or (), **keywords)
        if ".csv" in paths.values() and record.inputs and not record.reach:
            raise ValueError(f"there is no forecast to write: {missing_future(record.inputs)}")
        outlook = outlook_of(record, models, steps, test, progress)

    print(as_json(outlook) if json else outlook.summary())
    # The numbers go first, so that a picture that fails does not lose them.
    for path in sorted(paths, key=lambda path: paths[path] != ".csv"):
        _write(outlook, path, paths[path])
    if not (json or outlook.forecast.empty or ".csv" in paths.values()):
        sys.stdout.writelines(["\n", *_lines(outlook.table(), "{:.6g}")])


def _models(names: Sequence[str], settings: Mapping[str, object]) -> list[Forecaster]:
    """Each takes those of the settings that it has."""
    from iterata.forecasting.outlook import KINDS, kind_of

    spelt = [each.strip() for name in names for each in name.split(",")]
    asked = [kind_of(one) for each in spelt for one in (KINDS if each == "all" else [each])]
    given = {name: value for name, value in settings.items() if value is not None}
    return [
        kind(**{field.name: given[field.name] for field in fields(kind) if field.name in given})
        for kind in dict.fromkeys(asked)
    ]


def _write(outlook: Outlook, path: Path, suffix: str) -> None:
    if suffix == ".onnx":
        from iterata.export import export_onnx

        export_onnx(outlook.model, path, outlook.model.windows()[-64:])
        return
    with replacing(path) as draft:
        if suffix == ".csv":
            draft.write_bytes("".join(_lines(outlook.table(), "{!r}")).encode())
        else:
            from iterata.forecasting.presentation import picture

            picture(outlook).savefig(draft, format=suffix[1:], dpi="figure")


def _lines(table: pd.DataFrame, form: str) -> Iterator[str]:
    yield line(list(table.columns))
    times = table.iloc[:, 0].astype(str)
    for time, row in zip(times, table.iloc[:, 1:].to_numpy().tolist(), strict=True):
        yield ",".join([time, *(form.format(x) if x == x else "" for x in row)]) + "\n"
