"""A prediction for every labelled node from models that never saw its label, by which labels can be doubted.

A network has learned its training labels, the wrong ones too, so its own predictions would vouch for them.
"""

from __future__ import annotations

import warnings

import numpy as np
import scipy.sparse as sp

from gnnviz.baselines import tables
from gnnviz.baselines.labels import FITTED_ROWS, trees
from gnnviz.graphs import Dataset, Target
from gnnviz.heartbeat import heartbeat
from gnnviz.scoring.decisions import output_of

FOLDS = 5
FEWEST_LABELS = 2 * FOLDS
# Of a large graph, so many labels are checked.
CHECKED = 100_000


def cross_fitted(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The labelled rows, and their predictions as (rows, width).

    For each fifth of them, a linear model and trees learn from the others: from features, the neighbours' means, and the
    other labels one and two hops away. Their predictions are averaged.
    """
    graph, target = dataset.graph, dataset.target
    assert target is not None
    labelled, joined = np.flatnonzero(target.known), tables.neighbours(graph)
    if len(labelled) < FEWEST_LABELS:
        return labelled[:0], np.zeros((0, target.width))
    mean = tables.averaging(joined)
    x = tables.own_features(graph, np.arange(graph.num_nodes), structural=graph.features is None)
    assert x is not None
    rows = tables.spaced(labelled, CHECKED)
    if dataset.many:
        fixed = tables.pooled(dataset, np.c_[x, tables.neighbour_means(mean, x)])[rows]
    else:
        fixed = np.c_[x[rows], tables.neighbour_means(mean[rows], x), np.log1p(joined.sum(axis=1)[rows])]
    fold, output = np.random.default_rng(0).permutation(len(rows)) % FOLDS, np.zeros((len(rows), target.width))
    for index in range(FOLDS):
        heartbeat(index / FOLDS)
        seen = np.setdiff1d(labelled, rows[fold == index], assume_unique=True)
        table = fixed if dataset.many else np.c_[fixed, _labels_around(mean, target, seen, rows)]
        output[fold == index] = _predicted(table, target.take(rows), fold == index)
    return rows, output


def _labels_around(mean: sp.csr_array, target: Target, seen: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The mean of the ``seen`` labels at one and at two hops from each row, without the walks that lead back to it."""
    known = np.zeros((mean.shape[0], target.width + 1))
    known[seen, -1] = 1
    if target.classes:
        known[seen, target.values[seen]] = 1
    else:
        known[seen, 0] = target.values[seen] - target.values[seen].mean()
    near = mean @ known
    far = mean[rows] @ near - (mean * mean.T).sum(axis=1)[rows, None] * known[rows]
    return np.hstack([mass[:, :-1] / np.where(mass[:, -1:] > 1e-5, mass[:, -1:], np.nan) for mass in (near[rows], far)])


def _predicted(table: np.ndarray, target: Target, hidden: np.ndarray) -> np.ndarray:
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression, RidgeCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    train = np.random.default_rng(0).permutation(np.flatnonzero(~hidden))[:FITTED_ROWS]
    values = target.values[train]
    if np.ptp(values) == 0:
        return np.eye(target.width)[values[0]] if target.classes else values[:1]
    linear = LogisticRegression(C=0.1, max_iter=100) if target.classes else RidgeCV((1, 10, 100))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of empty columns, and of a fit that is slow to converge
        model = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler(), linear)
        outputs = [output_of(model.fit(table[train], values), table[hidden], target.width)]
    heartbeat()
    grown, stopping = train[len(train) // 8 :], train[: len(train) // 8]
    if len(stopping) >= FEWEST_LABELS and np.ptp(target.values[grown]) > 0:
        outputs.append(trees(table.__getitem__, target, grown, stopping)(np.flatnonzero(hidden)))
    return np.mean(outputs, axis=0)
