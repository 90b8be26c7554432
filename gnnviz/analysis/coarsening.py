"""The overview of a graph that has too many nodes to draw: groups of nodes that lie close together, and their links."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import minimum_spanning_tree

from gnnviz.analysis import layout
from gnnviz.graphs import Graph
from gnnviz.graphs.statistics import degrees

DRAWN_NODES = 30_000
GROUPS = 256  # a power of two
_SIGNALS, _STEPS = 4, 40
_LINKS_OF_EACH = 3


def is_grouped(graph: Graph) -> bool:
    return graph.num_nodes > DRAWN_NODES


@dataclass(frozen=True, eq=False)
class Groups:
    group: np.ndarray  # (nodes,)
    hubs: np.ndarray  # (groups,): the row of the best-connected node of each
    positions: np.ndarray  # (groups, 2)
    links: np.ndarray  # (2, links): the pairs of groups that are joined most strongly
    counts: np.ndarray  # (links,): the edges between them


def groups(graph: Graph, on_step: Callable[[float], None] = lambda done: None) -> Groups:
    """Groups of equal size, by the graph's own positions if it has any, and otherwise by its edges alone."""
    group = _halved(_smoothed(graph, on_step) if graph.positions is None else graph.positions)
    count = int(group.max()) + 1
    links, counts = _links(group, graph.edges)
    if graph.positions is None:
        positions = layout.layout(Graph(np.arange(count), links))
    else:
        positions = np.stack([np.bincount(group, axis) for axis in graph.positions.T], 1) / np.bincount(group)[:, None]
    order = np.lexsort((-degrees(graph), group))
    return Groups(group, order[np.searchsorted(group[order], np.arange(count))], positions, links, counts)


def relinked(found: Groups, edges: np.ndarray) -> Groups:
    """The same groups in the same places, linked by these edges alone."""
    links, counts = _links(found.group, edges)
    return replace(found, links=links, counts=counts)


def _links(group: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    count = int(group.max()) + 1
    source, target = group[edges].astype(np.int32)
    between = np.bincount(source * count + target, minlength=count**2).reshape(count, count)
    between = between + between.T
    np.fill_diagonal(between, 0)
    # Nearly every two groups share some edge. Each keeps its strongest links, and a spanning tree holds them together.
    kept = minimum_spanning_tree(sp.csr_array(-between)).toarray() != 0
    np.put_along_axis(kept, np.argsort(-between, kind="stable")[:, :_LINKS_OF_EACH], True, axis=1)
    links = np.array(np.nonzero(np.triu(kept | kept.T) & (between > 0)))
    return links, between[*links]


def _smoothed(graph: Graph, on_step: Callable[[float], None]) -> np.ndarray:
    """Noise that has been averaged along the edges again and again, so that nodes which lie close hold like values."""
    joined = graph.adjacency(weighted=False, symmetric=True).astype(np.float32)
    degree = joined.sum(axis=1)[:, None]
    signals = np.random.default_rng(0).standard_normal((graph.num_nodes, _SIGNALS), dtype=np.float32)
    for step in range(_STEPS):
        on_step(step / _STEPS)
        # A node keeps a share of its own value, or the two sides of a bipartite graph would swap theirs for ever.
        signals = 0.25 * signals + 0.75 * (joined @ signals) / np.maximum(degree, 1)
        # What all nodes share would otherwise drown the differences in rounding.
        signals -= (degree.T @ signals) / max(degree.sum(), 1) * (degree > 0)
        signals /= np.abs(signals).max() or 1
    return signals


def _halved(points: np.ndarray) -> np.ndarray:
    """The group of each point, from cutting them all in half across their widest direction, and each half again."""
    parts = [np.arange(len(points))]
    while 2 * len(parts) <= min(GROUPS, len(points)):
        halves = []
        for rows in parts:
            centred = points[rows] - points[rows].mean(axis=0, dtype=np.float64)
            along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
            halves += np.split(rows[np.argpartition(along, len(rows) // 2)], [len(rows) // 2])
        parts = halves
    group = np.empty(len(points), dtype=np.int16)
    for index, rows in enumerate(parts):
        group[rows] = index
    return group
