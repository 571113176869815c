"""Any map as a differentiable module."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

import torch
from torch import Tensor, nn

from iterata.arguments import by_name, show, whole
from iterata.map import Map, core_of
from iterata.nn.graph import Graph

_MOST_STEPS = 1_000_000


class MapLayer(nn.Module):
    """Applies a map `steps` times to states of shape (..., d); a 1-D map acts on every element.

    learn: True for all of the map's parameters, False for none, or the names of some.

    `values` holds the parameters by name. They are float64, so that the layer starts as the very
    map it was given, and are rounded to the type of each input.
    """

    def __init__(self, map: Map, steps: int = 1, *, learn: bool | Collection[str] = True) -> None:
        super().__init__()
        core_of(map)
        if map.equations is None:
            raise ValueError(
                "MapLayer needs the map's equations, and a callback hides them; "
                "make the map from text, or with Map(function) or Map.from_vector"
            )
        self.steps = whole("steps", steps, 1, _MOST_STEPS)
        self._map = map
        self._graph = Graph(map)
        self._dimension = map.dimension
        self.values = nn.ParameterDict()
        self._keys: dict[str, str] = {}
        learned, given = self._learned(learn, map.parameters), map.params
        for name in map.parameters:
            if name not in given:
                raise ValueError(
                    f"the parameter {name!r} has no value; give it one with with_params"
                )
            # A name such as pop is one of the dictionary's own attributes.
            key = self._keys[name] = f"{name}'" if hasattr(self.values, name) else name
            value = torch.tensor(given[name], dtype=torch.float64)
            self.values[key] = nn.Parameter(value, requires_grad=name in learned)

    @property
    def params(self) -> dict[str, float]:
        """The parameters' present values."""
        return {name: self.values[key].item() for name, key in self._keys.items()}

    @property
    def map(self) -> Map:
        """The map with those values, ready for any analysis."""
        return self._map.with_params(self.params)

    def forward(self, x: Tensor, params: Mapping[str, Tensor] | None = None) -> Tensor:
        """`params` replaces some parameters by tensors, which may have a value for each state."""
        state: list[Tensor] = []
        for state in self._states(x, params or {}):  # noqa: B007
            pass
        return self._joined(state)

    def orbit(self, x: Tensor, params: Mapping[str, Tensor] | None = None) -> Tensor:
        """The start and each state after it, of shape (..., steps + 1, d)."""
        states = [self._joined(state) for state in self._states(x, params or {})]
        has_axis = self._dimension > 1 or x.shape[-1:] == (1,)
        return torch.stack([each if has_axis else each[..., None] for each in states], -2)

    def squared_error(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """The mean squared difference, which for an angle is taken the short way round."""
        if outputs.shape != targets.shape:
            raise ValueError(
                f"the states have shape {tuple(outputs.shape)}, "
                f"but the targets have shape {tuple(targets.shape)}"
            )
        gaps = self._split(outputs - targets)
        prepared = self._prepared(outputs, {})
        for i, period in self._graph.periods.items():
            gaps[i] = gaps[i] - prepared[period] * (gaps[i] / prepared[period]).round()
        return self._joined(gaps).square().mean()

    def extra_repr(self) -> str:
        return f"{self._map.name or f'a {self._dimension}-D map'}, steps={self.steps}"

    def _states(self, x: Tensor, params: Mapping[str, Tensor]) -> Iterator[list[Tensor]]:
        if not isinstance(x, Tensor):
            raise TypeError(f"the states must be a tensor, not {show(x)}")
        if self._dimension > 1 and (x.ndim == 0 or x.shape[-1] != self._dimension):
            raise ValueError(
                f"the last axis must hold the map's {self._dimension} variables, "
                f"but the input's shape is {tuple(x.shape)}"
            )
        if not x.is_floating_point():
            x = x.to(torch.get_default_dtype())
        state = self._split(x)
        if params:
            self._require_known("params", by_name("params", params), tuple(self._keys))
            params = {name: _for_each(state[0], name, value) for name, value in params.items()}
            state = list(torch.broadcast_tensors(*state, *params.values())[: self._dimension])
        prepared, first = self._prepared(x, params), state[0]
        yield state
        for _ in range(self.steps):
            # An equation that has no variable in it gives one number.
            following = self._graph.step(state, prepared)
            state = [v if v.shape == first.shape else v.expand_as(first) for v in following]
            yield state

    def _prepared(self, like: Tensor, params: Mapping[str, Tensor]) -> dict[int, Tensor]:
        values = (params.get(name, self.values[key]) for name, key in self._keys.items())
        return self._graph.prepare([value.to(like.dtype) for value in values], like)

    def _split(self, x: Tensor) -> list[Tensor]:
        return [x] if self._dimension == 1 else list(x.unbind(-1))

    def _joined(self, state: list[Tensor]) -> Tensor:
        return state[0] if self._dimension == 1 else torch.stack(state, -1)

    @classmethod
    def _learned(cls, learn: object, known: tuple[str, ...]) -> Collection[str]:
        if isinstance(learn, bool):
            return known if learn else ()
        names = [learn] if isinstance(learn, str) else learn
        if not isinstance(names, Collection):
            raise TypeError(f"learn must be True, False or parameters' names, not {show(learn)}")
        cls._require_known("learn", names, known)
        return names

    @staticmethod
    def _require_known(role: str, names: Collection[str], known: tuple[str, ...]) -> None:
        for name in names:
            if name not in known:
                raise ValueError(
                    f"{role} names {show(name)}, which the map does not have; "
                    f"its parameters are {', '.join(known) or 'none'}"
                )


def _for_each(variable: Tensor, name: str, given: Tensor) -> Tensor:
    """A column and a flat batch are alike: broadcasting would pair each state with every value."""
    value = torch.as_tensor(given, dtype=variable.dtype)
    if value.ndim == variable.ndim + 1 and value.shape[-1] == 1:
        value = value[..., 0]
    elif (*value.shape, 1) == variable.shape:
        value = value[..., None]
    if (
        variable.numel() > 1
        and torch.broadcast_shapes(value.shape, variable.shape) != variable.shape
    ):
        raise ValueError(
            f"params[{name!r}] has shape {tuple(value.shape)}, which would multiply the states, "
            f"of shape {tuple(variable.shape)}; expand the states if that is meant"
        )
    return value
