"""The queue, and the worker processes that serve it. This side never imports the work itself, and so never torch."""

from __future__ import annotations

import json
import os
import subprocess
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import psutil

from gnnviz import files
from gnnviz.errors import GnnvizError
from gnnviz.jobs import cache
from gnnviz.runs import Run

CORES = psutil.cpu_count() or 1
# Training has workers of its own, so that a projection never waits behind it. Each takes about 400 MB.
WORKERS = {"training": min(max(2, CORES // 2), 4), "analysis": 2}
# A job that nobody has asked about for this long gives way to one that is waiting.
ABANDONED_SECONDS = 2.0
_GRACE_SECONDS = 3.0


@dataclass(eq=False)
class Job:
    work: str  # "module.function" in gnnviz.jobs.work
    arguments: dict[str, Any]
    key: str
    run: Run | None = None  # the run that it trains, if any
    state: Literal["queued", "running", "done", "failed", "stopped"] = "queued"
    fraction: float = 0.0
    message: str = ""  # what it is doing, or why it failed
    asked_at: float = field(default_factory=time.monotonic)

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


class Worker:
    """A process that takes one JSON line for each job. It ends when its input closes, and so with its parent."""

    def __init__(self, lane: str) -> None:
        # One core is left to the server and the browser; threads that fight for a core are slower than fewer threads.
        threads = {"OMP_NUM_THREADS": str(max(1, CORES - 1))}
        self.process = subprocess.Popen(
            files.module_command("gnnviz.jobs.worker", lane),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=threads | os.environ,
            text=True,
        )
        self.job: Job | None = None

    def send(self, message: dict[str, Any]) -> None:
        assert self.process.stdin is not None
        with suppress(OSError, ValueError):  # a dead worker is noticed by whoever reads from it
            print(json.dumps(message), file=self.process.stdin, flush=True)

    def perform(self, job: Job) -> dict[str, Any]:
        """Relay the job's progress, and return its last message."""
        assert self.process.stdout is not None
        self.send({"work": job.work, "arguments": job.arguments, "key": job.key, "cached": job.run is None})
        while line := self.process.stdout.readline():
            message = json.loads(line)
            if "state" in message:
                return message
            job.fraction, job.message = message["fraction"], message["message"]
        self.process.wait()
        return {"state": "failed", "message": "The worker process ended early, perhaps for lack of memory. Try again."}

    def interrupt(self) -> None:
        """Ask the job to stop at its next report, and end the process if it doesn't."""
        if job := self.job:
            self.send({"stop": job.key})
            timer = threading.Timer(_GRACE_SECONDS, lambda: self.process.kill() if self.job is job else None)
            timer.daemon = True
            timer.start()


class Lane:
    """First come, first served. Workers start when there is work for them, up to the lane's limit, and stay warm."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.waiting: deque[Job] = deque()
        self.workers: list[Worker] = []
        self.changed = threading.Condition()
        self.closed = False

    def add_worker(self) -> None:
        with self.changed:
            if len(self.workers) < WORKERS[self.name] and not self.closed:
                self.workers.append(Worker(self.name))
                threading.Thread(target=self._serve, args=[len(self.workers) - 1], daemon=True).start()

    def put(self, job: Job) -> None:
        with self.changed:
            self.waiting.append(job)
            if len(self.waiting) > sum(worker.job is None for worker in self.workers):
                self.add_worker()
            self.changed.notify()

    def _serve(self, slot: int) -> None:
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self.waiting or self.closed)
                if self.closed:
                    return
                if self.workers[slot].process.poll() is not None:
                    self.workers[slot] = Worker(self.name)
                worker, job = self.workers[slot], self.waiting.popleft()
                worker.job, job.state = job, "running"
            ending = worker.perform(job)
            if job.run and ending["state"] == "failed":
                with suppress(GnnvizError):
                    if job.run.status.active:  # it failed before the loop took the run over
                        job.run.update(state="failed", error=ending["message"])
            with self.changed:
                worker.job = None
                if job.active:
                    job.message, job.state = ending["message"], ending["state"]


class Pool:
    def __init__(self) -> None:
        self._lanes = {name: Lane(name) for name in WORKERS}
        self._jobs: dict[str, Job] = {}
        self._lock = threading.RLock()

    def warm(self) -> None:
        for lane in self._lanes.values():
            if not lane.workers:
                lane.add_worker()

    def train(self, run: Run, device: str = "auto") -> Job:
        job = Job("training.train", {"folder": str(run.folder), "device": device}, run.id, run)
        self._lanes["training"].put(job)
        return job

    def place(self, run: Run) -> int | None:
        """Where a run stands in the queue, from 1, or ``None`` if it isn't waiting."""
        lane = self._lanes["training"]
        with lane.changed:
            return next((place for place, job in enumerate(lane.waiting, 1) if job.run == run), None)

    def stop_run(self, run: Run) -> None:
        lane = self._lanes["training"]
        run.steer(stop=True)
        with lane.changed:
            for job in [job for job in lane.waiting if job.run == run]:
                lane.waiting.remove(job)
                job.state = "stopped"
                run.update(state="stopped")

    def compute(self, work: str, **arguments: Any) -> Job:
        """The job for this work, started if need be. Ask again for its progress; its result is in ``cache``.

        One that failed or was stopped stays so until ``forget``, so that polling doesn't restart it.
        """
        key = cache.key_of(work, arguments)
        with self._lock:
            if cache.result_path(key).exists():
                self._jobs.pop(key, None)
                return Job(work, arguments, key, state="done", fraction=1)
            if key not in self._jobs or self._jobs[key].state == "done":
                self._jobs = {
                    key: job for key, job in self._jobs.items() if job.active or job.asked_at > time.monotonic() - 600
                }
                self._jobs[key] = Job(work, arguments, key)
                self._lanes["analysis"].put(self._jobs[key])
            job = self._jobs[key]
            job.asked_at = time.monotonic()
            if job.state == "queued":
                self._drop_abandoned()
            return job

    def _drop_abandoned(self) -> None:
        lane = self._lanes["analysis"]
        if sum(job.active for job in self._jobs.values()) > WORKERS[lane.name]:
            for job in list(self._jobs.values()):
                if job.active and job.asked_at < time.monotonic() - ABANDONED_SECONDS:
                    self.stop(job)
                    self.forget(job)

    def stop(self, job: Job) -> None:
        lane = self._lanes["analysis"]
        with lane.changed:
            if job.active:
                job.state = "stopped"
                if job in lane.waiting:
                    lane.waiting.remove(job)
                for worker in lane.workers:
                    if worker.job is job:
                        worker.interrupt()

    def forget(self, job: Job) -> None:
        with self._lock:
            self._jobs.pop(job.key, None)

    def close(self) -> None:
        for lane in self._lanes.values():
            with lane.changed:
                lane.closed = True
                lane.changed.notify_all()
            for worker in lane.workers:
                worker.process.kill()
                worker.process.wait()
