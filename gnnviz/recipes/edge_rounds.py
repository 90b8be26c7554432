"""The rounds in which edges' labels are predicted, each on a graph that lacks those labels.

A network that could see the label which it is asked for would learn to copy it. So the training edges are cut into
rounds too. By time, a round sees only the edges before it. Otherwise it sees every edge, and the labels of the others.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gnnviz.graphs import Graph, Part
from gnnviz.recipes.edge_splits import EdgeSplit, record_times
from gnnviz.recipes.sizes import ROUNDS


@dataclass(frozen=True, eq=False)
class Round:
    rows: np.ndarray  # the records that it predicts
    graph: Graph  # all that it sees


def _seeing(graph: Graph, edges: np.ndarray | None, labels: np.ndarray) -> Graph:
    table, target = graph.records, graph.records.target
    assert target is not None
    hidden = replace(target, values=np.where(labels, target.values, -1 if target.classes else np.nan))
    table = replace(table, target=hidden)
    return graph.with_edge_table(table if edges is None else table.take(np.flatnonzero(edges)))


def rounds_among(graph: Graph, open_rows: np.ndarray, *, timed: bool, seed: int = 0) -> Iterator[Round]:
    """Rounds that between them predict each of the labelled records that are ``open_rows``, from the others."""
    rows, times = np.flatnonzero(open_rows), record_times(graph)
    if timed and len(rows):
        starts = np.unique(np.sort(times[rows])[np.arange(ROUNDS) * len(rows) // ROUNDS])
        for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
            yield Round(rows[(times[rows] >= start) & (times[rows] < end)], _seeing(graph, times < start, open_rows))
        return
    copies = graph.records.copies(graph.directed)
    shuffled = np.random.default_rng([seed, 1]).permutation(np.unique(copies[rows]))
    for some in filter(len, np.array_split(shuffled, ROUNDS)):
        asked = open_rows & np.isin(copies, some)
        yield Round(np.flatnonzero(asked), _seeing(graph, None, open_rows & ~asked))


def training_rounds(graph: Graph, split: EdgeSplit, seed: int) -> list[Round]:
    return list(rounds_among(graph, split.parts == Part.TRAIN, timed=split.timed, seed=seed))


def held_out_rounds(graph: Graph, split: EdgeSplit) -> dict[Part, Round]:
    """The rounds of validation and of the test, which may have nothing to predict."""

    def seen(part: Part) -> Graph:
        labels = split.seen(part) & (split.parts != Part.UNUSED)
        return _seeing(graph, split.seen(part) if split.timed else None, labels)

    first = seen(Part.VALIDATION)
    graphs = {Part.VALIDATION: first, Part.TEST: seen(Part.TEST) if split.timed else first}
    return {part: Round(np.flatnonzero(split.parts == part), each) for part, each in graphs.items()}


def open_round(graph: Graph, rows: np.ndarray, *, timed: bool) -> Round:
    """The round of records that nothing is scored on. It sees all the other labels, and by time lacks those records."""
    others = np.ones(graph.num_records, dtype=bool)
    others[rows] = False
    return Round(rows, _seeing(graph, others if timed else None, others))
