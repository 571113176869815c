"""Follow every path through a function's `if`s, and merge the results."""

import math
from collections import deque
from collections.abc import Callable

from .errors import PURE, Refusal
from .graph import Graph

MAX_PATHS = 4096
MAX_FORKS = 256  # open conditions along one path
_MAX_QUESTIONS = 100_000  # settled ones included: a `while` may ask the same one for ever
_PATHS_RUN_TWICE = 64

_ADVICE = (
    "np.where, min, max and % make no paths, and a `while` on the state needs a fixed number of "
    "turns instead"
)

# The ways two numbers can stand to each other, as bits.
_LESS, _EQUAL, _GREATER, _UNORDERED = 1, 2, 4, 8
_ANY = 15
_TRUE_WHEN = {
    "<": _LESS,
    "<=": _LESS | _EQUAL,
    ">": _GREATER,
    ">=": _GREATER | _EQUAL,
    "==": _EQUAL,
    "!=": _ANY & ~_EQUAL,
}

Script = tuple[bool, ...]
Results = tuple[int, ...]


class _Facts:
    """What the answers so far imply, so that `if x < 0 ... elif x >= 0` has no third path."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.needs_nan = False
        self._orders: dict[tuple[int, int], int] = {}
        self._ranges: dict[int, tuple[float, float]] = {}
        self._is_nan = {graph.constant(math.nan): True}

    def possible(self, a: int, b: int) -> int:
        if self._is_nan.get(a) or self._is_nan.get(b):
            return _UNORDERED
        orders = self._orders.get((a, b), _EQUAL | _UNORDERED if a == b else _ANY)
        (a_low, a_high), (b_low, b_high) = self._range(a), self._range(b)
        if a_low >= b_high:
            orders &= ~_LESS
        if a_high <= b_low:
            orders &= ~_GREATER
        if a_low > b_high or a_high < b_low:
            orders &= ~_EQUAL
        return orders if self._maybe_nan(a, b) else orders & ~_UNORDERED

    def learn(self, a: int, b: int, orders: int) -> None:
        suspects = self._maybe_nan(a, b)
        if orders == _UNORDERED:
            self.needs_nan = True
            if len(suspects) == 1:
                self._is_nan[suspects.pop()] = True
        elif not orders & _UNORDERED:
            self._is_nan.update(dict.fromkeys(suspects, False))
        mirrored = orders & (_EQUAL | _UNORDERED) | (orders & _LESS) << 2 | (orders & _GREATER) >> 2
        for left, right, known in ((a, b, orders), (b, a, mirrored)):
            self._orders[left, right] = known
            if (bound := self.graph.constants.get(right)) is not None:
                low, high = self._range(left)
                self._ranges[left] = (
                    low if known & _LESS else max(low, bound),
                    high if known & _GREATER else min(high, bound),
                )

    def _range(self, node: int) -> tuple[float, float]:
        if (value := self.graph.constants.get(node)) is not None:
            return value, value
        return self._ranges.get(node, (-math.inf, math.inf))

    def _maybe_nan(self, *nodes: int) -> set[int]:
        # An orbit ends at its first NaN, so no state or parameter is one.
        return {n for n in nodes if n not in self._is_nan and not self.graph.is_leaf(n)}


class _Path:
    """One call of the function: answers follow the script, and are True beyond its end."""

    def __init__(self, graph: Graph, script: Script, fork: Callable[[Script, int], None]) -> None:
        self.facts = _Facts(graph)
        self.answers: Script = ()
        self._graph, self._script, self._fork = graph, script, fork
        self._questions = 0
        graph.decide = self._decide

    def _decide(self, condition: int) -> bool:
        self._questions += 1
        if self._questions > _MAX_QUESTIONS:
            raise Refusal(f"a loop on the state or a parameter does not end; {_ADVICE}")
        op, operands = self._graph.nodes[condition]
        if op not in _TRUE_WHEN:
            op, operands = "!=", (condition, self._graph.constant(0.0))
        a, b = operands
        possible = self.facts.possible(a, b)
        yes, no = possible & _TRUE_WHEN[op], possible & ~_TRUE_WHEN[op]
        if not (yes and no):
            return bool(yes)

        depth = len(self.answers)
        if depth == MAX_FORKS:
            raise Refusal(f"one of its paths meets more than {MAX_FORKS} conditions; {_ADVICE}")
        self._fork(self.answers, condition)
        answer = self._script[depth] if depth < len(self._script) else True
        self.answers += (answer,)
        self.facts.learn(a, b, yes if answer else no)
        return answer


def follow_paths(graph: Graph, run: Callable[[], Results]) -> Results:
    """Call `run` once for each path, and return results that hold on all of them."""
    conditions: dict[Script, int] = {}
    results: dict[Script, Results | None] = {}
    # Breadth first, so that the count of known paths passes the limit after few calls.
    pending: deque[Script] = deque([()])
    unsteady = Refusal(f"two calls with the same arguments gave different results; {PURE}")

    def fork(answers: Script, condition: int) -> None:
        if answers not in conditions:
            conditions[answers] = condition
            pending.append((*answers, False))
            if len(conditions) >= MAX_PATHS:
                raise Refusal(f"its conditions make more than {MAX_PATHS:,} paths; {_ADVICE}")
        elif conditions[answers] != condition:
            raise unsteady

    def follow(script: Script) -> tuple[Script, Results | None]:
        path = _Path(graph, script, fork)
        try:
            outcome = run()
        except Exception:
            # Conditions that cover every number need not cover NaN as well.
            if not path.facts.needs_nan:
                raise
            outcome = None
        if len(path.answers) < len(script):
            raise unsteady
        return path.answers, outcome

    while pending:
        answers, outcome = follow(pending.popleft())
        # This catches chance and memory inside libraries, where the sandbox cannot see them.
        if len(results) < _PATHS_RUN_TWICE and follow(answers) != (answers, outcome):
            raise unsteady
        results[answers] = outcome

    for answers in sorted(conditions, key=len, reverse=True):
        yes, no = results.pop((*answers, True)), results.pop((*answers, False))
        if yes and no:
            pairs = zip(yes, no, strict=True)
            results[answers] = tuple(graph.select(conditions[answers], *pair) for pair in pairs)
        else:
            results[answers] = yes or no
    merged = results[()]
    assert merged, "some path needs no NaN"
    return merged
