"""Train on a million edges and on ten million: ``python -m benchmarks.scale [--sizes large huge] [CASE ...]``.

A case is ``MODEL:TASK``, perhaps with ``:SETTING=VALUE`` after it, and ``all`` is every model on every task. Each trains
for one epoch with default settings, in a process of its own that reads the graph from the store, as a worker does. An
epoch that outlasts ``--seconds`` is stopped from outside; its time, marked ~, is then scaled up from the share done.
Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import gnnviz
from gnnviz import files
from gnnviz.graphs import Dataset, Graph, Target
from gnnviz.memory import GB
from gnnviz.recipes import MODELS, incompatibility, make_recipe
from gnnviz.recipes.footprint import peak_bytes
from gnnviz.runs import Activity, Run, Store

TASKS: dict[str, dict[str, Any]] = {
    "node": {"task": "node"},
    "regression": {"task": "regression"},
    "link": {"task": "link"},
    "infomax": {"task": "embed", "objective": "infomax"},
    "walk": {"task": "embed", "objective": "walk"},
    "graph": {"task": "graph"},
}
CASES = ["gcn:node", "sage:node", "gat:node", "cheb:node"]
MOST_BYTES, MOST_GROWTH = 8 * GB, 12
_MEMBER_NODES = 100


@dataclass(frozen=True)
class Measured:
    prepare: float  # seconds
    epoch: float
    processor: float  # the epoch in processor seconds, which a busy machine disturbs less
    whole: bool  # whether the epoch was run to its end
    silence: float  # the longest wait for a sign of progress, which is also the longest wait for a stop
    peak: int  # bytes
    folder: int
    validation: float | None


def dataset_for(size: str, task: str) -> Dataset:
    """The built-in graph; for regression with a numeric target, and for classifying graphs folded into small ones."""
    dataset = gnnviz.load(size)
    graph, rng = dataset.graph, np.random.default_rng(0)
    assert graph.target is not None and graph.features is not None
    if task == "regression":
        target = Target("level", graph.target.values + 0.3 * rng.normal(size=graph.num_nodes))
        return replace(dataset, graph=replace(graph, target=target), origin="")
    if task != "graph":
        return dataset
    # Each node is joined to ten others of its own graph, at distances that are drawn for each graph.
    member, place = np.divmod(np.arange(graph.num_nodes), _MEMBER_NODES)
    distances = rng.permuted(np.tile(np.arange(1, _MEMBER_NODES // 2), (member[-1] + 1, 1)), axis=1)[member, :10]
    others = (member * _MEMBER_NODES)[:, None] + (place[:, None] + distances) % _MEMBER_NODES
    edges = np.stack([np.repeat(np.arange(graph.num_nodes), 10), others.ravel()])
    union = Graph(graph.ids, edges, features=graph.features[np.argsort(graph.target.values, kind="stable")])
    target = replace(graph.target, values=np.sort(graph.target.values)[::_MEMBER_NODES])
    return Dataset(f"{size} set", union, membership=member, graph_target=target)


def _peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure_loading(size: str, store: Store) -> str:
    started = time.perf_counter()
    store.keep(gnnviz.load(size))
    return f"{size}: made and stored in {time.perf_counter() - started:.1f} s, within {_peak() / GB:.2f} GB"


def measure(folder: Path, seconds: float) -> Measured:
    from gnnviz.training import loop

    run = Run(folder)
    signs = [time.perf_counter()]
    start, end, done = np.zeros(2), np.zeros(2), 0.0

    def clocks() -> np.ndarray:
        return np.array([time.perf_counter(), time.process_time()])

    def on_activity(activity: Activity) -> None:
        nonlocal end, done
        signs.append(time.perf_counter())
        if start.any() and not done and activity.share and signs[-1] - start[0] > seconds:
            end, done = clocks(), activity.share
            run.steer(stop=True)

    class Timed(loop.Learner):
        def epoch(self, epoch: int) -> None:
            nonlocal start, end, done
            start = start if start.any() else clocks()
            signs.append(time.perf_counter())
            super().epoch(epoch)
            if self.fold == len(self.task.networks) - 1 and not done:
                end, done = clocks(), 1.0

    loop.Learner = Timed  # type: ignore[misc]
    loop.train(run, "cpu", on_activity=on_activity)
    peak = _peak()
    epoch, processor = ((end - start) / done).tolist()
    silence = np.diff([*signs, time.perf_counter()]).max()
    return Measured(
        start[0] - signs[0], epoch, processor, done == 1, silence, peak, files.size(folder), run.status.validation
    )


def _report(store: Store, case: str, size: str, seconds: float, workers: ProcessPoolExecutor) -> Measured | None:
    model, task, *pairs = case.split(":")
    dataset = dataset_for(size, task)
    recipe = make_recipe(dataset, model, **{"epochs": 1, **TASKS[task], **dict(pair.split("=") for pair in pairs)})
    if reason := incompatibility(dataset, recipe):
        print(f"| {case} | {size} | refused: {reason} |", flush=True)
        return None
    found = workers.submit(measure, store.create(dataset, recipe).folder, seconds).result()
    cells = [
        f"{found.prepare:.1f} s",
        f"{'' if found.whole else '~'}{found.epoch:.2f} s",
        f"{found.processor:.2f} s",
        f"{found.silence:.1f} s",
        f"{found.peak / GB:.2f} GB",
        f"{peak_bytes(dataset, recipe) / GB:.2f} GB",
        f"{found.folder / 2**20:.0f} MB",
        f"{found.validation:.3f}" if found.whole and found.validation is not None else "",
    ]
    print(f"| {case} | {size} | {' | '.join(cells)} |", flush=True)
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--sizes", nargs="+", default=["large", "huge"], help="any built-in graphs with classes")
    parser.add_argument("--seconds", type=float, default=120)
    options = parser.parse_args()
    cases = [f"{model}:{task}" for task in TASKS for model in MODELS] if options.cases == ["all"] else options.cases
    print(
        "| Case | Graph | Prepare | Epoch | On the processor | Longest silence | Peak | Estimate | Folder | Validation |"
    )
    print("|---" * 10 + "|")
    missed = []
    # A process that is started from this one would inherit its peak memory; one from a fork server doesn't.
    workers = ProcessPoolExecutor(1, multiprocessing.get_context("forkserver"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, workers:
        lines = [workers.submit(measure_loading, size, Store(Path(folder))).result() for size in options.sizes]
        for case in cases:
            found = [_report(Store(Path(folder)), case, size, options.seconds, workers) for size in options.sizes]
            missed += [f"{case} takes over 8 GB" for one in found if one and one.peak > MOST_BYTES]
            if options.sizes == ["large", "huge"] and found[0] and found[1]:
                slower, larger = found[1].epoch / found[0].epoch, found[1].peak / found[0].peak
                busier = found[1].processor / found[0].processor
                lines.append(
                    f"{case}: an epoch grows {slower:.1f}x ({busier:.1f}x on the processor), memory {larger:.1f}x"
                )
                missed += [f"{case} grows over {MOST_GROWTH}x"] * (max(slower, larger) > MOST_GROWTH)
    print("", *lines, *(f"Missed: {target}" for target in missed), sep="\n")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
