"""From the ranks of right answers to the scores of a ranking."""

from __future__ import annotations

import numpy as np

from gnnviz.scoring.estimates import Predictions
from gnnviz.scoring.metrics import OF_USERS

TOP = 20


def rank_predictions(metric: str, nodes: np.ndarray, ranks: np.ndarray) -> tuple[np.ndarray, Predictions]:
    """For each row the first of its answers, and the rows. ``nodes`` has whose answer each rank is.

    Recall and NDCG have a row for each user, whose truth is her count of answers. The others have one for each answer,
    whose truth is its rank. The output has the row's share of each score in ``OF_USERS``, or else in ``OF_ANSWERS``.
    """
    if metric not in OF_USERS:
        return np.arange(len(ranks)), Predictions(ranks, np.c_[1 / ranks, ranks <= 10, ranks <= 1])
    _, firsts, user, counts = np.unique(nodes, return_index=True, return_inverse=True, return_counts=True)
    found, ideal = ranks <= TOP, np.cumsum(1 / np.log2(np.arange(2, TOP + 2)))
    gains = np.bincount(user, found / np.log2(ranks + 1)) / ideal[np.minimum(counts, TOP) - 1]
    return firsts, Predictions(counts, np.c_[np.bincount(user, found) / counts, gains])
