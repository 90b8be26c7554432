"""The matrices that a graph gives rise to: three Laplacians and four propagation matrices.

``adjacency[v, u]`` is the weight of u → v. D holds its row sums, which are the in-degrees; a loop counts once.
"""

from __future__ import annotations

from typing import Literal, get_args

import numpy as np
import scipy.sparse as sp

from gnnviz.exceptions import GnnvizError, GraphError
from gnnviz.graphs.graph import Graph

LaplacianKind = Literal["normalized", "combinatorial", "random-walk"]
PropagationKind = Literal["sum", "mean", "both-degrees", "symmetric"]

SYMMETRISED = "The graph is directed, so it was symmetrised: two nodes are joined by the heavier of their directions."

# Each propagation matrix is D^-left A D^-right.
DEGREE_POWERS: dict[PropagationKind, tuple[float, float]] = {
    "sum": (0, 0),
    "mean": (1, 0),
    "both-degrees": (1, 1),
    "symmetric": (0.5, 0.5),
}


def laplacian(adjacency: sp.csr_array, kind: LaplacianKind = "normalized") -> sp.csr_array:
    """How each node differs from its neighbours: L = D − A, D^-1/2 L D^-1/2 or D⁻¹L. A lone node has a zero row."""
    check_choice(kind, LaplacianKind, "Laplacian")
    adjacency = checked(adjacency)
    # A loop cancels in D − A. Leaving it out, not subtracting it, keeps the digits of a light edge beside a heavy loop.
    edges = sp.csr_array(adjacency - sp.diags_array(adjacency.diagonal()))
    matrix = sp.csr_array(sp.diags_array(degrees(edges)) - edges)
    left, right = {"combinatorial": (0, 0), "normalized": (0.5, 0.5), "random-walk": (1, 0)}[kind]
    return _scaled(matrix, degrees(adjacency), left, right)


def propagation(
    adjacency: sp.csr_array, kind: PropagationKind = "symmetric", *, self_loops: bool = True
) -> sp.csr_array:
    """One round of message passing: A, D⁻¹A, D⁻¹AD⁻¹ or D^-1/2 A D^-1/2, with ``self_loops`` on Ã = A + I.

    A zero degree inverts to 0.
    """
    check_choice(kind, PropagationKind, "propagation matrix")
    adjacency = checked(adjacency)
    if self_loops:
        adjacency = sp.csr_array(adjacency + sp.eye_array(adjacency.shape[0]))
    return _scaled(adjacency, degrees(adjacency), *DEGREE_POWERS[kind])


def degrees(adjacency: sp.csr_array) -> np.ndarray:
    """The total weight that arrives at each node."""
    return np.asarray(adjacency.sum(axis=1), dtype=np.float64)


def node_mass(adjacency: sp.csr_array, kind: LaplacianKind) -> np.ndarray:
    """The weight of each node in the inner product under which this Laplacian's eigenvectors are orthonormal.

    It is 1, except for the random-walk Laplacian, where it is the degree (and 1 for a lone node).
    """
    degree = degrees(adjacency)
    return np.where(degree > 0, degree, 1.0) if kind == "random-walk" else np.ones(len(degree))


def symmetric_laplacian(adjacency: sp.csr_array, kind: LaplacianKind) -> sp.csr_array:
    """The symmetric matrix M^1/2 L M^-1/2, which has the eigenvalues of this Laplacian; M is ``node_mass``."""
    return laplacian(adjacency, "normalized" if kind == "random-walk" else kind)


def undirected(graph: Graph) -> tuple[sp.csr_array, tuple[str, ...]]:
    """The symmetric adjacency on which a graph's frequencies are defined, and notes on what was changed to get it."""
    if graph.weights is not None and (graph.weights < 0).any():
        edge = int(np.argmax(graph.weights < 0))
        source, target = graph.ids[graph.edges[:, edge]]
        raise GraphError(
            f"The edge from '{source}' to '{target}' has the weight {graph.weights[edge]:g}, and a graph with negative "
            "weights has no frequencies. Use the absolute weights, or no weights."
        )
    return checked(graph.adjacency(symmetric=True)), (SYMMETRISED,) if graph.directed else ()


def checked(adjacency: sp.csr_array, *, symmetric: bool = False) -> sp.csr_array:
    """The matrix as a float64 copy without stored zeros, since an edge of weight 0 joins nothing."""
    matrix = sp.csr_array(adjacency, dtype=np.float64, copy=True)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.shape[0] == 0:
        raise GraphError(f"An adjacency matrix must be square with at least one row, not of shape {matrix.shape}.")
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if not (np.isfinite(matrix.data) & (matrix.data > 0)).all():
        raise GraphError("An edge weight is negative or not a finite number. Use the absolute weights, or no weights.")
    if symmetric and not is_symmetric(matrix):
        raise GraphError("The adjacency matrix is not symmetric. Symmetrise it with graph.adjacency(symmetric=True).")
    return matrix


def is_symmetric(matrix: sp.csr_array) -> bool:
    return matrix.nnz == 0 or bool(abs(matrix - matrix.T).max() <= 1e-12 * abs(matrix).max())


def check_choice(value: str, choices: object, what: str) -> None:
    if value not in get_args(choices):
        raise GnnvizError(f"There is no {what} called '{value}'. Choose one of: {', '.join(get_args(choices))}.")


def inverse_power(degree: np.ndarray, power: float) -> np.ndarray:
    """The diagonal of D^-power. A zero degree inverts to 0."""
    return np.power(degree, -power, out=np.zeros_like(degree), where=(degree > 0) | (power == 0))


def _scaled(matrix: sp.csr_array, degree: np.ndarray, left: float, right: float) -> sp.csr_array:
    values = matrix.data * np.repeat(inverse_power(degree, left), np.diff(matrix.indptr))
    values *= inverse_power(degree, right)[matrix.indices]
    scaled = sp.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)
    scaled.eliminate_zeros()
    return scaled
