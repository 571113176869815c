"""iterata train"""

import json as jsonlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from iterata.arguments import whole
from iterata.cli import values
from iterata.cli.messages import in_options, note
from iterata.cli.options import Progress, Seed, Texts, count_option
from iterata.cli.table_options import Decimal, Header, Sheet, Table, checked_output
from iterata.extras import require
from iterata.progress import reporting


def _columns_option(help: str) -> Any:
    return Option(metavar="COLUMNS", help=f"{help} Repeatable, or with commas.")


def command(
    table: Table,
    target: Annotated[str, Option(metavar="COLUMN", help="The column to predict.")],
    model: Annotated[str, Option(metavar="NAME", help="sugeno, hbmo or ehbmo.")] = "sugeno",
    task: Annotated[
        str, Option(metavar="NAME", help="auto, classification or regression.")
    ] = "auto",
    inputs: Annotated[Texts, _columns_option("Use only these.")] = None,
    ignore: Annotated[Texts, _columns_option("Leave these out.")] = None,
    categorical: Annotated[Texts, _columns_option("Their numbers are codes.")] = None,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Rows that agree in it stay in one fold.")
    ] = None,
    folds: Annotated[float, count_option("Of the cross-validation.")] = 5,
    membership: Annotated[
        str | None, Option(metavar="SHAPE", help="sugeno: such as gaussian or triangular.")
    ] = None,
    order: Annotated[
        int | None, Option(metavar="N", help="sugeno: 0 for constant rules, 1 for linear.")
    ] = None,
    tuning: Annotated[
        str | None, Option(metavar="NAME", help="sugeno: premises, all or none.")
    ] = None,
    hidden: Annotated[
        str | None, Option(metavar="SIZES", help="Networks: units in each layer, such as 16,8.")
    ] = None,
    activation: Annotated[
        str | None, Option(metavar="NAME", help="Networks: such as tanh or relu.")
    ] = None,
    settings: Annotated[
        Texts, Option("--set", metavar="NAME=VALUE", help="Any keyword of the estimator.")
    ] = None,
    seed: Seed = 0,
    decimal: Decimal = None,
    sheet: Sheet = None,
    header: Header = None,
    progress: Progress = None,
    output: Annotated[
        str | None,
        Option(
            "--output", "-o", metavar="FILE", help=".json or .onnx; by default TABLE-MODEL.json."
        ),
    ] = None,
    json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Cross-validate a fuzzy system or a network on a table, and save it."""
    from iterata.export import export_onnx
    from iterata.tables.reader import read_with_cells, with_codes
    from iterata.training import save_model, train
    from iterata.training.columns import match

    named = {
        "membership": membership,
        "order": order,
        "tuning": tuning,
        "activation": activation,
        "hidden_layer_sizes": None if hidden is None else _sizes(hidden),
    }
    options = _options(named, settings or ())
    path = checked_output(output or f"{Path(table).stem}-{model}.json", ".json or .onnx", table)
    if as_onnx := path.suffix.lower() == ".onnx":
        require("onnx", "writing an ONNX file", "onnx")
    frame, written = read_with_cells(table, decimal, sheet, header)
    coded = _names(categorical, frame.columns)
    codes = {match(name, list(frame.columns)) for name in (*coded, target, group) if name}
    frame = with_codes(frame, written, codes & frame.attrs["twins"].keys())
    with reporting("training", progress) as report, _blaming_set(options.keys() - named.keys()):
        training = train(
            frame,
            target,
            model,
            options=options,
            task=task,
            inputs=_names(inputs, frame.columns),
            ignore=_names(ignore, frame.columns),
            categorical=coded,
            group=group,
            folds=folds,
            seed=seed,
            progress=report,
        )

    if as_onnx:
        export_onnx(training.model, path, frame)
    else:
        save_model(training.model, path)
    print(jsonlib.dumps(training.to_dict(), indent=2) if json else training)
    for words in training.notes:
        note(f"Warning: {in_options(words)}")
    note(f"Saved the model as {path}")


@contextmanager
def _blaming_set(keywords: Iterable[str]) -> Iterator[None]:
    """Other commands have options such as --method, for which these would be taken."""
    try:
        yield
    except ValueError as error:
        given = str(error).startswith(tuple(f"{keyword} must " for keyword in keywords))
        raise ValueError(f"{'--set ' * given}{error}") from None


def _names(texts: Texts, columns: Collection[str]) -> list[str]:
    """Split at commas, unless the comma is part of a column's name."""
    pieces = ([text] if text in columns else values.names(text) or [] for text in texts or ())
    return [name for piece in pieces for name in piece]


def _sizes(text: str) -> tuple[int, ...]:
    return tuple(whole("--hidden", values.number("--hidden", size), 1) for size in text.split(","))


def _options(named: dict[str, Any], settings: Iterable[str]) -> dict[str, object]:
    given = {name: value for name, value in named.items() if value is not None}
    for name, text in values.named("--set", settings, "NAME=VALUE").items():
        if name in given:
            raise ValueError(f"--set names {name!r}, which another option gives too; keep one")
        given[name] = _value(text)
    return given


def _value(text: str) -> object:
    """A number, true, false, none, a word, or a list of these with commas."""
    if "," in text:
        return tuple(_value(item.strip()) for item in text.strip("()[]").split(",") if item.strip())
    with suppress(ValueError):
        number = float(text)
        return int(number) if number.is_integer() else number
    # "none" in small letters stays a word, since tuning takes it.
    return {"true": True, "false": False, "True": True, "False": False, "None": None}.get(
        text, text
    )
