"""The settings of the task that learns a target on each graph of a set."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Literal

from gnnviz.graphs import Dataset
from gnnviz.recipes.tasks.base import UNREGULARISED, ClassesTask, StepSize
from gnnviz.settings import Values, setting


class GraphTask(ClassesTask):
    label, level = "Classify graphs", "graph"

    name: Literal["graph"] = "graph"
    readout: Literal["sum", "mean", "max"] = setting("sum", "Readout", "How a graph's node states become one vector.")
    folds: int = setting(5, "Folds", "Each graph is tested once, by a network that never saw it.", ge=2, le=20)
    graphs_per_step: int = setting(
        32, "Graphs per step", "How many graphs a mini-batch holds.", usual=(8, 16, 32, 64, 128), ge=1, le=100_000
    )

    @property
    def networks(self) -> int:
        return self.folds

    def defaults(self) -> Values:
        return UNREGULARISED | {"width": 32, "depth": 3, "learning_rate": 0.005, "epochs": 100}

    def step_size(self, dataset: Dataset, batch: int) -> StepSize:
        nodes = math.ceil(dataset.graph.num_nodes * min(1, self.graphs_per_step / dataset.num_graphs))
        return StepSize(nodes, nodes)

    def refusals(self, dataset: Dataset) -> Iterator[str]:
        if not dataset.many:
            yield "Classifying graphs needs a set of many graphs, such as shapes or mutag. This is a single graph."
        yield from super().refusals(dataset)
        if dataset.target is not None and dataset.target.known.sum() < 2 * self.folds:
            yield f"{self.folds} folds need at least {2 * self.folds} labelled graphs. Use fewer folds."

    def split_refusal(self, split: str) -> str | None:
        if split == "random":
            return None
        return "A set of graphs is scored by random folds, whose test graphs are already unseen. Use the random split."
