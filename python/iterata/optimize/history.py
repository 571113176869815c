"""How a search's best value fell."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.arguments import Floats, Integers


@dataclass(frozen=True, eq=False)
class History:
    """The best value fell to `values[i]` at evaluation `evaluations[i]`, counting from 1."""

    method: str
    evaluations: Integers
    values: Floats
    total: int
    """The number of evaluations in the run."""

    @classmethod
    def of(cls, method: str, improvements: list[tuple[int, float]], total: int) -> History:
        table = np.array(improvements, dtype=np.float64).reshape(-1, 2)
        return cls(method, table[:, 0].astype(np.int64), table[:, 1].copy(), total)

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """The convergence plot. `optimum=` draws the gap to a known least value."""
        from iterata.plot import draw

        return draw(self, ax, **options)

    def __repr__(self) -> str:
        return f"History({len(self.values)} improvements in {self.total} evaluations)"
