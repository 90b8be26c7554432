"""What is known of an edge whose label is asked for: what it carries, and the labels that can be seen around it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from gnnviz.graphs.edge_inputs import edge_input_names
from gnnviz.graphs.edge_labels import WEIGHT
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.relations import MOST_LABELS
from gnnviz.graphs.target import Target

# A node's mean label is pulled towards that of all edges as if by so many of them.
_PRIOR_EDGES = 3


def carried_names(graph: Graph) -> tuple[str, ...]:
    return (*edge_input_names(graph), *[WEIGHT] * (graph.records.weights is not None))


def carried(graph: Graph, names: Sequence[str]) -> np.ndarray:
    """(records, names): each one's type, features and weight, a number x as ±log(1 + |x|). What it lacks is 0."""
    table, own = graph.records, {name: column for column, name in enumerate(carried_names(graph))}
    blocks = [np.zeros((len(table), 0))]
    blocks += [np.eye(len(table.types.names), dtype=np.float32)[table.types.codes]] if table.types else []
    blocks += [] if table.features is None else [sp.csr_array(table.features).toarray()]
    blocks += [np.ones((len(table), 1)) if table.weights is None else table.weights[:, None], np.zeros((len(table), 1))]
    given = np.nan_to_num(np.hstack(blocks)[:, [own.get(name, -2 if name == WEIGHT else -1) for name in names]])
    return (np.sign(given) * np.log1p(np.abs(given))).astype(np.float32)


def _measures(target: Target) -> list[str]:
    return (
        [target.name] if target.classes is None else [f"{target.name}={name}" for name in target.classes[:MOST_LABELS]]
    )


def summary_names(graph: Graph, target: Target) -> list[str]:
    measures = ["count", "labelled count", *(f"mean {name}" for name in _measures(target))]
    ways = ("edges out", "edges in") if graph.directed else ("edges",)
    return [f"{way}: {measure}" for way in ways for measure in measures]


def _summed(seen: Graph, target: Target, groups: np.ndarray, count: int) -> np.ndarray:
    """(count, 2 + measures) of the records in each group. ``groups`` may list them twice, and −1 is no group."""
    own, width = seen.records.target, len(_measures(target))
    marks = np.zeros((seen.num_records, 2 + width))
    marks[:, 0] = 1
    if own and (known := own.known).any():
        values = own.values[known, None]
        values = values == np.arange(width) if own.classes else values
        marks[known, 1], marks[known, 2:] = 1, values - values.mean(axis=0)
    kept = np.flatnonzero(groups >= 0)
    members = sp.csr_array((np.ones(len(kept)), (groups[kept], kept % max(len(marks), 1))), (count, len(marks)))
    sums = members @ marks
    return np.c_[np.log1p(sums[:, :2]), sums[:, 2:] / (sums[:, 1:2] + _PRIOR_EDGES)].astype(np.float32)


def node_summaries(seen: Graph, target: Target) -> np.ndarray:
    """(nodes, ``summary_names``): how many edges each has in the graph that is ``seen``, and how they are labelled."""
    ends = seen.records.ends
    return np.hstack(
        [_summed(seen, target, end, seen.num_nodes) for end in (ends if seen.directed else [ends.ravel()])]
    )


def pair_summaries(seen: Graph, target: Target, pairs: np.ndarray) -> np.ndarray:
    """The same of the edges that join each of these pairs, one way and then the other."""

    def keys(ends: np.ndarray) -> np.ndarray:
        source, end = ends if seen.directed else np.sort(ends, axis=0)
        return source * seen.num_nodes + end

    asked, place = np.unique(keys(pairs), return_inverse=True)
    found = []
    for ends in (seen.records.ends, seen.records.ends[::-1])[: 1 + seen.directed]:
        nearest = np.searchsorted(asked, own := keys(ends))
        found.append(_summed(seen, target, np.where(np.append(asked, -1)[nearest] == own, nearest, -1), len(asked)))
    return np.hstack(found)[place]
