"""The lowest eigenpairs of one large sparse symmetric matrix, by filtered subspace iteration.

A block of vectors is passed through a filter that favours the low end, then rotated to the best eigenvectors that it
spans (Rayleigh–Ritz). The block is wider than the number of pairs wanted, so it holds every copy of a repeated
eigenvalue; single-vector Lanczos sees only one copy. Converged vectors are locked and projected out.

The filter is a Chebyshev polynomial of the matrix, which needs only sparse products. Where the wanted eigenvalues are
too close together for that, it is a polynomial of a shifted inverse if the matrix factorises cheaply. Failing that,
a matrix with a very uneven diagonal takes diagonally preconditioned steps (LOBPCG).
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.linalg
import scipy.sparse as sp
from scipy.sparse.linalg import splu

from gnnviz.errors import GnnvizError
from gnnviz.spectral.extremes import largest_eigenvalue
from gnnviz.spectral.fill import factorises_cheaply
from gnnviz.spectral.progress import Progress

ROUNDS = 400
# A polynomial solve that needs more sparse products than this looks for a better filter.
PATIENCE = 500
# One round may favour the lowest vector by e to this power. Beyond it, rounding would erase the others.
GROWTH = 20.0
UNEVEN_DIAGONAL = 100


@dataclass(frozen=True)
class Inverse:
    """(matrix − shift)⁻¹, factorised for a block whose eigenvalue estimates spanned ``spread``."""

    shift: float
    spread: float
    solve: Callable[[np.ndarray], np.ndarray]


def lowest_pairs(
    matrix: sp.csr_array, count: int, null: np.ndarray, tolerance: float, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """The lowest ``count`` eigenvalues and their vectors, leaving out the known unit eigenvector ``null``.

    A pair has converged when ‖Ax − λx‖ is below ``tolerance`` · |λ|, or is down to rounding.
    """
    size, scale = matrix.shape[0], float(abs(matrix).sum(axis=1).max())
    text, done = f"Solving for {count} eigenvectors of {size:,} nodes", 0.0

    def tick() -> None:
        progress(done, text)

    top = largest_eigenvalue(matrix, tolerance=1e-5, progress=lambda *_: tick())
    top += 0.005 * (abs(top) + abs(matrix.diagonal()).max())
    width = min(size - 1, count + max(10, count // 3))
    locked, found = null[:, None], np.zeros(0)
    block = np.random.default_rng(0).normal(size=(size, width))
    method, products, inverse, previous = "polynomial", 0, None, block[:, :0]
    for round_ in range(ROUNDS):
        values, block, residual = _rayleigh_ritz(matrix, block, locked, width - len(found))
        wanted, spread = count - len(found), values[-1] - values[0]
        errors = np.linalg.norm(residual[:, :wanted], axis=0)
        excess = errors / np.maximum(np.minimum(tolerance * abs(values[:wanted]), 0.01 * spread), 1e-13 * scale)
        ready = int(np.cumprod(excess <= 1).sum())
        locked, found = np.hstack([locked, block[:, :ready]]), np.r_[found, values[:ready]]
        if ready == wanted:
            order = np.argsort(found, kind="stable")
            return found[order], locked[:, 1:][:, order]
        values, block, residual = values[ready:], block[:, ready:], residual[:, ready:]
        last, remaining = values[wanted - ready - 1], np.log(excess.max())
        done = max(done, 1 - remaining / np.log(1 / tolerance))
        tick()

        top = max(top, values[-1] + 1e-3 * scale)
        if method == "polynomial" and round_ > 1 and products + remaining / _rate(last, values[-1], top) > PATIENCE:
            diagonal = matrix.diagonal()
            uneven = diagonal.min() > 0 and diagonal.max() > UNEVEN_DIAGONAL * diagonal.min()
            method = "inverse" if factorises_cheaply(matrix) else "preconditioned" if uneven else "patient"
        if method == "preconditioned" and round_ < ROUNDS // 2:
            steps = residual / (matrix.diagonal()[:, None] - min(values[0], 0.9 * matrix.diagonal().min()))
            block, previous = np.hstack([block, steps, previous]), block
        elif method == "inverse":
            spread = max(values[-1] - values[0], errors[ready], 1e-11 * scale)
            if inverse is None or spread < inverse.spread / 10 or values[0] <= inverse.shift:
                inverse = _factorise(matrix, values[0] - errors[ready] - spread / 10, spread)
            block = _inverse_filter(inverse, block, locked, values, last, remaining, tick)
        else:
            limit = 20 * (round_ + 1) if round_ < 5 else 10 * (round_ + 5)
            block, degree = _polynomial_filter(matrix, block, locked, values, found, last, top, remaining, limit, tick)
            products += degree
    raise GnnvizError(
        f"The eigenvalues of a component of {size:,} nodes are too close together to tell apart. "
        "Ask for more of them, or use the normalised Laplacian or no weights."
    )


def _rayleigh_ritz(
    matrix: sp.csr_array, block: np.ndarray, locked: np.ndarray, keep: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best ``keep`` eigenpairs within the span of the block, and their residuals."""
    basis = scipy.linalg.qr(_without(locked, _without(locked, block)), mode="economic", check_finite=False)[0]
    if abs(locked.T @ basis).max() > 1e-12:  # a block that has lost rank is completed with arbitrary directions
        basis = scipy.linalg.qr(_without(locked, basis), mode="economic", check_finite=False)[0]
    image = matrix @ basis
    values, rotation = np.linalg.eigh(basis.T @ image)
    values, rotation = values[:keep], rotation[:, :keep]
    block = basis @ rotation
    return values, block, _without(locked, image @ rotation - block * values)


def _without(locked: np.ndarray, block: np.ndarray) -> np.ndarray:
    return block - locked @ (locked.T @ block)


def _rate(value: float, cut: float, top: float) -> float:
    """The log of the growth per degree, at ``value``, of the Chebyshev polynomials that stay small on [cut, top]."""
    return max(2 * float(np.arcsinh(np.sqrt(max(cut - value, 0) / (top - cut)))), 1e-9)


def _plan(first: float, last: float, cut: float, top: float, remaining: float, limit: int) -> tuple[float, int]:
    """Where to start damping, and the degree, for wanted eigenvalues from ``first`` to ``last``."""
    # When the block ends inside a repeated eigenvalue, cut = last and nothing would be damped more than it is.
    # So keep enough of a margin for ``last`` to grow by e⁴ at the degree that can be afforded.
    affordable = min(limit, GROWTH / _rate(first, cut, top))
    cut = max(cut, last + (top - last) * np.tanh(2 / max(affordable, 2)) ** 2)
    degree = min(limit, GROWTH / _rate(first, cut, top), (remaining + 2) / _rate(last, cut, top) + 1)
    return cut, max(1, int(degree))


def _polynomial_filter(
    matrix: sp.csr_array,
    block: np.ndarray,
    locked: np.ndarray,
    values: np.ndarray,
    found: np.ndarray,
    last: float,
    top: float,
    remaining: float,
    limit: int,
    tick: Callable[[], None],
) -> tuple[np.ndarray, int]:
    cut, degree = _plan(values[0], last, values[-1], top, remaining, limit)
    doubled = sp.csr_array((matrix - (top + cut) / 2 * sp.eye_array(matrix.shape[0])) * (4 / (top - cut)))
    # Locked vectors lie lower still, so what rounding leaves of them grows fastest.
    stride = max(1, int(GROWTH / _rate(found.min(initial=0), cut, top)))
    return _chebyshev(lambda x: doubled @ x, block, locked, degree, stride, tick), degree


def _inverse_filter(
    inverse: Inverse,
    block: np.ndarray,
    locked: np.ndarray,
    values: np.ndarray,
    last: float,
    remaining: float,
    tick: Callable[[], None],
) -> np.ndarray:
    # −1/(λ − shift) keeps the eigenvalues in order, spreads out the low ones and packs the others just below 0.
    first, last, cut = -1 / (np.array([values[0], last, values[-1]]) - inverse.shift)
    cut, degree = _plan(first, last, cut, 0, remaining, 6)
    return _chebyshev(lambda x: 4 / cut * inverse.solve(x) + 2 * x, block, locked, degree, 1, tick)


def _factorise(matrix: sp.csr_array, shift: float, spread: float) -> Inverse:
    shifted = sp.csc_array(matrix - shift * sp.eye_array(matrix.shape[0]))
    factors = splu(shifted, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return Inverse(shift, spread, factors.solve)


def _chebyshev(
    doubled: Callable[[np.ndarray], np.ndarray],
    block: np.ndarray,
    locked: np.ndarray,
    degree: int,
    stride: int,
    tick: Callable[[], None],
) -> np.ndarray:
    """T_degree(B) block, given x → 2Bx, with the locked vectors projected out every ``stride`` steps."""
    previous = np.ascontiguousarray(block)
    current = doubled(previous) / 2
    for step in range(1, degree):
        tick()
        if step % stride == 0:
            previous, current = _without(locked, previous), _without(locked, current)
        following = doubled(current)
        following -= previous
        previous, current = current, following
    return current
