"""Cuts a series of any length into a few pieces that the network can take."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from iterata.learn.series.views import LONGEST, standardised

if TYPE_CHECKING:
    from iterata.arguments import Floats

_MOST_WINDOWS = 16
_LEAST_THINNED = 400
_MOST_INSPECTED = 1 << 18


def is_constant(x: Floats) -> np.bool_:
    """Along the last axis, to within rounding."""
    low, high = x.min(-1), x.max(-1)
    flat: np.bool_ = high / 2 - low / 2 <= 2 * np.spacing(np.maximum(-low, high) / 2)
    return flat


def stride_of(x: Floats) -> int:
    """The step that leaves about ten points to a swing of a finely sampled smooth signal.

    Where a signal is smooth, the variance of its changes grows fourfold when the lag doubles. That
    of a random walk grows twofold, and that of a map's orbit seldom grows at all.
    """
    z = standardised(x[:_MOST_INSPECTED])
    stride = 1
    lags = np.unique(np.geomspace(2, 4096, 23).round().astype(int))
    for lag in lags[lags <= len(z) // _LEAST_THINNED].tolist():
        kept = z[:: max(1, lag // 4)]
        step = lag // max(1, lag // 4)
        near, far = (np.var(kept[apart:] - kept[:-apart]) for apart in (step, 2 * step))
        if far > 3.2 * near:
            stride = lag
        elif stride > 1:
            break
    return stride


def windows_of(x: Floats) -> Floats:
    """Rows spread evenly over the parts of a series that are not constant."""
    size = min(len(x), LONGEST)
    count = -(-len(x) // (size - 1)) if len(x) > size else 1
    starts = np.linspace(0, len(x) - size, count).round().astype(int)
    windows = np.lib.stride_tricks.sliding_window_view(x, size)[starts]
    windows = windows[~is_constant(windows)]
    chosen = np.linspace(0, len(windows) - 1, min(len(windows), _MOST_WINDOWS))
    kept: Floats = windows[chosen.round().astype(int)]
    return kept
