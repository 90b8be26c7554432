"""The settings of the tasks that learn a target on each graph of a set."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Literal

from gnnviz.graphs import Dataset, molecules
from gnnviz.recipes.tasks.base import UNREGULARISED, ClassesTask, NumberMetric, StepSize, SupervisedTask, metric_setting
from gnnviz.settings import Values, setting

_FEWEST_GRAPHS = 4


class SetTask(SupervisedTask):
    level = "graph"

    readout: Literal["sum", "mean", "max", "both"] = setting(
        "sum", "Readout", "How a graph's node states become one vector.", labels={"both": "mean and sum"}
    )
    folds: int = setting(
        5, "Folds", "Each graph is tested once, by a network that never saw it. 1 makes a single split.", ge=1, le=20
    )
    graphs_per_step: int = setting(
        32, "Graphs per step", "How many graphs a mini-batch holds.", usual=(8, 16, 32, 64, 128), ge=1, le=100_000
    )

    @property
    def networks(self) -> int:
        return self.folds

    def defaults(self) -> Values:
        return UNREGULARISED | {"width": 32, "depth": 3, "learning_rate": 0.005, "epochs": 100}

    def dataset_defaults(self, dataset: Dataset) -> Values:
        """Molecules are split 80, 10 and 10, as their benchmarks are."""
        single: Values = {"folds": 1, "validation_share": 0.1, "readout": "both"}
        return super().dataset_defaults(dataset) | (single if molecules.from_smiles(dataset) else {})

    def step_size(self, dataset: Dataset, batch: int) -> StepSize:
        nodes = math.ceil(dataset.graph.num_nodes * min(1, self.graphs_per_step / dataset.num_graphs))
        return StepSize(nodes, nodes)

    def refusals(self, dataset: Dataset) -> Iterator[str]:
        if not dataset.many:
            yield "A task on whole graphs needs a set of many graphs, such as shapes or mutag. This is a single graph."
        yield from super().refusals(dataset)
        known = self.known(dataset).sum()
        if self.folds > 1 and known < 2 * self.folds:
            yield f"{self.folds} folds need at least {2 * self.folds} labelled graphs. Use fewer folds."
        if known < _FEWEST_GRAPHS:
            yield f"Learning needs at least {_FEWEST_GRAPHS} labelled graphs. Add more."

    def split_refusal(self, split: str) -> str | None:
        if split in ("public", "inductive"):
            return "A set's test graphs are unseen anyway. Use random folds, or a split by scaffold or by a column."
        if split not in ("random", "time") and self.folds > 1:
            return f"Folds are drawn at random. For the {split} split, set the folds to 1."
        return super().split_refusal(split)


class GraphTask(ClassesTask, SetTask):
    label = "Classify graphs"

    name: Literal["graph"] = "graph"


class GraphRegressionTask(SetTask):
    label, target = "Graph regression", "numbers"

    name: Literal["graph-regression"] = "graph-regression"
    metric: NumberMetric = metric_setting("rmse")
