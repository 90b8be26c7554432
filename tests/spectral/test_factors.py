from importlib import import_module

import networkx as nx
import numpy as np
from numpy.testing import assert_allclose

from gnnviz.spectral import Factors, factors, hops_from, mean_frequency, noise_frequency, overview, propagation

MODULE = import_module("gnnviz.spectral.factors")


def test_a_directed_ring_has_the_roots_of_unity(adjacency_of):
    found = Factors.from_arrays(factors(adjacency_of(nx.cycle_graph(4, nx.DiGraph))).to_arrays())
    assert_allclose(found.eigenvalues, [-1, -1j, 1j, 1], atol=1e-12)


def test_a_large_directed_graph_gets_bounds(adjacency_of, monkeypatch):
    monkeypatch.setattr(MODULE, "UNSYMMETRIC_UP_TO", 2)
    found = factors(2 * adjacency_of(nx.cycle_graph(5, nx.DiGraph)))
    assert found.eigenvalues is None
    assert_allclose([found.smallest, found.largest], [-2, 2])


def test_the_estimated_density_follows_the_eigenvalues(irregular, monkeypatch):
    matrix = propagation(irregular, "sum")
    values = factors(matrix).eigenvalues
    monkeypatch.setattr(MODULE, "COMPLETE_UP_TO", 10)
    density = Factors.from_arrays(factors(matrix).to_arrays()).density
    below = np.searchsorted(values, density.edges[1:] + 1e-6)
    assert_allclose(np.cumsum(density.values), below, atol=0.04 * len(values))


def test_noise_has_the_frequency_that_is_its_yardstick(irregular, kind):
    where = np.arange(irregular.shape[0]) % 2 == 0
    noise = where[:, None] * np.random.default_rng(0).normal(size=(len(where), 2000))
    assert_allclose(noise_frequency(irregular, where, kind), mean_frequency(irregular, noise, kind), rtol=0.02)


def test_hops_ignore_weights(adjacency_of):
    path = adjacency_of(nx.disjoint_union(nx.path_graph(3), nx.empty_graph(1)), [5.0, 0.1])
    assert hops_from(path, 0).tolist() == [0, 1, 2, np.inf]


def test_the_highest_solved_eigenvectors_keep_their_true_indices(graph_of, monkeypatch):
    graph = graph_of(nx.path_graph(200))
    whole = overview(graph).spectrum
    monkeypatch.setattr(import_module("gnnviz.spectral.overview"), "COMPLETE_UP_TO", 10)
    view = overview(graph)
    for place, value in enumerate(view.solved_eigenvalues):
        index, vector = view.solved_eigenvector(place)
        assert_allclose([value, abs(vector @ whole.eigenvectors[:, index])], [whole.eigenvalues[index], 1], atol=1e-6)
    assert index == 199
