"""Which nodes can be joined at all: their kinds, or the two sides of a graph whose kinds nobody declared."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from gnnviz.caching import cached
from gnnviz.graphs.graph import Graph

# Each independent cycle is even by chance half of the time, so this many are all even once in a thousand graphs.
_FEWEST_CYCLES = 10
_LONE = 2


@cached(2)
def node_sides(graph: Graph) -> np.ndarray | None:
    """(nodes,): the side of each node, from 0, or ``None`` if any two nodes might be joined.

    Without kinds, there are two sides if every cycle is even and there are many. A tree or a ring can be coloured in two
    as well, but that is no sign of a rule. A grid does have sides, and no link within one is missing from it. A
    component's first node is on side 0, and lone nodes have a side of their own.
    """
    if graph.kinds and len(graph.kinds.names) > 1:
        return graph.kinds.codes.astype(np.int64)
    count = graph.num_nodes
    low, high = np.divmod(graph.pair_keys, count)
    sends, receives = (np.bincount(end, minlength=count) > 0 for end in graph.edges)
    if graph.directed and len(low) >= 2 * _FEWEST_CYCLES and not (sends & receives).any():
        return np.select([sends, receives], [0, 1], _LONE)
    # Each node twice, with every edge crossing over. A node meets its twin only by way of an odd cycle.
    ends = np.r_[low, high], np.r_[high, low] + count
    twice = sp.coo_array((np.ones(len(ends[0]), dtype=bool), ends), shape=(2 * count, 2 * count))
    components, labels = connected_components(twice, directed=False)
    own, twin = labels.reshape(2, -1)
    if (own == twin).any() or len(low) - count + components // 2 < _FEWEST_CYCLES:
        return None
    first = np.unique(labels, return_index=True)[1]
    return np.where(sends | receives, first[own] > first[twin], _LONE)


def joined_sides(graph: Graph, sides: np.ndarray, *, directed: bool = False) -> np.ndarray:
    """(sides, sides): whether some edge joins the two: in either direction, or from the first to the second."""
    joined = np.zeros((sides.max() + 1,) * 2, dtype=bool)
    joined[tuple(sides[graph.edges[:, graph.edges[0] != graph.edges[1]]])] = True
    return joined if directed else joined | joined.T


def possible_pairs(graph: Graph, sides: np.ndarray | None) -> int:
    """How many pairs of distinct nodes have sides that some edge joins."""
    if sides is None:
        return graph.num_nodes * (graph.num_nodes - 1) // 2
    sizes = np.bincount(sides)
    return int((np.outer(sizes, sizes) - np.diag(sizes))[joined_sides(graph, sides)].sum()) // 2
