import tracemalloc

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gnnviz.exceptions import GnnvizError
from gnnviz.graphs import Graph
from gnnviz.spectral import Overview, ScaledLaplacian, eigenpairs, fiedler, overview


def test_the_fiedler_cut_finds_the_bridge_of_the_largest_component(kind, adjacency_of):
    adjacency = adjacency_of(nx.disjoint_union(nx.path_graph(11), nx.barbell_graph(6, 0)))
    cut = fiedler(adjacency, kind)
    assert_array_equal(cut.side * cut.side[11], [0] * 11 + [1] * 6 + [-1] * 6)
    assert (cut.cut_edges, cut.cut_weight, cut.conductance) == (1, 1, pytest.approx(1 / 31))
    assert "12 of 23 nodes" in cut.notes[0]
    for lowest in (3, None):
        reused = fiedler(adjacency, kind, known=eigenpairs(adjacency, kind, lowest=lowest))
        assert reused.gap == pytest.approx(cut.gap)
        assert_allclose(reused.vector, cut.vector, atol=1e-9)


def test_a_ring_embeds_as_a_circle(adjacency_of):
    cut = fiedler(adjacency_of(nx.cycle_graph(24)))
    assert cut.gap == pytest.approx(1 - np.cos(2 * np.pi / 24))
    assert_allclose(np.linalg.norm(cut.embedding, axis=1), np.sqrt(2 / 24))
    assert "repeated" in cut.notes[0]


def test_tiny_graphs(adjacency_of, graph_of):
    assert_allclose(fiedler(adjacency_of(nx.path_graph(2))).embedding * np.sqrt(2), [[1, 0], [-1, 0]])
    with pytest.raises(GnnvizError, match="Add an edge"):
        fiedler(adjacency_of(nx.empty_graph(3)))
    lone = Overview.from_arrays(overview(graph_of(nx.empty_graph(1))).to_arrays())
    assert lone.fiedler is None
    assert lone.density.values.sum() == 1


def test_a_small_graph_is_solved_fully(graph_of):
    graph = graph_of(nx.cycle_graph(30, nx.DiGraph))
    result = overview(graph)
    assert result.basis(graph).complete
    assert result.density.exact
    assert result.summary.startswith("All 30")
    assert "symmetrised" in result.notes[0]


def test_a_large_graph_gets_both_ends_and_no_dense_matrix(graph_of):
    graph, shares = graph_of(nx.grid_2d_graph(80, 80)), []
    tracemalloc.start()
    result = overview(graph, "combinatorial", progress=lambda share, text: shares.append(share))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6400**2 * 8 / 4
    assert shares == sorted(shares)

    line = 2 - 2 * np.cos(np.pi * np.arange(80) / 80)
    expected = np.sort(np.add.outer(line, line), axis=None)
    loaded = Overview.from_arrays(result.to_arrays())
    assert_allclose(loaded.spectrum.eigenvalues, expected[:65], atol=1e-7)
    assert_allclose(loaded.highest.eigenvalues, expected[-16:], atol=1e-7)
    assert loaded.fiedler.gap == pytest.approx(expected[1])
    assert loaded.density.values.sum() == pytest.approx(6400)
    assert "lowest 65 and highest 16 of 6,400" in loaded.summary
    assert isinstance(loaded.basis(graph), ScaledLaplacian)


def test_a_graph_of_mostly_lone_nodes_still_has_a_gap():
    result = overview(Graph(ids=range(20_000), edges=[[0, 1], [1, 2]]))
    assert not result.spectrum.eigenvalues.any()
    assert "19,998 components" in result.summary
    assert_allclose(result.highest.eigenvalues[-3:], [0, 1, 2])
    assert result.fiedler.gap == pytest.approx(1)
