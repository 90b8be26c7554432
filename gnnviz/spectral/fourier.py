"""The graph Fourier transform: a signal as a sum of the Laplacian's eigenvectors.

x̂ = Uᵀx and x = U x̂. The random-walk Laplacian's eigenvectors are orthonormal under D, so there x̂ = UᵀDx.
"""

from __future__ import annotations

import numpy as np

from gnnviz.exceptions import GnnvizError
from gnnviz.spectral.signals import as_channels
from gnnviz.spectral.spectrum import Spectrum


def fourier(spectrum: Spectrum, signal: np.ndarray) -> np.ndarray:
    """How much of each eigenvector a signal holds: (k,) or (k, channels)."""
    coefficients = spectrum.eigenvectors.T @ (spectrum.mass[:, None] * as_channels(signal, spectrum.num_nodes))
    return coefficients.reshape(-1, *np.shape(signal)[1:])


def inverse_fourier(spectrum: Spectrum, coefficients: np.ndarray) -> np.ndarray:
    """The signal that holds these amounts of the spectrum's first eigenvectors, and none of the rest."""
    if len(coefficients) > len(spectrum.eigenvalues):
        raise GnnvizError(
            f"There are {len(coefficients):,} coefficients for {len(spectrum.eigenvalues):,} eigenvectors. "
            "Use the spectrum that they were computed with."
        )
    return spectrum.eigenvectors[:, : len(coefficients)] @ coefficients


def rebuild(spectrum: Spectrum, signal: np.ndarray, lowest: int) -> np.ndarray:
    """The closest that the lowest so many frequencies come to a signal."""
    held = 0 if spectrum.from_top else len(spectrum.eigenvalues)
    if lowest < 0 or min(lowest, spectrum.num_nodes) > held:
        raise GnnvizError(f"This spectrum holds the lowest {held:,} frequencies. Choose 0 to {held:,}, not {lowest:,}.")
    return inverse_fourier(spectrum, fourier(spectrum, signal)[:lowest])


def captured_energy(spectrum: Spectrum, signal: np.ndarray) -> np.ndarray:
    """The share of a signal's energy, over all channels, that the first 1, 2, … k eigenvectors hold."""
    x = as_channels(signal, spectrum.num_nodes)
    total = (spectrum.mass @ x**2).sum()
    if total == 0:
        return np.ones(len(spectrum.eigenvalues))
    return np.minimum(np.cumsum((fourier(spectrum, x) ** 2).sum(axis=1)) / total, 1)
