"""Filters as polynomials of the Laplacian, which need no eigenvectors: g(L) ≈ Σₖ₌₀..K cₖ Tₖ(L̃), L̃ = 2L/λmax − I.

Each product with L̃ moves a signal one hop, so order K reaches K hops and no farther.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.polynomial.chebyshev import chebval
from scipy.fft import dct

from gnnviz.exceptions import GnnvizError
from gnnviz.progress import Progress, stage
from gnnviz.spectral.filters import Filter, filter_exactly
from gnnviz.spectral.lambda_max import largest_eigenvalue
from gnnviz.spectral.operators import LaplacianKind, checked, node_mass, symmetric_laplacian
from gnnviz.spectral.signals import as_channels
from gnnviz.spectral.spectrum import Spectrum

# The order that stands in for the exact filter on a graph too large to solve.
REFERENCE_ORDER = 100


@dataclass(frozen=True, eq=False)
class ScaledLaplacian:
    """A Laplacian with its eigenvalues moved to [−1, 1], ready for polynomials."""

    matrix: sp.csr_array  # L̃ of the symmetric form, which acts on √mass · x
    lambda_max: float  # the eigenvalue that was moved to 1
    mass: np.ndarray  # (nodes,), as in Spectrum

    @property
    def num_nodes(self) -> int:
        return len(self.mass)

    def terms(self, x: np.ndarray) -> Iterator[np.ndarray]:
        """T₀(L̃)x, T₁(L̃)x, and so on without end."""
        yield x
        previous, current = x, self.matrix @ x
        while True:
            yield current
            following = self.matrix @ current
            following *= 2
            following -= previous
            previous, current = current, following


# What a question about frequencies is answered with: exactly by a complete spectrum, or by polynomial estimate.
Basis = Spectrum | ScaledLaplacian


@dataclass(frozen=True)
class Deviation:
    """How far a polynomial's gain is from the filter's."""

    largest: float
    rms: float


def scaled_laplacian(
    adjacency: sp.csr_array, kind: LaplacianKind = "normalized", *, lambda_max: float | None = None
) -> ScaledLaplacian:
    """L̃ of a symmetric adjacency matrix. Pass ``lambda_max`` if it is known, or any bound above it."""
    adjacency = checked(adjacency, symmetric=True)
    matrix = symmetric_laplacian(adjacency, kind)
    if lambda_max is not None and not lambda_max >= matrix.diagonal().max() * (1 - 1e-9):
        raise GnnvizError(f"λmax is larger than {lambda_max:g} on this graph. Leave it out to have it computed.")
    top = frequency_range(largest_eigenvalue(matrix) if lambda_max is None else lambda_max)
    scaled = sp.csr_array(matrix * (2 / top) - sp.eye_array(matrix.shape[0]))
    return ScaledLaplacian(scaled, top, node_mass(adjacency, kind))


def frequency_range(lambda_max: float) -> float:
    """The end of the frequency axis. A graph without edges has λmax = 0, and any positive end serves for it."""
    if not 0 <= lambda_max < np.inf:
        raise GnnvizError(f"λmax must be a finite number, 0 or more, not {lambda_max}.")
    return float(lambda_max) or 2.0


def chebyshev_coefficients(gain: Filter, order: int, lambda_max: float, *, damped: bool = False) -> np.ndarray:
    """c₀ … c_order of a filter's Chebyshev series on [0, λmax].

    ``damped`` trades the ripples beside a sharp edge for a blur, and keeps the gain within the filter's own range.
    """
    if order < 0:
        raise GnnvizError(f"The order of a polynomial must be 0 or more, not {order}.")
    samples = max(4096, 8 * order)
    points = np.cos(np.pi * (np.arange(samples) + 0.5) / samples)
    coefficients = dct(gain((points + 1) * frequency_range(lambda_max) / 2))[: order + 1] / samples
    coefficients[0] /= 2
    return coefficients * jackson(order) if damped else coefficients


def jackson(order: int) -> np.ndarray:
    """Factors for the terms of a Chebyshev series that turn its truncation into a blur with a positive kernel."""
    k, angle = np.arange(order + 1), np.pi / (order + 2)
    return ((order + 2 - k) * np.cos(k * angle) + np.sin(k * angle) / np.tan(angle)) / (order + 2)


def chebyshev_response(coefficients: np.ndarray, lambda_max: float) -> Filter:
    """The filter that a polynomial really is. Coefficients (order + 1, ...) give gains (..., eigenvalues)."""
    top = frequency_range(lambda_max)
    return lambda values: chebval(2 * np.asarray(values) / top - 1, coefficients)


def chebyshev_error(
    gain: Filter, coefficients: np.ndarray, lambda_max: float, eigenvalues: np.ndarray | None = None
) -> Deviation:
    """The error of a polynomial over [0, λmax], or only at a graph's eigenvalues, where alone it matters.

    Over all of a graph's eigenvalues, ``largest`` bounds the error of a filtered signal relative to the input's size.
    """
    values = np.linspace(0, frequency_range(lambda_max), 2001) if eigenvalues is None else eigenvalues
    errors = abs(chebyshev_response(coefficients, lambda_max)(values) - gain(values))
    return Deviation(float(errors.max()), float(np.sqrt(np.mean(errors**2))))


def chebyshev_filter(
    scaled: ScaledLaplacian, coefficients: np.ndarray, signal: np.ndarray, *, progress: Progress | None = None
) -> np.ndarray:
    """The signal after a polynomial filter, at the cost of one sparse product per order."""
    root, report = np.sqrt(scaled.mass)[:, None], stage(progress)
    x = root * as_channels(signal, scaled.num_nodes)
    result = np.zeros_like(x)
    for k, (coefficient, term) in enumerate(zip(coefficients, scaled.terms(x), strict=False)):
        result += coefficient * term
        report((k + 1) / len(coefficients), "Filtering")
    return (result / root).reshape(np.shape(signal))


def apply_filter(basis: Basis, gain: Filter, signal: np.ndarray, *, order: int = REFERENCE_ORDER) -> np.ndarray:
    """The filtered signal: exact with a complete spectrum, by a polynomial of ``order`` with a scaled Laplacian."""
    if isinstance(basis, Spectrum):
        return filter_exactly(basis, gain, signal)
    return chebyshev_filter(basis, chebyshev_coefficients(gain, order, basis.lambda_max), signal)
