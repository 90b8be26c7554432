"""Signals: a number on each node, as an array (nodes,), or several channels of them, as (nodes, channels)."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra

from gnnviz.exceptions import GnnvizError
from gnnviz.graphs.target import Target
from gnnviz.spectral.operators import LaplacianKind, checked, node_mass, symmetric_laplacian


def impulse(nodes: int, node: int) -> np.ndarray:
    """1 on one node and 0 on the others."""
    if not 0 <= node < nodes:
        raise GnnvizError(f"There is no node number {node}. Choose one from 0 to {nodes - 1}.")
    return (np.arange(nodes) == node).astype(np.float64)


def label_signal(target: Target) -> np.ndarray:
    """How the labels vary over the nodes: a channel per class, or one for numbers, less its mean; 0 where unlabelled.

    The mean is taken out because it lies at frequency 0 on every graph, however the labels are arranged.
    """
    known = target.known
    if len(np.unique(target.values[known])) < 2:
        raise GnnvizError(f"The target '{target.name}' doesn't vary, so it has no frequencies. Label more nodes.")
    values = target.values[known, None]
    channels = values if target.kind == "numbers" else values == np.arange(target.width)
    signal = np.zeros((len(known), channels.shape[1]))
    signal[known] = channels - channels.mean(axis=0)
    return signal


def mean_frequency(adjacency: sp.csr_array, signal: np.ndarray, kind: LaplacianKind = "normalized") -> float:
    """How rough a signal is: the eigenvalues averaged by its energy, xᵀLx / xᵀx, over all channels. 0 for no signal."""
    adjacency = checked(adjacency, symmetric=True)
    x = as_channels(signal, adjacency.shape[0]) * np.sqrt(node_mass(adjacency, kind))[:, None]
    return max(float(np.vdot(x, symmetric_laplacian(adjacency, kind) @ x) / (np.vdot(x, x) or 1)), 0.0)


def noise_frequency(adjacency: sp.csr_array, where: np.ndarray, kind: LaplacianKind = "normalized") -> float:
    """The mean frequency of values that ignore the edges, on the nodes that ``where`` marks: a signal's yardstick."""
    adjacency = checked(adjacency, symmetric=True)
    diagonal = symmetric_laplacian(adjacency, kind).diagonal()
    return float(np.average(diagonal[where], weights=node_mass(adjacency, kind)[where]))


def hops_from(adjacency: sp.csr_array, node: int | np.ndarray) -> np.ndarray:
    """How many edges lie between a node, or each of several, and every other one; infinite in another component."""
    return dijkstra(adjacency, indices=node, unweighted=True)


def as_channels(signal: np.ndarray, nodes: int) -> np.ndarray:
    """The signal as a dense float64 array (nodes, channels), checked."""
    values = sp.csr_array(signal).toarray() if sp.issparse(signal) else np.asarray(signal)
    if values.dtype.kind not in "fiub":
        raise GnnvizError("A signal must be made of numbers. Choose a numeric feature, or one class of a text column.")
    if values.ndim not in (1, 2) or len(values) != nodes or values.size == 0:
        raise GnnvizError(f"A signal needs one row for each of the {nodes:,} nodes, not the shape {values.shape}.")
    if not np.isfinite(values).all():
        raise GnnvizError("The signal has missing or infinite values. Fill them in, for instance with its mean.")
    return values.astype(np.float64).reshape(nodes, -1)
