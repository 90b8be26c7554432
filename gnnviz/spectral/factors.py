"""The eigenvalues of an operator that a layer applies, without its eigenvectors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gnnviz.files import Arrays
from gnnviz.progress import Progress, stage
from gnnviz.spectral.bands import Bands, matrix_density
from gnnviz.spectral.components import component_labels, dense_blocks, equal_components
from gnnviz.spectral.lambda_max import largest_eigenvalue
from gnnviz.spectral.operators import is_symmetric

# All eigenvalues are found when the components cost no more than one of this many nodes.
COMPLETE_UP_TO = 3000
UNSYMMETRIC_UP_TO = 1500


@dataclass(frozen=True, eq=False)
class Factors:
    """The factors by which one product with a matrix scales its eigenvectors."""

    smallest: float  # of the real parts; of a large unsymmetric matrix, only a bound
    largest: float
    eigenvalues: np.ndarray | None = None  # (nodes,), ascending, complex only if need be; None on a large graph
    density: Bands | None = None  # an estimate in their place, if the matrix is symmetric

    def to_arrays(self) -> Arrays:
        arrays = {"ends": np.array([self.smallest, self.largest])}
        if self.eigenvalues is not None:
            arrays["eigenvalues"] = self.eigenvalues
        if self.density is not None:
            arrays |= {"edges": self.density.edges, "density": self.density.values}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Factors:
        density = Bands(arrays["edges"], arrays["density"], exact=False) if "density" in arrays else None
        smallest, largest = arrays["ends"].tolist()
        return cls(smallest, largest, arrays.get("eigenvalues"), density)


def factors(matrix: sp.csr_array, *, ceiling: float = np.inf, progress: Progress | None = None) -> Factors:
    """The eigenvalues of a matrix, or on a large graph their range and density.

    Of a symmetric matrix, or of one without negative entries. ``ceiling`` is its largest eigenvalue, if known.
    """
    labels, symmetric = component_labels(matrix), is_symmetric(matrix)
    if (np.bincount(labels) ** 3.0).sum() <= (COMPLETE_UP_TO if symmetric else UNSYMMETRIC_UP_TO) ** 3:
        stage(progress)(0, "Solving in full")
        solve = np.linalg.eigvalsh if symmetric else np.linalg.eigvals
        values = np.sort(
            np.concatenate([solve(dense_blocks(matrix, rows)).ravel() for rows in equal_components(labels)])
        )
        if abs(values.imag).max() <= 1e-7 * abs(values).max():
            values = np.clip(values.real, -ceiling, ceiling)
        values[abs(values) < 1e-14 * abs(values).max()] = 0
        return Factors(float(values[0].real), float(values[-1].real), values)
    largest = ceiling if ceiling < np.inf else largest_eigenvalue(matrix, progress=stage(progress, 0, 0.3))
    if not symmetric:
        return Factors(-largest, largest)  # by Perron and Frobenius, no eigenvalue is larger in size
    smallest = max(-largest_eigenvalue(-matrix, progress=stage(progress, 0.3, 0.6)), -ceiling)
    return Factors(smallest, largest, None, matrix_density(matrix, smallest, largest, progress=stage(progress, 0.6, 1)))
