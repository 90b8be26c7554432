"""What training, inspection and exported scripts need of a task."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor

from gnnviz.files import Arrays
from gnnviz.graphs import Dataset, Graph, Part
from gnnviz.heartbeat import heartbeat
from gnnviz.models.layer import Readings
from gnnviz.models.network import Network, to_numpy
from gnnviz.recipes import Recipe, sizes
from gnnviz.runs import Snapshot
from gnnviz.tasks.objective import Objective
from gnnviz.tasks.scaling import Scaler
from gnnviz.tasks.several import Several
from gnnviz.tasks.targets import Steps, TargetHead, head_for, to_device
from gnnviz.tasks.visible_graph import VisibleGraph

# What a stand-alone script calls each phase, and by phase or fold, the graph that it sees and the task's own arrays.
SCRIPT_PHASES = {Part.TRAIN: "train", Part.VALIDATION: "val", Part.TEST: "test"}
ScriptGroups = dict[str, tuple[VisibleGraph, Readings]]


@dataclass(frozen=True)
class Outcome:
    """What the test at the end of a run found."""

    scores: dict[str, float | None]  # on the test set; the task's metric is among them
    arrays: Arrays = field(default_factory=dict)
    validation: float | None = None  # where the task has no validation score during training


class Task:
    """A task trains one network, or one for each fold. Until it ends, it is never asked about the test set."""

    networks: list[Network]
    scalers: list[Scaler]
    parts: np.ndarray  # of each node, or of each graph of a set
    shown: VisibleGraph  # the graph on which snapshots are taken

    def __init__(self, dataset: Dataset, recipe: Recipe, device: torch.device) -> None:
        self.dataset, self.recipe, self.device = dataset, recipe, device
        self.large, self.metric = sizes.is_large(dataset.graph), recipe.task.scored_by(dataset)

    @classmethod
    def network(cls, dataset: Dataset, recipe: Recipe, in_width: int) -> Network:
        """An untrained network for this task, on the CPU, so that a seed starts it alike on every device."""
        raise NotImplementedError

    @classmethod
    def read_out(cls, network: Network, out: Tensor, visible: VisibleGraph) -> Tensor | None:
        """The prediction, as ``Snapshot.output`` has it, from the last layer's output."""
        found = cls.raw_output(network, out, visible)
        return None if found is None else found[0](found[1])

    @classmethod
    def raw_output(cls, network: Network, out: Tensor, visible: VisibleGraph) -> tuple[TargetHead, Tensor] | None:
        """The target's head and what it reads, where the task learns a target."""
        return None

    @classmethod
    def read_out_steps(cls, network: Network, visible: VisibleGraph, node: int, state: Tensor) -> Steps:
        """Each step from a node's last state to the prediction. There are none where the task makes no prediction."""
        return []

    @classmethod
    def predict(cls, trained: Iterable[tuple[Network, VisibleGraph]]) -> Arrays:
        """What the networks make of a graph, which each sees in its own scaling: an ``output``, or an ``embedding``."""
        outputs = []
        for network, visible in trained:
            last = visible.outputs(network)
            if (found := cls.raw_output(network, last, visible)) is None:
                return {"embedding": to_numpy(last)}
            head, raw = found
            outputs.append({"output": to_numpy(head(raw))} | head.members(raw))
        return {name: np.mean([each[name] for each in outputs], axis=0) for name in outputs[0]}

    def shown_to(self, fold: int) -> VisibleGraph:
        """The graph of the snapshots, as that fold's network sees it."""
        return self.shown

    def predicting_folds(self, node: int) -> list[int]:
        """The folds whose mean is the run's prediction at a node."""
        return [0]

    def held_out(self, by_fold: np.ndarray) -> np.ndarray:
        """The run's predictions, from those of each fold's network."""
        return by_fold[0]

    @property
    def fixed_shapes(self) -> bool:
        """Whether every epoch is the same operations on tensors of the same shapes."""
        return not (self.recipe.model.batch_size or self.shown.samples)

    def losses(self, fold: int) -> Iterator[Tensor]:
        """One epoch: the loss of each step."""
        raise NotImplementedError

    def evaluate(self, fold: int) -> dict[str, Tensor]:
        """``train_score``, ``validation_loss`` and ``validation_score``, where they exist, still on the device."""
        raise NotImplementedError

    def test(self) -> Outcome:
        """Score the networks on the test set."""
        raise NotImplementedError

    def script_groups(self) -> ScriptGroups:
        """What an exported script trains and tests on. A phase with nothing to score is left out."""
        raise NotImplementedError

    def script_extras(self) -> Arrays:
        """What an exported script needs besides, such as the weights of the classes."""
        return {}

    def snapshot(self, epoch: int, rows: np.ndarray | None = None) -> Snapshot:
        """The layers and predictions as they are now, for all nodes or for these ``rows``.

        On the CPU its parameters share the network's memory, so it must be written before the next step.
        """
        network = self.networks[0]
        last, layers = self.shown.readings(network, rows)
        output = self.read_out(network, last, self.shown)
        parameters = {name: to_numpy(values) for name, values in network.state_dict().items()}
        found = Snapshot(epoch, layers, None if output is None else to_numpy(output), parameters=parameters)
        return found if rows is None else replace(found, rows=rows, sampled_from=len(last))

    def start(self, training: VisibleGraph) -> None:
        """Make the one network, for the features of this training graph."""
        self.scalers = [training.scaler]
        self.networks = [self.new_network(training)]

    def new_network(self, training: VisibleGraph) -> Network:
        """An untrained network on the device, for the features of this training graph."""
        network = self.network(self.dataset, self.recipe, training.features.shape[1])
        to_device(network, self.device)
        return network

    def objective_for(self, head: TargetHead, parts: np.ndarray) -> Objective:
        """What a network with this head is trained for, on this split."""
        assert self.dataset.target is not None
        balanced = self.recipe.task.weighs_classes
        return Objective(head, self.dataset.target, parts == Part.TRAIN, self.metric, balanced, self.device)

    def visible_graph(self, graph: Graph, scaler: Scaler | None = None) -> VisibleGraph:
        return VisibleGraph(graph, self.recipe, self.device, scaler)

    def seeing(self, graph: Graph, scaler: Scaler) -> VisibleGraph:
        """Another graph on the same nodes, with all of its edges and labels."""
        return VisibleGraph(graph, self.recipe, self.device, scaler, self.dataset.membership)

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32 if values.dtype.kind == "f" else None, device=self.device)

    def batches(self, count: int, most: int = 0) -> Iterator[Tensor | slice]:
        """Shuffled mini-batches of ``count`` examples. Without a batch size, all at once, or the ``most`` that fit a step."""
        size = self.recipe.model.batch_size or most
        batches = torch.randperm(count, device=self.device).split(size) if 0 < size < count else (slice(None),)
        for index, batch in enumerate(batches):
            heartbeat(index / len(batches) if len(batches) > 1 else None, "Training")
            yield batch

    def phase_graphs(self, parts: np.ndarray) -> dict[Part, tuple[VisibleGraph, np.ndarray]]:
        """For each phase, its graph and the rows of the whole graph in it. An inductive phase lacks later ones' nodes."""
        graph, phases = self.dataset.graph, (Part.TRAIN, Part.VALIDATION, Part.TEST)
        if self.recipe.split.split != "inductive":
            whole = VisibleGraph(graph, self.recipe, self.device, open_rows=np.flatnonzero(parts <= Part.TRAIN))
            return dict.fromkeys(phases, (whole, np.arange(graph.num_nodes)))
        by_phase: dict[Part, tuple[VisibleGraph, np.ndarray]] = {}
        for phase in phases:
            rows = np.flatnonzero(parts <= phase)
            by_phase[phase] = (
                self.visible_graph(graph.subgraph(rows), by_phase[Part.TRAIN][0].scaler if by_phase else None),
                rows,
            )
        return by_phase


def make_network(dataset: Dataset, recipe: Recipe, in_width: int, out_width: int | None) -> Network:
    """The recipe's network, with no head."""
    network = Network(recipe.model, in_width, out_width, learned_ids=recipe.inputs.features == "learned")
    for layer in network.layers if (names := recipe.edge_inputs(dataset.graph)) else ():
        layer.take_edge_features(names)
    for layer in network.layers if recipe.model.reads_relations else ():
        layer.take_relations(recipe.relations(dataset.graph))
    return network


def make_head(dataset: Dataset, recipe: Recipe) -> TargetHead:
    assert dataset.target is not None
    return Several(dataset.target) if recipe.task.learns_group(dataset) else head_for(dataset.target)
