"""The lowest eigenpairs of a large connected graph's Laplacian or its negative, by filtered subspace iteration.

A block of vectors is passed through a filter that favours the low end, then rotated to the best eigenvectors that it
spans (Rayleigh–Ritz). The block is wider than the number of pairs wanted, so it holds every copy of a repeated
eigenvalue; single-vector Lanczos sees only one copy. Converged vectors are locked and projected out.

The filter is a Chebyshev polynomial of the matrix, which needs only sparse products. Where the wanted eigenvalues are
too close together for that, it is a polynomial of a shifted inverse if the matrix factorises cheaply. Failing that,
a matrix with a very uneven diagonal takes diagonally preconditioned steps (LOBPCG).

SciPy's LOBPCG with PyAMG finds the same pairs, as fast on a ring, but 3 to 24 times slower on grids, trees, random graphs
and citation graphs.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.linalg
import scipy.sparse as sp
from scipy.sparse.linalg import splu

from gnnviz.exceptions import GnnvizError
from gnnviz.progress import Progress
from gnnviz.spectral.fill_in import factorises_cheaply
from gnnviz.spectral.lambda_max import largest_eigenvalue

ROUNDS = 400
# A polynomial solve that needs more sparse products than this looks for a better filter.
PATIENCE = 500
# One round may favour the lowest vector by e to this power. Beyond it, rounding would erase the others.
GROWTH = 14.0
UNEVEN_DIAGONAL = 30
CORRECTION_STEPS = 12

Product = Callable[[np.ndarray], np.ndarray]
Tick = Callable[[], None]


@dataclass(frozen=True)
class Estimates:
    """The pairs that have not converged yet, ascending."""

    values: np.ndarray  # (width,)
    vectors: np.ndarray  # (size, width)
    residuals: np.ndarray  # (size, width)
    locked: np.ndarray  # (size, converged): what the vectors are kept orthogonal to
    last: float  # the highest of the values that are wanted
    remaining: float  # the log of the factor by which the residuals must still shrink


@dataclass(frozen=True)
class Inverse:
    """(matrix − shift)⁻¹, factorised for a block whose eigenvalue estimates spanned ``spread``."""

    shift: float
    spread: float
    solve: Product


def lowest_pairs(
    matrix: sp.csr_array, count: int, null: np.ndarray, tolerance: float, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """The lowest ``count`` eigenvalues and their vectors, leaving out the unit eigenvector ``null`` of 0.

    A pair has converged when ‖Ax − λx‖ is below ``tolerance`` · min(|λ|, 10), or is down to rounding.
    """
    size, diagonal = matrix.shape[0], matrix.diagonal()
    scale, uneven = 2 * abs(diagonal).max(), diagonal.max() > UNEVEN_DIAGONAL * diagonal.min() > 0
    text, done = f"Solving for {count} eigenvectors of {size:,} nodes", 0.0

    def tick() -> None:
        progress(done, text)

    top = largest_eigenvalue(matrix, tolerance=1e-4, progress=lambda *_: tick()) + 0.005 * scale
    width = min(size - 1, count + max(10, count // 3))
    locked, found = null[:, None], np.zeros(0)
    block = np.random.default_rng(0).normal(size=(size, width))
    method, inverse, previous = "polynomial", None, block[:, :0]
    products, degree, worst = 0, 1, np.inf
    for round_ in range(ROUNDS):
        values, block, residuals = _rayleigh_ritz(matrix, block, locked, width - len(found))
        wanted, spread = count - len(found), values[-1] - values[0]
        errors, sizes = np.linalg.norm(residuals[:, :wanted], axis=0), np.minimum(abs(values[:wanted]), 10)
        # In a tight cluster the residual must also be small beside the gaps, or the vectors would stay mixed.
        allowed = np.minimum(tolerance * sizes, np.maximum(0.01 * spread, 1e-8 * sizes)) + 1e-13 * scale
        ready = int(np.cumprod(errors <= allowed).sum())
        locked, found = np.hstack([locked, block[:, :ready]]), np.r_[found, values[:ready]]
        if ready == wanted:
            order = np.argsort(found, kind="stable")
            return found[order], locked[:, 1:][:, order]
        remaining = np.log((errors / allowed).max())
        left = Estimates(values[ready:], block[:, ready:], residuals[:, ready:], locked, values[wanted - 1], remaining)
        done = max(done, 1 - remaining / np.log(1 / tolerance))
        tick()

        top = max(top, values[-1] + 1e-3 * scale)
        worst, before = np.log((errors / (sizes + 1e-13 * scale)).max()), worst
        rate = max(_rate(left.last, values[-1], top), (before - worst) / degree)  # as foreseen, or as seen
        if method == "polynomial" and round_ > 1 and products + remaining / rate > PATIENCE:
            method = "inverse" if factorises_cheaply(matrix) else "preconditioned" if uneven else "patient"
        if method == "inverse":
            spread = max(values[-1] - values[ready], errors[ready], 1e-11 * scale)
            if inverse is None or spread < inverse.spread / 10 or values[ready] <= inverse.shift:
                inverse = _factorise(matrix, values[ready], errors[ready] + spread / 10, spread, np.r_[0, found])
            block = _inverse_filter(inverse, left, tick)
        elif method == "preconditioned" and round_ < ROUNDS // 2:
            block, previous = np.hstack([left.vectors, _corrections(matrix, left, tick), previous]), left.vectors
        else:
            # Early estimates place the filter poorly, so its degree starts low.
            cut, degree = _plan(values[ready], left.last, values[-1], top, remaining, 20 * (round_ + 1))
            block = _polynomial_filter(matrix, left, min(0, 2 * diagonal.min()), cut, top, degree, tick)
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
    matrix: sp.csr_array, left: Estimates, lowest: float, cut: float, top: float, degree: int, tick: Tick
) -> np.ndarray:
    centre, factor = (top + cut) / 2, 4 / (top - cut)
    doubled = sp.csr_array((matrix - centre * sp.eye_array(matrix.shape[0])) * factor, dtype=np.float32)
    # No eigenvalue is below ``lowest``, which bounds how fast what rounding leaves of the locked vectors can grow.
    stride = max(1, int(GROWTH / _rate(lowest, cut, top)))
    errors = (factor * left.residuals).astype(np.float32, order="C")
    return _chebyshev(doubled.dot, factor * (left.values - centre), errors, left, degree, stride, tick)


def _inverse_filter(inverse: Inverse, left: Estimates, tick: Tick) -> np.ndarray:
    # −1/(λ − shift) keeps the eigenvalues in order, spreads out the low ones and packs the others just below 0.
    values = -1 / (left.values - inverse.shift)
    cut, degree = _plan(values[0], -1 / (left.last - inverse.shift), values[-1], 0, left.remaining, 6)
    errors = _without(left.locked, 4 / cut * values * inverse.solve(left.residuals))
    return _chebyshev(lambda x: 4 / cut * inverse.solve(x) + 2 * x, 2 - 4 / cut * values, errors, left, degree, 1, tick)


def _factorise(matrix: sp.csr_array, first: float, distance: float, spread: float, known: np.ndarray) -> Inverse:
    """Shift to about ``distance`` below ``first``, but below every eigenvalue that is not ``known``.

    One left below the shift would be damped, and so missed. The negative pivots count those below (Sylvester's law).
    """
    while True:
        shift = first - distance
        shifted = sp.csc_array(matrix - shift * sp.eye_array(matrix.shape[0]))
        factors = splu(shifted, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        if (factors.U.diagonal() < 0).sum() <= (known < shift).sum():
            return Inverse(shift, spread, factors.solve)
        distance *= 8


def _chebyshev(
    doubled: Product, values: np.ndarray, errors: np.ndarray, left: Estimates, degree: int, stride: int, tick: Tick
) -> np.ndarray:
    """T_degree(B) X, where ``doubled`` applies 2B and 2BX = X · values + errors.

    The recurrence carries only the correction Tₖ(B)X − X Tₖ(values/2), which is as small as the errors. So single
    precision or an inexact factorisation costs digits of the correction, and none of the result. The locked vectors
    are projected out every ``stride`` steps.
    """
    previous, current = np.zeros_like(errors), errors / 2
    gain_before, gain = np.ones_like(values), values / 2
    for step in range(1, degree):
        tick()
        if step % stride == 0:
            previous, current = (_without(left.locked, x).astype(x.dtype) for x in (previous, current))
            if abs(current).max() > np.exp(GROWTH):  # an eigenvalue lies lower than the estimates knew
                break
        following = doubled(current)
        following -= previous
        following += np.multiply(errors, gain.astype(errors.dtype), out=previous)
        previous, current = current, following
        gain_before, gain = gain, values * gain - gain_before
    return left.vectors * gain + current


def _corrections(matrix: sp.csr_array, left: Estimates, tick: Tick) -> np.ndarray:
    """Roughly (matrix − shift)⁻¹ · residuals, by conjugate gradients. The diagonal evens out the weights."""
    diagonal, first = matrix.diagonal(), left.values[0]
    shift = first - np.linalg.norm(left.residuals[:, 0]) - (left.values[-1] - first) / 10
    shift = np.clip(shift, 0, 0.9 * diagonal.min())
    shifted, scaling = sp.csr_array(matrix - shift * sp.eye_array(len(diagonal))), 1 / (diagonal - shift)[:, None]
    residuals = left.residuals.copy()
    solution, direction, before = np.zeros_like(residuals), np.zeros_like(residuals), np.ones(len(left.values))
    for _ in range(CORRECTION_STEPS):
        tick()
        scaled = _without(left.locked, scaling * residuals)
        size = np.einsum("nc,nc->c", residuals, scaled)
        direction *= _ratio(size, before)
        direction += scaled
        image = _without(left.locked, shifted @ direction)
        length, before = _ratio(size, np.einsum("nc,nc->c", direction, image)), size
        solution += length * direction
        residuals -= length * image
    return solution


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros_like(above), where=below != 0)
