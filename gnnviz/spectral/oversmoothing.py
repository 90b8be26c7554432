"""What a propagation matrix P does when it is applied again and again, as in a deep network without weights.

The signal's size grows or shrinks by P's largest |eigenvalue| per step, and its shape tends to that eigenvector
whatever it started as, which is over-smoothing.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.linalg import norm

from gnnviz.exceptions import GnnvizError
from gnnviz.progress import Progress
from gnnviz.spectral.factors import Factors, factors
from gnnviz.spectral.operators import PropagationKind, checked, degrees, laplacian, propagation
from gnnviz.spectral.signals import as_channels


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A signal after 0, 1, 2, … steps. Shape and size are kept apart, so that neither overflows."""

    shapes: np.ndarray  # (steps + 1, nodes[, channels]): Pᵗx scaled to norm 1, or zeros once it has vanished
    log10_size: np.ndarray  # (steps + 1,): log₁₀ ‖Pᵗx‖, and NaN once it has vanished
    roughness: np.ndarray  # (steps + 1,): 0 when neighbours agree, about 1 for noise, at most 2


def propagation_spectrum(
    adjacency: sp.csr_array,
    kind: PropagationKind = "symmetric",
    *,
    self_loops: bool = True,
    progress: Progress | None = None,
) -> Factors:
    """The eigenvalues of a propagation matrix of a symmetric adjacency matrix. They are real for all four kinds."""
    # D⁻¹A is similar to D^-1/2 A D^-1/2, and the other two are symmetric already.
    matrix = propagation(
        checked(adjacency, symmetric=True), "symmetric" if kind == "mean" else kind, self_loops=self_loops
    )
    return factors(matrix, ceiling=1.0 if kind in ("mean", "symmetric") else np.inf, progress=progress)


def propagate(
    adjacency: sp.csr_array,
    signal: np.ndarray,
    steps: int,
    kind: PropagationKind = "symmetric",
    *,
    self_loops: bool = True,
) -> Trajectory:
    """A signal's size and smoothness under repeated propagation. A directed graph's messages follow its edges.

    Roughness is Σ w (x_u − x_v)² over the edges, divided by Σ d x² over the nodes. The symmetric matrix smooths
    towards √d and not towards a constant, so for it x is first divided by √d.
    """
    if steps < 0:
        raise GnnvizError(f"The number of steps must be 0 or more, not {steps}.")
    adjacency = checked(adjacency)
    matrix, x = propagation(adjacency, kind, self_loops=self_loops), as_channels(signal, adjacency.shape[0])
    both_ways = sp.csr_array(adjacency.maximum(adjacency.T))
    differences, degree = laplacian(both_ways, "combinatorial"), degrees(both_ways)
    level = np.sqrt(degrees(adjacency) + self_loops) if kind == "symmetric" else np.ones(len(degree))
    level[level == 0] = 1

    shapes, growth, roughness = np.zeros((steps + 1, *x.shape)), np.full(steps + 1, np.nan), np.zeros(steps + 1)
    for step in range(steps + 1):
        size = norm(x.ravel())  # BLAS scales as it sums, so the squares of a huge signal don't overflow
        if size == 0:
            break
        shapes[step], growth[step] = x / size, np.log10(size)
        flat = shapes[step] / level[:, None]
        roughness[step] = np.vdot(flat, differences @ flat) / ((degree @ flat**2).sum() or 1)
        x = matrix @ shapes[step]
    return Trajectory(shapes.reshape(steps + 1, *np.shape(signal)), np.cumsum(growth), np.clip(roughness, 0, 2))
