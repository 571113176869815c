"""The optimiser of the training loop."""

import torch
from torch import Tensor, nn
from torch.optim.adam import adam


class Adam:
    """Fused Adam. On a small network, torch.optim.Adam's bookkeeping costs more than the step."""

    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        self._decay = float(weight_decay)
        self._state = [
            (p, torch.zeros_like(p), torch.zeros_like(p), p.new_zeros((), dtype=torch.float32))
            for p in network.parameters()
            if p.requires_grad
        ]
        if not self._state:
            raise ValueError(f"the model, a {type(network).__name__}, has no parameter to train")

    def step(self, loss: Tensor, rate: float) -> None:
        found = torch.autograd.grad(loss, [row[0] for row in self._state], allow_unused=True)
        # The fused kernel walks through memory, so a gradient must be laid out like its parameter.
        used = [
            (p, g if g.stride() == p.stride() else torch.empty_like(p).copy_(g), *rest)
            for (p, *rest), g in zip(self._state, found, strict=True)
            if g is not None
        ]
        parameters, gradients, means, squares, steps = map(list, zip(*used, strict=True))
        with torch.no_grad():
            adam(
                *(parameters, gradients, means, squares, [], steps),
                fused=True,
                decoupled_weight_decay=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=rate,
                weight_decay=self._decay,
                eps=1e-8,
                maximize=False,
            )
