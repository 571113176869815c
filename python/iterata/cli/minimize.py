"""iterata minimize"""

from __future__ import annotations

import json
import math
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from iterata.cli import values
from iterata.cli.messages import note
from iterata.cli.options import Json, Progress, Texts, Threads, count_option
from iterata.cli.source import text_in
from iterata.optimize import METHODS, WORKERS, minimize
from iterata.storage.files import PICTURES, split_suffix
from iterata.storage.replacement import replacing, require_writable

if TYPE_CHECKING:
    from iterata.optimize.result import Minimum

_WRITTEN = (".json", ".csv", *PICTURES)
_REPORTED = ("fun", "nfev", "success", "message", "method", "seed", "workers")


def command(
    objective: Annotated[
        str, Argument(metavar="OBJECTIVE", help="An expression, or a file that holds one.")
    ],
    bounds: Annotated[
        list[str], Option(metavar="NAME=LO:HI", help="The range of a variable. Repeatable.")
    ],
    params: Annotated[
        Texts, Option("--set", metavar="NAME=VALUE", help="Values of other names. Repeatable.")
    ] = None,
    method: Annotated[str, Option(metavar="NAME", help=", ".join(METHODS) + ".")] = "hbmo",
    workers: Annotated[
        str | None, Option(metavar="NAMES", help=f"Some of {','.join(WORKERS)}, or none.")
    ] = None,
    max_evals: Annotated[float | None, count_option("By default, 2,000 a variable.")] = None,
    target: Annotated[float | None, Option(metavar="VALUE", help="Stop at or below it.")] = None,
    x0: Annotated[
        Texts, Option("--x0", metavar="VALUES", help="A guess: 0.1,0.2 or x=0.1,y=0.2.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="By default, a new one.")] = None,
    threads: Threads = None,
    progress: Progress = None,
    output: Annotated[
        Texts,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The convergence as .png .pdf .svg .csv, or the result as .json. Repeatable.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Find the least value of an expression within bounds."""
    files = [split_suffix(path, "write", _WRITTEN) for path in output or ()]
    for path, _ in files:
        require_writable(path)
    keywords: dict[str, Any] = {"max_evals": max_evals, "threads": threads}
    if workers is not None:
        keywords["workers"] = [] if workers == "none" else values.names(workers)
    result = minimize(
        _text_of(objective),
        _ranges(bounds),
        method,
        params=values.assignments("--set", params or ()),
        x0=values.start(x0 or ()),
        target=target,
        seed=seed,
        progress=progress,
        **keywords,
    )
    if not math.isfinite(result.fun):
        raise ValueError(result.message)
    print(_document(result) if as_json else _summary(result))
    for path, suffix in files:
        _write(result, path, suffix)
    if not result.success:
        note(f"Warning: {result.message.replace('max_evals', '--max-evals')}")
        raise Exit(1)


def _text_of(objective: str) -> str:
    if os.path.isfile(objective):
        return text_in(Path(objective))
    if re.fullmatch(r"[\w./~-]+\.[a-z]{3}", objective):
        raise ValueError(f"there is no file {objective}; give a file or an expression")
    return objective


def _ranges(texts: list[str]) -> dict[str, tuple[float, float]]:
    # A comma parts two ranges, unless it is the one in LO,HI.
    items = [item for text in texts for item in (text.split(",") if ":" in text else [text])]
    named = values.named("--bounds", items, "NAME=LO:HI")
    return {name: values.interval(f"--bounds {name}", text) for name, text in named.items()}


def _summary(result: Minimum) -> str:
    lines = [f"minimum: {result.fun:.12g}"]
    lines += [f"{name} = {value:.10g}" for name, value in result.params.items()]
    return "\n".join([*lines, f"{result.nfev} evaluations by {result.method}, seed {result.seed}"])


def _document(result: Minimum) -> str:
    history = result.history
    fields = {"x": result.params} | {name: result[name] for name in _REPORTED if name in result}
    steps = {"evaluations": history.evaluations.tolist(), "values": history.values.tolist()}
    return json.dumps(fields | {"history": steps}, ensure_ascii=False)


def _table(result: Minimum) -> str:
    rows = zip(result.history.evaluations.tolist(), result.history.values.tolist(), strict=True)
    return "\n".join(["evaluation,value", *(f"{count},{value!r}" for count, value in rows)])


def _write(result: Minimum, path: Path, suffix: str) -> None:
    with replacing(path) as draft:
        if suffix in PICTURES:
            from iterata.plot.figures import detached_figure

            detached_figure(result).savefig(draft, format=suffix[1:], dpi="figure")
        else:
            text = _document(result) if suffix == ".json" else _table(result)
            draft.write_text(text + "\n", encoding="utf-8")
