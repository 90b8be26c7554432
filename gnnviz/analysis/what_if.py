"""Small changes to a run's graph, and what they do to its predictions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import scipy.sparse as sp

from gnnviz.graphs import Graph
from gnnviz.scoring.decisions import Cutoff, decided


class Change(NamedTuple):
    """An edge from ``node`` to the node ``other``, or the feature ``other`` of ``node``."""

    kind: Literal["add", "remove", "feature"]
    node: int
    other: int
    value: float = 0


def changed(graph: Graph, changes: Sequence[Change]) -> Graph:
    """The graph with the changes made. A new edge weighs as much as the median one, and is of the commonest type."""
    for kind, node, other, value in changes:
        if kind == "feature":
            features = graph.features.tolil() if sp.issparse(graph.features) else graph.features.copy()
            features[node, other] = value
            graph = replace(graph, features=features)
        elif kind == "remove":
            ends = (node, other) if graph.directed else sorted((node, other))
            graph = graph.keep_edges((graph.edges[0] != ends[0]) | (graph.edges[1] != ends[1]))
        elif (table := graph.edge_table) and (table.types or table.features is not None):
            like = np.argmax(table.types.codes == np.bincount(table.types.codes).argmax()) if table.types else 0
            longer = table.take(np.r_[: len(table), like])
            weights = None if table.weights is None else np.r_[table.weights, np.median(table.weights)]
            graph = graph.with_edge_table(replace(longer, ends=np.c_[table.ends, [node, other]], weights=weights))
        else:
            weights = None if graph.weights is None else np.r_[graph.weights, np.median(graph.weights)]
            graph = graph.with_edges(np.c_[graph.edges, [node, other]], weights)
    return graph


def changed_within(graph: Graph, rows: np.ndarray, changes: Sequence[Change]) -> Graph:
    """The subgraph of some rows, with those of the changes that fall inside it."""
    place = {row: index for index, row in enumerate(rows.tolist())}
    inside = [
        Change(kind, place[node], other if kind == "feature" else place[other], value)
        for kind, node, other, value in changes
        if node in place and (kind == "feature" or other in place)
    ]
    return changed(graph.subgraph(rows), inside)


def feature_row(graph: Graph, node: int) -> np.ndarray:
    row = graph.features[[node]]
    return (row.toarray() if sp.issparse(row) else row)[0]


def shifts(
    before: np.ndarray, after: np.ndarray, classifies: bool, cutoff: Cutoff = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How far each row moved, whether its class changed, and the rows that moved at all, most notable first.

    Probabilities move by the share that went to other classes, and anything else by its distance.
    """
    step = after.astype(float) - before  # its square may be beyond single precision
    moved = np.abs(step).sum(axis=1) / 2 if classifies else np.linalg.norm(step, axis=1)
    moved[moved <= 1e-6 * np.abs(before).max()] = 0  # rounding, from sums taken in another order
    rows = np.flatnonzero(moved)
    flipped = (moved > 0) & (classifies and decided(before, cutoff) != decided(after, cutoff))
    return moved, flipped, rows[np.lexsort((-moved[rows], ~flipped[rows]))]
