"""The settings of link prediction."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from gnnviz.graphs import Dataset, Graph
from gnnviz.recipes.tasks.base import UNREGULARISED, StepSize, TaskSettings
from gnnviz.settings import Values

_FEWEST_LINKS = 6


class LinkTask(TaskSettings):
    label, level = "Predict links", "pair"

    name: Literal["link"] = "link"

    def metric(self, dataset: Dataset) -> str:
        return "auc"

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
        nodes, links = dataset.graph.num_nodes, len(dataset.graph.pair_keys)
        if links < _FEWEST_LINKS:
            yield f"Predicting links needs at least {_FEWEST_LINKS} edges, so that some can be held out."
        elif nodes * (nodes - 1) // 2 - links < _FEWEST_LINKS:
            yield "Nearly every pair of nodes is already joined, so there are no missing links to predict."

    def split_refusal(self, split: str) -> str | None:
        if split not in ("public", "column"):
            return None
        return f"The {split} split holds out nodes' labels, not edges. Predict links on a random or inductive split."

    def remarks(self, graph: Graph) -> list[str]:
        said = ["Links are predicted without their direction."] * graph.directed
        if graph.kinds and len(graph.kinds.names) > 1:
            said.append(
                "Non-edges and suggested links may join any kinds, even those that no edge joins, which flatters the scores."
            )
        return said
