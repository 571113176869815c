"""The command `iterata`. Each subcommand is a module with a function `command`."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from iterata import __version__
from iterata.cli.messages import reporting

_COMMANDS = (
    "maps",
    "orbit",
    "lyapunov",
    "bifurcation",
    "chart",
    "explore",
    "indicator",
    "cycles",
    "follow",
    "basins",
    "manifolds",
    "stabilize",
    "fit",
    "forecast",
    "classify-series",
    "minimize",
    "train",
    "predict",
    "study",
)


def main(arguments: Sequence[str] | None = None) -> None:
    # Without Rich, brackets in a user's text are never markup, and the start is sooner.
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    # Only the command that is asked for is loaded.
    asked = (sys.argv[1:] if arguments is None else arguments)[:1]
    for name in [name for name in asked if name in _COMMANDS] or _COMMANDS:
        module = import_module(f"{__name__}.{name.replace('-', '_')}")
        app.command(name)(reporting()(module.command))
    app(arguments, prog_name="iterata")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"iterata {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Orbits, Lyapunov spectra, bifurcation diagrams and regime charts of any iterated map."""
