"""A run's predictions beside the truth, in one form for nodes, graphs and pairs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit

from gnnviz.caching import cached
from gnnviz.graphs import Dataset, Part
from gnnviz.graphs.attributes import text_array
from gnnviz.runs import Run, Snapshot
from gnnviz.scoring.estimates import Predictions
from gnnviz.scoring.metrics import rare_class

_PAIR_CLASSES = ("no link", "link")


@dataclass(frozen=True, eq=False)
class Cases:
    """Arrays have a row for each node, for each graph of a set, or for each scored pair."""

    dataset: Dataset
    metric: str
    predictions: Predictions
    parts: np.ndarray
    classes: tuple[str, ...] | None
    pairs: np.ndarray | None = None  # (2, rows)
    graded: bool = True  # its output has probabilities, and not just a 1 for the predicted class

    @property
    def unit(self) -> Literal["node", "graph", "pair"]:
        return "pair" if self.pairs is not None else "graph" if self.dataset.many else "node"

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
            return chosen[self.pairs].sum(axis=0) >= np.clip(len(nodes), 1, 2)
        return chosen if self.dataset.membership is None else np.bincount(self.dataset.membership, chosen) > 0


def cases_of(run: Run, snapshot: Snapshot | None = None) -> Cases | None:
    """The cases of a snapshot, by default the best. Links and probes have only their best epoch's.

    ``None`` if the run has nothing to judge, or not yet.
    """
    snapshot = snapshot or run.snapshot()
    return _cases(run, snapshot, bool(run.result)) if snapshot else None


@cached(6)
def _cases(run: Run, snapshot: Snapshot, ended: bool) -> Cases | None:
    dataset, target, parts, result = run.dataset, run.dataset.target, run.parts, run.result
    metric = run.metric or run.recipe.task.scored_by(dataset)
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
    return Cases(dataset, metric, predictions, parts * target.known, target.classes, graded=graded)
