"""`root` in torch operations, with no branch on the data, so that it compiles and exports."""

from collections.abc import Callable

import torch
from torch import Tensor

_INTERVALS = 16  # as in the core
_BISECTIONS = 10
_NEWTON_STEPS = 3

Function = Callable[[Tensor], Tensor]


def first_root(
    body: Function, newton: Function, moving_newton: Function, lo: Tensor, hi: Tensor
) -> Tensor:
    """The first zero of `body` from `lo` to `hi`, or NaN. The ends have the result's shape.

    `newton` gives the body over its slope. Only `moving_newton`, the same, carries gradients.
    """
    shares = torch.arange(_INTERVALS + 1, dtype=lo.dtype, device=lo.device) / _INTERVALS
    places = lo + shares.reshape(-1, *[1] * lo.ndim) * (hi - lo)
    values = body(places).expand_as(places)
    near, far, before, after = places[:-1], places[1:], values[:-1], values[1:]
    side = before.sign()
    for _ in range(_BISECTIONS):
        middle = (near + far) / 2
        onward = body(middle) * side > 0
        near, far = torch.where(onward, middle, near), torch.where(onward, far, middle)
    # The sign changes at a pole too, but there the body grows as the bracket closes.
    closes = body(near).abs() <= before.abs() + after.abs()
    holds = (((side * after <= 0) & closes) | (before == 0)).to(lo.dtype)
    first = (holds * holds.cumsum(0)) == 1
    found = holds.sum(0) > 0
    near, far = (torch.where(found, torch.where(first, end, 0).sum(0), lo) for end in (near, far))

    t = near
    for _ in range(_NEWTON_STEPS):
        following = torch.minimum(
            torch.maximum(t - newton(t), near.minimum(far)), near.maximum(far)
        )
        t = torch.where(following.isnan(), t, following)
    # At a root these steps move nothing, but each doubles the order of derivatives that are exact.
    for _ in range(2):
        change = moving_newton(t)
        t = t - torch.where(change.abs() <= (far - near).abs(), change, 0)
    return torch.where(found, t, torch.nan)
