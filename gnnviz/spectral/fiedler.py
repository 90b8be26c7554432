"""What the lowest frequencies say about a graph's shape: its gap, its weakest cut and a drawing of it.

All three are taken on the largest component, since on the whole graph they would only tell components apart.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gnnviz.exceptions import GnnvizError
from gnnviz.files import Arrays, array_json, json_array
from gnnviz.progress import Progress
from gnnviz.spectral.components import component_labels
from gnnviz.spectral.operators import LaplacianKind, checked, degrees
from gnnviz.spectral.spectrum import Spectrum, eigenpairs


@dataclass(frozen=True, eq=False)
class Fiedler:
    """The smoothest patterns on the largest component, after the one of eigenvalue 0."""

    gap: float  # the lowest non-zero eigenvalue: small when the component almost falls in two
    embedding: np.ndarray  # (nodes, dimensions): the next eigenvectors as coordinates; 0 outside the component
    side: np.ndarray  # (nodes,): 1 or −1 by the sign of the Fiedler vector, and 0 outside the component
    cut_edges: int  # the edges between the two sides
    cut_weight: float
    conductance: float  # the cut's weight over the total degree of the lighter side
    notes: tuple[str, ...] = ()

    @property
    def vector(self) -> np.ndarray:
        """The Fiedler vector, whose eigenvalue is the gap."""
        return self.embedding[:, 0]

    def to_arrays(self) -> Arrays:
        text = {name: getattr(self, name) for name in ("gap", "cut_edges", "cut_weight", "conductance", "notes")}
        return {"text": json_array(text), "embedding": self.embedding, "side": self.side}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Fiedler:
        text = array_json(arrays["text"])
        return cls(embedding=arrays["embedding"], side=arrays["side"], **text | {"notes": tuple(text["notes"])})


def fiedler(
    adjacency: sp.csr_array,
    kind: LaplacianKind = "normalized",
    *,
    dimensions: int = 2,
    known: Spectrum | None = None,
    tolerance: float = 1e-8,
    progress: Progress | None = None,
) -> Fiedler:
    """The spectral gap, Fiedler cut and spectral embedding of a symmetric adjacency matrix.

    ``known`` is a spectrum of the same matrix, which saves the solve if it reaches far enough. A component with too
    few nodes for the dimensions leaves the last ones at 0.
    """
    if dimensions < 1:
        raise GnnvizError(f"An embedding needs at least 1 dimension, not {dimensions}.")
    adjacency = checked(adjacency, symmetric=True)
    total, nodes = adjacency.shape[0], np.flatnonzero(component_labels(adjacency) == 0)
    if len(nodes) == 1:
        raise GnnvizError("No edge joins two nodes, so there is nothing to cut or embed. Add an edge.")
    inside, wanted = adjacency[nodes][:, nodes], min(max(dimensions, 2) + 1, len(nodes))
    columns = np.zeros(0, dtype=int)
    if known is not None and known.kind == kind and known.num_nodes == total and not known.from_top:
        columns = np.flatnonzero((known.eigenvectors != 0)[nodes].any(axis=0))[:wanted]
    if known is not None and len(columns) == wanted:
        values, vectors = known.eigenvalues[columns], known.eigenvectors[np.ix_(nodes, columns)]
    else:
        solved = eigenpairs(inside, kind, lowest=wanted, tolerance=tolerance, progress=progress)
        values, vectors = solved.eigenvalues, solved.eigenvectors

    embedding, side = np.zeros((total, dimensions)), np.zeros(total, dtype=np.int8)
    embedding[nodes, : wanted - 1] = vectors[:, 1 : dimensions + 1]
    # A node at 0 but for rounding, such as the middle of a path, goes with the negative side.
    positive = vectors[:, 1] > 1e-9 * abs(vectors[:, 1]).max()
    side[nodes] = np.where(positive, 1, -1)
    across, degree = inside[positive][:, ~positive], degrees(inside)
    conductance = across.sum() / min(degree[positive].sum(), degree[~positive].sum())

    notes = []
    if len(nodes) < total:
        notes.append(f"The gap, cut and embedding are of the largest component: {len(nodes):,} of {total:,} nodes.")
    if len(values) > 2 and values[2] - values[1] <= 1e-7 * values[2]:
        notes.append("The gap is a repeated eigenvalue, so this Fiedler vector is one of many equally smooth ones.")
    return Fiedler(
        float(values[1]), embedding, side, int(across.nnz), float(across.sum()), float(conductance), tuple(notes)
    )
