"""Where jobs are handed in."""

from __future__ import annotations

import threading
import time
from functools import partial
from typing import TypeVar

from gnnviz import scratch
from gnnviz.jobs.cluster import Cluster, ClusterWorker
from gnnviz.jobs.job import Job
from gnnviz.jobs.lane import Lane
from gnnviz.jobs.local import CORES, LocalWorker
from gnnviz.jobs.request import Request
from gnnviz.jobs.work import training
from gnnviz.runs import Run

R = TypeVar("R")

# Training has workers of its own, so that a projection never waits behind it. Each takes about 400 MB.
WORKERS = {"training": min(max(2, CORES // 2), 4), "analysis": 2}
SPARE_WORKERS = 3
# A job that nobody has asked about for this long gives way to one that is waiting.
ABANDONED_SECONDS = 2.0


class Pool:
    """The workers of one process, in a lane for training and a lane for analysis.

    With the address of a Dask scheduler as ``cluster``, runs train there. Analysis always stays on this machine.
    """

    def __init__(self, cluster: str | None = None) -> None:
        self._cluster = Cluster(cluster) if cluster else None
        if self._cluster:
            self._training = Lane(partial(ClusterWorker, self._cluster), self._cluster.slots)
        else:
            self._training = Lane(partial(LocalWorker, "training"), lambda: WORKERS["training"], SPARE_WORKERS)
        self._analysis = Lane(partial(LocalWorker, "analysis"), lambda: WORKERS["analysis"])
        self._jobs: dict[str, Job] = {}
        self._lock = threading.RLock()

    @property
    def slots(self) -> int:
        """How many runs train at once."""
        return self._training.slots()

    def warm(self) -> None:
        self._training.warm()
        self._analysis.warm()

    def train(self, run: Run, device: str = "auto", *, background: bool = False) -> Job:
        # Runs in the background fill every slot, so they share the cores out.
        threads = max(1, CORES // WORKERS["training"]) if background else None
        request = training.train(str(run.folder), device, live=not background, threads=threads)
        job = Job(request, run, run.maker, background)
        self._training.put(job)
        return job

    def place(self, run: Run) -> int | None:
        """Where a run stands in the queue, from 1, or ``None`` if it isn't waiting."""
        return next((place for place, job in enumerate(self._training.queue(), 1) if job.run == run), None)

    def delay(self, run: Run) -> str:
        """Why a run that has left the queue hasn't begun, if there is more to it than a worker starting."""
        return next((job.message for job in self._training.running() if job.run == run), "")

    def stop_run(self, run: Run) -> None:
        self._training.stop_run(run)

    def compute(self, request: Request[R]) -> Job[R]:
        """The job for this request, started if need be. Ask again for its progress; once done, the request has its result.

        One that failed or was stopped stays so until ``forget``, so that polling doesn't restart it.
        """
        key = request.key
        with self._lock:
            if request.done:
                self._jobs.pop(key, None)
                return Job(request, state="done", fraction=1)
            if key not in self._jobs or self._jobs[key].state == "done":
                self._jobs = {
                    key: job for key, job in self._jobs.items() if job.active or job.asked_at > time.monotonic() - 600
                }
                self._jobs[key] = Job(request)
                self._analysis.put(self._jobs[key])
            job = self._jobs[key]
            job.asked_at = time.monotonic()
            if job.state == "queued":
                self._drop_abandoned()
            return job

    def _drop_abandoned(self) -> None:
        if sum(job.active for job in self._jobs.values()) > WORKERS["analysis"]:
            for job in list(self._jobs.values()):
                if job.active and job.asked_at < time.monotonic() - ABANDONED_SECONDS:
                    self.stop(job)
                    self.forget(job)

    def stop(self, job: Job) -> None:
        self._analysis.stop(job)

    def forget(self, job: Job) -> None:
        with self._lock:
            self._jobs.pop(job.request.key, None)

    def close(self) -> None:
        self._training.close()
        self._analysis.close()
        scratch.clear()  # a server that ends by a signal skips ``atexit``
        if self._cluster:
            self._cluster.close()
