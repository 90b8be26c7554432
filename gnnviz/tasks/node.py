"""Node classification, trained by cross-entropy and scored by accuracy."""

from __future__ import annotations

from torch import Tensor

from gnnviz.graphs import Dataset
from gnnviz.models.network import Network
from gnnviz.recipes import Recipe
from gnnviz.tasks.supervised import SupervisedNodes
from gnnviz.tasks.task import Outcome, accuracy, cross_entropy, plain_network
from gnnviz.tasks.visible_graph import VisibleGraph


class NodeClassification(SupervisedNodes):
    metric = "accuracy"

    @classmethod
    def network(cls, dataset: Dataset, recipe: Recipe, in_width: int) -> Network:
        assert dataset.target is not None and dataset.target.classes is not None
        return plain_network(recipe, in_width, len(dataset.target.classes))

    @classmethod
    def read_out(cls, network: Network, out: Tensor, visible: VisibleGraph) -> Tensor:
        return out.softmax(1)

    def loss(self, out: Tensor, truth: Tensor) -> Tensor:
        return cross_entropy(out, truth)

    def score(self, out: Tensor, truth: Tensor) -> Tensor:
        return accuracy(out, truth)

    def test(self) -> Outcome:
        tested = self.tested()
        return Outcome({"accuracy": accuracy(*tested).item() if tested else None})
