"""Embeddings on a plane: PCA at once, and t-SNE step by step."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gnnviz.errors import GnnvizError

OnStep = Callable[[float, np.ndarray], None]

MOST_POINTS = 5000
_STEPS_PER_REPORT = 20
# openTSNE's FFT method has a fixed cost that only pays off on this many points.
_FFT_FROM = 8000


def sample_rows(count: int) -> np.ndarray:
    """The rows to project: all of them, or always the same random ``MOST_POINTS``."""
    return (
        np.arange(count) if count <= MOST_POINTS else np.sort(np.random.default_rng(0).permutation(count)[:MOST_POINTS])
    )


def identical(vectors: np.ndarray) -> bool:
    """Whether the rows differ by no more than rounding, so that a projection would only show noise."""
    return bool(np.ptp(vectors, axis=0).max() <= 1e-5 * np.abs(vectors).max())


def pca(vectors: np.ndarray, *, like: np.ndarray | None = None) -> np.ndarray:
    """The two directions of most variance, scaled to unit spread and turned to lie as close as they can to ``like``."""
    if identical(vectors):
        return np.zeros((len(vectors), 2))
    centred = (vectors - vectors.mean(axis=0)) / np.abs(vectors).max()
    centred = np.pad(centred, ((0, 0), (0, max(0, 2 - centred.shape[1]))))
    points = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    points /= points.std() or 1
    if like is not None and like.shape == points.shape and like.any():
        left, _, right = np.linalg.svd(points.T @ like)
        return points @ left @ right
    return points * np.where((points**3).sum(axis=0) < 0, -1, 1)


def usable_perplexity(wanted: float, count: int) -> float:
    """t-SNE looks at three times the perplexity in neighbours, so few points need a lower one."""
    return min(wanted, max(1, (count - 1) / 3))


def tsne(vectors: np.ndarray, perplexity: float = 30, *, seed: int = 0, on_step: OnStep | None = None) -> np.ndarray:
    """(rows, 2), started from PCA. The perplexity is lowered to ``usable_perplexity``."""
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
    start = pca(centred) + rng.normal(0, 1e-2, (len(vectors), 2))
    return descend(start, affinities, ((50, 12), (150, 1)), on_step)


def descend(
    start: np.ndarray, affinities: Any, stages: Sequence[tuple[int, float]], on_step: OnStep | None
) -> np.ndarray:
    """t-SNE's gradient descent, through stages of (iterations, exaggeration)."""
    from openTSNE import TSNEEmbedding

    method = "fft" if len(start) >= _FFT_FROM else "bh"
    points = TSNEEmbedding(1e-4 * start / start[:, 0].std(), affinities, negative_gradient_method=method, theta=0.8)
    total, done = sum(iterations for iterations, _ in stages), 0
    for iterations, exaggeration in stages:
        for first in range(0, iterations, _STEPS_PER_REPORT):
            steps = min(_STEPS_PER_REPORT, iterations - first)
            points.optimize(steps, exaggeration=exaggeration, momentum=0.8, inplace=True)
            done += steps
            if on_step:
                on_step(done / total, np.array(points))
    return np.array(points)
