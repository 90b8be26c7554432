"""Where training runs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import psutil
import torch

from gnnviz.errors import TrainingError
from gnnviz.graphs import Graph

DEVICES = ("auto", "cpu", "cuda")
# Below this many nodes plus edges, handing work to other threads takes longer than doing it.
_SMALL = 4000


def choose_device(wanted: str) -> torch.device:
    if wanted not in DEVICES:
        raise TrainingError(f"There is no device called '{wanted}'. Choose one of: {', '.join(DEVICES)}.")
    if wanted == "cuda" and not torch.cuda.is_available():
        raise TrainingError(
            "PyTorch finds no CUDA device here. Use the device 'cpu', or install a CUDA build of torch."
        )
    return torch.device("cuda" if wanted != "cpu" and torch.cuda.is_available() else "cpu")


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        card = torch.cuda.get_device_properties(device)
        return f"{card.name}, {card.total_memory / 2**30:.0f} GB"
    return f"CPU, {psutil.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB"


@contextmanager
def computing(device: torch.device, graph: Graph, seed: int) -> Iterator[None]:
    """Seed torch and choose its threads, leave both as they were afterwards, and put a lack of memory into words."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1 if graph.num_nodes + graph.num_edges < _SMALL else threads)
    # Weight decay drives unused weights down to denormal numbers, which many processors handle very slowly.
    torch.set_flush_denormal(True)
    try:
        with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
            torch.manual_seed(seed)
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
