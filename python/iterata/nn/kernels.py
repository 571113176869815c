"""Allocates the operator's results, and hands the tensors' memory to the C++ kernels."""

from collections.abc import Sequence

import torch
from torch import Tensor

from iterata import _core

_FORWARD = {torch.float32: _core.hpm32, torch.float64: _core.hpm64}
_BACKWARD = {torch.float32: _core.hpm_gradients32, torch.float64: _core.hpm_gradients64}
TYPES = tuple(_FORWARD)


def common_type(h: Tensor, *others: Tensor) -> torch.dtype:
    """As in torch's arithmetic, where a single number does not widen an array."""
    dtype = h.dtype
    if any(other.dtype != dtype for other in others):
        tensors = [each for each in (h, *others) if each.is_floating_point() or each.is_complex()]
        deciding = [each for each in tensors if each.ndim or each.is_complex()] or tensors
        dtype = deciding[0].dtype if deciding else dtype
        for each in deciding:
            dtype = torch.promote_types(dtype, each.dtype)
    return dtype if dtype.is_floating_point or dtype.is_complex else torch.get_default_dtype()


def empty_results(h: Tensor, p: Tensor, s1: Tensor, s2: Tensor) -> tuple[Tensor, Tensor]:
    first = _empty_result(h, p, s1, s2)
    return first, torch.empty_like(first)


def empty_gradients(
    h: Tensor, p: Tensor, s1: Tensor, s2: Tensor, _: Tensor, __: Tensor, spread: Sequence[bool]
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """A sigma's gradient is one sum, or if it is `spread` a value for each element."""
    of_h, of_p = empty_results(h, p, s1, s2)
    of_s1, of_s2 = (torch.empty_like(of_h) if each else of_h.new_empty(()) for each in spread)
    return of_h, of_p, of_s1, of_s2


def forward(h: Tensor, p: Tensor, s1: Tensor, s2: Tensor) -> tuple[Tensor, Tensor]:
    hosts, parasitoids = results = empty_results(h, p, s1, s2)
    inputs = _as_type(hosts.dtype, h, p, s1, s2)
    _FORWARD[hosts.dtype](
        hosts.shape,
        hosts.stride(),
        [(each.data_ptr(), each.shape, each.stride()) for each in inputs],
        (hosts.data_ptr(), parasitoids.data_ptr()),
        torch.get_num_threads(),
    )
    return results


def backward(
    h: Tensor,
    p: Tensor,
    s1: Tensor,
    s2: Tensor,
    of_hosts: Tensor,
    of_parasitoids: Tensor,
    spread: Sequence[bool],
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    results = empty_gradients(h, p, s1, s2, of_hosts, of_parasitoids, spread)
    first = results[0]
    if not of_hosts.shape == of_parasitoids.shape == first.shape:
        raise ValueError(f"both gradients must have the results' shape {tuple(first.shape)}")
    inputs = _as_type(first.dtype, h, p, s1, s2, of_hosts, of_parasitoids)
    stored = zip(results, (True, True, *spread), strict=True)
    sums = _BACKWARD[first.dtype](
        first.shape,
        first.stride(),
        [(each.data_ptr(), each.shape, each.stride()) for each in inputs],
        [result.data_ptr() if wanted else 0 for result, wanted in stored],
        torch.get_num_threads(),
    )
    for result, wanted, total in zip(results[2:], spread, sums, strict=True):
        if not wanted:
            result.fill_(total)
    return results


def _empty_result(h: Tensor, p: Tensor, s1: Tensor, s2: Tensor) -> Tensor:
    """Dense, and laid out like `h` where it has the whole shape."""
    dtype = common_type(h, p, s1, s2)
    if dtype not in TYPES:
        raise TypeError(f"the kernels take float32 and float64, not {dtype}; call iterata.nn.hpm")
    if h.shape != p.shape or s1.ndim or s2.ndim:
        h = torch.broadcast_tensors(h, p, s1, s2)[0]
    return torch.empty_like(h, dtype=dtype)


def _as_type(dtype: torch.dtype, *tensors: Tensor) -> list[Tensor]:
    return [each if each.dtype == dtype else each.to(dtype) for each in tensors]
