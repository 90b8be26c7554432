import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

from gnnviz.exceptions import GnnvizError, GraphError
from gnnviz.graphs import Graph
from gnnviz.graphs.catalogue import load
from gnnviz.spectral import Spectrum, eigenpairs, eigensolver, laplacian, spectrum
from gnnviz.spectral.fill_in import factorises_cheaply


def path_values(n):
    return 2 - 2 * np.cos(np.pi * np.arange(n) / n)


def ring_values(n):
    return 2 - 2 * np.cos(2 * np.pi * np.arange(n) / n)


def dense_values(adjacency, kind):
    return np.linalg.eigvalsh(laplacian(adjacency, "normalized" if kind == "random-walk" else kind).toarray())


def assert_eigenpairs(result, adjacency, expected):
    u = result.eigenvectors
    assert_allclose(result.eigenvalues, expected, atol=1e-6, rtol=0)
    assert_allclose(u.T @ (result.mass[:, None] * u), np.eye(len(expected)), atol=1e-9)
    assert_allclose(laplacian(adjacency, result.kind) @ u, u * result.eigenvalues, atol=1e-7 * result.lambda_max)


CLOSED_FORMS = {
    "path": (nx.path_graph(90), "combinatorial", path_values(90)),
    "normalised path": (nx.path_graph(90), "normalized", 1 - np.cos(np.pi * np.arange(90) / 89)),
    "ring": (nx.cycle_graph(80), "combinatorial", ring_values(80)),
    "star": (nx.star_graph(70), "combinatorial", [0, *[1] * 69, 71]),
    "normalised star": (nx.star_graph(70), "random-walk", [0, *[1] * 69, 2]),
    "complete": (nx.complete_graph(50), "normalized", [0, *[50 / 49] * 49]),
    "grid": (nx.grid_2d_graph(9, 12), "combinatorial", np.add.outer(path_values(9), path_values(12))),
    "torus": (nx.grid_2d_graph(14, 14, True), "combinatorial", np.add.outer(ring_values(14), ring_values(14))),
    "hypercube": (nx.hypercube_graph(8), "combinatorial", [2 * corner.bit_count() for corner in range(256)]),
}


@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_closed_forms_with_every_repeat(name, solver, adjacency_of):
    network, kind, values = CLOSED_FORMS[name]
    adjacency, values = adjacency_of(network), np.sort(values, axis=None)
    assert_eigenpairs(eigenpairs(adjacency, kind), adjacency, values)
    assert_eigenpairs(eigenpairs(adjacency, kind, highest=15), adjacency, values[-15:])
    low = eigenpairs(adjacency, kind, lowest=15)
    assert_eigenpairs(low, adjacency, values[:15])
    assert low.lambda_max == pytest.approx(values[-1])
    assert not low.complete


@pytest.mark.parametrize("seed", range(3))
def test_random_graphs_with_many_components(seed, kind, solver, adjacency_of):
    network = nx.disjoint_union_all(nx.gnm_random_graph(n, m, seed=seed) for n, m in [(200, 180), (60, 150), (60, 150)])
    adjacency = adjacency_of(network, np.random.default_rng(seed).uniform(0.1, 10, network.number_of_edges()))
    values, components = dense_values(adjacency, kind), nx.number_connected_components(network)
    low = eigenpairs(adjacency, kind, lowest=components + 20)
    assert_eigenpairs(low, adjacency, values[: components + 20])
    assert low.components == components == (low.eigenvalues == 0).sum()
    assert_eigenpairs(eigenpairs(adjacency, kind, highest=12), adjacency, values[-12:])
    assert_eigenpairs(eigenpairs(adjacency, kind, highest=315), adjacency, values[-315:])


def test_a_tree_keeps_its_repeats(kind, adjacency_of):
    adjacency = adjacency_of(nx.balanced_tree(5, 4))
    assert_eigenpairs(eigenpairs(adjacency, kind, lowest=40), adjacency, dense_values(adjacency, kind)[:40])


@pytest.mark.parametrize("seed", range(4))
def test_eigenvalues_below_a_big_cluster_are_not_missed(seed, iterative, adjacency_of):
    hubs = nx.path_graph(3)
    hubs.add_edges_from((leaf, leaf % 3) for leaf in range(3, 400))
    adjacency = adjacency_of(hubs, np.where(np.random.default_rng(seed).random(399) < 0.05, 1e6, 1))
    values = dense_values(adjacency, "combinatorial")
    assert_eigenpairs(eigenpairs(adjacency, "combinatorial", lowest=3), adjacency, values[:3])
    assert_eigenpairs(eigenpairs(adjacency, "combinatorial", highest=8), adjacency, values[-8:])


def test_large_graphs_that_defeat_lanczos(adjacency_of):
    star = adjacency_of(nx.star_graph(20_000))
    assert_eigenpairs(eigenpairs(star, "combinatorial", highest=20), star, [*[1] * 19, 20_001])
    assert_eigenpairs(eigenpairs(star, lowest=10), star, [0, *[1] * 9])
    ring = eigenpairs(adjacency_of(nx.cycle_graph(8000)), "combinatorial", lowest=9)
    assert_allclose(ring.eigenvalues, np.sort(ring_values(8000))[:9], rtol=1e-6)
    wheel = eigenpairs(adjacency_of(nx.wheel_graph(4001)), "combinatorial", lowest=9)
    assert_allclose(wheel.eigenvalues[1:] - 1, np.sort(ring_values(4000))[1:9], rtol=1e-6)


@pytest.mark.parametrize("spread", [0, 6])
def test_graphs_that_cannot_be_factorised(spread, monkeypatch, adjacency_of):
    monkeypatch.setattr(eigensolver, "factorises_cheaply", lambda matrix: False)
    monkeypatch.setattr(eigensolver, "PATIENCE", 0)
    weights = 10 ** np.random.default_rng(0).uniform(0, spread, 2400)
    adjacency = adjacency_of(nx.gnm_random_graph(600, 2400, seed=0), weights)
    result = eigenpairs(adjacency, "combinatorial", lowest=12)
    assert_eigenpairs(result, adjacency, dense_values(adjacency, "combinatorial")[:12])


def test_fill_is_foreseen(adjacency_of):
    assert factorises_cheaply(adjacency_of(nx.grid_2d_graph(100, 100)))
    assert not factorises_cheaply(adjacency_of(nx.gnm_random_graph(10_000, 80_000, seed=0)))


def test_path_and_three_lone_nodes(kind, solver, graph_of):
    values = spectrum(graph_of(nx.disjoint_union(nx.path_graph(30), nx.empty_graph(3))), kind, lowest=5).eigenvalues
    assert_array_equal(values[:4], 0)
    assert values[4] > 1e-3


def test_edge_and_lone_node():
    assert_allclose(spectrum(Graph(ids="abc", edges=[[0], [1]])).eigenvalues, [0, 0, 2])


def test_weights_from_one_to_a_million(kind, solver, adjacency_of):
    rising = np.logspace(0, 6, 99)
    for weights in (rising, np.random.default_rng(0).permutation(rising)):
        adjacency = adjacency_of(nx.path_graph(100), weights)
        values = dense_values(adjacency, kind)
        assert_eigenpairs(eigenpairs(adjacency, kind, lowest=10), adjacency, values[:10])
        assert_eigenpairs(eigenpairs(adjacency, kind, lowest=500), adjacency, values)


def test_directed_triangle_is_symmetrised_and_says_so():
    result = spectrum(Graph(ids="abc", edges=[[0, 1, 2], [1, 2, 0]], directed=True))
    assert_allclose(result.eigenvalues, [0, 1.5, 1.5])
    assert "symmetrised" in result.notes[0]


def test_four_cycle_has_no_negative_zero(graph_of):
    values = spectrum(graph_of(nx.cycle_graph(4))).eigenvalues
    assert_allclose(values, [0, 1, 1, 2])
    assert not np.signbit(values).any()


def test_graphs_with_nothing_joined(kind):
    for graph in (Graph(ids="a", edges=[]), Graph(ids="abc", edges=[[0, 1], [0, 2]], weights=[2, 0])):
        result = spectrum(graph, kind)
        assert result.components == graph.num_nodes
        assert result.lambda_max == 0
        assert_eigenpairs(result, graph.adjacency(), np.zeros(graph.num_nodes))


def test_thousands_of_components():
    adjacency = sp.csr_array(sp.kron(sp.eye_array(1500), np.ones((2, 2)) - np.eye(2)))
    result = eigenpairs(adjacency, lowest=1503)
    assert_array_equal(result.eigenvalues[:1500], 0)
    assert_allclose(result.eigenvalues[1500:], 2)


def test_a_rings_eigenvectors_are_sines_and_cosines(graph_of):
    vectors = spectrum(graph_of(nx.cycle_graph(16))).eigenvectors
    power = abs(np.fft.rfft(vectors, axis=0)) ** 2
    assert_array_equal(power.argmax(axis=0), (np.arange(16) + 1) // 2)
    assert_allclose(power.max(axis=0), power.sum(axis=0))


def test_signs_agree_between_calls_and_solvers(request, adjacency_of):
    adjacency = adjacency_of(nx.path_graph(120))  # its mirror symmetry makes every largest entry a tie
    dense = eigenpairs(adjacency, "combinatorial").eigenvectors[:, :8]
    request.getfixturevalue("iterative")
    first, second = (eigenpairs(adjacency, "combinatorial", lowest=8).eigenvectors for _ in range(2))
    assert_array_equal(first, second)
    assert_allclose(first, dense, atol=1e-6)


def test_progress_rises_and_can_stop_the_solve(iterative, irregular):
    shares = []
    eigenpairs(irregular, lowest=10, progress=lambda share, text: shares.append(share))
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert len(set(shares)) > 3

    def stop(share, text):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        eigenpairs(irregular, lowest=10, progress=stop)


def test_round_trip_without_pickle(tmp_path, graph_of):
    result = spectrum(graph_of(nx.path_graph(6, nx.DiGraph)), "random-walk", highest=3)
    np.savez(tmp_path / "spectrum.npz", **result.to_arrays())
    with np.load(tmp_path / "spectrum.npz", allow_pickle=False) as arrays:
        loaded = Spectrum.from_arrays(dict(arrays))
    np.testing.assert_equal(vars(loaded), vars(result))


def test_refusals_name_cause_and_remedy(irregular):
    with pytest.raises(GraphError, match=r"from 'b' to 'c' has the weight -2.*absolute"):
        spectrum(Graph(ids="abc", edges=[[0, 1], [1, 2]], weights=[1, -2]))
    with pytest.raises(GraphError, match="not symmetric"):
        eigenpairs(sp.csr_array(sp.triu(irregular)))
    with pytest.raises(GnnvizError, match="Ask for the lowest 720"):
        eigenpairs(sp.csr_array((50_000, 50_000)))
    with pytest.raises(GnnvizError, match="at least 1"):
        eigenpairs(irregular, lowest=0)
    with pytest.raises(GnnvizError, match="not for both"):
        eigenpairs(irregular, lowest=1, highest=1)


@pytest.mark.parametrize(("name", "zeros"), [("cora", 78), ("citeseer", 438)])
def test_citation_graphs_have_a_zero_per_component(name, zeros, data):
    values = spectrum(load(name).graph, lowest=zeros + 10).eigenvalues
    assert (values == 0).sum() == zeros
    assert values[zeros] > 1e-3
