import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gnnviz import spectral
from gnnviz.exceptions import GnnvizError
from gnnviz.graphs import Target
from gnnviz.spectral import band_energy, eigenpairs, estimate_density, histogram, measured_response, scaled_laplacian


@pytest.fixture(params=[eigenpairs, scaled_laplacian])
def basis_of(request):
    return request.param


def test_a_repeated_eigenvalue_on_an_edge_stays_together():
    assert_array_equal(histogram(np.array([0, 1 - 1e-15, 1 + 1e-15, 2]), 2, bands=2).values, [1, 3])


def test_density_of_a_long_ring_is_the_arcsine_law(adjacency_of):
    density = estimate_density(adjacency_of(nx.cycle_graph(5000)), lambda_max=2)
    assert_allclose(np.cumsum(density.values) / 5000, np.arccos(1 - density.edges[1:]) / np.pi, atol=0.005)
    assert not density.exact


def test_estimated_density_is_close_to_the_count(kind, adjacency_of):
    adjacency = adjacency_of(nx.gnm_random_graph(600, 700, seed=0))
    solved, estimate = eigenpairs(adjacency, kind), estimate_density(adjacency, kind)
    assert estimate.values.sum() == pytest.approx(600)
    assert estimate.values[0] >= solved.components
    assert_allclose(
        np.cumsum(estimate.shares), np.cumsum(histogram(solved.eigenvalues, solved.lambda_max).shares), atol=0.015
    )


def test_density_without_edges(adjacency_of):
    assert_array_equal(estimate_density(adjacency_of(nx.empty_graph(7)), bands=3).values, [7, 0, 0])


def test_estimated_energy_is_close_to_the_exact(irregular, kind):
    x, solved = np.random.default_rng(0).normal(size=(153, 40)), eigenpairs(irregular, kind)
    exact, estimate = band_energy(solved, x, bands=7), band_energy(scaled_laplacian(irregular, kind), x, bands=7)
    assert_allclose(exact.values.sum(axis=0), solved.mass @ x**2)
    assert_allclose(estimate.values.sum(axis=0), solved.mass @ x**2)
    assert_allclose(estimate.shares, exact.shares, atol=0.01)


def test_labels_lie_low_when_neighbours_agree_and_high_when_they_differ(basis_of, adjacency_of):
    signal = spectral.label_signal(Target.of_labels("side", ["a"] * 10 + ["b"] * 10))
    assert band_energy(basis_of(adjacency_of(nx.barbell_graph(10, 0))), signal, bands=5).shares[0] > 0.98
    assert band_energy(basis_of(adjacency_of(nx.complete_bipartite_graph(10, 10))), signal, bands=5).shares[-1] > 0.999


def test_label_signal_is_centred_and_zero_where_unlabelled():
    assert_allclose(spectral.label_signal(Target("y", [1, np.nan, 5])), [[-2], [0], [2]])
    assert_allclose(spectral.label_signal(Target.of_labels("y", ["a", None, "b"])), [[0.5, -0.5], [0, 0], [-0.5, 0.5]])
    with pytest.raises(GnnvizError, match="doesn't vary"):
        spectral.label_signal(Target.of_labels("y", ["a", "a", None]))


def test_measured_response_recovers_a_true_filter(basis_of, adjacency_of):
    adjacency, x = adjacency_of(nx.cycle_graph(300)), np.random.default_rng(0).normal(size=(300, 4))
    response = measured_response(basis_of(adjacency), x, 1e6 * (adjacency @ x) / 2, bands=20)
    assert_allclose(response.transfer / 1e6, 1 - response.centres, atol=0.03)
    assert_allclose(response.gain / 1e6, abs(1 - response.centres), atol=0.03)
    assert response.coherence[0] > 0.99


def test_measured_response_of_unrelated_or_unpaired_signals(basis_of, adjacency_of):
    basis = basis_of(adjacency_of(nx.cycle_graph(300)))
    x, noise = np.random.default_rng(0).normal(size=(2, 300, 8))
    assert measured_response(basis, x, noise, bands=5).coherence.max() < 0.05
    widened = measured_response(basis, x[:, 0], x[:, :1] * [3, -4], bands=5)
    assert widened.transfer is None
    assert_allclose(widened.gain, 5)
    assert_allclose(widened.channel_gain, [[3, 4]] * 5)


def test_bands_that_the_input_misses_have_no_response(basis_of, adjacency_of):
    basis = basis_of(adjacency_of(nx.cycle_graph(30)))
    assert_allclose(measured_response(basis, np.ones(30), np.full(30, 2), bands=3).gain, [2, np.nan, np.nan], rtol=1e-6)
    assert np.isnan(measured_response(basis, np.zeros(30), np.ones(30)).gain).all()
