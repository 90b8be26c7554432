"""Features that describe a node's place in its graph."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
import scipy.sparse as sp

from gnnviz.graphs.graph import Graph
from gnnviz.heartbeat import heartbeat

# How many paths of a large graph are worked on at a time.
_AT_ONCE = 4_000_000
_DEGREE_BINS = np.array([0, 1, 2, 3, 4, 5, 7, 10, 15, 25, 50])
NAMES: tuple[str, ...] = (
    "log degree",
    "log in-degree",
    "neighbours' mean log degree",
    "neighbours' largest log degree",
    "clustering",
)
NAMES += tuple(f"degree from {start}" for start in _DEGREE_BINS)


def structure_features(graph: Graph) -> np.ndarray:
    """Degree (as a number and in bins), in-degree, the neighbours' mean and largest degree, and clustering."""
    count = graph.num_nodes
    low, high = np.divmod(graph.pair_keys, count)
    joined = sp.csr_array((np.ones(2 * len(low)), (np.r_[low, high], np.r_[high, low])), shape=(count, count))
    degree = np.diff(joined.indptr)
    # With each edge pointing at its busier end, triangles are counted without ever pairing up a hub's neighbours.
    flip = degree[low] > degree[high]
    up = sp.csr_array((np.ones(len(low)), (np.where(flip, high, low), np.where(flip, low, high))), shape=joined.shape)
    triangles, down = np.zeros(count), sp.csr_array(up.T)
    paths = np.cumsum((up + down) @ np.diff(up.indptr))
    for start, end in pairwise(np.union1d(np.searchsorted(paths, np.arange(0, paths[-1] + 1, _AT_ONCE)), [count])):
        heartbeat()
        ends, middles = ((first[start:end] @ up) * up[start:end] for first in (up, down))
        triangles += ends.sum(axis=0)
        triangles[start:end] += ends.sum(axis=1) + middles.sum(axis=1)
    size = np.log1p(degree)
    columns = [
        size,
        np.log1p(np.diff(graph.adjacency(weighted=False).indptr)),
        joined @ size / np.maximum(degree, 1),
        sp.csr_array(joined * size).max(axis=1).toarray().ravel(),
        2 * triangles / np.maximum(degree * (degree - 1.0), 1),
    ]
    bins = np.eye(len(_DEGREE_BINS))[np.searchsorted(_DEGREE_BINS, degree, side="right") - 1]
    return np.column_stack([*columns, bins]).astype(np.float32)
