"""The host-parasitoid map as a hidden activation and as the head of a binary classifier."""

from __future__ import annotations

import math
from collections.abc import Callable
from numbers import Real

import torch
from torch import Tensor, nn
from torch.nn import functional

from iterata.arguments import choice, show, whole
from iterata.nn.operator import hpm

FORMS = ("par", "par_mixed", "host", "share", "share_mixed")

_MOST_SIGMA1 = 4.29427
"""Just under 1 / max(p atan(1 - p)): above it, the host's form is no probability."""


class HPM(nn.Module):
    """Splits axis `dim` into halves (h, p), and puts `hpm(h, p, sigma1, sigma2)` in their place.

    It is a gated unit, linear in h. The default axis is that of features after `Linear` and of
    channels after a convolution. With `learn`, both sigmas are parameters.
    """

    def __init__(
        self, sigma1: float = 1.0, sigma2: float = 1.0, *, learn: bool = False, dim: int = 1
    ) -> None:
        super().__init__()
        self.dim = whole("dim", dim, -64, 64)
        first, second = _finite("sigma1", sigma1), _finite("sigma2", sigma2)
        self.sigma1: Tensor | float = nn.Parameter(torch.tensor(first)) if learn else first
        self.sigma2: Tensor | float = nn.Parameter(torch.tensor(second)) if learn else second

    def forward(self, x: Tensor) -> Tensor:
        dim = 0 if x.ndim == 1 else self.dim
        if not torch.jit.is_tracing() and x.size(dim) % 2:  # type: ignore[attr-defined,no-untyped-call]
            raise ValueError(
                f"HPM pairs the units along axis {dim}, so it needs an even number of them; "
                f"the input's shape is {tuple(x.shape)}"
            )
        h, p = x.chunk(2, dim)
        return torch.cat(hpm(h, p, self.sigma1, self.sigma2), dim)

    def extra_repr(self) -> str:
        return f"{_sigmas(self.sigma1, self.sigma2)}, dim={self.dim}"


class HPMHead(nn.Module):
    """Turns each score z into the logit of a probability, which is made from the map's step at
    p = sigmoid(z) and q = 1 - p. Use it with `BCEWithLogitsLoss`.

    | form | probability | |
    |---|---|---|
    | par | sigma2 p (1 - atan q) | rises from 0 to sigma2, which is at most 1 |
    | host | sigma1 p atan q | not monotone; it passes 1/2 only if sigma1 > 2.147 |
    | share | par / (host + par) | rises to 1, from 0.215 if the sigmas are equal |

    par_mixed and share_mixed have tanh in par. With `learn`, the sigmas that the form has are
    learned within their valid range; the shares depend on their ratio alone.
    """

    def __init__(
        self, form: str = "par", sigma1: float = 1.0, sigma2: float = 1.0, *, learn: bool = False
    ) -> None:
        super().__init__()
        choice("form", form, FORMS)
        self.form = form
        self._given = _positive("sigma1", sigma1), _positive("sigma2", sigma2)
        # Each form has one free number, which is stored so that every value of it is valid.
        if form.startswith("share"):
            level = math.log(sigma2) - math.log(sigma1)
        else:
            name, sigma, most = (
                ("sigma1", sigma1, _MOST_SIGMA1) if form == "host" else ("sigma2", sigma2, 1)
            )
            if sigma > most:
                raise ValueError(
                    f"{name} must be at most {most} in the form {form}, not {sigma}: "
                    "the probability would pass 1"
                )
            share = 0.99 if learn and sigma == most else sigma / most
            level = math.inf if share == 1 else math.log(share / (1 - share))
        self.level: Tensor | float = nn.Parameter(torch.tensor(level)) if learn else level

    @property
    def sigma1(self) -> float:
        return _MOST_SIGMA1 * self._share() if self.form == "host" else self._given[0]

    @property
    def sigma2(self) -> float:
        if self.form.startswith("share"):
            return self._given[0] * math.exp(_number(self.level))
        return self._given[1] if self.form == "host" else self._share()

    def forward(self, z: Tensor) -> Tensor:
        if z.dtype in (torch.float16, torch.bfloat16):
            return self.forward(z.float()).to(z.dtype)
        level = self.level if isinstance(self.level, Tensor) else z.new_full((), self.level)
        q = torch.sigmoid(-z)
        gate = torch.tanh if self.form.endswith("mixed") else torch.atan
        if self.form == "host":
            log_sigma = math.log(_MOST_SIGMA1) - _softplus(-level)
            log_host = log_sigma - _softplus(z) - _softplus(-z) + _slope(torch.atan, q).log()
            return log_host - torch.log1p(-log_host.exp().clamp(max=1 - 1e-7))
        if self.form.startswith("share"):
            return level + _softplus(z) + torch.log1p(-gate(q)) - _slope(torch.atan, q).log()
        logit = z + torch.log1p(-gate(q)) - torch.log1p(torch.sigmoid(z) * _slope(gate, q))
        if not isinstance(self.level, Tensor) and self.level == math.inf:
            return logit
        # The odds against are (1 + exp(-logit)) / sigma2 - 1.
        return level - _softplus(_softplus(level) - logit)

    def extra_repr(self) -> str:
        return f"{self.form!r}, {_sigmas(self.sigma1, self.sigma2)}"

    def _share(self) -> float:
        return torch.tensor(_number(self.level), dtype=torch.float64).sigmoid().item()


def _softplus(x: Tensor) -> Tensor:
    # The default threshold, 20, would cost float64 seven digits.
    return functional.softplus(x, threshold=40)


def _slope(gate: Callable[[Tensor], Tensor], q: Tensor) -> Tensor:
    """gate(q) / q, for atan or tanh, which agree to third order."""
    safe = q.clamp(min=1e-4)
    return torch.where(q < 1e-4, 1 - q * q / 3, gate(safe) / safe)


def _finite(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {show(value)}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value}")
    return float(value)


def _positive(name: str, value: object) -> float:
    if (number := _finite(name, value)) <= 0:
        raise ValueError(f"{name} must be positive, not {value}")
    return number


def _number(value: Tensor | float) -> float:
    return value.item() if isinstance(value, Tensor) else value


def _sigmas(first: Tensor | float, second: Tensor | float) -> str:
    return f"sigma1={_number(first):.6g}, sigma2={_number(second):.6g}"
