"""`torch.ops.iterata.hpm`, and the function that picks between it and the formula."""

from numbers import Real
from typing import Any

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from iterata.arguments import show
from iterata.nn import formula, kernels

_INPUTS = "Tensor h, Tensor p, Tensor s1, Tensor s2"
_library = torch.library.Library("iterata", "FRAGMENT")
torch.library.define(
    "iterata::hpm",
    f"({_INPUTS}) -> (Tensor, Tensor)",
    lib=_library,
    tags=torch.Tag.pt2_compliant_tag,
)
torch.library.define(
    "iterata::hpm_backward",
    f"({_INPUTS}, Tensor of_hosts, Tensor of_parasitoids, bool[2] spread)"
    " -> (Tensor, Tensor, Tensor, Tensor)",
    lib=_library,
    tags=torch.Tag.pt2_compliant_tag,
)
_forward = torch.ops.iterata.hpm.default
_backward = torch.ops.iterata.hpm_backward.default


def hpm(
    h: Tensor, p: Tensor, s1: Tensor | float = 1.0, s2: Tensor | float = 1.0
) -> tuple[Tensor, Tensor]:
    """One step of the host-parasitoid map: `(s1 h atan(p), s2 h (1 - atan(p)))`.

    The arguments broadcast together, and each has derivatives of every order. On the CPU, float32
    and float64 run in fused kernels on `torch.get_num_threads()` threads. Other devices and types,
    and models that are being exported, run the formula in torch operations.
    """
    if not (isinstance(h, Tensor) and isinstance(p, Tensor)):
        name, value = ("p", p) if isinstance(h, Tensor) else ("h", h)
        raise TypeError(f"{name} must be a tensor, not {show(value)}")
    dtype = kernels.common_type(h, p, *[s for s in (s1, s2) if isinstance(s, Tensor)])
    if dtype not in kernels.TYPES and dtype.is_floating_point:
        # Half precision is only stored: 1 - atan(p) would lose its digits.
        hosts, parasitoids = formula.step(h.float(), p.float(), s1, s2)
        return hosts.to(dtype), parasitoids.to(dtype)
    if dtype.is_complex or not h.is_cpu or exporting():
        return formula.step(h, p, s1, s2)
    results: tuple[Tensor, Tensor] = _forward(
        h, p, _sigma("s1", s1, dtype), _sigma("s2", s2, dtype)
    )
    return results


def exporting() -> bool:
    """Whether the calls are being recorded for a program that will not have this package."""
    return torch.compiler.is_exporting() or bool(torch.jit.is_tracing())  # type: ignore[attr-defined,no-untyped-call]


def _sigma(name: str, value: Tensor | float, dtype: torch.dtype) -> Tensor:
    if isinstance(value, Tensor):
        return value
    if not isinstance(value, (float, int, Real, torch.SymFloat)):
        raise TypeError(f"{name} must be a number or a tensor, not {show(value)}")
    return torch.scalar_tensor(value, dtype=dtype, device="cpu")


class _Differentiated(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        ctx.save_for_backward(*inputs)
        return _below_autograd(_forward, *inputs)  # type: ignore[no-any-return]

    @staticmethod
    def backward(ctx: Any, *of_results: Tensor) -> tuple[Tensor | None, ...]:
        inputs, needed = ctx.saved_tensors, ctx.needs_input_grad
        if torch.is_grad_enabled() or not inputs[0].is_cpu or _any_dual(of_results):
            found = formula.gradients(*inputs, *of_results)
        else:
            spread = [needed[i] and inputs[i].numel() != 1 for i in (2, 3)]
            found = _backward(*inputs, *of_results, spread)
        # Autograd itself sums a gradient over the axes along which its input was broadcast.
        return tuple(
            (gradient if gradient.ndim >= each.ndim else gradient.view(each.shape))
            if need
            else None
            for gradient, each, need in zip(found, inputs, needed, strict=True)
        )


def _with_autograd(*inputs: Tensor) -> Any:
    # torch.library.register_autograd has no forward mode, and would drop the tangents in silence.
    if _any_dual(inputs):
        return formula.step(*inputs)
    if torch.is_grad_enabled() and any(each.requires_grad for each in inputs):
        return _Differentiated.apply(*inputs)
    return _below_autograd(_forward, *inputs)


def _any_dual(tensors: tuple[Tensor, ...]) -> bool:
    return any(unpack_dual(each).tangent is not None for each in tensors)


def _below_autograd(operator: Any, *arguments: object) -> Any:
    with torch._C._AutoDispatchBelowAutograd():
        return operator(*arguments)


def _gradients_by_formula(*arguments: Any) -> tuple[Tensor, ...]:
    *tensors, spread = arguments
    of_h, of_p, *of_sigmas = formula.gradients(*tensors)
    return of_h, of_p, *(g if each else g.sum() for g, each in zip(of_sigmas, spread, strict=True))


for _name, _kernel, _shapes, _formula in (
    ("hpm", kernels.forward, kernels.empty_results, formula.step),
    ("hpm_backward", kernels.backward, kernels.empty_gradients, _gradients_by_formula),
):
    torch.library.register_fake(f"iterata::{_name}", _shapes, lib=_library)
    _library.impl(_name, _kernel, "CPU")
    # Other devices, torch.func's transforms and batched gradients see the formula.
    for _key in "CompositeExplicitAutograd", "FuncTorchDynamicLayerFrontMode", "Batched":
        _library.impl(_name, _formula, _key)
_library.impl("hpm", _with_autograd, "Autograd")
