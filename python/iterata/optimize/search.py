"""The two ways to run a search: hand over the objective, or ask and tell."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Unpack

from iterata import _core
from iterata.arguments import flag, floats, show
from iterata.execution import executing
from iterata.optimize import objectives
from iterata.optimize.box import Box
from iterata.optimize.settings import MethodOptions, Settings

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from iterata.arguments import Floats, Start
    from iterata.execution import Backend, Progress
    from iterata.optimize.box import Bounds
    from iterata.optimize.objectives import Function, Pool
    from iterata.optimize.result import Minimum


def minimize(
    f: str | Function,
    bounds: Bounds,
    method: str = "hbmo",
    *,
    max_evals: int | None = None,
    seed: int | None = None,
    x0: Start | None = None,
    target: float | None = None,
    vectorized: bool = False,
    trace: bool = False,
    jac: Function | bool | None = None,
    params: Mapping[str, float] | None = None,
    callback: Callable[[Any], object] | None = None,
    threads: int | None = None,
    pool: Pool | None = None,
    progress: Progress = None,
    backend: Backend = "auto",
    **options: Unpack[MethodOptions],
) -> Minimum:
    """The least value of `f` in a box, as SciPy's `OptimizeResult` with a `history` and a `plot`.

    >>> minimize("(1 - x)^2 + 100*(y - x^2)^2", {"x": (-5, 5), "y": (-5, 5)}, seed=0).params

    f: equation text, or a function of a 1-D array. Values that are not finite rank last.
    bounds: a (lower, upper) pair for each variable, in a sequence or a dict by name.
    method: "hbmo", "ehbmo" or "black_hole"; with "textbook_" in front, the form as published.
    max_evals: never exceeded; by default 2,000 for each variable.
    seed: fixes the result, whatever the threads. By default a new one, which the result records.
    x0, target: a guess to try first; a value at or below which to stop.
    vectorized: `f` takes an array (n, dim) and returns n values.
    trace: turn `f` into equations, which run without the GIL and have an exact gradient.
    jac: a function that returns the gradient, or True if `f` returns (value, gradient).
    params: values for those names in the text that have no bounds.
    callback: gets `x`, `fun` and `nfev` as one result after each batch; True stops the run.
    threads: by default 1 for a Python function, and otherwise the CPUs available.
    pool: an executor or a process pool, whose `map` evaluates each batch.
    options: `stars` for a black hole; `queens`, `drones`, `spermatheca`, `broods` and `workers`
        for honey bees, and `weights` for the extended fitness.
    """
    from iterata.optimize.result import minimum_of, watching

    _check_kind(f, vectorized=vectorized, trace=trace, jac=jac, params=params, pool=pool)
    if not (callback is None or callable(callback)):
        raise TypeError(f"callback must be a function of the result so far, not {show(callback)}")
    box = Box.of(bounds)
    if isinstance(f, str):
        box = objectives.named_by(f, box, params)
    settings = Settings.of(box, method, max_evals, seed, x0, target, options)
    watch = None if callback is None else watching(callback)
    with executing(method, threads, progress, backend) as execution:
        if isinstance(f, str):
            objective = objectives.from_text(f, box, params, execution)
        elif trace:
            objective = objectives.from_trace(f, box, execution)
        else:
            threaded = threads not in (None, 1)
            slopes = None if jac is False else jac
            objective = objectives.from_callable(f, slopes, vectorized, pool, threaded)
        outcome = _core.minimize(objective, box.core(), settings.core, execution, watch)
    return minimum_of(outcome, settings, box.names)


def _check_kind(f: object, **keywords: object) -> None:
    """Refuses a keyword that this kind of objective would ignore."""
    for name in ("vectorized", "trace"):
        keywords[name] = flag(name, keywords[name])
    if isinstance(f, str):
        kind, usable = "equation text", {"params"}
    elif not callable(f):
        raise TypeError(f"the objective must be a function or equation text, not {show(f)}")
    elif keywords["trace"]:
        kind, usable = "a traced function", {"trace"}
    elif keywords["vectorized"]:
        kind, usable = "a vectorised function", {"vectorized", "jac"}
    else:
        kind, usable = "a function", {"jac", "pool"}
    for name, value in keywords.items():
        if name not in usable and value is not None and value is not False:
            raise ValueError(f"{name}={show(value)} has no meaning with {kind}; leave it out")


class Optimizer:
    """The search of `minimize`, for a caller who evaluates the points. The keywords are the same.

    >>> optimizer = Optimizer([(-5, 5)] * 3, seed=0)
    >>> while not optimizer.done:
    ...     optimizer.tell((optimizer.ask() ** 2).sum(axis=1))
    """

    def __init__(
        self,
        bounds: Bounds,
        method: str = "hbmo",
        *,
        max_evals: int | None = None,
        seed: int | None = None,
        x0: Start | None = None,
        target: float | None = None,
        **options: Unpack[MethodOptions],
    ) -> None:
        self._box = Box.of(bounds)
        self._settings = Settings.of(self._box, method, max_evals, seed, x0, target, options)
        self._core = _core.Optimizer(self._box.core(), self._settings.core)

    def ask(self) -> Floats:
        """The points to evaluate, (n, dim). They stay the same until `tell`; n varies."""
        return self._core.ask()

    def tell(self, values: ArrayLike) -> None:
        """The value of each point of `ask`, in order. NaN will do for one that failed."""
        array = floats("values", values)
        if array.shape[1:] not in ((), (1,)):
            raise ValueError(f"values has shape {array.shape}; it needs one number for each point")
        self._core.tell(array.reshape(-1))

    @property
    def done(self) -> bool:
        """Whether the budget is spent or the target reached."""
        return self._core.done

    @property
    def result(self) -> Minimum:
        """The result so far."""
        from iterata.optimize.result import minimum_of

        return minimum_of(self._core.outcome(), self._settings, self._box.names)
