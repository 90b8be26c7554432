"""What a trained layer does to each frequency: exactly where the layer is a filter, and else by measurement.

An exact layer is H' = Σₖ φₖ(S) H Mₖ + b for one operator S, so the filter from input channel i to output channel j is
g_ij = Σₖ φₖ Mₖ[i, j]. A snapshot says which in one of three ways:

- ``fixed_polynomial``: φₖ is the Chebyshev polynomial Tₖ. S is in ``fixed_operator_edges`` and
  ``fixed_operator_coefficients``, or else is the layer's edge weights. The parameter ``weight`` stacks every Mₖ, or is
  M₁ alone, and then M₀ is ``own_weight`` or, with ``fixed_residual``, the identity.
- ``blend`` beside that: the one φ is Σₖ γₖ Sᵏ with these γ, and M is ``weight``.
- ``gains``: the one φ is given at each of ``fixed_eigenvalues``, and M is ``weight``.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.polynomial.chebyshev import chebvander
from numpy.polynomial.polynomial import polyval

from gnnviz import spectral
from gnnviz.files import Arrays, array_json
from gnnviz.runs import Snapshot

CURVE_POINTS = 161
# A graph of up to this many nodes is solved at once, wherever it is needed.
INSTANT_NODES = 400
# A measurement on a larger graph has to keep up with training. These bound its work.
MEASURED_ORDER = 60
SKETCHED_CHANNELS = 24
MEASURED_ENTRIES = 4_000_000


@dataclass(frozen=True, eq=False)
class LayerFilter:
    """A layer's filters at some frequencies."""

    axis: str
    frequencies: np.ndarray  # (points,)
    shapes: np.ndarray  # (points, terms): φₖ at each frequency
    weights: np.ndarray  # (terms, inputs, outputs): Mₖ

    def into(self, channel: int, inputs: np.ndarray | slice = slice(None)) -> np.ndarray:
        """g_ij for one output channel j, as (points, inputs)."""
        return self.shapes @ self.weights[:, inputs, channel]

    def gains(self) -> np.ndarray:
        """(points, outputs): ‖g_·j‖, the size of each output channel when every input carries noise of size 1."""
        products = self.weights.transpose(2, 0, 1) @ self.weights.transpose(2, 1, 0)  # (outputs, terms, terms)
        squares = ((self.shapes @ products) * self.shapes.conj()).sum(axis=2).real
        return np.sqrt(np.maximum(squares, 0)).T

    def strongest_inputs(self, channel: int, count: int) -> np.ndarray:
        """The inputs whose filters into a channel are largest, in the order of their numbers."""
        column = self.weights[:, :, channel]
        sizes = (column * ((self.shapes.conj().T @ self.shapes).real @ column)).sum(axis=0)
        return np.sort(np.argsort(-sizes, kind="stable")[:count])


def is_polynomial(snapshot: Snapshot) -> bool:
    return "fixed_polynomial" in snapshot.layers[0]


def has_blend(snapshot: Snapshot) -> bool:
    return "blend" in snapshot.layers[0]


def character(blend: LayerFilter) -> str:
    """What a blend of hops lets through, by its size on the lowest and on the highest fifth of the frequencies."""
    sizes = np.abs(blend.shapes[np.argsort(blend.frequencies), 0])
    low, *middle, high = (part.mean() for part in np.array_split(np.resize(sizes, max(len(sizes), 5)), 5))
    if np.ptp(sizes) <= 0.2 * sizes.max():
        return "flat: a node keeps its own scores"
    if max(middle) > 1.5 * max(low, high):
        return "band-pass"
    return "low-pass: neighbours are made alike" if low > high else "high-pass: a node is set apart from its neighbours"


def has_gains(snapshot: Snapshot) -> bool:
    return "gains" in snapshot.layers[0]


def operator(snapshot: Snapshot) -> sp.csr_array:
    """The matrix S of which the layers are polynomials.

    S, as the polynomial layers applied it: on the graph that they saw, with their loops, weights and direction.
    """
    snapshot.require_whole()
    readings, nodes = snapshot.layers[0], snapshot.num_nodes
    prefix = "fixed_operator_" if "fixed_operator_edges" in readings else "fixed_"
    (source, target), values = readings[f"{prefix}edges"], readings[f"{prefix}coefficients"][:, 0]
    return sp.csr_array((values.astype(np.float64), (target, source)), shape=(nodes, nodes))


def operator_factors(snapshot: Snapshot, progress: spectral.Progress | None = None) -> spectral.Factors:
    """The eigenvalues of S."""
    matrix = operator(snapshot)
    if array_json(snapshot.layers[0]["fixed_polynomial"])["undirected"]:
        # A symmetric matrix with its rows and columns rescaled, such as D⁻¹A, is similar to this symmetric one.
        matrix = sp.csr_array(matrix.sign() * abs(matrix * matrix.T).sqrt())
    return spectral.factors(matrix, progress=progress)


def frequencies(snapshot: Snapshot, eigenvalues: np.ndarray) -> np.ndarray:
    """Where eigenvalues of S lie on the axis."""
    described = array_json(snapshot.layers[0]["fixed_polynomial"])
    return described["offset"] + described["scale"] * eigenvalues.real


def curve_points(found: spectral.Factors) -> np.ndarray:
    """Values of S at which to draw a curve: evenly from its smallest eigenvalue to its largest."""
    return np.linspace(found.smallest, found.largest, CURVE_POINTS if found.largest > found.smallest + 1e-6 else 1)


def polynomial_filter(snapshot: Snapshot, layer: int, eigenvalues: np.ndarray) -> LayerFilter:
    """A polynomial layer's filters at these eigenvalues of S, which may be complex."""
    readings, weights = snapshot.layers[layer], snapshot.parameters[f"layers.{layer}.weight"]
    axis = array_json(readings["fixed_polynomial"])["axis"]
    if "blend" in readings:
        shapes = polyval(eigenvalues, readings["blend"].astype(np.float64))[:, None]
        return LayerFilter(axis, frequencies(snapshot, eigenvalues), shapes, weights[None].astype(np.float64))
    if weights.ndim == 2:
        own = np.eye(len(weights)) if readings["fixed_residual"] else np.zeros_like(weights)
        weights = np.stack([snapshot.parameters.get(f"layers.{layer}.own_weight", own), weights])
    shapes = chebvander(eigenvalues, len(weights) - 1)
    return LayerFilter(axis, frequencies(snapshot, eigenvalues), shapes, weights.astype(np.float64))


def diagonal_filter(snapshot: Snapshot, layer: int) -> LayerFilter:
    """The filters of a layer that has a gain for each eigenvector of its basis."""
    readings, weights = snapshot.layers[layer], snapshot.parameters[f"layers.{layer}.weight"]
    shapes = readings["gains"][:, None].astype(np.float64)
    return LayerFilter("eigenvalue λ of L", readings["fixed_eigenvalues"], shapes, weights[None].astype(np.float64))


@dataclass(frozen=True, eq=False)
class Probe:
    """What it takes to measure any layer of a run: the frequencies of the graph that it saw, and its first input."""

    basis: spectral.Basis
    features: np.ndarray  # (nodes, channels), sketched if the graph is large

    @staticmethod
    def arrays(adjacency: sp.csr_array, features: np.ndarray | sp.csr_array) -> Arrays:
        """What ``from_arrays`` needs, of a network's own adjacency matrix and input."""
        joined = sp.csr_array(adjacency.maximum(adjacency.T))
        matrix = {"values": joined.data, "columns": joined.indices, "offsets": joined.indptr}
        return matrix | {"features": _narrowed(features)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Probe:
        nodes = len(arrays["features"])
        joined = sp.csr_array((arrays["values"], arrays["columns"], arrays["offsets"]), shape=(nodes, nodes))
        exact = nodes <= INSTANT_NODES
        basis = spectral.eigenpairs(joined) if exact else spectral.scaled_laplacian(joined, lambda_max=2.0)
        return cls(basis, arrays["features"])

    def channels(self, snapshot: Snapshot, layer: int) -> int:
        """How many of a layer's output channels are measured: all, unless that would be slow."""
        width = snapshot.width(layer)
        if isinstance(self.basis, spectral.Spectrum):
            return width
        return min(width, max(4, MEASURED_ENTRIES // (self.basis.matrix.nnz + self.basis.num_nodes)))

    def measure(self, snapshot: Snapshot, layer: int) -> spectral.Response:
        """From what entered the layer to what left it, after its bias and activation."""
        before = snapshot.embedding(layer - 1) if layer else snapshot.parameters.get("ids", self.features)
        after = snapshot.embedding(layer)[:, : self.channels(snapshot, layer)]
        return spectral.measured_response(self.basis, _narrowed(before), after, order=MEASURED_ORDER)


def _narrowed(signal: np.ndarray | sp.csr_array) -> np.ndarray:
    """On a large graph, a few random blends of many channels. Each has their mean energy at every frequency."""
    nodes, width = signal.shape
    if nodes <= INSTANT_NODES or width <= SKETCHED_CHANNELS:
        return sp.csr_array(signal).toarray() if sp.issparse(signal) else np.asarray(signal)
    # Orthogonal blends overlap less than independent ones, so they err less.
    blends = np.linalg.qr(np.random.default_rng(0).normal(size=(width, SKETCHED_CHANNELS))).Q
    return signal @ blends
