"""The operator, forward and backward, against the formula in PyTorch, eager and compiled."""

import pytest
import torch

import iterata as it


def formula(h, p, s1, s2):
    gate = torch.atan(p)
    return s1 * h * gate, s2 * h * (1 - gate)


CASES = {
    "64": (64, torch.float32, True),
    "64, fixed sigmas": (64, torch.float32, False),
    "10,007": (10_007, torch.float32, True),
    "1,000,000": (10**6, torch.float32, True),
    "1,000,000, fixed sigmas": (10**6, torch.float32, False),
    "1,000,000, float64": (10**6, torch.float64, True),
    "3,300,001": (3_300_001, torch.float32, True),
    "16,000,000": (16 * 10**6, torch.float32, True),
}


@pytest.mark.parametrize("contender", ["iterata", "eager", "compiled"])
@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("threads", [1, 2])
def test_forward_and_backward(measure, threads, case, contender):
    size, dtype, learned = CASES[case]
    torch.set_num_threads(threads)
    torch.compiler.reset()
    h, p, *upstream = (torch.randn(size, dtype=dtype) for _ in range(4))
    sigmas = [torch.tensor(s, dtype=dtype) if learned else s for s in (1.3, 0.7)]
    wanted = [each.requires_grad_() for each in (h, p, *sigmas) if torch.is_tensor(each)]
    function = it.nn.hpm if contender == "iterata" else formula
    if contender == "compiled":
        function = torch.compile(formula, fullgraph=True)
    repeats = min(200, max(1, 2 * 10**7 // size))

    def work():
        for _ in range(repeats):
            gradients = torch.autograd.grad(function(h, p, *sigmas), wanted, upstream)
        return gradients

    title = f"hpm, forward and backward on {threads} thread(s), microseconds by elements"
    found = measure(title, case, contender, work, repeats * 1e-6)
    torch.testing.assert_close(
        found[:2], torch.autograd.grad(formula(h, p, *sigmas), (h, p), upstream)
    )
