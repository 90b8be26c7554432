"""Work that needs torch."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from gnnviz.files import Arrays
from gnnviz.heartbeat import listening
from gnnviz.jobs.codecs import ARRAYS
from gnnviz.jobs.request import JobProgress, job
from gnnviz.runs import Run, Store


@cache
def _usual_threads() -> int:
    import torch

    return torch.get_num_threads()


@job(ARRAYS)
def train(progress: JobProgress, folder: str, device: str, live: bool, threads: int | None) -> Arrays:
    import torch

    from gnnviz.training import loop

    torch.set_num_threads(min(threads or _usual_threads(), _usual_threads()))
    loop.train(Run(Path(folder)), device, live=live)
    return {}


@job(ARRAYS)
def script_data(progress: JobProgress, run: str) -> Arrays:
    from gnnviz.inspection.script_data import script_arrays

    with listening(lambda share, doing: progress(share or 0, "Preparing the script's data")):
        return script_arrays(Store().open(run))


@job(ARRAYS)
def predict(progress: JobProgress, run: str, dataset: str) -> Arrays:
    from gnnviz.inspection import prediction

    return prediction.predict(Store().open(run), Store().dataset(dataset))
