"""iterata classify-series"""

from dataclasses import asdict
from json import dumps
from typing import Annotated

from typer import Argument, Option

from iterata.cli.record_options import Step, Time, Where, layout, naming_options
from iterata.cli.table_options import Decimal, Header, Sheet


def command(
    file: Annotated[str, Argument(metavar="FILE", help="A table: delimited text or .xlsx.")],
    column: Annotated[
        str | None, Option(metavar="NAME", help="The series, if several columns could be.")
    ] = None,
    time: Time = None,
    dt: Step = None,
    where: Where = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    header: Header = None,
    json: Annotated[bool, Option("--json", help="Print the whole result as JSON.")] = False,
) -> None:
    """Tell whether a measured series is regular, chaotic or noise."""
    from iterata.learn.series.verdict import classify_series
    from iterata.tables import read_table

    table = read_table(file, decimal=decimal, sheet=sheet, header=header)
    with naming_options():
        verdict = classify_series(table, column=column, **layout(time, dt, where))
    if json:
        print(dumps(asdict(verdict)))
        return
    print(f"{verdict.label} ({verdict.points:,} points)")
    for label, probability in verdict.probabilities.items():
        print(f"  {label:8} {probability:.3f}")
    for remark in verdict.remarks:
        print(remark)
