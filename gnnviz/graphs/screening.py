"""Leaving out the features that give a target away, whatever the graph was read from."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnviz.graphs import leaks, notes
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.target import Target
from gnnviz.graphs.text_features import source_column, without_features


def screened(dataset: Dataset, kept: Collection[str] = (), columns: Mapping[str, np.ndarray] | None = None) -> Dataset:
    """Without what surely gives the target away, unless it is ``kept``, and with a warning of that and of what only may.

    ``columns`` are those that features were made from, by default as far as the graph has them.
    """
    graph, target, features = dataset.graph, dataset.target, dataset.graph.features
    if target is None or features is None:
        return dataset
    names = graph.feature_names
    if columns is None:
        sources = set(map(source_column, names))
        columns = {name: values for name, values in graph.columns.items() if name in sources}
    if dataset.membership is not None:  # only what is the same at all of a graph's nodes can be a copy of its label
        firsts = np.unique(dataset.membership, return_index=True)[1]
        steady = np.flatnonzero((features != features[firsts[dataset.membership]]).sum(axis=0) == 0)
        features, names, columns = features[firsts][:, steady], tuple(names[place] for place in steady), {}
    certain = giving_away(features, names, dict(columns), target) if names else {}
    out = [name for name, sure in certain.items() if sure and name not in kept]
    report = [notes.left_out_leaks(out, target.name)] if out else []
    report += [notes.leak(name, target.name) for name in certain if name not in out]
    if not report:
        return dataset
    return replace(dataset, graph=without_features(graph, out) if out else graph, notes=(*report, *dataset.notes))


def giving_away(
    features: Any, names: tuple[str, ...], values: dict[str, np.ndarray], target: Target
) -> dict[str, bool]:
    """Each column or feature that restates the target, and whether that is beyond doubt."""
    likely, one_hot = (
        [place for place in places if "=" not in names[place] or source_column(names[place]) not in values]
        for places in (leaks.suspects(features, target) if names else ([], []))
    )
    for place in likely:
        values.setdefault(names[place], sp.csr_array(features[:, [place]]).toarray()[:, 0].astype(np.float64))
    found = {
        name: leaks.is_certain(column, target, max(len(names), 1))
        for name, column in values.items()
        if leaks.gives_away(column, target)
    }
    return found | {names[place]: True for place in one_hot}
