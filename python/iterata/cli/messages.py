"""Errors and warnings, as plain lines in the command's own terms."""

import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from iterata.extras import MissingExtraError

_KEYWORD = (
    "params|x0|over|transient|steps|carry|threads|backend|count|max_period|variable|bins|limits"
    "|kind|index|period|bounds|starts|limit|control|method|poles|Q|R|gain|cap|checkpoint"
    "|free|replicate|dt|task|model|folds|seed|membership|order|tuning|activation"
    "|sliders|resolution"
)
# A map may have its own x0 or count, so a word is taken for a keyword only in these phrases.
_MENTION = re.compile(
    rf"^(?:{_KEYWORD})(?= (?:names|has|must|needs|are the|would) )"
    rf"|(?:(?<=give )|(?<=goes in )|(?<=last in )|(?<=exponents with )|(?<=points, or ))"
    rf"(?:{_KEYWORD})\b"
)
_PHRASES = {
    "in params, over or at": "with --set or --over",
    "(count=1)": "(--count 1)",
    "with with_params or x0": "with --set or --x0",
    "or give cycle": "or give --cycle or --cycle-period",
    "cycle is not a cycle": "--cycle is not a cycle",
    "the bounds of": "the --bounds of",
    "kind=": "--kind ",
    "with method ": "with --method ",
    "max_attractors": "--max-attractors",
    "give columns, to pair": "give --column VARIABLE=COLUMN, to pair",
    "columns names": "--column names",
    "give params a value, or free its bounds": "give --set a value, or --free its bounds",
    "give it in params": "give it with --set",
    "bounds in free": "bounds in --free",
    "start in free": "start in --free",
    "; list it in inputs": "; list it in --inputs",
    "leave it out of inputs": "leave it out of --inputs",
    "the column in categorical": "the column in --categorical",
    ", set task to ": ", set --task to ",
    "; ignore what ": "; --ignore what ",
    "over and sliders both": "--over and --slider both",
    "(low, high) or a 1-D array of different finite values": "two different finite values",
}
_RENAMED = {"params": "--set", "sliders": "--slider"}
_ENTRY = re.compile(r"^(over|sliders)\['(\w+)'\]")


def in_options(message: str) -> str:
    """The library's message, with options in place of keywords."""
    # The lines after the first quote the user's equations.
    first, newline, rest = message.partition("\n")
    for phrase, replacement in _PHRASES.items():
        first = first.replace(phrase, replacement)
    first = _ENTRY.sub(lambda entry: f"{_option(entry[1])} {entry[2]}", first)
    return _MENTION.sub(lambda keyword: _option(keyword[0]), first) + newline + rest


def _option(keyword: str) -> str:
    return _RENAMED.get(keyword, "--" + keyword.replace("_", "-"))


def note(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def reporting() -> Iterator[None]:
    """Ends a command that fails with a message and an exit code, instead of a traceback."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", RuntimeWarning)
            warnings.showwarning = _show_warning
            yield
        sys.stdout.flush()
    except KeyboardInterrupt:
        raise typer.Exit(130) from None
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(141) from None
    except (ValueError, TypeError, OSError, MemoryError, MissingExtraError) as error:
        note(f"Error: {in_options(str(error)) or 'out of memory'}")
        raise typer.Exit(2) from None


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    note("Warning: " + " ".join(str(message).split()))
