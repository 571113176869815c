"""The host-parasitoid map and its derivatives, in torch operations."""

import torch
from torch import Tensor


def step(h: Tensor, p: Tensor, s1: Tensor | float, s2: Tensor | float) -> tuple[Tensor, Tensor]:
    gate = torch.atan(p)
    hosts, parasitoids = s1 * h * gate, s2 * h * (1 - gate)
    if hosts.shape != parasitoids.shape:
        return hosts + torch.zeros_like(parasitoids), parasitoids + torch.zeros_like(hosts)
    return hosts, parasitoids


def gradients(
    h: Tensor, p: Tensor, s1: Tensor, s2: Tensor, of_hosts: Tensor, of_parasitoids: Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """From the gradients of the two results to those of the inputs, before any sum."""
    gate = torch.atan(p)
    first, second = of_hosts * gate, of_parasitoids * (1 - gate)
    contrast = of_hosts * s1 - of_parasitoids * s2
    return first * s1 + second * s2, contrast * h / (1 + p * p), first * h, second * h
