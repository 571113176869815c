"""The operations of a map's graph, in torch. On a border, a derivative is the core's."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from iterata.nn.operator import exporting


def _cbrt(x: Tensor) -> Tensor:
    return x.sign() * x.abs() ** (1 / 3)


# ONNX has neither function, and exp(x) - 1 and log(1 + x) lose the digits of a small x.
def _expm1(x: Tensor) -> Tensor:
    return torch.tanh(x / 2) * (x.exp() + 1) if exporting() else x.expm1()


def _log1p(x: Tensor) -> Tensor:
    if not exporting():
        return x.log1p()
    return torch.where(x.abs() < 0.5, 2 * torch.atanh(x / (2 + x)), torch.log(1 + x))


def _atan2(y: Tensor, x: Tensor) -> Tensor:
    """torch's exporter gives -pi on the negative axis."""
    if not exporting():
        return torch.atan2(y, x)
    return torch.where(y == 0, torch.where(x < 0, math.pi, torch.zeros_like(x)), torch.atan2(y, x))


_UNDER_THEIR_NAMES = (
    "sqrt floor round pow sin cos exp log log2 log10 asin acos atan "
    "sinh cosh tanh asinh acosh atanh erf"
)
COMPARISONS: dict[str, Callable[..., Tensor]] = {
    "less": torch.lt,
    "less_equal": torch.le,
    "equal": torch.eq,
    "not_equal": torch.ne,
}
CONNECTIVES: dict[str, Callable[..., Tensor]] = {"and": torch.logical_and, "or": torch.logical_or}
FUNCTIONS: dict[str, Callable[..., Tensor]] = {
    **{name: getattr(torch, name) for name in _UNDER_THEIR_NAMES.split()},
    **COMPARISONS,
    "add": torch.add,
    "subtract": torch.sub,
    "multiply": torch.mul,
    "divide": torch.div,
    "negate": torch.neg,
    "abs": lambda x: torch.where(x < 0, -x, x),
    "mod": torch.remainder,
    "atan2": _atan2,
    "cbrt": _cbrt,
    "expm1": _expm1,
    "log1p": _log1p,
}

_CAN_FAIL = (
    "divide sqrt mod pow atan2 exp expm1 log log1p log2 log10 cbrt asin acos sinh cosh atanh"
)
HARMLESS = dict.fromkeys([*_CAN_FAIL.split(), "root"], 0.5) | {"acosh": 2.0}
"""For each operation that can be NaN, infinite or infinitely steep, a place where it is not."""
