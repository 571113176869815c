"""Evaluates a map's expression graph on tensors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from iterata import _core
from iterata.map import Map, core_of
from iterata.nn.operations import COMPARISONS, CONNECTIVES, FUNCTIONS, HARMLESS
from iterata.nn.operator import exporting
from iterata.nn.roots import first_root

type Values = dict[int, Tensor]

_CHOICES = ("select", "min", "max")
_LOGIC = (*COMPARISONS, *CONNECTIVES)


class Node(NamedTuple):
    op: str
    operands: tuple[int, ...]
    value: float
    varies: bool
    in_a_root: bool


class Graph:
    """The nodes, sorted into those to compute once and those to compute at each step.

    Autograd multiplies a branch that was not taken by zero, which does not remove a NaN. So if an
    operation in a branch can fail, a first pass finds where it matters, and a second gives it
    harmless operands everywhere else.
    """

    def __init__(self, map: Map) -> None:
        listed, self.next, periods = _core.list_graph(core_of(map))
        self.nodes = [Node(*node) for node in listed]
        self.dimension = map.dimension
        self.periods = {variable: node for variable, node in enumerate(periods) if node >= 0}
        order = [
            i
            for i in self._needed_by([*self.next, *self.periods.values()])
            if not self.nodes[i].in_a_root
        ]
        self.bodies = {
            i: [k for k in self._needed_by(self.nodes[i].operands) if self.nodes[k].in_a_root]
            for i in order
            if self.nodes[i].op == "root"
        }
        self.sources = {i: self._sources(i) for i in order}
        order = self._sorted(order)
        self.live, self.watched = self._uses(order)
        moving = set(self.watched)
        for i in order:
            if self.nodes[i].varies or not moving.isdisjoint(self.sources[i]):
                moving.add(i)
        self.once = [i for i in order if i not in moving]
        self.each_step = [i for i in order if i in moving]

    def prepare(self, parameters: Sequence[Tensor], like: Tensor) -> Values:
        """What does not change from step to step."""
        values: Values = {}
        for i in self.once:
            node = self.nodes[i]
            if node.op == "constant":
                values[i] = like.new_full((), node.value)
            elif node.op == "input":
                values[i] = parameters[int(node.value) - self.dimension]
            else:
                values[i] = self._value(i, values, like.dtype)
            if exporting() and like.ndim and values[i].ndim == 0:
                # torch's ONNX optimiser drops + 1e-9 and * 1.000005, unless they have an axis.
                values[i] = values[i].reshape(1)
        return values

    def step(self, state: Sequence[Tensor], prepared: Values) -> list[Tensor]:
        dtype = state[0].dtype
        if self.watched and torch.is_grad_enabled() and not exporting():
            frozen = {i: value.detach() for i, value in prepared.items()}
            seen = self._pass([each.detach() for each in state], frozen, {}, {})
            values = self._pass(state, prepared, seen, self._where_used(seen))
        else:
            values = self._pass(state, prepared, {}, {})
        return [values[i].to(dtype) for i in self.next]

    def _pass(
        self, state: Sequence[Tensor], prepared: Values, seen: Values, used: Values
    ) -> Values:
        values, dtype = dict(prepared), state[0].dtype
        for i in self.each_step:
            node = self.nodes[i]
            if node.op == "input":
                values[i] = state[int(node.value)]
            elif seen and (i not in self.live or node.op in _LOGIC):
                values[i] = seen[i]
            elif seen and node.op in _CHOICES:
                values[i] = self._chosen(node, _condition(node, seen), values, dtype)
            elif i not in used or node.op not in HARMLESS:
                values[i] = self._value(i, values, dtype)
            elif node.op == "root":
                values[i] = torch.where(used[i], self._value(i, values, dtype), HARMLESS["root"])
            else:
                safe = [torch.where(used[i], values[k], HARMLESS[node.op]) for k in node.operands]
                values[i] = FUNCTIONS[node.op](*[each.to(dtype) for each in safe])
        return values

    def _value(self, i: int, values: Values, dtype: torch.dtype) -> Tensor:
        node = self.nodes[i]
        if node.op in _CHOICES:
            return self._chosen(node, _condition(node, values), values, dtype)
        if node.op in CONNECTIVES:
            return CONNECTIVES[node.op](*[_truth(values[k]) for k in node.operands])
        if node.op == "root":
            return self._root(i, values, dtype)
        return FUNCTIONS[node.op](*[_number(values[k], dtype) for k in node.operands])

    def _chosen(self, node: Node, condition: Tensor, values: Values, dtype: torch.dtype) -> Tensor:
        yes, no = (_number(values[k], dtype) for k in _branches(node))
        return torch.where(condition, yes, no)

    def _root(self, i: int, values: Values, dtype: torch.dtype) -> Tensor:
        body, lo, hi, slope = self.nodes[i].operands
        frozen = {k: _number(values[k], dtype).detach() for k in self.sources[i]}

        def at(t: Tensor, known: Values, last: int) -> Values:
            inside = dict(known)
            for k in self.bodies[i]:
                if k <= last:
                    is_unknown = self.nodes[k].op == "unknown"
                    inside[k] = t if is_unknown else self._value(k, inside, dtype)
            return inside

        def newton(t: Tensor, known: Values) -> Tensor:
            inside = at(t, known, max(body, slope))
            # Where the body is flat, the step comes out too long and is not taken.
            return inside[body] / torch.where(inside[slope] == 0, 1e-15, inside[slope])

        ends = torch.broadcast_tensors(frozen[lo], frozen[hi], *frozen.values())[:2]
        return first_root(
            lambda t: at(t, frozen, body)[body],
            lambda t: newton(t, frozen),
            lambda t: newton(t, values),
            *ends,
        )

    def _where_used(self, seen: Values) -> Values:
        """For each watched node, the elements whose result depends on it."""
        used: Values = {}
        for i in reversed(self.each_step):
            node = self.nodes[i]
            for k in self._carriers(i):
                if k not in self.watched or i not in self.live:
                    continue
                mask = used.get(i)
                if node.op in _CHOICES:
                    condition = _condition(node, seen)
                    taken = condition if k == _branches(node)[0] else ~condition
                    mask = taken if mask is None else mask & taken
                if mask is not None:
                    used[k] = used[k] | mask if k in used else mask
        return used

    def _uses(self, order: Sequence[int]) -> tuple[frozenset[int], frozenset[int]]:
        """The nodes that a gradient can reach; and those of them, in branches, that can fail or
        that are computed from one that can."""
        always, sometimes = set(self.next), set(self.next)
        for i in reversed(order):
            if i in sometimes:
                sometimes.update(self._carriers(i))
            if i in always and self.nodes[i].op not in _CHOICES:
                always.update(self._carriers(i))
        watched: set[int] = set()
        for i in order:
            risky = self.nodes[i].op in HARMLESS or not watched.isdisjoint(self._carriers(i))
            if risky and i in sometimes and i not in always:
                watched.add(i)
        return frozenset(sometimes), frozenset(watched)

    def _carriers(self, i: int) -> Sequence[int]:
        """The sources to which a gradient flows."""
        node = self.nodes[i]
        if node.op in _LOGIC:
            return ()
        return _branches(node) if node.op in _CHOICES else self.sources[i]

    def _sources(self, i: int) -> list[int]:
        """The operands; for a root, all that its body takes from outside."""
        users = [i, *self.bodies.get(i, ())]
        found = {k for user in users for k in self.nodes[user].operands}
        return sorted(k for k in found if not self.nodes[k].in_a_root)

    def _sorted(self, order: Sequence[int]) -> list[int]:
        """Sources first. A root's slope was added to the graph after the root."""
        done: dict[int, None] = {}
        pending = list(reversed(order))
        while pending:
            if missing := [k for k in self.sources[pending[-1]] if k not in done]:
                pending += missing
            else:
                done[pending.pop()] = None
        return list(done)

    def _needed_by(self, roots: Iterable[int]) -> list[int]:
        needed, pending = set(), list(roots)
        while pending:
            if (i := pending.pop()) not in needed:
                needed.add(i)
                pending += self.nodes[i].operands
        return sorted(needed)


def _branches(node: Node) -> tuple[int, ...]:
    """What a choice gives if its condition holds, and if not."""
    return node.operands[1:] if node.op == "select" else node.operands[::-1]


def _condition(node: Node, values: Values) -> Tensor:
    a, b = values[node.operands[0]], values[node.operands[1]]
    return _truth(a) if node.op == "select" else b < a if node.op == "min" else a < b


def _truth(value: Tensor) -> Tensor:
    return value if value.dtype == torch.bool else value != 0


def _number(value: Tensor, dtype: torch.dtype) -> Tensor:
    return value.to(dtype) if value.dtype == torch.bool else value
