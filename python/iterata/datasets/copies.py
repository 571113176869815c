"""Finds pictures that are copies of one another, which must never be both taught and tested."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from iterata.arguments import Integers

_NEIGHBOURS = 8
_CLOSE = 0.25


def originals(pixels: NDArray[np.float32], labels: Integers) -> Integers:
    """A number for each picture, which it shares with its copies.

    A copy that was resized or saved again is not exact. It counts if it is several times closer
    than the other neighbours of both pictures, which needs no threshold in units of brightness.
    """
    from sklearn.neighbors import NearestNeighbors

    rows = pixels.reshape(len(pixels), -1)
    seen: dict[bytes, int] = {}
    exact = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in rows])
    first = np.unique(exact, return_index=True)[1]
    # In a small class, the farther neighbours would be of another class, and all would seem close.
    count = min(_NEIGHBOURS, int(np.unique(labels[first], return_counts=True)[1].min()) - 1)
    if count < 2:
        return exact
    distances, others = NearestNeighbors(n_neighbors=count).fit(rows[first]).kneighbors()
    usual = distances[:, -1]
    these, ranks = np.nonzero(distances < _CLOSE * np.minimum(usual[:, None], usual[others]))
    return np.asarray(_components(these, others[these, ranks], len(first))[exact])


def joined(first: Integers, second: Integers) -> Integers:
    """Groups in which rows are together if they are in either grouping."""
    offset = int(first.max()) + 1
    return _components(first, second + offset, offset + int(second.max()) + 1)[first]


def _components(these: Integers, those: Integers, count: int) -> Integers:
    links = coo_array((np.ones(len(these)), (these, those)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])
