"""A worker process on this machine, as its parent sees it."""

from __future__ import annotations

import json
import subprocess
import threading
from contextlib import suppress

import psutil

from gnnviz import files, memory, scratch
from gnnviz.jobs.job import Job, JobState, Order

CORES = psutil.cpu_count() or 1
_GRACE_SECONDS = 3.0


class LocalWorker:
    """A handle on one worker process.

    Takes one JSON line for each job. It ends when its input closes, and so with its parent.
    """

    def __init__(self, lane: str) -> None:
        # One core is left to the server and the browser; threads that fight for a core are slower than fewer threads.
        # Idle ones sleep, where they would spin. OpenMP reads both as it loads, and the user's own values win.
        threads = {"OMP_NUM_THREADS": str(max(1, CORES - 1)), "OMP_WAIT_POLICY": "PASSIVE"}
        self._process = subprocess.Popen(
            files.module_command("gnnviz.jobs.worker", lane),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=threads | memory.huge_pages() | scratch.child_environment(),
            text=True,
        )
        self._job: Job | None = None

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def _send(self, message: Order | dict[str, str]) -> None:
        assert self._process.stdin is not None
        with suppress(OSError, ValueError):  # a dead worker is noticed by whoever reads from it
            print(json.dumps(message), file=self._process.stdin, flush=True)

    def perform(self, job: Job) -> tuple[JobState, str]:
        assert self._process.stdout is not None
        self._job = job
        request, folder = job.request, str(job.run.folder) if job.run else None
        self._send(Order(function=request.function, arguments=request.arguments, key=request.key, run=folder))
        while (line := self._process.stdout.readline()).endswith("\n"):
            report = json.loads(line)
            if "state" in report:
                self._job = None
                return report["state"], report["message"]
            job.fraction, job.message = report["fraction"], report["message"]
        self._process.wait()
        job.lost = True
        return "failed", "The worker process ended early, perhaps for lack of memory. Try again."

    def interrupt(self, job: Job) -> None:
        """Ask the job to stop at its next report, and end the process if it doesn't."""
        self._send({"stop": job.request.key})
        timer = threading.Timer(_GRACE_SECONDS, lambda: self._process.kill() if self._job is job else None)
        timer.daemon = True
        timer.start()

    def close(self) -> None:
        """End the process. One that is still testing a stopped run is left to finish that, and then ends by itself."""
        if (job := self._job) and job.run and self._process.stdin:
            with suppress(OSError):
                self._process.stdin.close()
            return
        self._process.kill()
        self._process.wait()
