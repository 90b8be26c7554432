"""Tables about embeddings: their smoothness by layer, a node's neighbours, and a group's pooled vector."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from gnnviz.analysis import embeddings
from gnnviz.figures import palette, tables
from gnnviz.figures.types import Fill, TableScene
from gnnviz.graphs import Graph

_MOST_NEIGHBOURS = 30


def smoothness_table(graph: Graph, layers: Mapping[str, np.ndarray]) -> TableScene:
    joined, anyone = np.array([embeddings.smoothness(graph, vectors) for vectors in layers.values()]).T.round(3)
    grey = [palette.UNKNOWN] * len(layers)
    return tables.table(
        "Smoothness by layer",
        [
            tables.words("", layers),
            tables.bars("neighbours", joined, 1),
            tables.bars("any two nodes", anyone, 1, colors=grey),
        ],
        note="Mean cosine similarity. When both near 1, the layer is over-smoothed.",
    )


def neighbours_table(graph: Graph, fill: Fill, vectors: np.ndarray, node: int) -> TableScene:
    """The node's nearest in the embedding, and then its other neighbours in the graph."""
    nearest, distances = embeddings.nearest(vectors, vectors[node], without=node)
    joined = embeddings.neighbours(graph, node)
    others = np.setdiff1d(joined, nearest)
    rows = np.r_[nearest, others[np.argsort(distances[others], kind="stable")][:_MOST_NEIGHBOURS]]
    ranks = [
        *range(1, len(nearest) + 1),
        *(np.count_nonzero(distances < distances[row]) for row in rows[len(nearest) :]),
    ]
    shared = len(joined) - len(others)
    return tables.table(
        f"Near node {graph.shown_names[node]}",
        [
            tables.words("node", graph.shown_names[rows], tables.colors_of(fill, rows)),
            tables.words("in the graph", np.where(np.isin(rows, joined), "neighbour", "")),
            tables.numbers("rank", ranks),
            tables.bars("distance", distances[rows]),
        ],
        keys=graph.ids[rows].tolist(),
        note=f"Its {len(nearest)} nearest in the embedding include {shared} of the {len(joined):,} that it is joined to.",
    )


def pooled_table(
    pooled: np.ndarray, how: str, count: int, names: list[str], colors: list[str], near: np.ndarray
) -> TableScene:
    """A group's pooled vector, above those of the points that lie nearest to it."""
    return tables.table(
        f"Pooled embedding: the {how} of {count:,} node{'s' * (count != 1)}",
        [tables.words("", ["◆ selection", *names], ["", *colors]), tables.vectors("", [pooled, *near])],
        note="Below it, what lies nearest. Each cell is a channel; orange is positive.",
    )
