"""Connected components. A graph's matrices are block diagonal over them, so each can be solved alone."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from gnnviz.spectral.operators import LaplacianKind, degrees

# Components of one size are solved together, in stacks of about this many matrix entries.
STACK_ENTRIES = 2_000_000


def component_labels(matrix: sp.csr_array) -> np.ndarray:
    """Each node's component, numbered from the largest; strongly connected ones if the matrix is not symmetric."""
    _, labels = connected_components(matrix, connection="strong")
    _, first, sizes = np.unique(labels, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[labels]


def equal_components(labels: np.ndarray) -> Iterator[np.ndarray]:
    """The nodes of every component, largest first, as arrays (components, size) of components of one size."""
    nodes, start = np.argsort(labels, kind="stable"), 0
    sizes, counts = np.unique(np.bincount(labels), return_counts=True)
    for size, count in zip(sizes[::-1], counts[::-1], strict=True):
        rows = nodes[start : start + size * count].reshape(count, size)
        start += size * count
        step = max(1, STACK_ENTRIES // size**2)
        yield from (rows[first : first + step] for first in range(0, count, step))


def dense_blocks(matrix: sp.csr_array, rows: np.ndarray) -> np.ndarray:
    """The diagonal blocks (components, size, size) of a matrix on these components."""
    count, size = rows.shape
    entries = matrix[rows.ravel()][:, rows.ravel()].tocoo()
    inside = entries.row // size == entries.col // size
    blocks = np.zeros((count * size, size))
    blocks[entries.row[inside], entries.col[inside] % size] = entries.data[inside]
    return blocks.reshape(count, size, size)


def null_entries(adjacency: sp.csr_array, kind: LaplacianKind, labels: np.ndarray) -> np.ndarray:
    """Each node's entry in its component's unit eigenvector of eigenvalue 0, for the symmetric Laplacian."""
    degree = degrees(adjacency)
    squares = np.ones(len(degree)) if kind == "combinatorial" else np.where(degree > 0, degree, 1.0)
    return np.sqrt(squares / np.bincount(labels, squares)[labels])
