"""Where to draw each node. Components are laid out one by one, then packed around the largest."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components, shortest_path

from gnnviz.graphs import Dataset, Graph

OnStep = Callable[[float, np.ndarray], None]

# Up to this size a layout takes a few hundredths of a second, and needs no worker.
INSTANT_NODES = 220
_DENSE_NODES = 600
_ASPECT = 1.6  # screens are wide


def layout(graph: Graph, on_step: OnStep | None = None) -> np.ndarray:
    """(nodes, 2): the graph's own positions if it has any. ``on_step`` sees a large layout take shape."""
    if graph.positions is not None:
        return graph.positions
    joined = graph.adjacency(weighted=False, symmetric=True)
    component = connected_components(joined, directed=False)[1]
    order = np.argsort(component, kind="stable")
    joined, sizes = joined[order][:, order], np.bincount(component)
    spans = [slice(end - size, end) for end, size in zip(np.cumsum(sizes), sizes, strict=True)]
    spans.sort(key=lambda span: span.start - span.stop)
    pieces = [_rough(joined, span) for span in spans]

    def packed() -> np.ndarray:
        return _pack(pieces, spans)[np.argsort(order)]

    for index, span in enumerate(spans):
        if span.stop - span.start > _DENSE_NODES:

            def show(done: float, positions: np.ndarray, index: int = index) -> None:
                pieces[index] = positions
                if on_step:
                    on_step(done, packed())

            show(0, pieces[index])
            pieces[index] = _neighbour_embedding(joined[span, span], pieces[index], show)
    return packed()


def gallery(dataset: Dataset, graphs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the nodes of some small graphs of a set, and positions that give each graph a cell of a grid."""
    columns = int(np.ceil(np.sqrt(_ASPECT * len(graphs))))
    rows, cells = [], []
    for place, index in enumerate(graphs):
        rows.append(dataset.nodes_of(np.array([index])))
        positions = layout(dataset.graph.subgraph(rows[-1]))
        positions = positions - (positions.max(axis=0) + positions.min(axis=0)) / 2
        cells.append(0.39 * positions / (np.abs(positions).max() or 1) + (place % columns, -(place // columns)))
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

    from gnnviz.analysis.projection import descend

    share = sp.diags_array(1 / joined.sum(axis=1)) @ joined
    affinities = PrecomputedAffinities(sp.csr_matrix(share + share.T))
    return descend(start, affinities, ((60, 12), (100, 3), (140, 1.3)), on_step)


def _pack(pieces: list[np.ndarray], spans: list[slice]) -> np.ndarray:
    """Each piece gets an area in proportion to its nodes, on rings around the first, which is turned to lie wide."""
    positions = np.empty((sum(len(piece) for piece in pieces), 2))
    reach, angle, band = np.zeros(2), 2 * np.pi, 0.0
    for index, (piece, span) in enumerate(zip(pieces, spans, strict=True)):
        piece = piece - piece.mean(axis=0)
        piece = piece @ np.linalg.eigh(piece.T @ piece)[1][:, ::-1]
        piece = piece - (piece.max(axis=0) + piece.min(axis=0)) / 2
        radius = np.sqrt(len(piece) - 1)
        piece *= radius / (np.linalg.norm(piece, axis=1).max() or 1)
        if index == 0:
            half = np.maximum(np.abs(piece).max(axis=0), radius / _ASPECT)
            piece[:, 0] *= np.clip(_ASPECT * half[1] / (half[0] or 1), 1, 1.3)
            half[0] = max(half[0], np.abs(piece[:, 0]).max())
            reach = half * np.linalg.norm(piece / np.maximum(half, 1e-9), axis=1).max()
            positions[span] = piece
            continue
        room = radius + 0.7
        if angle + 2 * room / (reach.min() + band or 1) > 2 * np.pi:
            reach, angle, band = reach + 2 * band, 0, room
        step = room / (reach.min() + band)
        positions[span] = piece + (reach + band) * (np.cos(angle + step), np.sin(angle + step))
        angle += 2 * step
    return positions
