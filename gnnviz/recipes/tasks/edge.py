"""The settings of the tasks that learn a target on edges."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

import numpy as np

from gnnviz.graphs import Dataset, Graph, Target
from gnnviz.graphs.edge_labels import EdgeQuestion, asked_of, edge_question
from gnnviz.phrases import listed
from gnnviz.recipes.tasks.base import (
    ClassMetric,
    NumberMetric,
    StepSize,
    TaskSettings,
    class_weights_setting,
    metric_setting,
    ranking_refusal,
    scored_by,
)
from gnnviz.scoring.metrics import suited_metric
from gnnviz.settings import Values, setting

_FEWEST = 10
_LACKING = {
    "classes": "The edges have no classes, and no negative weights whose sign could be learned. Choose a column of the "
    "edges as the target, or predict a number on them.",
    "numbers": "The edges have no number to predict. Give them weights, or choose a numeric column as the target.",
}


def _summed(dataset: Dataset) -> bool:
    """Whether rows were merged by their sum. Half of an undirected graph's may only have been listed both ways."""
    notes = {note.code: note.arguments for note in dataset.notes}
    merged, summed = notes.get("repeated_edges"), notes.get("repeated_weights", {}).get("repeats") == "sum"
    return summed and merged is not None and (merged["directed"] or merged["count"] != merged["kept"])


class EdgeLevelTask(TaskSettings):
    level = "edge"

    giveaways: Literal["leave-out", "keep"] = setting(
        "leave-out",
        "Giveaways",
        "What to do with an edge's weight, type or feature that restates its target.",
        labels={"leave-out": "leave out"},
    )

    def question(self, graph: Graph) -> EdgeQuestion | None:
        return edge_question(graph, self.target, self.giveaways == "leave-out")

    def seen(self, graph: Graph) -> Graph:
        return asked_of(graph, question) if (question := self.question(graph)) else graph

    def target_of(self, dataset: Dataset) -> Target | None:
        return self.seen(dataset.graph).records.target if self.question(dataset.graph) else None

    def question_keys(self, graph: Graph) -> np.ndarray:
        """A row's copy would give its label away, so they are one question."""
        table = self.seen(graph).records
        return np.where(table.target is not None and table.target.known, table.copies(graph.directed), -1)

    def defaults(self) -> Values:
        data = {"train_share": 0.7, "validation_share": 0.1, "batch_size": 0}
        training = {"learning_rate": 0.01, "weight_decay": 1e-3, "epochs": 100, "patience": 20}
        return data | training | {"width": 32, "dropout": 0.2}

    def modern_defaults(self) -> Values:
        return {"network": "modern", "skip": True, "norm": "layer", "activation": "gelu"}

    def dataset_defaults(self, dataset: Dataset) -> Values:
        """Without ids, a run can predict on other nodes' edges too. A few edges are soon memorised."""
        few: Values = {"dropout": 0.5} if dataset.graph.num_records < 5000 else {}
        return few | ({"features": "structure"} if dataset.graph.features is None else {})

    def mini_batch_defaults(self) -> Values:
        return {"samples": (5, 3), "epochs": 3}

    def examples(self, graph: Graph) -> int:
        return graph.num_records

    def step_size(self, dataset: Dataset, batch: int) -> StepSize:
        return StepSize(dataset.graph.num_nodes, 2 * batch, paired=2)

    def refusals(self, dataset: Dataset) -> Iterator[str]:
        yield from super().refusals(dataset)
        if (target := self.target_of(dataset)) is None:
            yield _LACKING[str(self.target)]
        elif target.known.sum() < _FEWEST:
            yield f"Learning needs at least {_FEWEST} labelled edges, so that some can be held out."
        elif (question := self.question(dataset.graph)) and question.source == "weights" and _summed(dataset):
            yield (
                "The weights of repeated edges were added up, so they are no longer the values to predict. Name their "
                "column as the target, which keeps every row, or merge repeats by their mean."
            )
        elif np.ptp(target.values[target.known]) == 0:
            yield f"'{target.name}' is the same on every edge, so there is nothing to predict."
        else:
            yield from ranking_refusal(self.metric, target)

    def remarks(self, graph: Graph) -> list[str]:
        if (question := self.question(graph)) is None:
            return []
        said = []
        if question.source == "weights":
            what = "The sign of each edge's weight" if question.signed else "Each edge's weight"
            said.append(f"{what} is the target, so the network isn't given the weights.")
        if question.left_out:
            said.append(
                f"Left out the edges' {listed(question.left_out)}, which would give '{question.name}' away. "
                "Set the giveaways to 'keep' to put that back."
            )
        if (own := graph.records.target) and own.group and len(own.group.names) > 1:
            said.append(f"Of the edges' {len(own.group.names)} targets, only '{own.name}' is used.")
        return said


class EdgeTask(EdgeLevelTask):
    label, target = "Classify edges", "classes"

    name: Literal["edge"] = "edge"
    metric: ClassMetric = metric_setting("accuracy")
    class_weights: Literal["none", "balanced"] = class_weights_setting()

    @property
    def weighs_classes(self) -> bool:
        return self.class_weights == "balanced"

    def dataset_defaults(self, dataset: Dataset) -> Values:
        values, target = super().dataset_defaults(dataset), self.target_of(dataset)
        metric = self.metric if "metric" in self.model_fields_set or target is None else suited_metric(target)
        return values | scored_by(metric)


class EdgeRegressionTask(EdgeLevelTask):
    label, target = "Edge regression", "numbers"

    name: Literal["edge-regression"] = "edge-regression"
    metric: NumberMetric = metric_setting("rmse")
