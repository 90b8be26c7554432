"""The scores of several labels or numbers: each one's own, without its blanks, and their mean."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from gnnviz.graphs.target import TargetGroup
from gnnviz.scoring.estimates import Estimate, Predictions


def by_member(group: TargetGroup, each: np.ndarray, rows: np.ndarray) -> dict[str, Predictions]:
    """Each member's predictions beside its truth. ``each`` is (rows, members), of probabilities or numbers."""
    found = {}
    for name, truth, predicted in zip(group.names, group.values[rows].T, each.T, strict=True):
        known = ~np.isnan(truth)
        if group.kind == "labels":
            found[name] = Predictions(truth[known].astype(np.int64), np.c_[1 - predicted, predicted][known])
        else:
            found[name] = Predictions(truth[known], predicted[known, None])
    return found


def mean_estimate(members: Iterable[Predictions], metric: str) -> Estimate | None:
    """The mean over the members that have a score. So are the ends, which holds however alike the members' errors are."""
    found = [(each.value, each.low, each.high) for one in members if (each := one.estimate(metric))]
    return Estimate(*np.mean(found, axis=0).tolist()) if found else None
