"""Learning a target on nodes, of any kind. The last layer's output is the prediction."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gnnviz.graphs import Dataset, Part
from gnnviz.models.network import Network
from gnnviz.recipes import Recipe
from gnnviz.tasks.splits import node_parts
from gnnviz.tasks.targets import Steps, TargetHead, head_for
from gnnviz.tasks.task import SCRIPT_PHASES, Outcome, ScriptGroups, Task, make_network
from gnnviz.tasks.visible_graph import VisibleGraph


@dataclass(frozen=True)
class Phase:
    """The nodes that one phase is scored on, and the graph that it sees."""

    visible: VisibleGraph
    nodes: Tensor  # rows of the visible graph
    truth: Tensor


class NodePrediction(Task):
    """Trains on the target of some nodes, and is scored on that of others."""

    def __init__(self, dataset: Dataset, recipe: Recipe, device: torch.device) -> None:
        super().__init__(dataset, recipe, device)
        assert dataset.target is not None
        self.parts = node_parts(dataset.graph, recipe)
        by_phase = self.phase_graphs(self.parts)
        self.shown = by_phase[Part.TEST][0]
        self.start(by_phase[Part.TRAIN][0])
        self.head: TargetHead = self.networks[0].head
        self.head.fit(dataset.target.values[self.parts == Part.TRAIN])
        truth = self.head.encode(dataset.target.values)
        self.phases: dict[Part, Phase] = {}
        for part, (visible, rows) in by_phase.items():
            nodes = np.flatnonzero(self.parts[rows] == part)
            if len(nodes):
                self.phases[part] = Phase(visible, self.tensor(nodes), self.tensor(truth[rows[nodes]]))

    @classmethod
    def network(cls, dataset: Dataset, recipe: Recipe, in_width: int) -> Network:
        assert dataset.target is not None
        network = make_network(recipe, in_width, dataset.target.width)
        network.head = head_for(dataset.target)
        return network

    @classmethod
    def read_out(cls, network: Network, out: Tensor, visible: VisibleGraph) -> Tensor:
        return network.head(out)

    @classmethod
    def read_out_steps(cls, network: Network, visible: VisibleGraph, node: int, state: Tensor) -> Steps:
        return network.head.steps(state)

    def losses(self, fold: int) -> Iterator[Tensor]:
        train = self.phases[Part.TRAIN]
        for batch in self.batches(len(train.nodes)):
            yield self.head.loss(train.visible.outputs(self.networks[0], train.nodes[batch]), train.truth[batch])

    def evaluate(self, fold: int) -> dict[str, Tensor]:
        train, validation = self.phases[Part.TRAIN], self.phases.get(Part.VALIDATION)
        out = train.visible.outputs(self.networks[0])
        figures = {"train_score": self.head.score(out.index_select(0, train.nodes), train.truth)}
        if validation:
            out = out if validation.visible is train.visible else validation.visible.outputs(self.networks[0])
            out = out.index_select(0, validation.nodes)
            figures["validation_loss"] = self.head.loss(out, validation.truth)
            figures["validation_score"] = self.head.score(out, validation.truth)
        return figures

    def test(self) -> Outcome:
        if not (test := self.phases.get(Part.TEST)):
            return Outcome(dict.fromkeys([self.metric, *self.head.score_names]))
        return Outcome({**self.head.scores(test.visible.outputs(self.networks[0], test.nodes), test.truth)})

    def script_groups(self) -> ScriptGroups:
        return {
            SCRIPT_PHASES[part]: (phase.visible, {"nodes": phase.nodes, "y": phase.truth})
            for part, phase in self.phases.items()
        }
