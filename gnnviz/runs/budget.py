"""How large a run's folder may grow, and what its snapshots leave out to stay within that."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from gnnviz.files import Arrays
from gnnviz.graphs import Graph
from gnnviz.graphs.statistics import degrees
from gnnviz.recipes import sizes
from gnnviz.runs.snapshot import Snapshot

# A run's folder holds at most this and four copies of its weights: their own file, and three snapshots.
RUN_BYTES = 80 * 2**20
SNAPSHOT_BYTES = 48 * 2**20
SAMPLED_NODES = 5_000
SCORED_PAIRS = 100_000  # kept of a test on links, and of its validation
FOLLOWED_EDGES = 250_000  # predictions for edges, up to which every snapshot has them

_HISTORY_LINE = 150
_ARRAY_HEADER = 400
# Snapshots of a sample are made small enough for about this many to be kept.
_WANTED = 12


def snapshot_room(graph: Graph, epochs: int) -> int:
    """The bytes that are left for a run's snapshots, beside its history, its split and its result."""
    others = _HISTORY_LINE * epochs + graph.num_nodes + max(8 * graph.num_nodes, 42 * SCORED_PAIRS) + 2**20
    return min(SNAPSHOT_BYTES, RUN_BYTES - others)


def stored_size(arrays: Arrays) -> int:
    return sum(values.nbytes + _ARRAY_HEADER for values in arrays.values())


def sampled_nodes(graph: Graph, count: int = SAMPLED_NODES) -> np.ndarray:
    """At most so many random rows, ascending, with a bounded number of edges. A smaller sample is part of a larger."""
    order, degree = np.random.default_rng(0).permutation(graph.num_nodes), degrees(graph)
    # One hub would use up the edges of thousands of other nodes, so hubs come last.
    order = order[np.argsort(degree[order] > sizes.PIECE // 10, kind="stable")][:count]
    return np.sort(order[: max(1, np.searchsorted(np.cumsum(degree[order]), sizes.PIECE))])


@dataclass(frozen=True, eq=False)
class Trim:
    """What every snapshot of one run leaves out."""

    rows: np.ndarray | None = None
    rounded: bool = False
    pooled: bool = True

    def __call__(self, snapshot: Snapshot) -> Snapshot:
        narrow = snapshot if self.rows is None else snapshot.narrowed(self.rows)
        return replace(narrow, rounded=self.rounded, pooled=snapshot.pooled if self.pooled else None)

    @classmethod
    def to_fit(cls, first: Snapshot, graph: Graph, room: int) -> Trim:
        """What must be left out for a run's snapshots to fit its budget.

        Nothing, if the first, the live and the best snapshots fit. Their parameters are allowed for separately.
        """
        first, share = replace(first, parameters={}, other_folds={}), room // _WANTED
        (lean, fixed), exact = first.to_arrays(exact=False), first.to_arrays(exact=True)[0]
        if first.rows is None and stored_size(fixed) + 2 * stored_size(lean) + stored_size(exact) <= room:
            return cls()
        rounded, heavy = (values is not None and values.nbytes > share // 2 for values in (first.output, first.pooled))
        rows = sampled_nodes(graph) if first.rows is None else first.rows
        while len(rows) > 1:
            size = stored_size(Snapshot(0, first.narrowed(rows).layers).to_arrays(exact=True)[0])
            if size <= share:
                break
            rows = sampled_nodes(graph, max(1, int(0.9 * len(rows) * share / size)))
        return cls(rows if len(rows) < graph.num_nodes else None, rounded, not heavy)
