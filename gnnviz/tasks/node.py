"""Learning a target on nodes, of any kind. The last layer's output is the prediction."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from gnnviz.files import Arrays
from gnnviz.graphs import Dataset, Part
from gnnviz.models.network import Network, to_numpy
from gnnviz.recipes import Recipe
from gnnviz.recipes.splits import node_parts
from gnnviz.runs import Snapshot
from gnnviz.scoring.metrics import METRICS
from gnnviz.tasks.reach import Reach
from gnnviz.tasks.targets import Steps, TargetHead
from gnnviz.tasks.task import SCRIPT_PHASES, Outcome, ScriptGroups, Task, make_head, make_network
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
        self.parts = node_parts(dataset.graph, recipe.split, recipe.split_seed, recipe.task.known(dataset))
        by_phase = self.phase_graphs(self.parts)
        self.shown = by_phase[Part.TEST][0]
        self.start(by_phase[Part.TRAIN][0])
        self.objective = self.objective_for(self.networks[0].head, self.parts)
        truth = self.objective.head.encode(self.objective.head.values(dataset.target))
        self.phases: dict[Part, Phase] = {}
        for part, (visible, rows) in by_phase.items():
            nodes = np.flatnonzero(self.parts[rows] == part)
            if len(nodes):
                self.phases[part] = Phase(visible, self.tensor(nodes), self.tensor(truth[rows[nodes]]))
        train, validation = self.phases[Part.TRAIN], self.phases.get(Part.VALIDATION)
        self._trained = Reach(train.visible, train.nodes, recipe.model)
        if validation and validation.visible is train.visible:
            self._evaluated = [Reach(train.visible, torch.cat([train.nodes, validation.nodes]), recipe.model)]
        else:
            others = [Reach(validation.visible, validation.nodes, recipe.model)] if validation else []
            self._evaluated = [self._trained, *others]

    @classmethod
    def network(cls, dataset: Dataset, recipe: Recipe, in_width: int) -> Network:
        head = make_head(dataset, recipe)
        network = make_network(dataset, recipe, in_width, head.width)
        network.head = head
        return network

    @classmethod
    def raw_output(cls, network: Network, out: Tensor, visible: VisibleGraph) -> tuple[TargetHead, Tensor]:
        return network.head, out

    @classmethod
    def read_out_steps(cls, network: Network, visible: VisibleGraph, node: int, state: Tensor) -> Steps:
        return network.head.steps(state)

    def losses(self, fold: int) -> Iterator[Tensor]:
        train, network = self.phases[Part.TRAIN], self.networks[0]
        for batch in self.batches(len(train.nodes)):
            whole = isinstance(batch, slice)
            out = self._trained.outputs(network) if whole else train.visible.outputs(network, train.nodes[batch])
            yield self.objective.loss(out, train.truth[batch])

    def evaluate(self, fold: int) -> dict[str, Tensor]:
        train, validation = self.phases[Part.TRAIN], self.phases.get(Part.VALIDATION)
        out, count = torch.cat([each.outputs(self.networks[0]) for each in self._evaluated]), len(train.nodes)
        figures = {"train_score": self.objective.score(out[:count], train.truth)}
        if validation:
            out = out[count:]
            figures["validation_loss"] = self.objective.loss(out, validation.truth)
            figures["validation_score"] = self.objective.score(out, validation.truth)
        return figures

    def _cutoff(self, shown: np.ndarray | None = None) -> np.ndarray | None:
        """The cutoff that is best on validation, or without that on training. ``shown`` is a snapshot's output."""
        if not METRICS[self.metric].ranks:
            return None
        part = Part.VALIDATION if Part.VALIDATION in self.phases else Part.TRAIN
        phase, rows = self.phases[part], np.flatnonzero(self.parts == part)
        if shown is not None and phase.visible is self.shown:
            return self.objective.cutoff(shown[rows], rows)
        out = phase.visible.outputs(self.networks[0], phase.nodes)
        return self.objective.cutoff(to_numpy(self.objective.head(out)), rows)

    def snapshot(self, epoch: int, rows: np.ndarray | None = None) -> Snapshot:
        found = super().snapshot(epoch, rows)
        return replace(found, cutoff=self._cutoff(found.output))

    def test(self) -> Outcome:
        several = self.recipe.task.learns_group(self.dataset)
        each = self.objective.head.members(self.shown.outputs(self.networks[0])) if several else {}
        if not (test := self.phases.get(Part.TEST)):
            return Outcome(dict.fromkeys([self.metric, *METRICS[self.metric].beside]), each)
        out = test.visible.outputs(self.networks[0], test.nodes)
        return Outcome(self.objective.scores(out, np.flatnonzero(self.parts == Part.TEST), self._cutoff()), each)

    def script_extras(self) -> Arrays:
        return self.objective.script_data()

    def script_groups(self) -> ScriptGroups:
        return {
            SCRIPT_PHASES[part]: (phase.visible, {"nodes": phase.nodes, "y": phase.truth})
            for part, phase in self.phases.items()
        }
