"""What the commands that sweep a grid share: their options, and the course of a run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated

from typer import Option

from iterata.cli import values
from iterata.cli.cluster import Checkpoint, Scheduler, connected
from iterata.cli.options import (
    Backend,
    Options,
    Progress,
    Texts,
    Threads,
    count_option,
)
from iterata.dynamics.result import Result


@dataclass(frozen=True, kw_only=True)
class Sweep(Options):
    over: Annotated[
        Texts,
        Option(
            metavar="NAME=LO:HI:N",
            help="Sweep a parameter or a start; also NAME=1,2,3. Repeat it for a grid.",
        ),
    ]
    transient: Annotated[float, count_option("Steps thrown away.")]
    steps: Annotated[float, count_option("Steps counted after those; for chart, the most.")]
    carry: Annotated[
        bool, Option("--carry", help="Along the last axis, start where the point before ended.")
    ]
    threads: Threads
    backend: Backend
    progress: Progress
    scheduler: Scheduler = None
    checkpoint: Checkpoint = None

    def run[R: Result](
        self,
        analysis: Callable[..., R],
        show: Callable[[R], None],
        drawing: Mapping[str, object] | None = None,
        **keywords: object,
    ) -> None:
        """`show` prints the result if it goes nowhere else. `drawing` holds options of its plot."""
        map, over = self.make_map(), values.axes(self.over or ())
        if both := self.given_params.keys() & over.keys():
            raise ValueError(f"--set and --over both name {min(both)!r}; keep one")
        output = self.make_output(drawing=drawing)
        for name in ("transient", "steps", "carry", "threads", "backend", "progress"):
            keywords[name] = getattr(self, name)
        brief = keywords | {"transient": 0, "steps": min(self.steps, 16), "progress": False}
        output.rehearse(lambda: analysis(map, over=values.corners(over), **brief))
        with connected(self.scheduler) as client:
            result = analysis(
                map, over=over, executor=client, checkpoint=self.checkpoint, **keywords
            )
        output.deliver(result, show)
