"""What the commands that learn from a table share."""

from pathlib import Path
from typing import Annotated, TypeAlias

from typer import Argument, Option

from iterata.storage.replacement import draft_for

Table: TypeAlias = Annotated[str, Argument(metavar="TABLE", help="Delimited text or .xlsx.")]
Decimal: TypeAlias = Annotated[
    str | None, Option(metavar="SIGN", help="The table's decimal sign: . or ,")
]
Sheet: TypeAlias = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]
Header: TypeAlias = Annotated[
    bool | None, Option("--header/--no-header", help="Whether a row names the columns.")
]


def checked_output(name: str, suffix: str, *sources: str) -> Path:
    """Raises now what writing would raise after the work. `suffix` may be ".a or .b"."""
    path = Path(name).expanduser()
    for source in map(Path, sources):
        if path.exists() and source.exists() and path.samefile(source):
            raise ValueError(f"-o would overwrite {source}, which is read; choose another file")
    if path.suffix.lower() not in suffix.split(" or "):
        raise ValueError(f"cannot write {path}: its suffix must be {suffix}")
    with draft_for(path):
        return path
