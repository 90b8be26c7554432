"""Work that needs torch."""

from __future__ import annotations

from pathlib import Path

from gnnviz.files import Arrays
from gnnviz.jobs.work import Progress
from gnnviz.runs import Run, Store
from gnnviz.training import loop, trained


def train(progress: Progress, folder: str, device: str) -> Arrays:
    loop.train(Run(Path(folder)), device, live=True)
    return {}


def predict(progress: Progress, run: str, dataset: str) -> Arrays:
    return trained.predict(Store().open(run), Store().dataset(dataset))
