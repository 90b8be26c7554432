"""Columns that restate the target, with which any model gets a perfect and meaningless score."""

from __future__ import annotations

import numpy as np

from gnnviz.graphs.target import Target

FEWEST_NODES = 6  # with fewer, chance alone makes columns agree
AGREEMENT = 0.99


def gives_away(values: np.ndarray, target: Target) -> bool:
    """``values`` has one entry a node: numbers with NaN for empty, or text with "" for empty."""
    numeric = values.dtype != object
    rows = target.known & (np.isfinite(values) if numeric else values != "")
    if rows.sum() < max(FEWEST_NODES, target.known.sum() / 2):
        return False
    _, x = np.unique(values[rows] if numeric else values[rows].astype(str), return_inverse=True)
    _, y = np.unique(target.values[rows], return_inverse=True)
    if not x.any() or not y.any():
        return False
    if x.max() + 1 <= len(x) / 3 and _determines(x, y):
        return True
    if not numeric or len(x) < 2 * FEWEST_NODES:
        return False
    if target.kind == "numbers":  # the same quantity on another scale: the ranks agree
        return bool(abs(np.corrcoef(x, y)[0, 1]) >= 0.995)
    # The classes are cut from this column: in its order, each class is one run.
    runs = 1 + np.count_nonzero(np.diff(y[np.argsort(x, kind="stable")]))
    return bool(runs == y.max() + 1 <= len(x) / 5 and _determines(x, y))


def _determines(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether knowing x removes nearly all the mistakes of always guessing the commonest y."""
    pairs, counts = np.unique(x * (y.max() + 1) + y, return_counts=True)
    best = np.zeros(x.max() + 1, dtype=np.int64)
    np.maximum.at(best, pairs // (y.max() + 1), counts)
    return bool(len(x) - best.sum() <= (1 - AGREEMENT) * (len(x) - np.bincount(y).max()))
