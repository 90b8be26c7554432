"""Embeddings on a plane: PCA at once, and t-SNE step by step."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gnnviz.exceptions import GnnvizError

OnStep = Callable[[float, np.ndarray], None]  # the share done, and the points so far

MOST_POINTS = 5000
_STEPS_PER_REPORT = 20
# openTSNE's FFT method has a fixed cost that only pays off on this many points.
_FFT_FROM = 8000
# Below this strain the frame before needs only a few steps. Above it, clusters have to form anew.
_MOST_STRAIN = 0.3


def sample_rows(count: int) -> np.ndarray:
    """The rows to project: all of them, or always the same random ``MOST_POINTS``."""
    return (
        np.arange(count) if count <= MOST_POINTS else np.sort(np.random.default_rng(0).permutation(count)[:MOST_POINTS])
    )


def identical(vectors: np.ndarray) -> bool:
    """Whether the rows differ by no more than rounding, so that a projection would only show noise."""
    return bool(np.ptp(vectors, axis=0).max() <= 1e-5 * np.abs(vectors).max())


def pca(vectors: np.ndarray, *, like: np.ndarray | None = None, dimensions: int = 2) -> np.ndarray:
    """The directions of most variance, scaled to unit spread and turned to lie as close as they can to ``like``."""
    if identical(vectors):
        return np.zeros((len(vectors), dimensions))
    centred = (vectors - vectors.mean(axis=0)) / np.abs(vectors).max()
    centred = np.pad(centred, ((0, 0), (0, max(0, dimensions - centred.shape[1]))))
    points = centred @ np.linalg.eigh(centred.T @ centred)[1][:, : -dimensions - 1 : -1]
    return aligned(points * np.where((points**3).sum(axis=0) < 0, -1, 1), like)


def aligned(points: np.ndarray, like: np.ndarray | None) -> np.ndarray:
    """The points centred, at unit spread, and turned or mirrored to lie close to ``like``, if that has their shape."""
    points = points - points.mean(axis=0)
    points = points / (points.std() or 1)
    if like is None or like.shape != points.shape or not like.any():
        return points
    left, _, right = np.linalg.svd(points.T @ like)
    return points @ left @ right


def usable_perplexity(wanted: float, count: int) -> float:
    """The perplexity that t-SNE can have on so many points.

    t-SNE looks at three times the perplexity in neighbours, so few points need a lower one.
    """
    return min(wanted, max(1, (count - 1) / 3))


def tsne(
    vectors: np.ndarray,
    perplexity: float = 30,
    *,
    seed: int = 0,
    before: np.ndarray | None = None,
    on_step: OnStep | None = None,
) -> np.ndarray:
    """The t-SNE of some vectors, (rows, 2), started from PCA or from the frame ``before``.

    The perplexity is lowered to ``usable_perplexity``.
    """
    if identical(vectors):
        raise GnnvizError("These embeddings are all identical, so there is nothing to lay out.")
    if len(vectors) < 4:
        return pca(vectors)
    from openTSNE.affinity import PerplexityBasedNN

    # The jitter parts rows that are equal, between which t-SNE would divide by a distance of zero.
    rng, centred = np.random.default_rng(seed), vectors.astype(np.float64) - vectors.mean(axis=0)
    centred = centred / centred.std() + rng.normal(0, 1e-4, centred.shape)
    affinities = PerplexityBasedNN(
        centred, usable_perplexity(perplexity, len(vectors)), method="exact", random_state=seed
    )
    if before is not None and _strain(affinities.P.tocoo(), before) < _MOST_STRAIN:
        return descend(before, affinities, ((10, 2), (40, 1)), on_step, shrink=False)
    start = (pca(centred) if before is None else aligned(before, None)) + rng.normal(0, 1e-2, (len(vectors), 2))
    return descend(start, affinities, ((40, 12), (80, 1)), on_step)


def _strain(affinities: Any, points: np.ndarray) -> float:
    """How far apart a picture has the rows that belong together, against its own radius."""
    apart = np.linalg.norm(points[affinities.row] - points[affinities.col], axis=1)
    return float(np.average(apart, weights=affinities.data) / (np.sqrt(points.var(axis=0).sum()) or 1))


def descend(
    start: np.ndarray,
    affinities: Any,
    stages: Sequence[tuple[int, float]],
    on_step: OnStep | None,
    *,
    shrink: bool = True,
) -> np.ndarray:
    """t-SNE's gradient descent, through stages of (iterations, exaggeration). A start that is only a hint is shrunk."""
    from openTSNE import TSNEEmbedding

    method = "fft" if len(start) >= _FFT_FROM else "bh"
    start = 1e-4 * start / start[:, 0].std() if shrink else start.copy()
    points = TSNEEmbedding(start, affinities, negative_gradient_method=method, theta=0.8)
    total, done = sum(iterations for iterations, _ in stages), 0
    for iterations, exaggeration in stages:
        for first in range(0, iterations, _STEPS_PER_REPORT):
            steps = min(_STEPS_PER_REPORT, iterations - first)
            points.optimize(steps, exaggeration=exaggeration, momentum=0.8, inplace=True)
            done += steps
            if on_step:
                on_step(done / total, np.array(points))
    return np.array(points)
