"""The same nodes with the same degrees, joined at random: what a graph is when who is joined to whom means nothing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.sides import node_sides

# Shuffling ends once each edge has been swapped this often on average, or after this many rounds where few swaps fit.
_SWAPS_PER_EDGE = 8
_MOST_ROUNDS = 60

Report = Callable[[float], None]


def shuffled_edges(dataset: Dataset, seed: int, progress: Report = lambda fraction: None) -> np.ndarray:
    """Double edge swaps, a–b and c–d to a–d and c–b, which never make a loop or join a pair twice.

    Loops stay where they are, an edge keeps its weight, joins the same sides or kinds as before, and in a set of graphs
    stays in its own graph. On a directed graph, mutual pairs swap only with each other, so that the degrees in, out and
    without direction are all kept.
    """
    graph, count = dataset.graph, dataset.graph.num_nodes
    edges = graph.edges.copy()
    source, target = graph.edges
    keys, opposite = source * count + target, target * count + source
    mutual = np.isin(opposite, keys) if graph.directed else np.ones(graph.num_edges, dtype=bool)
    rows = np.flatnonzero(np.where(mutual, source < target, True))
    sides = None if dataset.many and graph.kinds is None else node_sides(graph)
    kind = np.zeros(count, dtype=np.int64) if sides is None else sides
    ends = edges[:, rows]
    ends = np.where(mutual[rows] & (kind[ends[0]] > kind[ends[1]]), ends[::-1], ends)
    (first, second), kinds = kind[ends], int(kind.max()) + 1
    member = 0 if dataset.membership is None else dataset.membership[source[rows]]
    groups = 2 * ((member * kinds + first) * kinds + second) + mutual[rows]
    edges[:, rows] = _swapped(ends, groups, mutual[rows] & (first == second), count, seed, progress)
    if graph.directed:
        forth = rows[mutual[rows]]
        edges[:, np.searchsorted(keys, opposite[forth])] = edges[::-1, forth]
    return edges


def rewired(dataset: Dataset, edges: np.ndarray) -> Dataset:
    """The dataset with ``shuffled_edges`` in place of its own. Each keeps its types, times and labels."""
    graph = dataset.graph
    if (table := graph.edge_table) and not dataset.many:
        ends = edges[:, table.edge_of_row(graph.directed)]
        if graph.kinds:  # a user stays the source
            ends = np.where(graph.kinds.codes[ends[0]] == graph.kinds.codes[table.ends[0]], ends, ends[::-1])
        graph = graph.with_edge_table(replace(table, ends=ends))
    else:
        graph = graph.with_edges(edges, graph.weights)
    about = f"{dataset.name} with its edges shuffled. Every node keeps its degree, its features and its label."
    return replace(dataset, name=f"{dataset.name}, shuffled", graph=graph, about=about, origin="")


def _swapped(
    ends: np.ndarray, groups: np.ndarray, turnable: np.ndarray, count: int, seed: int, progress: Report
) -> np.ndarray:
    """Each round pairs up all the edges within their groups, and makes every swap that clashes with no other."""
    rng, swaps = np.random.default_rng([seed, 3]), 0

    def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.minimum(first, second) * count + np.maximum(first, second)

    for done in range(_MOST_ROUNDS):
        if 2 * swaps >= _SWAPS_PER_EDGE * len(groups):
            break
        progress(max(done / _MOST_ROUNDS, 2 * swaps / (_SWAPS_PER_EDGE * len(groups))))
        ends = np.where(turnable & (rng.random(len(groups)) < 0.5), ends[::-1], ends)
        order = np.argsort(groups + rng.random(len(groups)))[rng.integers(2) :]
        one, other = order[:-1:2], order[1::2]
        (a, b), (c, d) = ends[:, one], ends[:, other]
        wanted = np.r_[pair_keys(a, d), pair_keys(c, b)]
        _, index, uses = np.unique(np.r_[wanted, pair_keys(*ends)], return_inverse=True, return_counts=True)
        free = (uses[index[: len(wanted)]] == 1).reshape(2, -1).all(axis=0)
        made = free & (groups[one] == groups[other]) & (a != d) & (c != b)
        ends[1, one[made]], ends[1, other[made]] = d[made], b[made]
        swaps += int(made.sum())
    return ends


def moved_share(graph: Graph, other: Graph) -> float:
    """The share of a graph's joined pairs that the other lacks. It is low where the degrees leave little freedom."""
    return float(np.isin(graph.pair_keys, other.pair_keys, invert=True).mean()) if len(graph.pair_keys) else 0.0
