"""A run's best weights on disk, and its networks put back to work on the same graph or another."""

from __future__ import annotations

from dataclasses import asdict, replace

import numpy as np
import safetensors.numpy
import scipy.sparse as sp
import torch

from gnnviz import files
from gnnviz.errors import GraphError, StoreError
from gnnviz.graphs import Dataset, Graph
from gnnviz.models.network import Network, to_numpy
from gnnviz.recipes.fit import transfer_misfit
from gnnviz.runs import Run
from gnnviz.tasks import TASKS, Task
from gnnviz.tasks.features import Scaler
from gnnviz.tasks.link import likeliest_missing
from gnnviz.tasks.view import View
from gnnviz.training.device import computing

CPU = torch.device("cpu")


def save_weights(run: Run, task: Task) -> None:
    """Each fold's network under ``<fold>.network.``, and the scaling of its input under ``<fold>.scaler.``."""
    arrays: files.Arrays = {}
    for fold, (network, scaler) in enumerate(zip(task.networks, task.scalers, strict=True)):
        arrays |= {
            f"{fold}.network.{name}": to_numpy(values.contiguous()) for name, values in network.state_dict().items()
        }
        arrays |= {f"{fold}.scaler.{name}": values for name, values in asdict(scaler).items()}
    with files.replacing(run.weights_path) as file:
        file.write(safetensors.numpy.save(arrays))


def load_networks(run: Run) -> list[tuple[Network, Scaler]]:
    """The best network of each fold, on the CPU and ready to evaluate, with the scaling of its input."""
    if run.status.best_epoch is None:
        raise StoreError(f"The run {run.id} has no trained weights, because it has not finished. Train it again.")
    try:
        with files.reading(run.weights_path):
            arrays = safetensors.numpy.load(run.weights_path.read_bytes())
    except safetensors.SafetensorError as error:
        raise StoreError(f"{run.weights_path} is damaged and can't be read. Train the run again.") from error

    def under(prefix: str) -> files.Arrays:
        return {name.removeprefix(prefix): values.copy() for name, values in arrays.items() if name.startswith(prefix)}

    loaded: list[tuple[Network, Scaler]] = []
    while stored := under(f"{len(loaded)}.scaler."):
        with torch.random.fork_rng(devices=[]):
            network = TASKS[run.recipe.task.name].network(run.dataset, run.recipe, len(stored["fill"]))
        network.load_state_dict({name: torch.from_numpy(v) for name, v in under(f"{len(loaded)}.network.").items()})
        loaded.append((network.eval(), Scaler(**stored)))
    return loaded


@torch.no_grad()
def predict(run: Run, dataset: Dataset) -> files.Arrays:
    """What the run makes of a dataset: ``output`` as in a snapshot, the likeliest missing links, or an ``embedding``."""
    if reason := transfer_misfit(run.dataset, run.recipe, dataset):
        raise GraphError(reason)
    recipe, graph = run.recipe, dataset.graph
    if recipe.inputs.features == "given":
        graph = _with_features_of(run.dataset.graph, graph)
    membership = dataset.membership if dataset.many or not run.dataset.many else np.zeros(graph.num_nodes, dtype=int)
    outputs = []
    with computing(CPU, graph, recipe.training.seed):
        for network, scaler in load_networks(run):
            view = View(graph, recipe, CPU, scaler, membership)
            if recipe.task.name == "link":
                return likeliest_missing(network, view)
            last = view.outputs(network)
            output = TASKS[recipe.task.name].read_out(network, last, view)
            if output is None:
                return {"embedding": to_numpy(last)}
            outputs.append(to_numpy(output))
    return {"output": np.mean(outputs, axis=0)}


def _with_features_of(trained: Graph, graph: Graph) -> Graph:
    """Put the features in the trained order. A category that this graph lacks is a column of zeros."""
    place = {name: column for column, name in enumerate(graph.feature_names)}
    pairs = np.array([(place[name], column) for column, name in enumerate(trained.feature_names) if name in place])
    choose = sp.csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(graph.num_features, trained.num_features))
    return replace(graph, features=graph.features @ choose, feature_names=trained.feature_names)
