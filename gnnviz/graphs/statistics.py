"""The numbers that describe a graph at a glance."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from gnnviz.caching import while_alive
from gnnviz.graphs.graph import Graph


@dataclass(frozen=True)
class Statistics:
    """A graph's counts, and its homophily."""

    nodes: int
    edges: int  # distinct, loops included, an undirected edge once
    self_loops: int
    directed: bool
    weighted: bool
    features: int
    components: int  # ignoring direction
    lone_nodes: int
    mean_degree: float
    homophily: float | None  # the share of edges between two labelled nodes that join the same class
    homophily_with_loops: float | None  # where there are self-loops, which always join the same class

    @property
    def loops_note(self) -> str:
        """How self-loops count here, and what the numbers are when they count as in networkx. Empty without any."""
        if not self.self_loops:
            return ""
        said = f"A self-loop ({self.self_loops:,} here) adds 1 to a degree"
        others = f"a mean degree of {2 * self.edges / self.nodes:.2f}"
        if self.homophily_with_loops is not None:
            said += ", and is left out of homophily"
            others += f" and a homophily of {self.homophily_with_loops:.0%}"
        return f"{said}. Counting both its ends, as networkx does, gives {others}."


@while_alive
def degrees(graph: Graph) -> np.ndarray:
    """How many edges touch each node, in either direction, with a loop counted once."""
    source, target = graph.edges
    out, into, loops = (
        np.bincount(ends, minlength=graph.num_nodes) for ends in (source, target, source[source == target])
    )
    return out + into - loops


@while_alive
def components(graph: Graph) -> np.ndarray:
    """The component of each node, ignoring direction."""
    return connected_components(graph.adjacency(weighted=False), directed=False)[1]


def homophily(graph: Graph, *, loops: bool = False) -> float | None:
    """The share of the edges between labelled nodes that join the same class. ``None`` without classes."""
    if graph.target is None or graph.target.kind != "classes":
        return None
    ends = graph.target.values[graph.edges[:, (graph.edges[0] != graph.edges[1]) | loops]]
    ends = ends[:, (ends >= 0).all(axis=0)]
    return float(np.mean(ends[0] == ends[1])) if ends.size else None


@while_alive
def statistics(graph: Graph) -> Statistics:
    degree, loops = degrees(graph), int(np.sum(graph.edges[0] == graph.edges[1]))
    return Statistics(
        nodes=graph.num_nodes,
        edges=graph.num_edges,
        self_loops=loops,
        directed=graph.directed,
        weighted=graph.weights is not None,
        features=graph.num_features,
        components=int(components(graph).max()) + 1,
        lone_nodes=int(np.sum(degree == 0)),
        mean_degree=float(degree.mean()),
        homophily=homophily(graph),
        homophily_with_loops=homophily(graph, loops=True) if loops else None,
    )
