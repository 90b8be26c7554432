"""A run's network as it was at a kept epoch, on the CPU, with the graph that its snapshots were taken on."""

from __future__ import annotations

import copy
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from gnnviz import memory
from gnnviz.caching import cached
from gnnviz.exceptions import GnnvizError, StoreError
from gnnviz.files import Arrays
from gnnviz.graphs import Graph
from gnnviz.models.network import Network, to_numpy
from gnnviz.recipes.footprint import peak_bytes
from gnnviz.runs import Run, Snapshot
from gnnviz.tasks import Task, make_task
from gnnviz.tasks.visible_graph import VisibleGraph
from gnnviz.training.device import computing
from gnnviz.training.weights import load_networks, load_parameters

CPU = torch.device("cpu")
# On a graph of more nodes, a question about one of them is answered from the part that reaches it.
WHOLE_UP_TO = 5000


@cached(2)
def task_of(run: Run) -> Task:
    """The run's task, made again on the CPU, with untrained networks.

    The seed fixes the split and the scaling, so they come out as they did in training, which may still be going on.
    """
    if (needed := peak_bytes(run.dataset, run.recipe)) > (room := memory.available()):
        raise GnnvizError(
            f"This needs the run's network, which takes up to {memory.in_words(needed)} of memory, and there is only "
            f"{memory.in_words(room)}. Open the run on a larger machine."
        )
    with computing(CPU, run.dataset.graph, run.recipe):
        return make_task(run.dataset, run.recipe, CPU)


def _parameters(run: Run, snapshot: Snapshot, fold: int) -> Arrays:
    """A fold's parameters. Where a snapshot holds the first fold's alone, the others' are known only at their best."""
    if fold == 0:
        return snapshot.parameters
    if snapshot.other_folds:
        prefix = f"{fold}."
        return {name.removeprefix(prefix): v for name, v in snapshot.other_folds.items() if name.startswith(prefix)}
    if snapshot.epoch != run.status.best_epoch:
        raise StoreError(f"The run {run.id} did not keep fold {fold + 1} at epoch {snapshot.epoch}. Train it again.")
    return {name: to_numpy(values) for name, values in load_networks(run)[fold][0].state_dict().items()}


class Checkpoint:
    """One network of a run: its only one, or that of a fold."""

    def __init__(self, run: Run, epoch: int | None = None, fold: int = 0) -> None:
        if (snapshot := run.snapshot(epoch)) is None:
            raise StoreError(f"The run {run.id} has no snapshots, because it never began. Train it again.")
        self.run, self.task, self.fold = run, task_of(run), fold
        self._kept = snapshot
        self.visible = self.task.shown_to(fold)
        self.network: Network = copy.deepcopy(self.task.networks[0]).eval().requires_grad_(False)
        load_parameters(self.network, _parameters(run, snapshot, fold))

    @torch.no_grad()
    def snapshot(self, rows: np.ndarray | None = None) -> Snapshot:
        """The kept snapshot with nothing trimmed, or else with the layers of any ``rows``, ascending."""
        kept = self._kept
        if kept.other_folds:
            task = copy.copy(self.task)
            task.networks = [model.network for model in every_fold(self.run, kept.epoch)]
            return task.snapshot(kept.epoch, rows)
        if rows is not None:
            layers = self.visible.local_readings(self.network, rows)
            return replace(kept, layers=layers, rows=rows, sampled_from=kept.num_nodes)
        last, layers = self.visible.readings(self.network)
        whole = replace(kept, layers=layers, rows=None, sampled_from=0)
        # A set's predictions come from every fold's network, and this snapshot has only the first.
        if kept.rounded and not self.run.dataset.many:
            return replace(whole, output=to_numpy(self.outcome(last)), rounded=False)
        return whole

    @property
    def local(self) -> bool:
        """Whether to work on a node's surroundings alone. That is exact where a layer reaches no further than one hop."""
        dataset, near = self.run.dataset, self.network.settings.reach != "graph"
        return near and not dataset.many and dataset.graph.num_nodes > WHOLE_UP_TO

    def visible_graph(self, graph: Graph) -> VisibleGraph:
        """Another graph on the same nodes, with its features scaled as in training."""
        return self.task.seeing(graph, self.visible.scaler)

    def outcome(self, last: Tensor, visible: VisibleGraph | None = None) -> Tensor:
        """The prediction that follows from the last layer's output, or that output itself if the task makes none."""
        output = self.task.read_out(self.network, last, visible or self.visible)
        return last if output is None else output


def every_fold(run: Run, epoch: int | None) -> list[Checkpoint]:
    """Each fold's network at a kept epoch, or at the best."""
    return [Checkpoint(run, epoch, fold) for fold in range(len(task_of(run).networks))]


def untrimmed(run: Run, snapshot: Snapshot) -> Snapshot:
    """One of the run's snapshots, with whatever was left out for its budget worked out again."""
    return snapshot if run.recipe.own or run.recipe.model.absence() else Checkpoint(run, snapshot.epoch).snapshot()
