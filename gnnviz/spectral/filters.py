"""Filters. A filter is a function g from eigenvalues to gains, and filtering is U g(Λ) Uᵀ x."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit

from gnnviz.exceptions import GnnvizError
from gnnviz.spectral.fourier import fourier, inverse_fourier
from gnnviz.spectral.spectrum import Spectrum

Filter = Callable[[np.ndarray], np.ndarray]

# Copies of a repeated eigenvalue differ by rounding. A sharp cut-off at that value must treat them all alike.
ROUNDING = 1e-9


def low_pass(cutoff: float, softness: float = 0.0) -> Filter:
    """Keeps the frequencies up to ``cutoff``. The gain falls from 0.88 to 0.12 over a width of ``softness``."""
    _check("cut-off", cutoff)
    _check("softness", softness)
    if softness == 0:
        return lambda values: (np.asarray(values) <= cutoff + ROUNDING * max(cutoff, 1)).astype(np.float64)
    return lambda values: expit(4 * (cutoff - np.asarray(values)) / softness)


def high_pass(cutoff: float, softness: float = 0.0) -> Filter:
    """Keeps what the same low-pass filter removes."""
    low = low_pass(cutoff, softness)
    return lambda values: 1 - low(values)


def band_pass(low: float, high: float, softness: float = 0.0) -> Filter:
    """Keeps the frequencies from ``low`` to ``high``, both included."""
    below, above = low_pass(high, softness), high_pass(low, softness)
    if low > high:
        raise GnnvizError(f"The band starts at {low:g}, above its end at {high:g}. Swap the two.")
    if softness == 0:
        return lambda values: below(values) * (np.asarray(values) >= low - ROUNDING * max(low, 1))
    return lambda values: below(values) * above(values)


def heat(time: float) -> Filter:
    """Lets the signal diffuse along the edges for a while: exp(−time · λ)."""
    _check("diffusion time", time)
    return lambda values: np.exp(-time * np.asarray(values))


def curve(points: Sequence[Sequence[float]] | np.ndarray) -> Filter:
    """A smooth gain through (eigenvalue, gain) points, in any order. It never overshoots them and is level outside."""
    try:
        at, gains = np.array(sorted((float(value), float(gain)) for value, gain in points)).T
    except (TypeError, ValueError) as error:
        raise GnnvizError("A curve needs at least one point, each a pair of an eigenvalue and a gain.") from error
    if not np.isfinite([at, gains]).all():
        raise GnnvizError("A point of the curve is empty or infinite. Give it a number, or remove it.")
    if (np.diff(at) == 0).any():
        raise GnnvizError(f"Two points lie at the eigenvalue {at[np.argmin(np.diff(at))]:g}. Move or remove one.")
    if len(at) == 1:
        return lambda values: np.full(np.shape(values), gains[0])
    from scipy.interpolate import PchipInterpolator  # here, since it is slow to import and only this needs it

    through = PchipInterpolator(at, gains)
    return lambda values: through(np.clip(values, at[0], at[-1]))


def filter_exactly(spectrum: Spectrum, gain: Filter, signal: np.ndarray) -> np.ndarray:
    """The signal with each frequency scaled by its gain."""
    require_complete(spectrum)
    return inverse_fourier(spectrum, (gain(spectrum.eigenvalues) * fourier(spectrum, signal).T).T)


def require_complete(spectrum: Spectrum) -> None:
    """Refuse a spectrum that lacks some of its eigenvectors."""
    if not spectrum.complete:
        raise GnnvizError(
            f"An exact answer needs all {spectrum.num_nodes:,} eigenpairs, and this spectrum holds "
            f"{len(spectrum.eigenvalues):,}. Use the polynomial estimate, from scaled_laplacian(adjacency)."
        )


def _check(name: str, value: float) -> None:
    if not 0 <= value < np.inf:
        raise GnnvizError(f"The {name} must be a finite number, 0 or more, not {value}.")
