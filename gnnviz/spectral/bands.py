"""How eigenvalues, or a signal's energy, are spread over equal bands of frequency from 0 to λmax.

With a complete spectrum they are counted. Otherwise they come from the kernel polynomial method: the moments
xᵀTₖ(L̃)x fix the spread of x's energy, blurred over about π/order of half the range. Random signs have the same
expected energy at every eigenvector, so their spread is that of the eigenvalues.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
import scipy.sparse as sp

from gnnviz.exceptions import GnnvizError
from gnnviz.progress import Progress, stage
from gnnviz.spectral.chebyshev import Basis, ScaledLaplacian, frequency_range, jackson, scaled_laplacian
from gnnviz.spectral.components import component_labels, null_entries
from gnnviz.spectral.filters import require_complete
from gnnviz.spectral.fourier import fourier
from gnnviz.spectral.operators import LaplacianKind, checked
from gnnviz.spectral.signals import as_channels
from gnnviz.spectral.spectrum import Spectrum

# Odd, so that the eigenvalue 1, which real graphs repeat many times, is in the middle of a band when λmax = 2.
BANDS = 41
ORDER = 200
PROBES = 16
# Channels go through the recurrence this many at a time, which bounds memory for wide features.
CHANNELS_AT_ONCE = 32
# A band with less of the input's energy than this share has no response worth reporting.
FAINT_EXACT, FAINT_ESTIMATE = 1e-12, 1e-4


@dataclass(frozen=True, eq=False)
class Bands:
    """An amount in each band of frequency. A band includes its lower edge, and the last one its upper edge too."""

    edges: np.ndarray  # (bands + 1,)
    values: np.ndarray  # (bands,) or (bands, channels)
    exact: bool

    @property
    def centres(self) -> np.ndarray:
        return (self.edges[:-1] + self.edges[1:]) / 2

    @property
    def shares(self) -> np.ndarray:
        """Each band's share of the total, over all channels: (bands,)."""
        totals = self.values.reshape(len(self.values), -1).sum(axis=1)
        return totals / (totals.sum() or 1)


@dataclass(frozen=True, eq=False)
class Response:
    """What something did to a signal's frequencies, as measured from its input and output.

    Bands where the input has no energy are NaN. ``transfer`` and ``coherence`` need channels that pair up.
    """

    edges: np.ndarray  # (bands + 1,)
    gain: np.ndarray  # (bands,): the size of the output over the size of the input, over all channels
    channel_gain: np.ndarray  # (bands, output channels): each one's size over that of a typical input channel
    transfer: np.ndarray | None  # (bands,): the signed factor that best turns the input into the output
    coherence: np.ndarray | None  # (bands,): the share of the output that this factor explains, from 0 to 1
    exact: bool  # whether the bands' energies are exact; the response is a measurement either way

    @property
    def centres(self) -> np.ndarray:
        return (self.edges[:-1] + self.edges[1:]) / 2


def histogram(eigenvalues: np.ndarray, lambda_max: float, bands: int = BANDS) -> Bands:
    """How many of these eigenvalues lie in each band."""
    edges = _edges(lambda_max, bands)
    return Bands(edges, _binned(eigenvalues, np.ones(len(eigenvalues)), edges), exact=True)


def estimate_density(
    adjacency: sp.csr_array,
    kind: LaplacianKind = "normalized",
    *,
    lambda_max: float | None = None,
    bands: int = BANDS,
    order: int = ORDER,
    probes: int = PROBES,
    progress: Progress | None = None,
) -> Bands:
    """About how many eigenvalues lie in each band. The zeros are counted exactly, and the total is the node count."""
    if probes < 1:
        raise GnnvizError(f"The density needs at least 1 probe, not {probes}.")
    adjacency = checked(adjacency, symmetric=True)
    scaled, labels = scaled_laplacian(adjacency, kind, lambda_max=lambda_max), component_labels(adjacency)
    nodes, edges = scaled.num_nodes, _edges(scaled.lambda_max, bands)
    null = sp.csr_array((null_entries(adjacency, kind, labels), (np.arange(nodes), labels)))  # (nodes, components)
    signs = np.random.default_rng(0).choice([-1.0, 1.0], size=(nodes, probes))
    energy = _estimated(scaled, signs - null @ (null.T @ signs), edges, order, stage(progress)).sum(axis=1)
    counts = energy * (nodes - null.shape[1]) / (energy.sum() or 1)
    counts[0] += null.shape[1]
    return Bands(edges, counts, exact=False)


def matrix_density(matrix: sp.csr_array, smallest: float, largest: float, *, progress: Progress | None = None) -> Bands:
    """About how many eigenvalues of any symmetric matrix lie in each band between its smallest and its largest."""
    nodes, edges = matrix.shape[0], _edges(largest - smallest, BANDS)
    # The extremes are approached from inside, and the polynomials explode beyond them.
    moved = (matrix - (smallest + edges[-1] / 2) * sp.eye_array(nodes)) * (2 / edges[-1] / (1 + 1e-5))
    scaled = ScaledLaplacian(sp.csr_array(moved), edges[-1], np.ones(nodes))
    signs = np.random.default_rng(0).choice([-1.0, 1.0], size=(nodes, PROBES))
    return Bands(edges + smallest, _estimated(scaled, signs, edges, ORDER, stage(progress)).mean(axis=1), exact=False)


def band_energy(
    basis: Basis, signal: np.ndarray, *, bands: int = BANDS, order: int = ORDER, progress: Progress | None = None
) -> Bands:
    """Where a signal's energy lies. Low bands mean that neighbours agree. The bands add up to xᵀ diag(mass) x."""
    x, edges = as_channels(signal, basis.num_nodes), _edges(basis.lambda_max, bands)
    if isinstance(basis, Spectrum):
        require_complete(basis)
        energy = _binned(basis.eigenvalues, fourier(basis, x) ** 2, edges)
    else:
        energy = _estimated(basis, x * np.sqrt(basis.mass)[:, None], edges, order, stage(progress))
    return Bands(edges, energy.reshape(bands, *np.shape(signal)[1:]), exact=isinstance(basis, Spectrum))


def measured_response(
    basis: Basis,
    before: np.ndarray,
    after: np.ndarray,
    *,
    bands: int = 15,
    order: int = ORDER,
    progress: Progress | None = None,
) -> Response:
    """The frequency response of whatever turned ``before`` into ``after``, such as a layer with no exact filter.

    For a true filter g it is g averaged over each band. For anything else it describes this input only.
    """
    x, y = as_channels(before, basis.num_nodes), as_channels(after, basis.num_nodes)
    # Equal sizes keep the cross term below from drowning in the rounding of the larger signal.
    x_size, y_size = np.linalg.norm(x) or 1.0, np.linalg.norm(y) or 1.0
    x, y, ratio, paired = x / x_size, y / y_size, y_size / x_size, x.shape == y.shape
    measured = band_energy(
        basis, np.hstack([x, y, x + y] if paired else [x, y]), bands=bands, order=order, progress=progress
    )
    inputs, outputs, sums = np.split(measured.values, [x.shape[1], x.shape[1] + y.shape[1]], axis=1)
    faint = FAINT_EXACT if measured.exact else FAINT_ESTIMATE
    xx, yy = inputs.sum(axis=1), outputs.sum(axis=1)
    xx = np.where(xx > faint * xx.sum(), xx, np.nan)
    transfer = coherence = None
    if paired:
        xy = (sums.sum(axis=1) - xx - yy) / 2
        transfer = ratio * xy / xx
        coherence = np.minimum(xy**2 / (xx * np.maximum(yy, FAINT_EXACT)), 1)
    channel_gain = ratio * np.sqrt(outputs / (xx[:, None] / x.shape[1]))
    return Response(measured.edges, ratio * np.sqrt(yy / xx), channel_gain, transfer, coherence, measured.exact)


def _edges(lambda_max: float, bands: int) -> np.ndarray:
    if bands < 1:
        raise GnnvizError(f"There must be at least 1 band, not {bands}.")
    return np.linspace(0, frequency_range(lambda_max), bands + 1)


def _binned(eigenvalues: np.ndarray, amounts: np.ndarray, edges: np.ndarray) -> np.ndarray:
    # The nudge keeps rounding from splitting a repeated eigenvalue that lies on an edge.
    band = np.searchsorted(edges[1:-1], eigenvalues + 1e-9 * edges[-1])
    totals = np.zeros((len(edges) - 1, *amounts.shape[1:]))
    np.add.at(totals, band, amounts)
    return totals


def _estimated(scaled: ScaledLaplacian, x: np.ndarray, edges: np.ndarray, order: int, progress: Progress) -> np.ndarray:
    """The energy (bands, channels) of x, which is in the coordinates of the symmetric Laplacian."""
    if order < 1:
        raise GnnvizError(f"The order of the estimate must be at least 1, not {order}.")
    channels = x.shape[1]
    parts = [
        _moments(
            scaled,
            x[:, start : start + CHANNELS_AT_ONCE],
            order,
            stage(progress, start / channels, min((start + CHANNELS_AT_ONCE) / channels, 1)),
        )
        for start in range(0, channels, CHANNELS_AT_ONCE)
    ]
    # The Chebyshev series of "below this edge", with the edge at cos θ, is 1 − θ/π and −2 sin(kθ)/(kπ).
    angle, k = np.arccos(np.clip(2 * edges / edges[-1] - 1, -1, 1))[:, None], np.arange(1, order + 1)
    below = np.hstack([1 - angle / np.pi, -2 * np.sin(k * angle) / (k * np.pi)]) * jackson(order)
    return np.maximum(np.diff(below, axis=0) @ np.hstack(parts), 0)


def _moments(scaled: ScaledLaplacian, x: np.ndarray, order: int, progress: Progress) -> np.ndarray:
    """xᵀTₖ(L̃)x for k = 0 … order, two per product: T₂ₖ = 2Tₖ² − T₀ and T₂ₖ₊₁ = 2TₖTₖ₊₁ − T₁."""
    steps, products = order // 2 + 1, []
    for k, (term, following) in enumerate(islice(pairwise(scaled.terms(np.ascontiguousarray(x))), steps)):
        products.append([np.einsum("nc,nc->c", term, term), np.einsum("nc,nc->c", term, following)])
        progress((k + 1) / steps, "Estimating the spread over frequency")
    pairs = np.array(products)  # (steps, 2, channels)
    return (2 * pairs - pairs[0]).reshape(2 * steps, -1)[: order + 1]
