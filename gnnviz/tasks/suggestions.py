"""The links that a trained network most expects and that the graph lacks."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
import torch

from gnnviz.files import Arrays
from gnnviz.graphs.sides import joined_sides
from gnnviz.heartbeat import heartbeat
from gnnviz.models.network import Network
from gnnviz.tasks.visible_graph import VisibleGraph

SUGGESTIONS = 100
# Missing links are sought among this many of the best-connected nodes, as the search is quadratic.
SEARCHED_NODES = 25_000
_AT_ONCE = 1024


def likeliest_for(network: Network, visible: VisibleGraph, node: int) -> Arrays:
    """Every link that one node could make and lacks, best first."""
    graph, directed = visible.graph, network.out_width > network.settings.width
    z = visible.outputs(network).cpu()
    sources, targets = z.chunk(2, dim=1) if directed else (z, z)
    others = np.ones(graph.num_nodes, dtype=bool)
    others[np.r_[node, graph.edges[1, graph.edges[0] == node] if directed else graph.neighbours(np.array([node]))]] = (
        False
    )
    if (sides := visible.task.sides(graph)) is not None:
        others &= joined_sides(graph, sides, directed=directed)[sides[node], sides]
    rows, scores = np.flatnonzero(others), (targets @ sources[node]).numpy()[others]
    order = np.argsort(-scores, kind="stable")
    return {"missing_pairs": np.stack([np.full(len(rows), node), rows[order]]), "missing_scores": scores[order]}


def likeliest_missing(network: Network, visible: VisibleGraph, count: int = SUGGESTIONS) -> Arrays:
    """The pairs that aren't joined and score highest, best first, with every known edge carrying messages."""
    graph, directed = visible.graph, network.out_width > network.settings.width  # it has two states for each node
    joined = graph.adjacency(weighted=False, symmetric=True)
    nodes = np.sort(np.argsort(-np.diff(joined.indptr), kind="stable")[:SEARCHED_NODES])
    joined = sp.csr_array(graph.adjacency(weighted=False).T if directed else joined)[nodes][:, nodes]
    z = visible.outputs(network).cpu()[nodes]
    sources, targets = z.chunk(2, dim=1) if directed else (z, z)
    sides = visible.task.sides(graph)
    barred = (
        None if sides is None else ~joined_sides(graph, sides, directed=directed)[:, sides[nodes]]
    )  # (sides, nodes)
    pairs, scores = [], []
    for start in range(0, len(nodes), _AT_ONCE):
        heartbeat()
        rows, first = slice(start, start + _AT_ONCE), 0 if directed else start
        block = sources[rows] @ targets[first:].T
        square = block[:, start - first :][:, :_AT_ONCE]
        ones = torch.ones_like(square, dtype=torch.bool)
        square.masked_fill_(ones.tril().triu() if directed else ones.tril(), -torch.inf)
        block.numpy()[joined[rows, first:].nonzero()] = -np.inf
        if sides is not None and barred is not None:
            block.numpy()[barred[sides[nodes[rows]], first:]] = -np.inf
        best = block.view(-1).topk(min(count, block.numel()))
        pairs.append(nodes[np.array([[start], [first]]) + np.divmod(best.indices.numpy(), block.shape[1])])
        scores.append(best.values.numpy())
    score = np.concatenate(scores)
    order = np.argsort(-score, kind="stable")[: min(count, np.isfinite(score).sum())]
    return {"missing_pairs": np.hstack(pairs)[:, order], "missing_scores": score[order]}
