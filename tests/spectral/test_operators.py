import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose

from gnnviz.exceptions import GnnvizError, GraphError
from gnnviz.graphs import Graph
from gnnviz.spectral import laplacian, largest_eigenvalue, propagation

# A loop on node 0, a path 0–1–2, and a lone node.
A = np.array([[3.0, 1, 0, 0], [1, 0, 4, 0], [0, 4, 0, 0], [0, 0, 0, 0]])


def test_laplacians_follow_their_definitions():
    plain, inverse = np.diag([4, 5, 4, 0]) - A, np.diag([1 / 4, 1 / 5, 1 / 4, 0])
    assert_allclose(laplacian(sp.csr_array(A), "combinatorial").toarray(), plain)
    assert_allclose(laplacian(sp.csr_array(A), "random-walk").toarray(), inverse @ plain)
    assert_allclose(laplacian(sp.csr_array(A)).toarray(), inverse**0.5 @ plain @ inverse**0.5)


@pytest.mark.parametrize("loops", [False, True])
def test_propagation_matrices_follow_their_definitions(loops):
    a = A + loops * np.eye(4)
    inverse = np.linalg.pinv(np.diag(a.sum(axis=1)))
    expected = {
        "sum": a,
        "mean": inverse @ a,
        "both-degrees": inverse @ a @ inverse,
        "symmetric": inverse**0.5 @ a @ inverse**0.5,
    }
    for name, matrix in expected.items():
        assert_allclose(propagation(sp.csr_array(A), name, self_loops=loops).toarray(), matrix)


def test_a_directed_graph_averages_over_incoming_edges():
    adjacency = Graph(ids="abc", edges=[[0, 1], [2, 2]], directed=True).adjacency()
    assert_allclose(propagation(adjacency, "mean", self_loops=False) @ [2, 4, 100], [0, 0, 3])


def test_bad_operators_are_refused():
    with pytest.raises(GnnvizError, match="normalized, combinatorial, random-walk"):
        laplacian(sp.csr_array(A), "signless")
    with pytest.raises(GraphError, match="negative"):
        propagation(sp.csr_array(-A))
    with pytest.raises(GraphError, match="square"):
        laplacian(sp.csr_array(A[:2]))


def test_largest_eigenvalue_equals_a_dense_solve(irregular, kind):
    matrix = laplacian(irregular, kind)
    assert largest_eigenvalue(matrix) == pytest.approx(np.linalg.eigvals(matrix.toarray()).real.max(), abs=1e-9)
    assert largest_eigenvalue(matrix) == largest_eigenvalue(matrix)


def test_largest_eigenvalue_of_awkward_matrices(adjacency_of):
    assert largest_eigenvalue(sp.csr_array((3, 3))) == 0
    assert largest_eigenvalue(laplacian(adjacency_of(nx.cycle_graph(10_000)))) == pytest.approx(2, abs=1e-6)
    chain = adjacency_of(nx.path_graph(3000, nx.DiGraph))
    assert largest_eigenvalue(laplacian(chain, "combinatorial")) == 1
    large = adjacency_of(nx.barabasi_albert_graph(1500, 3, seed=0))
    assert largest_eigenvalue(laplacian(large, "random-walk")) == pytest.approx(largest_eigenvalue(laplacian(large)))
