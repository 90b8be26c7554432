"""Tries every model on every device: whether it computes what the CPU does, and how long an epoch takes."""

from __future__ import annotations

import time
from dataclasses import dataclass
from statistics import median

import torch
from torch import Tensor

from gnnviz.graphs import Dataset
from gnnviz.models.ops import fused
from gnnviz.recipes import make_recipe
from gnnviz.tasks import Task, make_task
from gnnviz.training.device import computing
from gnnviz.training.learner import Learner
from gnnviz.training.probe import probe

GRAPH = "communities:nodes=2000,degree=10"
_TOLERANCE = 1e-3
_WARM_EPOCHS, _TIMED_EPOCHS = 2, 9


@dataclass(frozen=True)
class DeviceCheck:
    milliseconds: float | None = None  # for an epoch
    fault: str = ""
    note: str = ""  # on what works, but more slowly than it might


def devices() -> list[torch.device]:
    found = {"cpu": True, "cuda": probe().memory > 0, "mps": torch.backends.mps.is_available()}
    return [torch.device(name) for name, present in found.items() if present]


def build() -> str:
    toolkit = f"ROCm {torch.version.hip}" if torch.version.hip else torch.version.cuda and f"CUDA {torch.version.cuda}"
    return f"{torch.__version__}, built {f'for {toolkit}' if toolkit else 'without CUDA'}"


def kernels() -> str:
    """Which ones a CUDA device uses."""
    loaded, reason = fused.load()
    return "Triton's" if loaded else f"torch's own, as Triton's can't run ({reason})"


def try_model(dataset: Dataset, model: str, device: torch.device) -> DeviceCheck:
    """Whatever goes wrong is the finding, so nothing is raised."""
    recipe = make_recipe(dataset, model)

    def made(on: torch.device) -> Task:
        torch.manual_seed(0)
        return make_task(dataset, recipe, on)

    try:
        with computing(device, dataset.graph, recipe):
            task = made(device)
            if device.type != "cpu":
                wanted = _outputs_and_gradients(made(torch.device("cpu")))
                if not (error := float((_outputs_and_gradients(task) - wanted).norm())) <= _TOLERANCE * wanted.norm():
                    return DeviceCheck(fault=f"it differs from the CPU by {error / float(wanted.norm()):.1e}")
            learner, seconds = Learner(task, 0), []
            for epoch in range(1, 1 + _WARM_EPOCHS + _TIMED_EPOCHS):
                started = time.perf_counter()
                learner.epoch(epoch)
                seconds.append(time.perf_counter() - started)
    except Exception as fault:
        return DeviceCheck(fault=f"{type(fault).__name__}: {fault}".splitlines()[0])
    return DeviceCheck(1000 * median(seconds[_WARM_EPOCHS:]), note=learner.note)


def _outputs_and_gradients(task: Task) -> Tensor:
    network = task.networks[0].eval()
    out = task.shown.outputs(network)
    gradients = torch.autograd.grad(out.square().sum() / out.detach().norm(), list(network.parameters()))
    return torch.cat([values.detach().flatten().cpu() for values in (out, *gradients)])
