"""A graph as a narrow table for scikit-learn: each row's own features, and the means of its neighbours'."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnviz.graphs import Dataset, Graph
from gnnviz.graphs.structure_features import structure_features

# Trees are slow on a wider table, and weak on sparse words, so the rest is cut to its strongest directions.
_WIDEST, _DIRECTIONS = 100, 48
_FITTED_ROWS = 20_000


def neighbours(graph: Graph) -> sp.csr_array:
    """The adjacency without weights, direction or loops."""
    low, high = np.divmod(graph.pair_keys, graph.num_nodes)
    ones, shape = np.ones(2 * len(low), dtype=np.float32), (graph.num_nodes, graph.num_nodes)
    return sp.csr_array((ones, (np.r_[low, high], np.r_[high, low])), shape=shape)


def averaging(matrix: sp.csr_array) -> sp.csr_array:
    """With each row divided by its sum."""
    return sp.csr_array(sp.diags_array(1 / matrix.sum(axis=1).clip(min=1)) @ matrix)


def spaced(rows: np.ndarray, most: int) -> np.ndarray:
    """At most so many of the rows, the same ones each time."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def own_features(graph: Graph, fitted_on: np.ndarray, *, structural: bool = False) -> np.ndarray | None:
    """(nodes, columns), with NaN for blanks, from the graph's features or else its ``structural`` ones."""
    x = structure_features(graph) if structural else graph.features
    if x is None:
        return None
    x = _dense(x) if x.shape[1] <= _WIDEST else _narrowed(x, spaced(fitted_on, _FITTED_ROWS))
    return np.asarray(x, dtype=np.float32)


def _dense(x: Any) -> np.ndarray:
    return x.toarray() if sp.issparse(x) else x


def _narrowed(x: Any, rows: np.ndarray) -> np.ndarray:
    """A few columns of measurements among many words or categories are kept as they are."""
    from sklearn.utils.extmath import randomized_svd

    sample = sp.csc_array(x[rows], dtype=np.float32)
    sample.data = np.nan_to_num(sample.data)
    measured = sample.count_nonzero(axis=0) > len(rows) / 2
    measured &= measured.sum() <= _WIDEST - _DIRECTIONS
    largest = abs(sample).max(axis=0).toarray().ravel()
    scale = np.where(measured | (largest == 0), 0, 1 / largest.clip(min=1e-30)).astype(np.float32)
    directions = randomized_svd(sample * scale, min(_DIRECTIONS, len(rows)), n_iter=3, random_state=0)[2]
    filled = sp.csr_array((np.nan_to_num(x.data), x.indices, x.indptr), x.shape) if sp.issparse(x) else np.nan_to_num(x)
    return np.c_[_dense(x[:, np.flatnonzero(measured)]), filled @ (directions * scale).T]


def neighbour_means(mean: sp.csr_array, x: np.ndarray) -> np.ndarray:
    """For each row of ``mean``, the mean of its neighbours' filled cells. NaN where there are none."""
    blank = np.isnan(x)
    counted = mean @ (~blank).astype(np.float32) if blank.any() else mean.sum(axis=1)[:, None]
    return mean @ (np.where(blank, 0, x) if blank.any() else x) / np.where(counted > 0, counted, np.nan)


def pooled(dataset: Dataset, x: np.ndarray) -> np.ndarray:
    """A row for each graph of a set: its size, and the mean and the sum of its nodes' rows."""
    assert dataset.membership is not None
    members = sp.csr_array((np.ones(len(x), dtype=np.float32), (dataset.membership, np.arange(len(x)))))
    means, sizes = neighbour_means(averaging(members), x), members.sum(axis=1)[:, None]
    return np.c_[sizes, means, means * sizes]
