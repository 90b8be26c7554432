"""Time an epoch beside the same architecture in PyG: ``python -m benchmarks.speed [--device cuda] [CASE ...]``.

Our epoch is the mean over a whole default run in the real loop, with its history and snapshots. On a CPU each
measurement has a process of its own, so that its peak memory is its own. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import gc
import multiprocessing
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import torch
import torch._dynamo  # PyG's optimiser imports this, which must not count as its memory

import gnnviz
from benchmarks import pyg_baselines
from gnnviz.graphs import Dataset, catalogue
from gnnviz.recipes import Recipe, make_recipe
from gnnviz.runs import Store
from gnnviz.training import loop
from gnnviz.training.device import choose_device, describe


@dataclass(frozen=True)
class Case:
    """The targets are speed-ups over PyG as its examples write it. A case without one for a device isn't run there."""

    graph: str
    model: str
    settings: dict[str, Any] = field(default_factory=dict)
    cpu: float | None = None
    cuda: float | None = 5
    over_best: float = 1  # the speed-up wanted over the fastest PyG


_WHOLE = {"samples": 0, "batch_size": 0}
_TEXTBOOK: dict[str, Any] = {"network": "textbook"}
CASES = {
    "gcn": Case("cora", "gcn", cpu=25),
    "sage": Case("cora", "sage", _WHOLE, cpu=20),
    "cheb": Case("cora", "cheb", cpu=60),
    "gat": Case("cora", "gat", cpu=10),
    "monet": Case("cora", "monet", {"kernel_scaling": "degree"}, cpu=10),
    "gatv2": Case("cora", "gat", {"scoring": "gatv2"}, cpu=1),
    "gin": Case("cora", "gin", cpu=1),
    "mlp": Case("cora", "mlp", cpu=1, cuda=1),
    "gcn-tolokers": Case("tolokers", "gcn", _TEXTBOOK | {"width": 64}, cpu=25, cuda=1),
    "gat-tolokers": Case("tolokers", "gat", _TEXTBOOK, cpu=6, cuda=1),
    "residual-minesweeper": Case("hard/minesweeper.npz", "gcn", cpu=1, cuda=1, over_best=2),
    "residual-tolokers": Case("tolokers", "gcn", cpu=1, cuda=1, over_best=2),
    **{
        f"{model}-{graph}": Case(graph, model, cuda=3, over_best=1.5)
        for graph in ("large", "huge")
        for model in ("gcn", "sage", "gat")
    },
}
VARIANTS = {"cpu": ("ours", "plain", "tuned"), "cuda": ("ours", "plain", "tuned", "compiled")}
_WARM_EPOCHS = 3
_PYG_SECONDS = {"cpu": 3.0, "cuda": 0.7}
_load = lru_cache(2)(gnnviz.load)


def _epochs(dataset: Dataset, recipe: Recipe, variant: str, device: torch.device, seconds: float) -> list[float]:
    """When each epoch ended. PyG, whose epochs are all alike, is run only for some ``seconds``."""
    ends: list[float] = []
    if variant == "ours":
        with tempfile.TemporaryDirectory() as folder:
            run = Store(Path(folder)).create(dataset, recipe)
            loop.train(run, device.type, on_epoch=lambda *_: ends.append(time.perf_counter()))
            if run.status.device_note:
                print(run.status.device_note, file=sys.stderr)
    else:
        epoch = pyg_baselines.make_epoch(dataset, recipe, device, variant)
        while len(ends) < 2 * _WARM_EPOCHS or ends[-1] - ends[_WARM_EPOCHS - 1] < seconds:
            epoch()
            ends.append(time.perf_counter())
    return ends


def measure(name: str, variant: str, device_name: str) -> tuple[float, float]:
    """Milliseconds for an epoch, and the megabytes by which the device's memory rose at its peak."""
    case, device = CASES[name], choose_device(device_name)
    dataset = _load(catalogue.data_folder().parent / case.graph if "/" in case.graph else case.graph)
    recipe = make_recipe(dataset, case.model, device=device.type, patience=0, **case.settings)
    if device.type == "cpu":
        # A first, tiny run pages in the libraries' code, which would otherwise count as memory in use.
        tiny = _load("texas")
        narrow: dict[str, Any] = case.settings | {"width": 2, "epochs": 10, "network": recipe.model.network}
        _epochs(tiny, make_recipe(tiny, case.model, **narrow), variant, device, 0)
    with (_rise_on_gpu if device.type == "cuda" else _rise_on_host)() as rise:
        ends = _epochs(dataset, recipe, variant, device, _PYG_SECONDS[device.type])
        return 1000 * (ends[-1] - ends[_WARM_EPOCHS - 1]) / (len(ends) - _WARM_EPOCHS), rise() / 2**20


@contextmanager
def _rise_on_host() -> Iterator[Callable[[], int]]:
    process, finished = psutil.Process(), threading.Event()
    before = peak = process.memory_info().rss

    def watch() -> None:
        nonlocal peak
        while not finished.wait(0.005):
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    yield lambda: peak - before
    finished.set()


@contextmanager
def _rise_on_gpu() -> Iterator[Callable[[], int]]:
    torch.compiler.reset()
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    yield lambda: torch.cuda.max_memory_allocated() - before


def _apart(name: str, variant: str, device: str) -> tuple[float, float]:
    if device == "cuda":
        return measure(name, variant, device)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, name, variant, device).result()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--device", default="auto", choices=["auto", *VARIANTS])
    parser.add_argument("--repeats", type=int, default=3, help="report the median of this many")
    options = parser.parse_args()
    device = choose_device(options.device)
    variants, missed = VARIANTS[device.type], False
    print(f"{describe(device)}, {torch.get_num_threads()} threads, torch {torch.__version__}\n")
    print(
        f"| Case | Milliseconds: {' | '.join(variants)} | Against plain (target) | Against the best (target) | MB | |"
    )
    print("|---" * (len(variants) + 5) + "|")
    for name in options.cases or [name for name, case in CASES.items() if getattr(case, device.type)]:
        rounds = [[_apart(name, variant, device.type) for variant in variants] for _ in range(options.repeats)]
        times, memory = np.median(rounds, axis=0).T
        target, over_best = getattr(CASES[name], device.type) or 1, CASES[name].over_best
        plain, best = times[1] / times[0], min(times[1:]) / times[0]
        # On a GPU, a small graph's memory is mostly the libraries' workspaces, which whoever comes first pays for.
        met = plain >= target and best >= over_best and (device.type == "cuda" or memory[0] <= min(memory[1:]))
        missed |= not met
        print(
            f"| {name} | {' | '.join(f'{ms:.2f}' for ms in times)} | {plain:.1f}x ({target}x) | {best:.1f}x ({over_best}x) "
            f"| {', '.join(f'{mb:.0f}' for mb in memory)} | {'met' if met else 'MISSED'} |",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
