"""The frequencies of a graph, and what filters and message passing do to them."""

from gnnviz.progress import Progress
from gnnviz.spectral.bands import Bands, Response, band_energy, estimate_density, histogram, measured_response
from gnnviz.spectral.chebyshev import (
    Basis,
    Deviation,
    ScaledLaplacian,
    apply_filter,
    chebyshev_coefficients,
    chebyshev_error,
    chebyshev_filter,
    chebyshev_response,
    scaled_laplacian,
)
from gnnviz.spectral.factors import Factors, factors
from gnnviz.spectral.fiedler import Fiedler, fiedler
from gnnviz.spectral.filters import Filter, band_pass, curve, filter_exactly, heat, high_pass, low_pass
from gnnviz.spectral.fourier import captured_energy, fourier, inverse_fourier, rebuild
from gnnviz.spectral.lambda_max import largest_eigenvalue
from gnnviz.spectral.operators import LaplacianKind, PropagationKind, degrees, laplacian, propagation, undirected
from gnnviz.spectral.oversmoothing import Trajectory, propagate, propagation_spectrum
from gnnviz.spectral.overview import Overview, overview
from gnnviz.spectral.signals import hops_from, impulse, label_signal, mean_frequency, noise_frequency
from gnnviz.spectral.spectrum import Spectrum, eigenpairs, spectrum

__all__ = [
    "Bands",
    "Basis",
    "Deviation",
    "Factors",
    "Fiedler",
    "Filter",
    "LaplacianKind",
    "Overview",
    "Progress",
    "PropagationKind",
    "Response",
    "ScaledLaplacian",
    "Spectrum",
    "Trajectory",
    "apply_filter",
    "band_energy",
    "band_pass",
    "captured_energy",
    "chebyshev_coefficients",
    "chebyshev_error",
    "chebyshev_filter",
    "chebyshev_response",
    "curve",
    "degrees",
    "eigenpairs",
    "estimate_density",
    "factors",
    "fiedler",
    "filter_exactly",
    "fourier",
    "heat",
    "high_pass",
    "histogram",
    "hops_from",
    "impulse",
    "inverse_fourier",
    "label_signal",
    "laplacian",
    "largest_eigenvalue",
    "low_pass",
    "mean_frequency",
    "measured_response",
    "noise_frequency",
    "overview",
    "propagate",
    "propagation",
    "propagation_spectrum",
    "rebuild",
    "scaled_laplacian",
    "spectrum",
    "undirected",
]
