"""A graph's frequencies: the eigenvalues and eigenvectors of its Laplacian."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from gnnviz.errors import GnnvizError
from gnnviz.files import Arrays, array_json, json_array
from gnnviz.graphs.graph import Graph
from gnnviz.spectral.operators import LaplacianKind, checked, node_mass, symmetric_laplacian, undirected

Progress = Callable[[float, str], None]


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Frequencies of a graph, and the pattern over the nodes that belongs to each."""

    eigenvalues: np.ndarray  # (k,), ascending
    eigenvectors: np.ndarray  # (nodes, k), with Uᵀ diag(mass) U = I
    kind: LaplacianKind
    components: int  # connected components, which is the number of zero eigenvalues
    lambda_max: float  # of the whole Laplacian, whether or not it is among ``eigenvalues``
    mass: np.ndarray  # (nodes,): ones, or the degrees for the random-walk Laplacian
    notes: tuple[str, ...] = ()

    @property
    def num_nodes(self) -> int:
        return self.eigenvectors.shape[0]

    @property
    def complete(self) -> bool:
        return len(self.eigenvalues) == self.num_nodes

    def to_arrays(self) -> Arrays:
        """The spectrum as plain arrays, with its text as JSON. ``from_arrays`` is the inverse."""
        text = {"kind": self.kind, "components": self.components, "lambda_max": self.lambda_max, "notes": self.notes}
        arrays = {"eigenvalues": self.eigenvalues, "eigenvectors": self.eigenvectors, "mass": self.mass}
        return {"text": json_array(text), **arrays}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Spectrum:
        text = array_json(arrays["text"])
        text["notes"] = tuple(text["notes"])
        return cls(eigenvalues=arrays["eigenvalues"], eigenvectors=arrays["eigenvectors"], mass=arrays["mass"], **text)


def spectrum(
    graph: Graph, kind: LaplacianKind = "normalized", *, lowest: int | None = None, progress: Progress | None = None
) -> Spectrum:
    """The frequencies of a graph. A directed one is symmetrised first, and the notes say so."""
    adjacency, notes = undirected(graph)
    result = eigenpairs(adjacency, kind, lowest=lowest, progress=progress)
    return replace(result, notes=notes + result.notes)


def eigenpairs(
    adjacency: sp.csr_array,
    kind: LaplacianKind = "normalized",
    *,
    lowest: int | None = None,
    progress: Progress | None = None,
) -> Spectrum:
    """The lowest eigenpairs of the Laplacian of a symmetric adjacency matrix, or all of them."""
    adjacency = checked(adjacency, symmetric=True)
    matrix, mass, nodes = symmetric_laplacian(adjacency, kind), node_mass(adjacency, kind), adjacency.shape[0]
    if lowest is None and nodes > 6000:
        raise GnnvizError(f"All eigenpairs of {nodes:,} nodes need a huge dense matrix. Ask for the lowest 128.")
    count = min(nodes, lowest or nodes)
    components, labels = connected_components(adjacency, directed=False)
    found = []
    for label in range(components):
        if progress:
            progress(label / components, "Solving for eigenvectors")
        rows = np.flatnonzero(labels == label)
        block = matrix[rows][:, rows]
        if len(rows) <= max(4000, 2 * count):
            values, vectors = np.linalg.eigh(block.toarray())
        else:
            values, vectors = eigsh(block, count, which="SA", v0=np.random.default_rng(0).normal(size=len(rows)))
        values[0] = 0
        found += [(value, rows, vector) for value, vector in zip(values[:count], vectors.T, strict=False)]
    found = sorted(found, key=lambda pair: (pair[0], -len(pair[1])))[:count]
    basis = np.zeros((nodes, count))
    for column, (_, rows, vector) in enumerate(found):
        basis[rows, column] = vector * np.sign(vector[np.argmax(abs(vector))]) / np.sqrt(mass[rows])
    return Spectrum(np.array([pair[0] for pair in found]), basis, kind, components, largest_eigenvalue(matrix), mass)


def largest_eigenvalue(matrix: sp.csr_array) -> float:
    """λmax of a symmetric matrix."""
    if matrix.shape[0] <= 200 or matrix.nnz == 0:
        return float(np.linalg.eigvals(matrix.toarray()).real.max()) if matrix.nnz else 0.0
    start = np.random.default_rng(0).normal(size=matrix.shape[0])
    return float(eigsh(matrix, 1, which="LA", v0=start, tol=1e-8, return_eigenvectors=False)[0])
