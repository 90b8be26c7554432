"""What a layer may read of an edge besides its weight: its type and its features."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from gnnviz.graphs.graph import Graph


def edge_input_names(graph: Graph) -> tuple[str, ...]:
    table = graph.records
    return (*(f"type={name}" for name in (table.types.names if table.types else ())), *table.feature_names)


def edge_inputs(graph: Graph, names: Sequence[str], sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """(messages, names): each one's mean over the records that join its two ends. What the graph lacks is 0.

    A number x becomes ±log₂(1 + |x|), which keeps 0 and 1, tames large ones, and is fitted to nothing that is held out.
    """
    table, own = graph.records, edge_input_names(graph)
    values = np.zeros((graph.num_edges + 1, len(names)), dtype=np.float32)
    if own and graph.num_edges:
        blocks = [np.eye(len(table.types.names), dtype=np.float32)[table.types.codes]] if table.types else []
        blocks += [] if table.features is None else [sp.csr_array(table.features).toarray()]
        given, edge = np.nan_to_num(np.hstack(blocks)), table.edge_of_row(graph.directed)
        means = sp.csr_array((1 / np.bincount(edge)[edge], (edge, np.arange(len(edge))))) @ (
            np.sign(given) * np.log2(1 + np.abs(given))
        )
        shared = [place for place, name in enumerate(names) if name in own]
        values[:-1, shared] = means[:, [own.index(names[place]) for place in shared]]
    # A message may run against its edge, where the graph is undirected or is read so.
    keys = np.append(graph.edges[0] * graph.num_nodes + graph.edges[1], np.iinfo(np.int64).max)
    along, against = (a.astype(np.int64) * graph.num_nodes + b for a, b in ((sources, targets), (targets, sources)))
    found = np.searchsorted(keys, along)
    return values[np.where(keys[found] == along, found, np.searchsorted(keys, against))]
