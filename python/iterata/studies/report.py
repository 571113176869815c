"""A Markdown report: a table of claims and verdicts, and then sections with figures."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from iterata.storage.replacement import replacing, require_writable


class Finding(NamedTuple):
    holds: bool
    truth: str

    @property
    def verdict(self) -> str:
        return "holds" if self.holds else "fails"


@dataclass(frozen=True)
class Claim:
    words: str
    findings: tuple[Finding, ...]
    """One for each of the report's subjects."""


class Report:
    """Made before the work, since it checks the paths. Nothing is replaced until `write`.

    subjects: what each claim is tested on. figures: the names of those to come.
    """

    def __init__(
        self, folder: Path, opening: str, subjects: Sequence[str], figures: Iterable[str]
    ) -> None:
        self.path = folder / "report.md"
        self.subjects = subjects
        self.claims: list[Claim] = []
        self.omissions: list[str] = []
        self._opening = opening
        self._blocks: list[str] = []
        self._paths = {name: folder / f"{name}.png" for name in figures}
        self._pictures: dict[Path, bytes] = {}
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise type(error)(f"cannot make the folder {folder}: {error.strerror}") from error
        for path in self.path, *self._paths.values():
            require_writable(path)

    def claim(self, words: str, findings: Iterable[Finding]) -> None:
        self.claims.append(Claim(words, tuple(findings)))

    def omit(self, what: str, why: str) -> None:
        """Says, in the summary and at the top of the report, that a part could not be run."""
        self.omissions.append(f"{what} was skipped: {why}")

    def section(self, heading: str, text: str) -> None:
        self._blocks += [f"## {heading}", text]

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        self._blocks.append(_table(header, rows))

    @contextmanager
    def figure(self, name: str, caption: str, rows: int, columns: int) -> Iterator[Any]:
        """An array of axes, of shape (rows, columns), to draw on."""
        figure = Figure(figsize=(5 * columns, 3.6 * rows), dpi=130, layout="constrained")
        yield figure.subplots(rows, columns, squeeze=False)
        picture, path = io.BytesIO(), self._paths[name]
        figure.savefig(picture, format="png", dpi="figure")
        self._pictures[path] = picture.getvalue()
        self._blocks += [f"![{name}]({path.name})", f"*{caption}*"]

    def summary(self) -> str:
        """The verdicts alone, for a terminal."""
        rows = [[*self.subjects, "claim"]]
        rows += [[*(each.verdict for each in c.findings), c.words] for c in self.claims]
        width = 2 + max(len(cell) for row in rows for cell in row[:-1])
        lines = ("".join(cell.ljust(width) for cell in row).rstrip() for row in rows)
        return "\n\n".join(["\n".join(lines), *self.omissions])

    def markdown(self) -> str:
        rows = (
            [c.words, *(f"**{each.verdict.title()}.** {each.truth}" for each in c.findings)]
            for c in self.claims
        )
        findings = _table(["the paper's claim", *self.subjects], rows)
        opening = [self._opening, *(f"    {words}" for words in self.omissions)]
        return "\n\n".join([*opening, "## Findings", findings, *self._blocks]) + "\n"

    def write(self) -> None:
        # The text goes last, so that it never points to a figure that is missing.
        for path, content in (self._pictures | {self.path: self.markdown().encode()}).items():
            with replacing(path) as draft:
                draft.write_bytes(content)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ([cell.replace("|", r"\|") for cell in row] for row in (header, *rows))
    first, *others = (f"| {' | '.join(line)} |" for line in lines)
    return "\n".join([first, "|" + "---|" * len(header), *others])
