"""Work that needs torch."""

from __future__ import annotations

from pathlib import Path

import torch

from gnnviz.files import Arrays
from gnnviz.heartbeat import listening
from gnnviz.inspection import prediction
from gnnviz.inspection.script_data import script_arrays
from gnnviz.jobs.work import Progress
from gnnviz.runs import Run, Store
from gnnviz.training import loop

_THREADS = torch.get_num_threads()


def train(progress: Progress, folder: str, device: str, live: bool, threads: int | None) -> Arrays:
    torch.set_num_threads(min(threads or _THREADS, _THREADS))
    loop.train(Run(Path(folder)), device, live=live)
    return {}


def script_data(progress: Progress, run: str) -> Arrays:
    with listening(lambda share, doing: progress(share or 0, "Preparing the script's data")):
        return script_arrays(Store().open(run))


def predict(progress: Progress, run: str, dataset: str) -> Arrays:
    return prediction.predict(Store().open(run), Store().dataset(dataset))
