"""What the training loop needs of a task."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor

from gnnviz.files import Arrays
from gnnviz.graphs import Dataset, Graph, Part
from gnnviz.heartbeat import heartbeat
from gnnviz.models.network import Network, to_numpy
from gnnviz.recipes import Recipe, sizes
from gnnviz.runs import Snapshot
from gnnviz.tasks.features import Scaler
from gnnviz.tasks.visible_graph import VisibleGraph


@dataclass(frozen=True)
class Outcome:
    scores: dict[str, float | None]  # on the test set; the task's metric is among them
    arrays: Arrays = field(default_factory=dict)
    validation: float | None = None  # where the task has no validation score during training


class Task:
    """A task trains one network, or one for each fold. Until it ends, it is never asked about the test set."""

    metric: str
    networks: list[Network]
    scalers: list[Scaler]
    parts: np.ndarray  # of each node, or of each graph of a set
    shown: VisibleGraph  # the graph on which snapshots are taken

    def __init__(self, dataset: Dataset, recipe: Recipe, device: torch.device) -> None:
        self.dataset, self.recipe, self.device = dataset, recipe, device
        self.large = sizes.is_large(dataset.graph)

    @classmethod
    def network(cls, dataset: Dataset, recipe: Recipe, in_width: int) -> Network:
        """An untrained network for this task, on the CPU, so that a seed starts it alike on every device."""
        raise NotImplementedError

    @classmethod
    def read_out(cls, network: Network, out: Tensor, visible: VisibleGraph) -> Tensor | None:
        """The prediction, as ``Snapshot.output`` has it, from the last layer's output."""
        return None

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
        raise NotImplementedError

    def snapshot(self, epoch: int, rows: np.ndarray | None = None) -> Snapshot:
        """On the CPU its parameters share the network's memory, so it must be written before the next step."""
        network = self.networks[0]
        last, layers = self.shown.readings(network, rows)
        output = self.read_out(network, last, self.shown)
        parameters = {name: to_numpy(values) for name, values in network.state_dict().items()}
        found = Snapshot(epoch, layers, None if output is None else to_numpy(output), parameters=parameters)
        return found if rows is None else replace(found, rows=rows, sampled_from=len(last))

    def start(self, training: VisibleGraph) -> None:
        """Make the one network, for the features of this training graph."""
        self.scalers = [training.scaler]
        self.networks = [self.on_device(self.network(self.dataset, self.recipe, training.features.shape[1]))]

    def on_device(self, network: Network) -> Network:
        return network.to(self.device)

    def visible_graph(self, graph: Graph, scaler: Scaler | None = None) -> VisibleGraph:
        return VisibleGraph(graph, self.recipe, self.device, scaler)

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32 if values.dtype.kind == "f" else None, device=self.device)

    def batches(self, count: int) -> Iterator[Tensor | slice]:
        """Shuffled mini-batches of ``count`` examples, or all of them at once."""
        size = self.recipe.model.batch_size
        batches = torch.randperm(count, device=self.device).split(size) if 0 < size < count else (slice(None),)
        for index, batch in enumerate(batches):
            heartbeat(index / len(batches) if len(batches) > 1 else None, "Training")
            yield batch

    def phase_graphs(self, parts: np.ndarray) -> dict[Part, tuple[VisibleGraph, np.ndarray]]:
        """For each phase, its graph and the rows of the whole graph in it. An inductive phase lacks later ones' nodes."""
        graph, phases = self.dataset.graph, (Part.TRAIN, Part.VALIDATION, Part.TEST)
        if self.recipe.split.split != "inductive":
            return dict.fromkeys(phases, (self.visible_graph(graph), np.arange(graph.num_nodes)))
        by_phase: dict[Part, tuple[VisibleGraph, np.ndarray]] = {}
        for phase in phases:
            rows = np.flatnonzero(parts <= phase)
            by_phase[phase] = (
                self.visible_graph(graph.subgraph(rows), by_phase[Part.TRAIN][0].scaler if by_phase else None),
                rows,
            )
        return by_phase


def plain_network(recipe: Recipe, in_width: int, out_width: int | None) -> Network:
    return Network(recipe.model, in_width, out_width, learned_ids=recipe.inputs.features == "learned")


def cross_entropy(scores: Tensor, classes: Tensor) -> Tensor:
    """torch's own takes the mean on a single one of a GPU's processors."""
    return -scores.log_softmax(1).gather(1, classes[:, None]).mean()


def accuracy(scores: Tensor, classes: Tensor) -> Tensor:
    return (scores.argmax(1) == classes).float().mean()
