"""Time the spectral solvers against their targets: ``python -m benchmarks.spectrum``. Exits with 1 if one is missed."""

from __future__ import annotations

import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import psutil

from gnnviz.graphs import Graph
from gnnviz.graphs.catalogue import load
from gnnviz.spectral import eigenpairs, laplacian, overview


def cora_against_dense() -> bool:
    adjacency = load("cora").graph.adjacency()
    dense, ours, theirs = laplacian(adjacency).toarray(), [], []
    for _ in range(3):
        start = time.perf_counter()
        values = eigenpairs(adjacency, lowest=128).eigenvalues
        middle = time.perf_counter()
        expected = np.linalg.eigh(dense).eigenvalues[:128]
        ours.append(middle - start)
        theirs.append(time.perf_counter() - middle)
    speedup, difference = min(theirs) / min(ours), abs(values - expected).max()
    return report(
        f"Cora, lowest 128: {min(ours):.2f} s against {min(theirs):.2f} s for dense eigh, {speedup:.1f}x (target 5x); "
        f"values differ by {difference:.0e} (target 1e-6)",
        speedup >= 5 and difference <= 1e-6,
    )


def pubmed_overview() -> bool:
    graph = load("pubmed").graph
    start = time.perf_counter()
    overview(graph)
    seconds = time.perf_counter() - start
    return report(f"PubMed, overview: {seconds:.1f} s (target 10 s)", seconds <= 10)


def large_overview(nodes: int = 100_000, edges: int = 1_000_000) -> bool:
    """A uniform random graph is a hard case: its eigenvalues crowd at both ends, and it can't be factorised."""
    graph = Graph(ids=np.arange(nodes), edges=np.random.default_rng(0).integers(nodes, size=(2, edges)))
    process, times, memory = psutil.Process(), [time.perf_counter()], []

    def progress(share: float, text: str) -> None:
        times.append(time.perf_counter())
        memory.append(process.memory_info().rss)

    result = overview(graph, progress=progress)
    seconds, gigabytes = time.perf_counter() - times[0], max(memory) / 1e9
    matrix = laplacian(graph.adjacency())
    residual = max(
        np.linalg.norm(matrix @ end.eigenvectors - end.eigenvectors * end.eigenvalues, axis=0).max()
        for end in (result.spectrum, result.highest)
        if end is not None
    )
    return report(
        f"Random graph of {nodes:,} nodes and {graph.num_edges:,} edges, overview: {seconds:.1f} s (target 60 s); "
        f"{gigabytes:.2f} GB at most over {len(memory):,} progress reports (target 2 GB), which were at most "
        f"{np.diff(times).max():.1f} s apart; residuals up to {residual:.0e}",
        seconds <= 60 and gigabytes <= 2 and residual <= 1e-4,
    )


def report(text: str, met: bool) -> bool:
    print(f"{'met   ' if met else 'MISSED'}  {text}", flush=True)
    return met


def main() -> int:
    # A fresh process for each case, so that one's memory is not counted against the next.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        met = [pool.submit(case).result() for case in (cora_against_dense, pubmed_overview, large_overview)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
