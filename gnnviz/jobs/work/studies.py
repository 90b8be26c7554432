"""Work that a study needs besides its runs."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from gnnviz.graphs.shuffling import shuffled_edges
from gnnviz.jobs.codecs import ARRAY
from gnnviz.jobs.request import JobProgress, job
from gnnviz.runs import Store


@job(ARRAY)
def shuffle(progress: JobProgress, root: str, dataset: str, seed: int) -> np.ndarray:
    return shuffled_edges(Store(Path(root)).dataset(dataset), seed, lambda done: progress(done, "Shuffling"))
