"""What can be measured of a layer's embeddings: who is near whom, and how far a picture of them can be trusted."""

from __future__ import annotations

import numpy as np

from gnnviz.graphs import Graph
from gnnviz.runs import Run

INPUT = -1  # stands for the input features where a layer's index is expected
NEIGHBOURS = 10
# Scores are means over at most this many points, each compared with all the others.
PROBES = 200
_MOST_EDGES = 10_000


def usual_layer(run: Run) -> int:
    """The layer that is meant by a run's embedding: its last, unless that one is the prediction itself."""
    model = run.recipe.model
    return model.depth - 1 - (run.recipe.task.predicts_nodes and not model.has_ends and model.depth > 1)


def readout(run: Run) -> str:
    """How nodes are pooled: as the run's task does it, or else by their mean."""
    return getattr(run.recipe.task, "readout", "mean")


def pool(vectors: np.ndarray, membership: np.ndarray, how: str) -> np.ndarray:
    """One row for each graph of a set: the sum, mean, both of those or max of its nodes' rows."""
    if how == "both":
        return np.hstack([pool(vectors, membership, each) for each in ("mean", "sum")])
    sizes = np.bincount(membership)
    pooled = (np.maximum if how == "max" else np.add).reduceat(vectors, np.cumsum(sizes) - sizes)
    return pooled / sizes[:, None].astype(vectors.dtype) if how == "mean" else pooled


def of_points(run: Run, vectors: np.ndarray) -> np.ndarray:
    """What a point stands for: a node, or in a set of graphs a whole graph."""
    membership = run.dataset.membership
    return vectors if membership is None else pool(vectors, membership, readout(run))


def nearest(vectors: np.ndarray, to: np.ndarray, *, without: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The ``NEIGHBOURS`` rows nearest to a vector, nearest first, and every row's distance from it."""
    distances = np.linalg.norm(vectors - to, axis=1)
    order = np.argsort(distances, kind="stable")[: NEIGHBOURS + 1]
    return order[order != without][:NEIGHBOURS], distances


def neighbours(graph: Graph, row: int) -> np.ndarray:
    """The other nodes that are joined to this one, in either direction."""
    return graph.neighbours(np.array([row]))


def _probes(count: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)[:PROBES]


def _squared_distances(vectors: np.ndarray, probes: np.ndarray) -> np.ndarray:
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    centred = (centred / (np.abs(centred).max() or 1)).astype(np.float32)
    lengths = np.square(centred).sum(axis=1)
    squares = centred[probes] @ (-2 * centred.T)
    squares += lengths
    squares += lengths[probes, None]
    return np.maximum(squares, 0, out=squares)


def nearest_rows(vectors: np.ndarray, count: int) -> np.ndarray:
    """The other rows that are nearest to each row, in no order: (rows, count)."""
    distances = _squared_distances(vectors, np.arange(len(vectors)))
    np.fill_diagonal(distances, np.inf)
    return np.argpartition(distances, count - 1)[:, :count]


def trustworthiness(vectors: np.ndarray, points: np.ndarray) -> float | None:
    """How well a picture keeps the vectors' neighbourhoods.

    1 when each point's neighbours in the picture are its neighbours among the vectors too (Venna and Kaski 2001).
    """
    count = len(vectors)
    k, probes = min(NEIGHBOURS, (count - 1) // 2), _probes(count)
    if k < 1:
        return None
    true, drawn = _squared_distances(vectors, probes), _squared_distances(points, probes)
    true[np.arange(len(probes)), probes] = drawn[np.arange(len(probes)), probes] = np.inf
    reach = np.take_along_axis(true, np.argpartition(drawn, k - 1)[:, :k], axis=1)
    true.sort()
    ranks = 1 + np.array([np.searchsorted(row, wanted) for row, wanted in zip(true, reach, strict=True)])
    return float(1 - np.maximum(ranks - k, 0).sum() * 2 / (len(probes) * k * (2 * count - 3 * k - 1)))


def silhouette(vectors: np.ndarray, labels: np.ndarray) -> float | None:
    """How much nearer a point lies to its own class than to the next, from −1 to 1 (Rousseeuw 1987). Class −1 is unlabelled."""
    vectors, (classes, labels) = vectors[labels >= 0], np.unique(labels[labels >= 0], return_inverse=True)
    if not 1 < len(classes) < len(labels):
        return None
    probes, sizes = _probes(len(labels)), np.bincount(labels)
    distances = np.sqrt(_squared_distances(vectors, probes))[:, np.argsort(labels, kind="stable")]
    totals, own = np.add.reduceat(distances, np.cumsum(sizes) - sizes, axis=1), (np.arange(len(probes)), labels[probes])
    mates, means = sizes[labels[probes]] - 1, totals / sizes
    within = totals[own] / np.maximum(mates, 1)
    means[own] = np.inf
    between = means.min(axis=1)
    return float(np.mean((mates > 0) * (between - within) / np.maximum(np.maximum(within, between), 1e-30)))


def smoothness(graph: Graph, vectors: np.ndarray) -> tuple[float, float]:
    """The mean cosine between the ends of an edge, and between any two nodes. Over-smoothing takes both to 1.

    A large graph's edges are thinned evenly. With nothing to average over, the mean is NaN.
    """
    count = len(vectors)
    unit = vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-30)[:, None]
    low, high = np.divmod(graph.pair_keys[:: 1 + len(graph.pair_keys) // _MOST_EDGES], count)
    joined = np.einsum("ij,ij->i", unit[low], unit[high]).mean() if len(low) else np.nan
    pairs = np.square(unit.sum(axis=0, dtype=np.float64)).sum() - np.square(unit).sum()
    return float(joined), float(pairs / (count * (count - 1))) if count > 1 else np.nan


def place(vector: np.ndarray, vectors: np.ndarray, points: np.ndarray, *, linear: bool) -> np.ndarray:
    """Where a new vector belongs in a picture: exactly, if that is a linear map, and else among its nearest points."""
    if linear:
        centre, middle = vectors.mean(axis=0, dtype=np.float64), points.mean(axis=0)
        return (vector - centre) @ np.linalg.lstsq(vectors - centre, points - middle, rcond=1e-5)[0] + middle
    rows, distances = nearest(vectors, vector)
    return np.average(points[rows[:3]], axis=0, weights=1 / (distances[rows[:3]].astype(float) ** 2 + 1e-30))
