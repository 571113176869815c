"""Cuts a series of any length into a few pieces that the network can take."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from iterata.learn.series.views import LONGEST, SHORTEST, standardised

if TYPE_CHECKING:
    from iterata.arguments import Flags, Floats

_MOST_WINDOWS = 16
_LEAST_THINNED = 400
_MOST_INSPECTED = 1 << 18
_LEAST_STALL = 10


def is_constant(x: Floats) -> Flags:
    """Along the last axis, to within rounding."""
    low, high = x.min(-1), x.max(-1)
    flat: Flags = high / 2 - low / 2 <= 2 * np.spacing(np.maximum(-low, high) / 2)
    return flat


def is_mostly_constant(windows: Floats) -> Flags:
    """Whether nine in ten values of each row are equal, which leaves too few to show a rule."""
    middle = np.sort(windows)[:, [windows.shape[1] // 2]]
    return np.asarray((windows == middle).mean(1) >= 0.9)


def live_stretch(x: Floats) -> tuple[int, int]:
    """The start and the stop of what is left without padding, or a spell of a stuck sensor."""
    start, stop = 0, len(x)
    # One at each end, and one between.
    for _ in range(3):
        first, last = _beside_stall(x[start:stop])
        start, stop = start + first, start + last
    return start, stop


def _beside_stall(x: Floats) -> tuple[int, int]:
    """The longer side of the longest run of one value, or all if the run belongs to the series."""
    edges = np.r_[0, np.flatnonzero(x[1:] != x[:-1]) + 1, len(x)]
    runs = np.diff(edges)
    longest = int(runs.argmax())
    begin, end = edges[longest : longest + 2].tolist()
    inside = begin > 0 and end < len(x)
    runs[[0, longest, -1]] = 0
    # Pulses, steps and coarse rounding have many runs alike.
    least = max(_LEAST_STALL, 3 * runs.max(), inside * len(x) // 10)
    before = begin >= len(x) - end
    side = x[:begin] if before else x[end:]
    if end - begin < least or len(side) < SHORTEST:
        return 0, len(x)
    if not before:
        return end, len(x)
    # An orbit that settles on a fixed point comes to rest gradually.
    z = standardised(x[: begin + 1])
    return (0, begin) if np.ptp(z[-len(z) // 10 :]) > 0.5 else (0, len(x))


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
