"""The result of a search. It is imported late, because SciPy is slow to load."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from scipy.optimize import OptimizeResult

from iterata.optimize.history import History

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from iterata.optimize.settings import Settings

# In the order of the core's Stop.
_MESSAGES = (
    "the search is still running",
    "the budget of evaluations is spent",
    "the target was reached",
    "the callback stopped the search",
)
_BUDGET, _TARGET = 1, 2


class Minimum(OptimizeResult):  # type: ignore[misc]
    """SciPy's result, with `history`, `workers`, `method`, `seed` and, by name, `params`."""

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """The convergence plot. `optimum=` draws the gap to a known least value."""
        history: History = self["history"]
        return history.plot(ax, **options)


def minimum_of(outcome: dict[str, Any], settings: Settings, names: tuple[str, ...]) -> Minimum:
    result = Minimum(outcome, method=settings.method, seed=settings.core.seed)
    result["success"], result["message"] = _verdict(outcome, settings.core.target)
    result["history"] = History.of(settings.method, outcome["history"], outcome["nfev"])
    result["workers"] = {
        worker.name: {"runs": runs, "evaluations": evaluations, "improvements": improvements}
        for worker, runs, evaluations, improvements in outcome["workers"]
    }
    if names:
        result["params"] = dict(zip(names, outcome["x"].tolist(), strict=True))
    # SciPy's repr fails on an empty dict.
    if not result["workers"]:
        del result["workers"]
    return result


def _verdict(outcome: dict[str, Any], target: float) -> tuple[bool, str]:
    status = outcome["status"]
    if status == _BUDGET and math.isinf(outcome["fun"]):
        return False, "the objective was not finite at any point tried; check it and the bounds"
    if status == _BUDGET and target > -math.inf:
        return False, "the budget was spent before the target was reached; raise max_evals"
    return status in (_BUDGET, _TARGET), _MESSAGES[status]


def watching(callback: Callable[[Any], object]) -> Callable[[dict[str, Any]], bool]:
    """Follows SciPy: a callback stops the run by returning True or raising StopIteration."""

    def watch(state: dict[str, Any]) -> bool:
        try:
            return bool(callback(OptimizeResult(state)))
        except StopIteration:
            return True

    return watch
