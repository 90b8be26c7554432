"""Work that needs torch."""

from __future__ import annotations

from pathlib import Path

import torch

from gnnviz.files import Arrays
from gnnviz.jobs.work import Progress
from gnnviz.runs import Run, Store
from gnnviz.training import loop, trained

_THREADS = torch.get_num_threads()


def train(progress: Progress, folder: str, device: str, live: bool, threads: int | None) -> Arrays:
    torch.set_num_threads(min(threads or _THREADS, _THREADS))
    loop.train(Run(Path(folder)), device, live=live)
    return {}


def predict(progress: Progress, run: str, dataset: str) -> Arrays:
    return trained.predict(Store().open(run), Store().dataset(dataset))
