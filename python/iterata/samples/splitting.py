"""Which examples to hold out. `axes` holds each example's value of each swept name."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from iterata.arguments import number, whole

if TYPE_CHECKING:
    from iterata.arguments import Flags, Floats, Integers


def at_random(axes: Sequence[Floats], test: float, seed: int) -> Flags:
    """On a rising sweep, these are the rows of scikit-learn's train_test_split with that seed."""
    point, count = _groups(axes, test, "points")
    return np.isin(
        point, _generator(seed).permutation(count)[: _some(math.ceil(test * count), count)]
    )


def by_blocks(
    axes: Sequence[Floats], labels: Integers, test: float, blocks: int | None, seed: int
) -> Flags:
    cuts = (20 if len(axes) == 1 else 10) if blocks is None else whole("blocks", blocks, 2, 10**6)
    block, count = _groups([_ranges(values, cuts) for values in axes], test, "blocks")
    kinds = np.unique(labels, return_inverse=True)[1]
    votes = np.zeros((count, kinds.max() + 1), int)
    np.add.at(votes, (block, kinds), 1)
    order = _generator(seed).permutation(count)
    leaders = votes.argmax(axis=1)[order]
    # A class that fills few blocks would often fall wholly on one side by chance.
    strata = [order[leaders == kind] for kind in np.unique(leaders)]
    strata = [each for each in strata if len(each) > 1] or [order]
    held = [each[: _some(round(test * len(each)), len(each))] for each in strata]
    return np.isin(block, np.concatenate(held))


def _ranges(values: Floats, cuts: int) -> Integers:
    """By rank, so that an uneven sweep gets even blocks."""
    distinct, rank = np.unique(values, return_inverse=True)
    return rank * cuts // max(1, len(distinct))


def _groups(axes: Sequence[Floats | Integers], test: float, what: str) -> tuple[Integers, int]:
    number("test", test, "a share between 0 and 1", lambda share: 0 < share < 1)
    distinct, group = np.unique(np.column_stack(axes), axis=0, return_inverse=True)
    if len(distinct) < 2:
        raise ValueError(f"a split needs at least 2 {what}, and there are {len(distinct)}")
    return group.ravel(), len(distinct)


def _some(wanted: int, count: int) -> int:
    return min(max(wanted, 1), count - 1)


def _generator(seed: int) -> np.random.RandomState:
    return np.random.RandomState(whole("seed", seed, 0, 2**32 - 1))
