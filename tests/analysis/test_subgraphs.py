import networkx as nx
import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import gnnviz
from gnnviz.analysis import subgraphs


@pytest.fixture
def graph(monkeypatch):
    monkeypatch.setattr(subgraphs, "MOST_NODES", 60)
    monkeypatch.setattr(subgraphs, "MOST_EDGES", 100)
    return lambda made: gnnviz.load(made).graph


@pytest.mark.parametrize(("degree", "full"), [(4, "nodes"), (60, "edges")])
def test_a_patch_is_connected_and_as_large_as_it_may_be(graph, degree, full):
    whole = graph(nx.random_regular_graph(degree, 400, seed=0))
    part = whole.subgraph(subgraphs.patch(whole))
    assert subgraphs.fits(part) and not subgraphs.fits(whole)
    assert part.num_nodes == 60 if full == "nodes" else part.num_edges > 85
    assert connected_components(part.adjacency(), directed=False)[0] == 1


def test_a_patch_of_small_components_takes_whole_ones(graph):
    whole = graph(nx.disjoint_union_all([nx.cycle_graph(3)] * 50))
    part = whole.subgraph(subgraphs.patch(whole))
    assert (part.num_nodes, part.num_edges) == (60, 60)


def test_receivers_come_with_their_senders(graph):
    ring, receivers = graph(nx.cycle_graph(1000)), np.arange(5, 1000, 10)
    edges = np.c_[np.stack([receivers - 1, receivers]), np.stack([receivers + 1, receivers])]
    rows = subgraphs.with_senders(ring, receivers, edges)
    chosen = np.intersect1d(rows, receivers)
    assert len(chosen) == 20
    assert rows.tolist() == sorted(np.r_[chosen - 1, chosen, chosen + 1])
