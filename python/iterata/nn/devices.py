"""Where a network runs, and random numbers there that leave the caller's own alone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from iterata.arguments import show


def checked_device(device: str | torch.device) -> torch.device:
    """The device named. For "auto" it is the accelerator if there is one, or else the CPU."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if device == "auto":
        return accelerator or torch.device("cpu")
    found = ["cpu"]
    if accelerator is not None:
        found += [accelerator.type]
        found += [f"{accelerator.type}:{i}" for i in range(torch.accelerator.device_count())]
    if str(device) not in found:
        raise ValueError(
            f"device must be auto or one that PyTorch finds here ({', '.join(found)}), "
            f"not {show(device)}"
        )
    return torch.device(device)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seeds the generators of the CPU and of `device`, and puts their states back afterwards."""
    others = [] if device.type == "cpu" else [device]
    with torch.random.fork_rng(others, device_type=device.type):
        # torch.manual_seed would reach every other device as well.
        torch.default_generator.manual_seed(seed)
        for other in others:
            state = torch.Generator(other).manual_seed(seed).get_state()
            torch.get_device_module(other).set_rng_state(state, other)
        yield
