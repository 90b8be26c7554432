"""Where training runs."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import psutil
import torch

from gnnviz import memory
from gnnviz.exceptions import TrainingError
from gnnviz.graphs import Dataset, Graph
from gnnviz.hardware import DEVICES
from gnnviz.recipes import Recipe, sizes
from gnnviz.recipes.footprint import gpu_bytes
from gnnviz.training.heap import keeping_freed_memory
from gnnviz.training.probe import probe

# Below this many nodes and edges times the model's width, waking another thread takes longer than the work it gets.
_WORTH_THREADS = 2_000_000


def choose_device(wanted: str) -> torch.device:
    """``auto`` is a CUDA device that has been seen to work, or else the CPU. Apple's ``mps`` has to be asked for."""
    if wanted not in DEVICES:
        raise TrainingError(f"There is no device called '{wanted}'. Choose one of: {', '.join(DEVICES)}.")
    if wanted == "mps" and not torch.backends.mps.is_available():
        raise TrainingError("PyTorch finds no Apple GPU here. Use the device 'cpu'.")
    if wanted in ("cpu", "mps"):
        return torch.device(wanted)
    if wanted == "cuda" and not probe().memory:
        absent = "PyTorch finds no CUDA device here. Use the device 'cpu', or install a CUDA build of torch."
        raise TrainingError(probe().problem or absent)
    return torch.device("cuda" if probe().memory else "cpu")


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return f"{probe().name}, {probe().memory / 2**30:.0f} GB"
    kind = "Apple GPU" if device.type == "mps" else f"CPU, {psutil.cpu_count()} cores"
    return f"{kind}, {psutil.virtual_memory().total / 2**30:.0f} GB"


def place(wanted: str, dataset: Dataset, recipe: Recipe) -> tuple[torch.device, str]:
    """Where to train this, and if ``auto`` passes over a GPU that is here, why."""
    device = choose_device(wanted)
    if wanted != "auto":
        return device, ""
    if device.type == "cuda" and (needed := gpu_bytes(dataset, recipe)) > probe().memory:
        reason = f"This takes about {memory.in_words(needed)} on a GPU, more than the {probe().name} has."
        return torch.device("cpu"), reason
    return device, probe().problem


@contextmanager
def computing(device: torch.device, graph: Graph, recipe: Recipe) -> Iterator[None]:
    """Seed torch and choose its threads, leave both as they were afterwards, and put a lack of memory into words."""
    threads = torch.get_num_threads()
    work = (graph.num_nodes + graph.num_edges) * recipe.model.width
    torch.set_num_threads(1 if work < _WORTH_THREADS else threads)
    # Weight decay drives unused weights down to denormal numbers, which many processors handle very slowly.
    torch.set_flush_denormal(True)
    # Keeping freed memory would raise a large graph's peak, as huge pages would a smaller one's.
    large = sizes.is_large(graph)
    for name, value in memory.huge_pages().items() if large else ():
        os.environ.setdefault(name, value)
    heap = keeping_freed_memory() if device.type == "cpu" and not large else nullcontext()
    try:
        with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []), heap:
            torch.manual_seed(recipe.training.seed)
            yield
    except torch.OutOfMemoryError as error:
        raise TrainingError(
            "The GPU ran out of memory. Train in mini-batches (a batch size, with neighbours sampled), make the "
            "model narrower, or use the device 'cpu'."
        ) from error
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and "allocate memory" not in str(error):
            raise
        raise TrainingError(
            "This machine ran out of memory. Train in mini-batches (a batch size, with neighbours sampled), or make the "
            "model narrower."
        ) from error
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)
        if device.type == "cuda":  # a worker lives on, and other programs need the card
            torch.cuda.empty_cache()
