"""A graph's frequencies: the eigenvalues and eigenvectors of its Laplacian."""

from __future__ import annotations

from bisect import bisect
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from gnnviz import memory
from gnnviz.exceptions import GnnvizError
from gnnviz.files import Arrays, array_json, json_array
from gnnviz.graphs.graph import Graph
from gnnviz.progress import Progress, stage
from gnnviz.spectral.components import component_labels, dense_blocks, equal_components, null_entries
from gnnviz.spectral.eigensolver import lowest_pairs
from gnnviz.spectral.lambda_max import largest_eigenvalue
from gnnviz.spectral.operators import LaplacianKind, checked, node_mass, symmetric_laplacian, undirected

# A component is solved densely if it is small, or if a good share of its pairs is wanted and it is not huge.
SMALL_COMPONENT = 400
DENSE_SHARE = 1 / 8
DENSE_LIMIT = 6000
# The solver holds about this many arrays the size of its block of vectors.
_BLOCKS = 9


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
    from_top: bool = False  # these are the highest k, not the lowest

    def __repr__(self) -> str:
        count, (low, high) = len(self.eigenvalues), self.eigenvalues[[0, -1]]
        which = (
            f"all {count}"
            if self.complete
            else f"the {'highest' if self.from_top else 'lowest'} {count} of {self.num_nodes}"
        )
        return f"Spectrum({self.kind}, {which} eigenvalues, from {low:.4g} to {high:.4g})"

    @property
    def num_nodes(self) -> int:
        return self.eigenvectors.shape[0]

    @property
    def complete(self) -> bool:
        return len(self.eigenvalues) == self.num_nodes

    def to_arrays(self) -> Arrays:
        """The spectrum as plain arrays, with its text as JSON. ``from_arrays`` is the inverse."""
        text = {"kind": self.kind, "components": self.components, "lambda_max": self.lambda_max, "notes": self.notes}
        text["from_top"] = self.from_top
        arrays = {"eigenvalues": self.eigenvalues, "eigenvectors": self.eigenvectors, "mass": self.mass}
        return {"text": json_array(text), **arrays}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Spectrum:
        text = array_json(arrays["text"])
        text["notes"] = tuple(text["notes"])
        return cls(eigenvalues=arrays["eigenvalues"], eigenvectors=arrays["eigenvectors"], mass=arrays["mass"], **text)


def spectrum(
    graph: Graph,
    kind: LaplacianKind = "normalized",
    *,
    lowest: int | None = None,
    highest: int | None = None,
    progress: Progress | None = None,
) -> Spectrum:
    """The frequencies of a graph: all, or those at one end. A directed graph is symmetrised, and the notes say so."""
    _count(graph.num_nodes, lowest, highest)
    adjacency, notes = undirected(graph)
    return replace(eigenpairs(adjacency, kind, lowest=lowest, highest=highest, progress=progress), notes=notes)


def eigenpairs(
    adjacency: sp.csr_array,
    kind: LaplacianKind = "normalized",
    *,
    lowest: int | None = None,
    highest: int | None = None,
    tolerance: float = 1e-8,
    progress: Progress | None = None,
) -> Spectrum:
    """All eigenpairs of the Laplacian of a symmetric adjacency matrix, or the ``lowest`` or ``highest`` so many.

    Each eigenvector lives on one component, and its largest entry is positive. There is one exact zero for each
    component, the largest component's first. On a large component, ``tolerance`` bounds ‖Lu − λu‖ / λ; the error of
    the eigenvalue is about its square.
    """
    adjacency = checked(adjacency, symmetric=True)
    matrix, mass, nodes = symmetric_laplacian(adjacency, kind), node_mass(adjacency, kind), adjacency.shape[0]
    count = _count(nodes, lowest, highest)
    labels = component_labels(adjacency)
    components, null = int(labels.max()) + 1, null_entries(adjacency, kind, labels)
    zeros = min(count, components) if highest is None else max(0, count - (nodes - components))

    eigenvalues, eigenvectors = np.zeros(count), np.zeros((nodes, count))
    eigenvectors[labels < zeros, labels[labels < zeros]] = null[labels < zeros]
    if count > zeros:
        sign = 1 if highest is None else -1
        pairs = _lowest_of_all(sign * matrix, labels, null, count - zeros, tolerance, stage(progress, 0, 0.95))
        for column, (value, rows, vector) in enumerate(pairs[::sign], zeros):
            eigenvalues[column], eigenvectors[rows, column] = sign * value, vector
    eigenvectors /= np.sqrt(mass)[:, None]
    _fix_signs(eigenvectors)

    ceiling = np.inf if kind == "combinatorial" else 2.0
    eigenvalues = np.clip(eigenvalues, 0, ceiling)
    lambda_max = float(eigenvalues[-1])
    if count < nodes and highest is None:
        lambda_max = min(max(lambda_max, largest_eigenvalue(matrix, progress=stage(progress, 0.95, 1))), ceiling)
    stage(progress)(1, f"Found {count:,} eigenvectors")
    return Spectrum(
        eigenvalues, eigenvectors, kind, components, lambda_max, mass, from_top=highest is not None and count < nodes
    )


def _count(nodes: int, lowest: int | None, highest: int | None) -> int:
    if lowest is not None and highest is not None:
        raise GnnvizError("Ask for the lowest eigenpairs or for the highest, not for both in one call.")
    asked = lowest if highest is None else highest
    if asked is not None and asked < 1:
        raise GnnvizError(f"The number of eigenpairs must be at least 1, not {asked}.")
    count = nodes if asked is None else min(asked, nodes)
    if count > (most := most_eigenpairs(nodes)):
        fewer = f"Ask for the lowest {most:,} or fewer, or look" if most else "Look"
        raise GnnvizError(
            f"{count:,} eigenvectors of {nodes:,} nodes would fill a dense matrix of "
            f"{memory.in_words(8 * count * nodes)}, and solving for them would take about "
            f"{memory.in_words(solver_bytes(nodes, count))}. {fewer} at the eigenvalue density, which covers the whole "
            "spectrum."
        )
    return count


def solver_bytes(nodes: int, count: int) -> float:
    """About the most memory that solving for so many eigenpairs takes, besides the graph's own matrices."""
    width = min(nodes, count + max(10, count // 3))
    return 8.0 * nodes * min(_BLOCKS * width, 5 * nodes)


def most_eigenpairs(nodes: int) -> int:
    """The most eigenpairs that are solved for: as many as take minutes and not hours, and fewer where memory is short."""
    counts, room = range(1, min(nodes, max(DENSE_LIMIT**2 // nodes, 20)) + 1), memory.available()
    return bisect(counts, room, key=lambda count: solver_bytes(nodes, count))


def _lowest_of_all(
    matrix: sp.csr_array, labels: np.ndarray, null: np.ndarray, count: int, tolerance: float, progress: Progress
) -> list[tuple[float, np.ndarray, np.ndarray]]:
    """The lowest pairs over all components, without their null vectors, as (value, nodes, vector), ascending."""
    groups = [rows for rows in equal_components(labels) if rows.shape[1] > 1]
    marks = np.cumsum([0, *(rows.size for rows in groups)]) / sum(rows.size for rows in groups)
    pairs: list[tuple[float, np.ndarray, np.ndarray]] = []
    for rows, start, end in zip(groups, marks[:-1], marks[1:], strict=True):
        size, report = rows.shape[1], stage(progress, start, end)
        wanted = min(count, size - 1)
        if size <= SMALL_COMPONENT or (size <= DENSE_LIMIT and wanted >= DENSE_SHARE * size):
            report(0, f"Solving {size:,} nodes in full")
            values, vectors = _dense_pairs(dense_blocks(matrix, rows), null[rows], wanted)
        else:
            solved = [
                lowest_pairs(
                    matrix[nodes][:, nodes],
                    wanted,
                    null[nodes],
                    tolerance,
                    stage(report, i / len(rows), (i + 1) / len(rows)),
                )
                for i, nodes in enumerate(rows)
            ]
            values, vectors = (np.stack(part) for part in zip(*solved, strict=True))
        best = zip(*np.divmod(np.argsort(values, axis=None, kind="stable")[:count], wanted), strict=True)
        pairs += [(values[i, j], rows[i], vectors[i, :, j].copy()) for i, j in best]
        pairs = sorted(pairs, key=lambda pair: pair[0])[:count]
    return pairs


def _dense_pairs(blocks: np.ndarray, null: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    # Moving each null vector to the top keeps it from mixing with an eigenvalue that is almost 0.
    beyond = 3 * abs(np.diagonal(blocks, axis1=1, axis2=2)).max(axis=1, keepdims=True)  # λmax ≤ 2 · max diagonal
    blocks += (beyond * null)[:, :, None] * null[:, None, :]
    values, vectors = np.linalg.eigh(blocks)
    return values[:, :count], vectors[:, :, :count]


def _fix_signs(vectors: np.ndarray) -> None:
    """Make each column's largest entry positive; the first of them, where a symmetry makes several equally large."""
    size = abs(vectors)
    leading = np.argmax(size >= (1 - 1e-4) * size.max(axis=0), axis=0)
    vectors *= np.sign(vectors[leading, np.arange(vectors.shape[1])])
    vectors += 0.0  # no −0.0
