"""What the commands that learn from a table share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from iterata.cli.output import refuse_overwriting
from iterata.storage.replacement import require_writable

Table = Annotated[str, Argument(metavar="TABLE", help="Delimited text or .xlsx.")]
Decimal = Annotated[str | None, Option(metavar="SIGN", help="The table's decimal sign: . or ,")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether a row names the columns.")
]


def checked_output(name: str, suffix: str, *sources: str) -> Path:
    """Raises now what writing would raise after the work. `suffix` may be ".a or .b"."""
    path = Path(name).expanduser()
    refuse_overwriting("-o", path, *sources)
    if path.suffix.lower() not in suffix.split(" or "):
        raise ValueError(f"cannot write {path}: its suffix must be {suffix}")
    require_writable(path)
    return path
