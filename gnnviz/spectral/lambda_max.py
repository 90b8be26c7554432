"""The ends of a matrix's spectrum, without their eigenvectors."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
from scipy.linalg import eigvalsh_tridiagonal
from scipy.sparse.linalg import ArpackNoConvergence, eigs

from gnnviz.exceptions import GnnvizError
from gnnviz.progress import Progress, stage
from gnnviz.spectral.components import component_labels, dense_blocks, equal_components
from gnnviz.spectral.operators import is_symmetric

# The slowest case is a long path, where the relative error after m steps is about 1/m².
LANCZOS_STEPS = 2000
LANCZOS_STRIDE = 20
DENSE_UNSYMMETRIC = 1000


def largest_eigenvalue(matrix: sp.csr_array, *, tolerance: float = 1e-11, progress: Progress | None = None) -> float:
    """λmax; of a matrix that is not symmetric, the largest real part of an eigenvalue. The same on every call."""
    matrix = sp.csr_array(matrix, dtype=np.float64, copy=True)
    matrix.eliminate_zeros()
    if is_symmetric(matrix):
        return _lanczos(matrix, tolerance, stage(progress))
    # Entries between strongly connected components change no eigenvalue, but they make the problem ill-conditioned.
    return max(_rightmost(matrix, rows) for rows in equal_components(component_labels(matrix)))


def _lanczos(matrix: sp.csr_array, tolerance: float, progress: Progress) -> float:
    """Stops when the value settles. ARPACK waits for the vector too, which on a long ring takes many minutes."""
    if matrix.nnz == 0:
        return 0.0
    scale = float(abs(matrix.data).max())
    vector = np.random.default_rng(0).normal(size=matrix.shape[0])
    vector /= np.linalg.norm(vector)
    previous, diagonal, beside, estimate = np.zeros_like(vector), [], [0.0], -np.inf
    for step in range(1, LANCZOS_STEPS + 1):
        following = matrix @ vector / scale - beside[-1] * previous
        diagonal.append(vector @ following)
        following -= diagonal[-1] * vector
        beside.append(float(np.linalg.norm(following)))
        exhausted = beside[-1] < 1e-12
        if exhausted or step % LANCZOS_STRIDE == 0:
            progress(step / LANCZOS_STEPS, "Finding the largest eigenvalue")
            before = estimate
            estimate = eigvalsh_tridiagonal(diagonal, beside[1:-1], select="i", select_range=(step - 1, step - 1))[0]
            if exhausted or estimate - before <= tolerance * max(abs(estimate), 1):
                break
        previous, vector = vector, following / beside[-1]
    return float(estimate * scale)


def _rightmost(matrix: sp.csr_array, rows: np.ndarray) -> float:
    if rows.shape[1] <= DENSE_UNSYMMETRIC:
        return float(np.linalg.eigvals(dense_blocks(matrix, rows)).real.max())
    (nodes,) = rows
    start = np.random.default_rng(0).normal(size=len(nodes))
    try:
        values = eigs(matrix[nodes][:, nodes], 1, which="LR", v0=start, ncv=40, tol=1e-6, maxiter=500)[0]
    except ArpackNoConvergence as error:
        raise GnnvizError(
            "The largest eigenvalue of this unsymmetric matrix could not be found. Make the graph undirected, or "
            "take λmax as 2, which bounds the normalised and random-walk Laplacians."
        ) from error
    return float(values[0].real)
