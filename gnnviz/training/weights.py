"""Saves and loads a run's best weights, with the scaling of its input."""

from __future__ import annotations

import safetensors.numpy
import torch

from gnnviz import files
from gnnviz.exceptions import StoreError
from gnnviz.models.network import Network, to_numpy
from gnnviz.runs import Run
from gnnviz.tasks import Task, task_class
from gnnviz.tasks.scaling import Scaler


def save_weights(run: Run, task: Task) -> None:
    """Each fold's network under ``<fold>.network.``, and the scaling of its input under ``<fold>.scaler.``."""
    arrays: files.Arrays = {}
    for fold, (network, scaler) in enumerate(zip(task.networks, task.scalers, strict=True)):
        arrays |= {
            f"{fold}.network.{name}": to_numpy(values.contiguous()) for name, values in network.state_dict().items()
        }
        arrays |= {f"{fold}.scaler.{name}": values for name, values in vars(scaler).items() if values is not None}
    with files.replacing(run.weights_path) as file:
        file.write(safetensors.numpy.save(arrays))


def load_parameters(network: Network, stored: files.Arrays) -> None:
    try:
        network.load_state_dict({name: torch.tensor(values) for name, values in stored.items()})
    except RuntimeError as error:
        raise StoreError(
            f"The run's weights don't fit {network.settings.label}, whose code may have changed since. Train it again."
        ) from error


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
            network = task_class(run.recipe.task).network(run.dataset, run.recipe, len(stored["fill"]))
        load_parameters(network, under(f"{len(loaded)}.network."))
        loaded.append((network.eval(), Scaler(**stored)))
    return loaded
