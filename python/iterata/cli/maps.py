"""iterata maps"""

import shutil
import textwrap
from collections.abc import Mapping
from typing import Annotated

from typer import Argument

from iterata.cli.source import built_in, suggestion
from iterata.maps import catalogue


def command(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="The map to show.")] = None,
) -> None:
    """List the built-in maps, or show one."""
    print(_listing() if name is None else _details(name))


def _listing() -> str:
    margin = max(map(len, catalogue())) + 2
    width = max(shutil.get_terminal_size((200, 0)).columns, 2 * margin)
    return "\n".join(
        textwrap.fill(name.ljust(margin) + entry.description, width, subsequent_indent=" " * margin)
        for name, entry in catalogue().items()
    )


def _details(name: str) -> str:
    if (map := built_in(name)) is None:
        raise ValueError(f"the catalogue has no map {name!r}; {suggestion(name)}")
    entry, described = catalogue()[name.partition(":")[0]], map.describe()
    return (
        f"{name}: {entry.description}\n\n"
        f"{textwrap.indent((map.equations or '').strip(), '    ')}\n\n"
        f"parameters  {pairs(described['params'])}\n"
        f"start       {pairs(described['x0'])}\n"
        f"source      {entry.source}"
    )


def pairs(values: Mapping[str, float | None]) -> str:
    """As --set and --x0 take them."""
    return ",".join(f"{name}={value}" for name, value in values.items()) or "none"
