"""The lowest eigenpairs of a graph's normalised Laplacian, as exactly as training needs them."""

from __future__ import annotations

import scipy.sparse as sp

from gnnviz.heartbeat import heartbeat
from gnnviz.recipes import sizes
from gnnviz.spectral import Spectrum, eigenpairs

# A large graph's eigenvectors are solved to this residual, which takes a fraction of the time, and spans much the same.
ROUGH = 1e-2


def lowest_eigenpairs(adjacency: sp.csr_array, count: int) -> Spectrum:
    """The ``count`` lowest, or all that there are."""
    large = adjacency.shape[0] + adjacency.nnz > sizes.LARGE
    return eigenpairs(adjacency, lowest=count, tolerance=ROUGH if large else 1e-8, progress=heartbeat)
