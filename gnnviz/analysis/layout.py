"""Where to draw each node. Components are laid out one by one, then packed beside the largest."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial import KDTree

from gnnviz.analysis.projection import OnStep, descend
from gnnviz.graphs import Dataset, Graph
from gnnviz.graphs.molecules import from_smiles

# Up to this size a layout takes a few hundredths of a second, and needs no worker.
INSTANT_NODES = 220
_DENSE_NODES = 600
_ROUNDED_FROM, _SPREAD_UP_TO = 25, 50_000
_ASPECT = 1.5  # screens are wide
_GAP = 0.9  # between two nodes, where a piece of n nodes has a radius of √n


def layout(graph: Graph, on_step: OnStep | None = None) -> np.ndarray:
    """Each node's position, (nodes, 2): the graph's own, if it has any. ``on_step`` sees a large layout take shape."""
    if graph.positions is not None:
        return graph.positions
    joined = graph.adjacency(weighted=False, symmetric=True)
    component = connected_components(joined, directed=False)[1]
    order = np.argsort(component, kind="stable")
    joined, sizes = joined[order][:, order], np.bincount(component)
    spans = [slice(end - size, end) for end, size in zip(np.cumsum(sizes), sizes, strict=True)]
    spans.sort(key=lambda span: span.start - span.stop)
    pieces = [_rough(joined, span) for span in spans]

    def packed(*, final: bool = False) -> np.ndarray:
        return _pack([_tidied(piece, spread=final) for piece in pieces], spans)[np.argsort(order)]

    for index, span in enumerate(spans):
        if span.stop - span.start > _DENSE_NODES:

            def show(done: float, positions: np.ndarray, index: int = index) -> None:
                pieces[index] = positions
                if on_step:
                    on_step(done, packed())

            show(0, pieces[index])
            pieces[index] = _neighbour_embedding(joined[span, span], pieces[index], show)
    return packed(final=True)


def gallery(dataset: Dataset, graphs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the nodes of some small graphs of a set, and positions that give each graph a cell of a grid."""
    columns = int(np.ceil(np.sqrt(_ASPECT * len(graphs))))
    rows, cells = [], []
    least = 3.5 * (from_smiles(dataset) and len(graphs) > 1)  # in ångströms, so that a small molecule looks small
    for place, index in enumerate(graphs):
        rows.append(dataset.nodes_of(np.array([index])))
        positions = layout(dataset.graph.subgraph(rows[-1]))
        positions = positions - (positions.max(axis=0) + positions.min(axis=0)) / 2
        cells.append(
            0.39 * positions / (max(np.abs(positions).max(), least) or 1) + (place % columns, -(place // columns))
        )
    return np.concatenate(rows), np.vstack(cells)


def _rough(joined: sp.csr_array, span: slice) -> np.ndarray:
    """The layout of a small component, and a starting point for a large one."""
    count = span.stop - span.start
    if count <= 2:
        return np.c_[np.arange(count), np.zeros(count)]
    rng, piece = np.random.default_rng(0), joined[span, span]
    pivots = np.arange(count) if count <= _DENSE_NODES else rng.choice(count, 24, replace=False)
    hops = shortest_path(piece, unweighted=True, indices=pivots).T  # (nodes, pivots)
    # Classical scaling of the distances to the pivots (Brandes and Pich 2006). The jitter parts nodes that are alike.
    squares = hops**2 - (hops**2).mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    start = squares @ np.linalg.eigh(squares.T @ squares)[1][:, :-3:-1]
    start = start / (start.std() or 1) + rng.normal(0, 0.05, start.shape)
    return _forces(piece.toarray(), hops, start) if count <= _DENSE_NODES else start


def _forces(joined: np.ndarray, hops: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Stress majorisation untangles the graph; then attraction along edges and repulsion part its communities."""
    z, count = (start[:, 0] + 1j * start[:, 1]).astype(np.complex64), len(start)
    joined, hops = joined.astype(np.float32), hops.astype(np.float32)
    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    for _ in range(40):
        apart = z[:, None] - z
        z = (weights @ z + (weights * hops / (np.abs(apart) + 1e-6) * apart).sum(axis=1)) / weights.sum(axis=1)
    pull = joined / np.sqrt(np.outer(joined.sum(axis=1), joined.sum(axis=1))) ** 0.5
    z *= np.float32(count**0.25)
    for limit in np.geomspace(0.3 * count**0.25, 0.01, 80, dtype=np.float32):
        apart = z[:, None] - z
        distance = np.abs(apart) + 1e-3
        force = (apart * (1 / distance**2 + 0.5 / distance**3 - 1.5 * pull * np.sqrt(distance))).sum(axis=1)
        z += force / (np.abs(force) + 1) * limit
    return np.c_[z.real, z.imag].astype(np.float64)


def _neighbour_embedding(joined: sp.csr_array, start: np.ndarray, on_step: OnStep) -> np.ndarray:
    """t-SNE with the edges as its affinities, which is a force layout that scales."""
    from openTSNE.affinity import PrecomputedAffinities

    share = sp.diags_array(1 / joined.sum(axis=1)) @ joined
    affinities = PrecomputedAffinities(sp.csr_matrix(share + share.T))
    return descend(start, affinities, ((60, 12), (100, 3), (140, 1.3)), on_step)


def _tidied(piece: np.ndarray, *, spread: bool) -> np.ndarray:
    """Lying wide, with an area in proportion to its nodes, stragglers drawn in and, with ``spread``, none overlapping."""
    count = len(piece)
    piece = piece - piece.mean(axis=0)
    piece = piece @ np.linalg.eigh(piece.T @ piece)[1][:, ::-1]
    z = piece[:, 0] + 1j * piece[:, 1]
    z *= np.sqrt(count - 1) / (np.abs(z).max() or 1)
    if count > _ROUNDED_FROM and np.median(np.abs(z)) < 0.7 * np.abs(z).max():  # a ring is left hollow
        # Part of the way to the radii at which the nodes would cover a disc evenly.
        even = np.sqrt(np.argsort(np.argsort(np.abs(z))) + 0.5)
        z = (0.6 * np.abs(z) + 0.4 * even) * np.exp(1j * np.angle(z))
        z = z.real + 1j * z.imag * np.clip(np.ptp(z.real) / (_ASPECT * np.ptp(z.imag) or 1), 0.75, 1.3)
    for _ in range(40 if spread and 4 < count <= _SPREAD_UP_TO else 0):
        a, b = KDTree(np.c_[z.real, z.imag]).query_pairs(_GAP, output_type="ndarray").T
        apart = z[a] - z[b] + 1e-6 * np.exp(1j * a)
        push = np.zeros(count, dtype=complex)
        np.add.at(push, np.r_[a, b], np.outer([1, -1], 0.4 * (_GAP / np.abs(apart) - 1) * apart).ravel())
        z += push / np.maximum(np.abs(push) / (0.5 * _GAP), 1)
    piece = np.c_[z.real, z.imag]
    return piece - (piece.max(axis=0) + piece.min(axis=0)) / 2


def _pack(pieces: list[np.ndarray], spans: list[slice]) -> np.ndarray:
    """The largest piece, with the others in columns on either side of it, since screens have width to spare."""
    positions = np.empty((sum(len(piece) for piece in pieces), 2))
    boxes = np.array([np.ptp(piece, axis=0) + 1.5 * _GAP for piece in pieces])
    height = max(boxes[:, 1].max(), np.sqrt(boxes.prod(axis=1).sum() / _ASPECT))
    columns: list[list[int]] = [[0]]
    filled = boxes[0, 1]
    for index in range(1, len(pieces)):
        if filled + boxes[index, 1] > height:
            columns.append([])
            filled = 0
        columns[-1].append(index)
        filled += boxes[index, 1]
    left = 0.0
    for column in columns[2::2][::-1] + columns[:1] + columns[1::2]:
        width, top = boxes[column, 0].max(), boxes[column, 1].sum() / 2
        for index in column:
            positions[spans[index]] = pieces[index] + (left + width / 2, top - boxes[index, 1] / 2)
            top -= boxes[index, 1]
        left += width
    return positions
