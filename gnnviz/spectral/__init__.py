"""The frequencies of a graph, and what filters and message passing do to them."""

from gnnviz.spectral.operators import LaplacianKind, PropagationKind, laplacian, propagation
from gnnviz.spectral.spectrum import Spectrum, eigenpairs, largest_eigenvalue, spectrum

__all__ = [
    "LaplacianKind",
    "PropagationKind",
    "Spectrum",
    "eigenpairs",
    "laplacian",
    "largest_eigenvalue",
    "propagation",
    "spectrum",
]
