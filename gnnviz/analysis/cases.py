"""A run's predictions beside the truth, in one form for every task."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.special import expit

from gnnviz.analysis.edge_predictions import edge_arrays, record_columns
from gnnviz.analysis.tables import Table
from gnnviz.caching import cached
from gnnviz.graphs import Dataset, Part, Target
from gnnviz.graphs.attributes import text_array
from gnnviz.recipes.edge_splits import edge_split
from gnnviz.runs import Run, Snapshot
from gnnviz.scoring.estimates import Predictions
from gnnviz.scoring.metrics import OF_ANSWERS, OF_USERS, rare_class
from gnnviz.scoring.rankings import rank_predictions

_PAIR_CLASSES = ("no link", "link")


@dataclass(frozen=True, eq=False)
class Cases:
    """Arrays have a row for each node, graph of a set, scored pair, edge, user, or held-out end of a triple."""

    dataset: Dataset
    metric: str
    predictions: Predictions
    parts: np.ndarray
    classes: tuple[str, ...] | None
    pairs: np.ndarray | None = None  # (2, rows), or (1, rows) of users
    graded: bool = True  # its output has probabilities, and not just a 1 for the predicted class
    target: Target | None = None  # that its classes or numbers are of
    columns: Table = field(default_factory=dict)  # what tells its rows apart, besides their nodes

    @property
    def ranked(self) -> bool:
        """Whether its predictions are those of ``scoring.rankings``."""
        return self.metric in OF_USERS + OF_ANSWERS

    @property
    def unit(self) -> Literal["node", "graph", "pair", "edge", "user", "answer"]:
        if self.pairs is None:
            return "graph" if self.dataset.many else "node"
        if self.ranked:
            return "user" if self.metric in OF_USERS else "answer"
        return "edge" if self.target else "pair"

    def rows(self, part: Part) -> np.ndarray:
        return np.flatnonzero(self.parts == part)

    def labels(self, values: np.ndarray) -> np.ndarray:
        """Classes by their names, and numbers as they are."""
        return values if self.classes is None else text_array([*self.classes, ""])[values]

    def nodes(self, rows: np.ndarray) -> np.ndarray:
        """The graph's nodes that these rows are about, with those of the first row first."""
        if self.pairs is not None:
            ends = self.pairs[:, rows].T.ravel()
            return ends[np.sort(np.unique(ends, return_index=True)[1])]
        if self.dataset.membership is None or not len(rows):
            return rows
        return np.r_[self.dataset.nodes_of(rows[:1]), self.dataset.nodes_of(rows[1:])]

    def about(self, nodes: np.ndarray) -> np.ndarray:
        """Whether each row is about some of these nodes. A pair is if both its ends are, or its one end that is alone."""
        chosen = np.zeros(self.dataset.graph.num_nodes, dtype=bool)
        chosen[nodes] = True
        if self.pairs is not None:
            return chosen[self.pairs].sum(axis=0) >= np.clip(len(nodes), 1, len(self.pairs))
        return chosen if self.dataset.membership is None else np.bincount(self.dataset.membership, chosen) > 0


def cases_of(run: Run, snapshot: Snapshot | None = None) -> Cases | None:
    """The cases of a snapshot, by default the best. Links, rankings and probes have only their best epoch's.

    ``None`` if the run has nothing to judge, or not yet.
    """
    snapshot = snapshot or run.snapshot()
    return _cases(run, snapshot, bool(run.result)) if snapshot else None


@cached(6)
def _cases(run: Run, snapshot: Snapshot, ended: bool) -> Cases | None:
    dataset, target, parts, result = run.dataset, run.dataset.target, run.parts, run.result
    metric = run.metric or run.recipe.task.scored_by(dataset)
    if run.recipe.task.level == "edge":
        return _of_edges(run, snapshot, metric)
    if run.recipe.task.level == "query":
        return _of_queries(run, metric)
    if run.recipe.task.level == "pair":
        held = {Part[name.upper()]: name for name in ("validation", "test") if f"{name}_scores" in result}
        if not held:
            return None
        pairs, scores, joined = (
            np.concatenate([result[f"{name}_{key}"] for name in held.values()], axis=-1)
            for key in ("pairs", "scores", "joined")
        )
        parts = np.repeat(list(held), [len(result[f"{name}_scores"]) for name in held.values()])
        output = expit(np.c_[-scores, scores].astype(np.float64))
        return Cases(dataset, metric, Predictions(joined.astype(np.int64), output), parts, _PAIR_CLASSES, pairs)
    if target is None or parts is None:
        return None
    output, cutoff, graded = snapshot.output, snapshot.cutoff, True
    if "probe_second" in result:
        output, cutoff = np.c_[1 - result["probe_second"], result["probe_second"]], result["probe_cutoff"]
    elif "probe" in result:
        probe, graded = result["probe"], False
        output = probe[:, None] if target.classes is None else np.eye(target.width, dtype=np.float32)[probe]
    if output is None:
        return None
    predictions = Predictions(target.values, output, rare_class(target), cutoff)
    return Cases(dataset, metric, predictions, parts * target.known, target.classes, graded=graded, target=target)


def _of_edges(run: Run, snapshot: Snapshot, metric: str) -> Cases | None:
    graph, target = run.dataset.graph, run.recipe.task.target_of(run.dataset)
    if target is None or (found := edge_arrays(run, snapshot)) is None:
        return None
    output, parts = np.nan_to_num(found["edge_output"]), edge_split(graph, run.recipe).parts
    predictions = Predictions(target.values, output, rare_class(target), found.get("edge_cutoff"))
    ends, columns = graph.records.ends, record_columns(graph)
    return Cases(run.dataset, metric, predictions, parts, target.classes, ends, target=target, columns=columns)


def _of_queries(run: Run, metric: str) -> Cases | None:
    by_part = {}
    for name in (name for name in ("validation", "test") if f"{name}_ranks" in run.result):
        facts = run.result[f"{name}_facts"]
        firsts, found = rank_predictions(metric, facts[0], run.result[f"{name}_ranks"])
        by_part[Part[name.upper()]] = facts[:, firsts].T, found.truth, found.output
    if not by_part:
        return None
    facts, truth, output = map(np.concatenate, zip(*by_part.values(), strict=True))
    parts = np.repeat(list(by_part), [len(each[1]) for each in by_part.values()])
    nodes, relations, answers = facts.T
    if metric in OF_USERS:
        return Cases(run.dataset, metric, Predictions(truth, output), parts, None, nodes[None])
    types = run.dataset.graph.records.types
    back, relations = np.divmod(relations, len(names := types.names if types else ("",)))
    columns = {"relation": text_array(names)[relations], "asked for": text_array(["tail", "head"])[back]}
    return Cases(
        run.dataset, metric, Predictions(truth, output), parts, None, np.stack([nodes, answers]), columns=columns
    )
