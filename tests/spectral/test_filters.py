import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import expm

from gnnviz import spectral
from gnnviz.exceptions import GnnvizError
from gnnviz.spectral import band_pass, chebyshev_coefficients, curve, eigenpairs, heat, high_pass, low_pass


def test_pass_filters():
    values = np.array([0, 0.5 - 1e-15, 1 + 1e-15, 1.5])
    assert_array_equal(low_pass(1)(values), [1, 1, 1, 0])
    assert_array_equal(high_pass(1)(values), [0, 0, 0, 1])
    assert_array_equal(band_pass(0.5, 1)(values), [0, 1, 1, 0])
    assert_allclose(low_pass(1, 0.2)(np.array([0.9, 1, 1.1])), [0.88, 0.5, 0.12], atol=1e-3)
    assert_allclose(band_pass(0.5, 1.5, 0.05)(np.array([0, 0.5, 1, 2])), [0, 0.5, 1, 0], atol=1e-9)


def test_a_curve_passes_through_its_points_without_overshoot():
    gain = curve([(1.5, 0), (0.2, 1), (0.4, 1), (0.5, 0)])
    assert_allclose(gain(np.array([0, 0.2, 0.3, 0.5, 2])), [1, 1, 1, 0, 0], atol=1e-12)
    assert abs(gain(np.linspace(0, 2, 500)) - 0.5).max() <= 0.5 + 1e-12
    assert_allclose(curve([(1, 3)])(np.array([0, 2])), 3)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: curve([]), "at least one point"),
        (lambda: curve([(1, 0), (1, 1)]), "eigenvalue 1"),
        (lambda: curve([(1, np.nan)]), "empty"),
        (lambda: band_pass(1, 0.5), "Swap"),
        (lambda: heat(-1), "diffusion time"),
        (lambda: chebyshev_coefficients(heat(1), -1, 2), "order"),
        (lambda: spectral.impulse(3, 3), "0 to 2"),
    ],
)
def test_bad_settings_are_refused(make, message):
    with pytest.raises(GnnvizError, match=message):
        make()


def test_heat_is_the_matrix_exponential_by_either_route(irregular, kind):
    x = np.random.default_rng(0).normal(size=(153, 2))
    expected = expm(-0.7 * spectral.laplacian(irregular, kind).toarray()) @ x
    for basis in (eigenpairs(irregular, kind), spectral.scaled_laplacian(irregular, kind)):
        assert_allclose(spectral.apply_filter(basis, heat(0.7), x), expected, atol=1e-9)


def test_a_polynomials_response_reproduces_its_output(irregular, kind):
    basis, scaled = eigenpairs(irregular, kind), spectral.scaled_laplacian(irregular, kind)
    x, coefficients = np.random.default_rng(0).normal(size=153), np.array([0.3, -1, 0.5, 2])
    response = spectral.chebyshev_response(coefficients, scaled.lambda_max)
    assert_allclose(
        spectral.chebyshev_filter(scaled, coefficients, x), spectral.filter_exactly(basis, response, x), atol=1e-10
    )


def test_coefficients_of_a_polynomial_are_its_own():
    assert_allclose(chebyshev_coefficients(lambda values: values**2, 4, 2), [1.5, 2, 0.5, 0, 0], atol=1e-12)


def test_error_falls_with_order_and_bounds_the_signals(irregular):
    basis, gain, x = eigenpairs(irregular), low_pass(0.6, 0.3), np.random.default_rng(0).normal(size=153)
    scaled, exact, bounds = spectral.scaled_laplacian(irregular), spectral.filter_exactly(basis, gain, x), []
    for order in (2, 8, 32):
        coefficients = chebyshev_coefficients(gain, order, scaled.lambda_max)
        bounds.append(spectral.chebyshev_error(gain, coefficients, scaled.lambda_max, basis.eigenvalues).largest)
        error = np.linalg.norm(spectral.chebyshev_filter(scaled, coefficients, x) - exact) / np.linalg.norm(x)
        assert bounds[-1] / 10 < error <= bounds[-1]
    assert bounds[0] > bounds[1] > 10 * bounds[2]


def test_damping_removes_the_overshoot():
    plain, damped = (
        spectral.chebyshev_response(chebyshev_coefficients(low_pass(0.7), 30, 2, damped=flag), 2)(
            np.linspace(0, 2, 999)
        )
        for flag in (False, True)
    )
    assert plain.max() > 1.05
    assert 0 <= damped.min() < 0.01
    assert 0.99 < damped.max() <= 1


@pytest.mark.parametrize("order", [0, 1, 2, 5])
def test_an_impulse_reaches_exactly_order_hops(order, kind, adjacency_of):
    scaled = spectral.scaled_laplacian(adjacency_of(nx.grid_2d_graph(9, 9)), kind)
    coefficients = chebyshev_coefficients(heat(2), order, scaled.lambda_max)
    reached = spectral.chebyshev_filter(scaled, coefficients, spectral.impulse(81, 40)) != 0
    assert_array_equal(reached, np.add.outer(abs(np.arange(9) - 4), abs(np.arange(9) - 4)).ravel() <= order)


def test_a_graph_without_edges_has_only_frequency_zero(adjacency_of):
    scaled = spectral.scaled_laplacian(adjacency_of(nx.empty_graph(3)))
    assert_allclose(spectral.apply_filter(scaled, heat(3), np.arange(1, 4)), [1, 2, 3])


def test_a_partial_spectrum_or_low_bound_is_refused(irregular):
    with pytest.raises(GnnvizError, match="all 153 eigenpairs"):
        spectral.filter_exactly(eigenpairs(irregular, lowest=5), heat(1), np.ones(153))
    with pytest.raises(GnnvizError, match="larger than 2"):
        spectral.scaled_laplacian(irregular, "combinatorial", lambda_max=2)
