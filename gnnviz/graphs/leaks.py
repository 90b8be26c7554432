"""Columns that restate the target, with which any model gets a perfect and meaningless score."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.special import gammaln

from gnnviz.graphs.target import Target

FEWEST_NODES = 6  # with fewer, chance alone makes columns agree
AGREEMENT = 0.99
_CHANCE = 1e-3  # an agreement that is likelier than this by luck is only warned of
_MOST_PAIRS = 20_000_000  # of a class and a feature
_EXAMINED = 20  # of a block's entries, those that go most closely with the target


def gives_away(values: np.ndarray, target: Target) -> bool:
    """``values`` has one entry a node: numbers with NaN for empty, or text with "" for empty."""
    numeric = values.dtype != object
    rows = _compared(values, target)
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


def is_certain(values: np.ndarray, target: Target, candidates: int) -> bool:
    """Whether a column that ``gives_away`` the target is surely a copy of it, among so many ``candidates``.

    It may instead agree by luck, on a few nodes, or be a measurement on which the classes lie well apart.
    """
    rows = _compared(values, target)
    x, (_, y, sizes) = values[rows], np.unique(target.values[rows], return_inverse=True, return_counts=True)
    distinct = len(set(x))
    few = distinct <= len(x) / 3
    fitting = distinct * np.log(len(sizes)) if few else gammaln(len(sizes) + 1) * (target.kind == "classes")
    if fitting + np.log(candidates / _CHANCE) > gammaln(len(y) + 1) - gammaln(sizes + 1).sum():
        return False
    if few or target.kind == "numbers" or np.var((np.bincount(y, x) / sizes)[y]) >= 0.995 * np.var(x):
        return True
    # Classes that were cut from the column meet where its values are dense. Measured ones have a valley between them.
    order, step = np.argsort(x), max(2, min(len(x) // 10, sizes.min()))
    spans = x[order][step:] - x[order][:-step]
    starts = np.clip(np.flatnonzero(np.diff(y[order])) - step // 2, 0, len(spans) - 1)
    beside = np.maximum(spans[np.maximum(starts - step, 0)], spans[np.minimum(starts + step, len(spans) - 1)])
    return bool((spans[starts] <= 2 * beside).all())


def suspects(matrix: Any, target: Target) -> tuple[list[int], list[int]]:
    """Of a wide matrix's columns, the few that could restate the target, and those that are its classes one-hot.

    One column that marks one of several classes may just be a good clue, so all classes but one must have theirs.
    """
    if not target.known.sum() >= FEWEST_NODES or target.width * matrix.shape[1] > _MOST_PAIRS:
        return [], []
    x, y = _known(matrix, target)
    correlations, shares = _correlations(x, y), y.mean(axis=0)
    # The share of each column's variance that the target explains.
    explained = (1 - shares) @ correlations**2 if target.kind == "classes" else correlations[0] ** 2
    likely = [column for column in np.argsort(-explained)[:_EXAMINED].tolist() if explained[column] >= 0.5]
    marking = np.abs(correlations) >= AGREEMENT
    one_hot = 2 <= len(shares) - 1 <= marking.any(axis=1).sum() and np.median(shares) * y.shape[0] >= FEWEST_NODES
    return likely, np.flatnonzero(marking.any(axis=0) & one_hot).tolist()


def _known(matrix: Any, target: Target) -> tuple[Any, sp.csr_array]:
    """Evenly spaced labelled rows, with blanks as 0, and their target: a column for each class that occurs, or one."""
    rows = np.flatnonzero(target.known)
    rows = rows[:: 1 + len(rows) // 20_000]
    x, values = sp.csr_array(matrix[rows], dtype=np.float64), target.values[rows]
    x.data = np.nan_to_num(x.data)
    if target.kind == "numbers":
        return x, sp.csr_array(values[:, None])
    classes, codes = np.unique(values, return_inverse=True)
    return x, sp.eye_array(len(classes), format="csr")[codes]


def _correlations(x: sp.csr_array, y: sp.csr_array) -> np.ndarray:
    """(columns of y, columns of x), and 0 where one is constant."""
    mean_x, mean_y = x.mean(axis=0), y.mean(axis=0)
    scale = np.sqrt(np.outer((y**2).mean(axis=0) - mean_y**2, (x**2).mean(axis=0) - mean_x**2).clip(min=0))
    return ((y.T @ x).toarray() / x.shape[0] - np.outer(mean_y, mean_x)) / np.where(scale > 0, scale, np.inf)


def _compared(values: np.ndarray, target: Target) -> np.ndarray:
    return target.known & (np.isfinite(values) if values.dtype != object else values != "")


def _determines(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether knowing x removes nearly all the mistakes of always guessing the commonest y."""
    pairs, counts = np.unique(x * (y.max() + 1) + y, return_counts=True)
    best = np.zeros(x.max() + 1, dtype=np.int64)
    np.maximum.at(best, pairs // (y.max() + 1), counts)
    return bool(len(x) - best.sum() <= (1 - AGREEMENT) * (len(x) - np.bincount(y).max()))
