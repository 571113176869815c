"""Where a result goes."""

import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from iterata.cli.messages import note
from iterata.dynamics.result import Presentable, Result
from iterata.storage import check_output, document, save
from iterata.storage.files import PICTURES


class Output:
    """Files and standard output. Made before the work, since it checks the paths."""

    def __init__(
        self,
        paths: Sequence[Path],
        json: bool,
        drawing: Mapping[str, object],
        kind: type[Presentable],
    ) -> None:
        for path in paths:
            check_output(path, kind)
        self._pictures = [path for path in paths if path.suffix.lower() in PICTURES]
        self._data = [path for path in paths if path not in self._pictures]
        self._json = json
        self._drawing = {name: value for name, value in drawing.items() if value is not None}
        if self._drawing and not self._pictures:
            note(f"Warning: options of the picture have no effect without -o FILE{PICTURES[0]}")

    def rehearse(self, sample: Callable[[], Result]) -> None:
        """Draws a tiny result, so that a picture that cannot be drawn fails before the work."""
        if self._pictures:
            from iterata.plot.figures import detached_figure

            with warnings.catch_warnings(action="ignore"):
                detached_figure(sample(), **self._drawing)

    def deliver[R: Presentable](
        self, result: R, show: Callable[[R], None], always: bool = False
    ) -> None:
        """With files to write, a summary takes the place of `show`, unless that is `always` due."""
        # The numbers go first, so that a picture that fails does not lose them.
        for path in self._data:
            save(result, path)
        for path in self._pictures:
            save(result, path, **self._drawing)
        if self._json:
            sys.stdout.writelines(document.text(result))
        elif (self._data or self._pictures) and not always:
            print(result.summary())
        else:
            show(result)


def refuse_overwriting(option: str, path: Path, *sources: str) -> None:
    """Raises if the output `path` is one of the files that the command reads."""
    target = os.path.expanduser(path)
    for source in filter(os.path.exists, sources):
        if os.path.exists(target) and os.path.samefile(target, source):
            raise ValueError(
                f"{option} would overwrite {source}, which is read; choose another file"
            )


def summarise(result: Result, summary: str | None = None) -> None:
    print(summary or result.summary())
    note("To keep every value, add -o FILE (.png, .nc, .csv, ...) or --json.")
