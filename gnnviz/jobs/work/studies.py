"""Work that a study needs besides its runs."""

from __future__ import annotations

from pathlib import Path

from gnnviz.files import Arrays
from gnnviz.graphs.shuffling import shuffled_edges
from gnnviz.jobs.work import Progress
from gnnviz.runs import Store


def shuffle(progress: Progress, root: str, dataset: str, seed: int) -> Arrays:
    return {"edges": shuffled_edges(Store(Path(root)).dataset(dataset), seed, lambda done: progress(done, "Shuffling"))}
