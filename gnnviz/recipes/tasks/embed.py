"""The settings of embedding without labels."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, get_args

from gnnviz.graphs import Dataset
from gnnviz.recipes.tasks.base import (
    UNREGULARISED,
    ClassMetric,
    NumberMetric,
    StepSize,
    TaskSettings,
    metric_setting,
    ranking_refusal,
)
from gnnviz.scoring.metrics import METRIC_NAMES, PLAIN, suited_metric
from gnnviz.settings import Values, setting


class EmbedTask(TaskSettings):
    label, level = "Embed, no labels", "node"

    name: Literal["embed"] = "embed"
    metric: Literal["plain", ClassMetric, NumberMetric] = metric_setting("plain")
    objective: Literal["infomax", "walk"] = setting(
        "infomax",
        "Objective",
        "Tell the graph from one with shuffled features, or place nodes near those met on random walks.",
        labels={"infomax": "Deep Graph Infomax", "walk": "random walks"},
    )
    walk_length: int = setting(
        8, "Walk length", "Steps in a random walk, for the walk objective.", usual=(1, 2, 4, 8, 16), ge=1, le=40
    )

    @property
    def variant(self) -> str:
        return self.objective

    @property
    def learns_from_edges(self) -> bool:
        return self.objective == "walk"

    def scored_by(self, dataset: Dataset) -> str:
        return PLAIN[dataset.target.kind if dataset.target else "classes"] if self.metric == "plain" else self.metric

    def dataset_defaults(self, dataset: Dataset) -> Values:
        suited = dataset.target and suited_metric(dataset.target)
        return {} if suited in (None, *PLAIN.values()) else {"metric": suited}

    def defaults(self) -> Values:
        if self.objective == "walk":
            return UNREGULARISED | {"width": 64, "learning_rate": 0.005, "epochs": 60, "scaling": "standard"}
        network = {"width": 64, "depth": 1, "activation": "prelu", "batch_size": 0}
        return UNREGULARISED | network | {"learning_rate": 0.001, "epochs": 300, "patience": 20}

    def mini_batch_defaults(self) -> Values:
        return {"samples": (5, 3), "epochs": 2} if self.objective == "walk" else {"epochs": 3}

    def step_size(self, dataset: Dataset, batch: int) -> StepSize:
        """Each step of a walk comes with a stranger. Infomax also runs on shuffled features."""
        if self.objective == "walk":
            return StepSize(dataset.graph.num_nodes, batch * (2 * self.walk_length + 1), paired=4)
        return StepSize(dataset.graph.num_nodes, batch, passes=2)

    def refusals(self, dataset: Dataset) -> Iterator[str]:
        yield from super().refusals(dataset)
        metric, target = self.scored_by(dataset), dataset.target
        yield from ranking_refusal(metric, target)
        if target and (metric in get_args(NumberMetric)) != (target.kind == "numbers"):
            yield f"'{target.name}' holds {target.kind}, which {METRIC_NAMES[metric]} can't score. Choose another metric."
        if self.objective == "walk" and dataset.graph.num_edges == 0:
            yield "Random walks need edges, and this graph has none."
        elif dataset.graph.num_nodes < 2:
            yield "An embedding compares nodes, so it needs at least two."
