import numpy as np
import pytest
from numpy.testing import assert_allclose

from gnnviz.exceptions import GnnvizError
from gnnviz.spectral import captured_energy, eigenpairs, fourier, inverse_fourier, mean_frequency, rebuild


@pytest.mark.parametrize("channels", [(), (3,)])
def test_parseval_and_the_inverse(irregular, kind, channels):
    basis, x = eigenpairs(irregular, kind), np.random.default_rng(0).normal(size=(153, *channels))
    mass = np.r_[irregular.sum(axis=1)[:-1], 1] if kind == "random-walk" else np.ones(153)
    coefficients = fourier(basis, x)
    assert_allclose((coefficients**2).sum(axis=0), mass @ x**2)
    assert_allclose(inverse_fourier(basis, coefficients), x, atol=1e-10)


def test_rebuilding_loses_the_energy_left_out(irregular, kind):
    whole, x = eigenpairs(irregular, kind), np.random.default_rng(0).normal(size=153)
    part = eigenpairs(irregular, kind, lowest=20)
    lost = whole.mass @ (x - rebuild(part, x, 12)) ** 2 / (whole.mass @ x**2)
    assert lost == pytest.approx(1 - captured_energy(part, x)[11])
    assert_allclose(rebuild(whole, x, 0), 0)
    assert_allclose(rebuild(whole, x, 1000), x, atol=1e-10)


def test_an_eigenvectors_mean_frequency_is_its_eigenvalue(irregular, kind):
    basis = eigenpairs(irregular, kind)
    assert mean_frequency(irregular, basis.eigenvectors[:, 40], kind) == pytest.approx(basis.eigenvalues[40])


def test_bad_signals_are_refused(irregular):
    basis = eigenpairs(irregular, lowest=5)
    for signal, message in [
        (np.ones(4), "153 nodes"),
        (np.full(153, np.nan), "missing"),
        (np.full(153, "a"), "numbers"),
    ]:
        with pytest.raises(GnnvizError, match=message):
            fourier(basis, signal)
    with pytest.raises(GnnvizError, match="lowest 5"):
        rebuild(basis, np.ones(153), 6)
    with pytest.raises(GnnvizError, match="lowest 0"):
        rebuild(eigenpairs(irregular, highest=5), np.ones(153), 2)
