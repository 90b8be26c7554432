"""A part of a large graph that is small enough to be drawn with all the edges among its nodes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, connected_components

from gnnviz.graphs import Graph

MOST_NODES = 5000
MOST_EDGES = 12_000


def fits(graph: Graph) -> bool:
    return graph.num_nodes <= MOST_NODES and graph.num_edges <= MOST_EDGES


def patch(graph: Graph) -> np.ndarray:
    """The rows nearest to a random node of the largest component, ascending, and then whole further components.

    A random sample would leave almost no edges.
    """
    joined = graph.adjacency(weighted=False, symmetric=True)
    component = connected_components(joined, directed=False)[1]
    sizes = np.bincount(component)
    start = np.random.default_rng(0).choice(np.flatnonzero(component == sizes.argmax()))
    near = breadth_first_order(joined, start, return_predecessors=False)
    return _as_many_as_fit(graph, np.r_[near, np.lexsort((component, -sizes[component]))[len(near) :]])


def neighbourhood(graph: Graph, nodes: Sequence[int], most: int) -> np.ndarray:
    """At most so many rows, ascending: these nodes, their neighbours, and theirs. Of the last ring, a random few."""
    rng, rows = np.random.default_rng(0), np.array(nodes[:most])
    for _ in range(2):
        if len(rows) < most:
            rows = np.r_[rows, rng.permutation(graph.neighbours(rows))[: most - len(rows)]]
    return np.sort(rows)


def with_senders(graph: Graph, receivers: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The rows of a random few of the ``receivers``, and of the nodes that send to them along ``edges``, ascending."""
    source, target = np.c_[np.stack([receivers, receivers]), edges]
    turn = np.random.default_rng(0).permutation(graph.num_nodes)
    listed = source[np.argsort(turn[target], kind="stable")]  # each receiver, followed by its senders
    return _as_many_as_fit(graph, listed[np.sort(np.unique(listed, return_index=True)[1])])


def _as_many_as_fit(graph: Graph, order: np.ndarray) -> np.ndarray:
    order = order[:MOST_NODES]
    place = np.full(graph.num_nodes, len(order), dtype=np.int32)
    place[order] = np.arange(len(order))
    # An edge comes in with the later of its two ends.
    edges_so_far = np.cumsum(np.bincount(place[graph.edges].max(axis=0), minlength=len(order))[: len(order)])
    return np.sort(order[: np.searchsorted(edges_so_far, MOST_EDGES, side="right")])
