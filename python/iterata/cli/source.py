"""Finds the map that the argument MAP means."""

import os
from difflib import get_close_matches
from pathlib import Path

from iterata import maps
from iterata.arguments import whole
from iterata.cli.values import number
from iterata.map import Map


def find_map(text: str) -> Map:
    """A name in the catalogue, or else a file of equations, or else equations."""
    if map := built_in(text):
        return map
    if os.path.exists(text):
        return _read(Path(text))
    if "=" in text:
        return Map(text)
    raise ValueError(
        f"{text!r} is not a map of the catalogue, a file, or equations such as "
        f'"x\' = r*x*(1 - x)"; {suggestion(text)}'
    )


def built_in(name: str) -> Map | None:
    if name.startswith("lattice:"):
        sites = number("lattice:N", name.removeprefix("lattice:"))
        return maps.logistic_lattice(whole("the N of lattice:N", sites, 1))
    entry = maps.catalogue().get(name)
    return entry.map if entry else None


def suggestion(name: str) -> str:
    close = get_close_matches(name.lower(), maps.catalogue(), n=1)
    return f"did you mean {close[0]}?" if close else "`iterata maps` lists the catalogue"


def text_in(path: Path) -> str:
    """A file of equations."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text; save the equations as UTF-8") from None
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None


def _read(path: Path) -> Map:
    equations = text_in(path)
    try:
        return Map(equations, name=path.stem)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
