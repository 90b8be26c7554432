"""The settings of link prediction."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

import numpy as np

from gnnviz.graphs import Dataset, Graph
from gnnviz.graphs.sides import node_sides, possible_pairs
from gnnviz.recipes import sizes
from gnnviz.recipes.tasks.base import UNREGULARISED, StepSize, TaskSettings, metric_setting
from gnnviz.settings import Values, later_setting

_FEWEST_LINKS = 6


class LinkTask(TaskSettings):
    label, level = "Predict links", "pair"

    name: Literal["link"] = "link"
    metric: Literal["auc", "ap"] = metric_setting("auc")
    non_edges: Literal["alike", "any"] = later_setting(
        "any",
        "Non-edges",
        "Whether non-edges and suggested links join the same kinds of node as edges do, such as a user and an item.",
        labels={"alike": "kinds as edges have", "any": "any two nodes"},
    )
    link_direction: Literal["use", "ignore"] = later_setting(
        "ignore", "Link direction", "On a directed graph, whether a link from u to v is another than one from v to u."
    )

    def directed(self, graph: Graph) -> bool:
        return graph.directed and self.link_direction == "use"

    def sides(self, graph: Graph) -> np.ndarray | None:
        return node_sides(graph) if self.non_edges == "alike" else None

    def dataset_defaults(self, dataset: Dataset) -> Values:
        values: Values = {"non_edges": "alike"} if dataset.graph.kinds or not dataset.origin else {}
        return values | ({"link_direction": "use"} if dataset.graph.directed else {})

    def defaults(self) -> Values:
        data = {"train_share": 0.85, "validation_share": 0.05, "scaling": "standard"}
        return UNREGULARISED | data | {"width": 32, "batch_size": 0, "epochs": 200, "learning_rate": 0.01}

    def mini_batch_defaults(self) -> Values:
        return {"samples": (5, 3), "epochs": 3}

    def examples(self, graph: Graph) -> int:
        return graph.num_edges

    def step_size(self, dataset: Dataset, batch: int) -> StepSize:
        """Each edge comes with a non-edge, and both have two ends."""
        return StepSize(dataset.graph.num_nodes, 4 * batch, paired=3)

    def refusals(self, dataset: Dataset) -> Iterator[str]:
        yield from super().refusals(dataset)
        graph, links = dataset.graph, len(dataset.graph.pair_keys)
        if links < _FEWEST_LINKS:
            yield f"Predicting links needs at least {_FEWEST_LINKS} edges, so that some can be held out."
        elif possible_pairs(graph, None) - links < _FEWEST_LINKS:
            yield "Nearly every pair of nodes is already joined, so there are no missing links to predict."
        elif not sizes.is_large(graph) and possible_pairs(graph, self.sides(graph)) - links < _FEWEST_LINKS:
            yield "Each node is already joined to nearly all of the other kind, so there are no missing links to predict."

    def split_refusal(self, split: str) -> str | None:
        return None if split == "inductive" else super().split_refusal(split)

    def question_keys(self, graph: Graph) -> np.ndarray:
        low, high = np.sort(graph.records.ends, axis=0)
        return np.where(low == high, -1, low * graph.num_nodes + high)

    def remarks(self, graph: Graph) -> list[str]:
        said = ["Links are predicted without their direction."] * (graph.directed and not self.directed(graph))
        if graph.kinds and len(graph.kinds.names) > 1 and self.non_edges == "any":
            said.append(
                "Non-edges and suggested links may join any kinds, even those that no edge joins, which flatters the scores."
            )
        return said
