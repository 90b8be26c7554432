"""Time an epoch beside the same architecture in PyG: ``python -m benchmarks.speed [--device cuda] [CASE ...]``.

Our epoch is the mean over a whole default run in the real loop, with its history and snapshots. Each measurement has a
process of its own, so that its peak memory is its own. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import multiprocessing
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

import psutil
import torch
import torch._dynamo  # every optimiser imports this, which must not count as anyone's memory

from benchmarks import pyg_baselines
from gnnviz.graphs import Dataset, catalogue
from gnnviz.recipes import Recipe, make_recipe
from gnnviz.runs import Store
from gnnviz.training import loop
from gnnviz.training.device import choose_device, describe

# Dataset, model, settings, and the speed-up wanted on a CPU over PyG as its examples write it.
CASES: dict[str, tuple[str, str, dict[str, Any], float]] = {
    "gcn": ("cora", "gcn", {}, 12),
    "sage": ("cora", "sage", {"samples": 0, "batch_size": 0}, 20),
    "cheb": ("cora", "cheb", {}, 30),
    "gat": ("cora", "gat", {}, 5),
    "monet": ("cora", "monet", {"kernel_scaling": "degree"}, 5),
    "gcn-tolokers": ("tolokers", "gcn", {"width": 64}, 25),
    "gatv2": ("cora", "gat", {"scoring": "gatv2"}, 1),
    "gin": ("cora", "gin", {}, 1),
    "mlp": ("cora", "mlp", {}, 1),
}
_WARM_EPOCHS = 3
_PYG_SECONDS = 3.0


def _epochs(dataset: Dataset, recipe: Recipe, variant: str, device: torch.device, seconds: float) -> list[float]:
    """When each epoch ended. PyG, whose epochs are all alike, is run only for some ``seconds``."""
    ends: list[float] = []
    if variant == "ours":
        with tempfile.TemporaryDirectory() as folder:
            run = Store(Path(folder)).create(dataset, recipe)
            loop.train(run, device.type, on_epoch=lambda *_: ends.append(time.perf_counter()))
    else:
        epoch = pyg_baselines.make_epoch(dataset, recipe, device, tuned=variant == "tuned")
        while len(ends) < 2 * _WARM_EPOCHS or ends[-1] - ends[_WARM_EPOCHS - 1] < seconds:
            epoch()
            ends.append(time.perf_counter())
    return ends


def measure(case: str, variant: str, device_name: str) -> tuple[float, float]:
    """Milliseconds for an epoch, and the megabytes by which memory rose at its peak."""
    name, model, settings, _ = CASES[case]
    dataset, device, process = catalogue.load(name), choose_device(device_name), psutil.Process()
    recipe = make_recipe(dataset, model, patience=0, **settings)
    # A first, tiny run pages in the libraries' code, which would otherwise count as memory in use.
    tiny = catalogue.load("texas")
    _epochs(tiny, make_recipe(tiny, model, None, epochs=10, **settings | {"width": 2}), variant, device, 0)
    before = peak = process.memory_info().rss
    finished = threading.Event()

    def watch_memory() -> None:
        nonlocal peak
        while not finished.wait(0.005):
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch_memory, daemon=True).start()
    ends = _epochs(dataset, recipe, variant, device, _PYG_SECONDS)
    finished.set()
    used = torch.cuda.max_memory_allocated() if device.type == "cuda" else peak - before
    return 1000 * (ends[-1] - ends[_WARM_EPOCHS - 1]) / (len(ends) - _WARM_EPOCHS), used / 2**20


def _apart(case: str, variant: str, device: str) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, case, variant, device).result()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--device", default="auto")
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many")
    options = parser.parse_args()
    device = choose_device(options.device)
    print(f"{describe(device)}, {torch.get_num_threads()} threads, torch {torch.__version__}\n")
    print(
        "| Case | gnnviz, ms | PyG, ms | Tuned PyG, ms | Against PyG | Target | Against tuned | MB: gnnviz, PyG, tuned | |"
    )
    print("|---|---|---|---|---|---|---|---|---|")
    missed = False
    for case in options.cases:
        rounds = [[_apart(case, v, device.type) for v in ("ours", "plain", "tuned")] for _ in range(options.repeats)]
        (ours, plain, tuned), memory = ([median(one[v][what] for one in rounds) for v in range(3)] for what in (0, 1))
        # A GPU spends a small graph's epoch on launching kernels, so less is to be won there.
        target = CASES[case][3] if device.type == "cpu" else min(CASES[case][3], 3 if CASES[case][0] == "cora" else 1)
        met = plain / ours >= target and ours <= tuned and memory[0] <= min(memory[1:])
        missed |= not met
        print(
            f"| {case} | {ours:.1f} | {plain:.1f} | {tuned:.1f} | {plain / ours:.1f}x | {target}x | {tuned / ours:.1f}x "
            f"| {', '.join(f'{mb:.0f}' for mb in memory)} | {'met' if met else 'MISSED'} |",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
