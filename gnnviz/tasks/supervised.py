"""What classification and regression of nodes share: a target for some nodes, and a split of those nodes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gnnviz.graphs import Dataset, Part
from gnnviz.recipes import Recipe
from gnnviz.tasks.splits import node_parts
from gnnviz.tasks.task import Task
from gnnviz.tasks.visible_graph import VisibleGraph


@dataclass(frozen=True)
class Phase:
    visible: VisibleGraph
    nodes: Tensor  # rows of the visible graph
    truth: Tensor


class SupervisedNodes(Task):
    def __init__(self, dataset: Dataset, recipe: Recipe, device: torch.device) -> None:
        super().__init__(dataset, recipe, device)
        assert dataset.target is not None
        self.parts = node_parts(dataset.graph, recipe)
        by_phase = self.phase_graphs(self.parts)
        self.shown = by_phase[Part.TEST][0]
        self.start(by_phase[Part.TRAIN][0])
        truth = self.encode(dataset.target.values)
        self.phases: dict[Part, Phase] = {}
        for part, (visible, rows) in by_phase.items():
            nodes = np.flatnonzero(self.parts[rows] == part)
            if len(nodes):
                self.phases[part] = Phase(visible, self.tensor(nodes), self.tensor(truth[rows[nodes]]))

    def encode(self, values: np.ndarray) -> np.ndarray:
        """The target as the network should output it."""
        return values

    def loss(self, out: Tensor, truth: Tensor) -> Tensor:
        raise NotImplementedError

    def score(self, out: Tensor, truth: Tensor) -> Tensor:
        raise NotImplementedError

    def losses(self, fold: int) -> Iterator[Tensor]:
        train = self.phases[Part.TRAIN]
        for batch in self.batches(len(train.nodes)):
            yield self.loss(train.visible.outputs(self.networks[0], train.nodes[batch]), train.truth[batch])

    def evaluate(self, fold: int) -> dict[str, Tensor]:
        train, validation = self.phases[Part.TRAIN], self.phases.get(Part.VALIDATION)
        out = train.visible.outputs(self.networks[0])
        figures = {"train_score": self.score(out.index_select(0, train.nodes), train.truth)}
        if validation:
            out = out if validation.visible is train.visible else validation.visible.outputs(self.networks[0])
            out = out.index_select(0, validation.nodes)
            figures["validation_loss"] = self.loss(out, validation.truth)
            figures["validation_score"] = self.score(out, validation.truth)
        return figures

    def tested(self) -> tuple[Tensor, Tensor] | None:
        """The output and the truth at the test nodes, if there are any."""
        test = self.phases.get(Part.TEST)
        return (test.visible.outputs(self.networks[0], test.nodes), test.truth) if test else None
