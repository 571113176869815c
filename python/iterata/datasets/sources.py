"""Where a data set's files lie, and what a loader returns."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from iterata.tables import numeric, read_table

if TYPE_CHECKING:
    from iterata.arguments import Flags

_VARIABLE = "ITERATA_DATA"


class MissingDataError(FileNotFoundError):
    """A file is not in the data folder, or no folder is named."""


@dataclass(frozen=True, eq=False)
class Dataset:
    X: pd.DataFrame = field(repr=False)
    """The inputs, as numbers, with NaN where they are missing."""
    y: pd.Series = field(repr=False)
    credit: str
    test: Flags | None = field(default=None, repr=False)
    """Which rows form the test set, if the publisher fixed one."""

    @property
    def frame(self) -> pd.DataFrame:
        """The inputs, and then the target."""
        return pd.concat([self.X, self.y], axis=1)


@dataclass(frozen=True)
class Source:
    folder: str
    credit: str
    offered: str
    """Completes "It is offered ..."."""
    bundled: bool = False

    def path(self, file: str) -> Path:
        if self.bundled:
            return Path(__file__).with_name("bundled") / self.folder / file
        root = os.environ.get(_VARIABLE)
        path = Path(root or "", self.folder, file).expanduser()
        if root and path.is_file():
            return path
        if root:
            problem, fix = f"there is no file {path}", "save it under that name"
        else:
            problem = f"{self.folder}/{file} is needed, but {_VARIABLE} is not set"
            fix = f"save it under that name in some folder, and set {_VARIABLE} to the folder"
        raise MissingDataError(f"{problem}. It is offered {self.offered}; {fix}")

    def table(
        self,
        file: str,
        rows: int,
        columns: Sequence[str],
        *,
        header: bool = False,
        words: Collection[str] = (),
    ) -> pd.DataFrame:
        """The file with these names for its columns, which hold numbers except for `words`."""
        path = self.path(file)
        table = read_table(path, decimal=".", header=header)
        if table.shape != (rows, len(columns)):
            raise ValueError(
                f"{path} has {len(table)} rows of {table.shape[1]} columns, but should have {rows} "
                f"of {len(columns)}, {'below a' if header else 'and no'} header. "
                f"It is offered {self.offered}"
            )
        pairs = zip(columns, table.columns, strict=True)
        return pd.DataFrame(
            {new: table[old] if new in words else numeric(table, old) for new, old in pairs}
        )
