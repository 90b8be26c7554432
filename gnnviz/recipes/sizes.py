"""The sizes at which gnnviz works differently. ``docs/limits.md`` explains them."""

from __future__ import annotations

from gnnviz.graphs import Graph

# Beyond this many nodes and messages, a graph trains in mini-batches by default, and its snapshots hold a sample.
LARGE = 1_500_000
# How many messages, or scored pairs, of a large graph are worked on at a time.
PIECE = 200_000
# In how many rounds the labels of the training edges are hidden and predicted.
ROUNDS = 6


def messages(graph: Graph) -> int:
    """How many messages a layer passes, at most: an undirected edge carries two."""
    return graph.num_edges * (1 if graph.directed else 2)


def is_large(graph: Graph) -> bool:
    """Whether the graph has more nodes and messages than ``LARGE``."""
    return graph.num_nodes + messages(graph) > LARGE
