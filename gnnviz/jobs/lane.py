"""A queue with workers of its own, and the rules for whose job comes next."""

from __future__ import annotations

import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from gnnviz import files
from gnnviz.exceptions import GnnvizError
from gnnviz.jobs.job import Job, JobState, Worker
from gnnviz.runs import Run

# A run that has been paused for this long is stopped, and kept, once others are waiting and no worker can be added.
PAUSED_SECONDS = 120.0
# A worker beyond the first ends after this long without work, and gives its memory back.
IDLE_SECONDS = 300.0
_LOOK_SECONDS = 0.5
# How long closing waits for stopped runs to be tested. A container's other processes end with its first.
_CLOSING_SECONDS = 8.0


class Lane:
    """A queue of jobs, and the workers that do them.

    Makers take turns, and among one maker's jobs the first comes first. Workers start on demand and stay warm.

    ``slots()`` jobs run at once. Up to ``spare`` more workers are added for a job that somebody is watching, where the
    slots are held by runs that are paused or in the background.
    """

    def __init__(self, start: Callable[[], Worker], slots: Callable[[], int], spare: int = 0) -> None:
        self._start, self.slots, self._spare = start, slots, spare
        # A maker has one job in each round. A newcomer joins the round that is under way.
        self._waiting: dict[Job, int] = {}
        self._rounds: Counter[bool] = Counter()  # for watched jobs, and for those in the background
        self._running: dict[Job, Worker] = {}
        self._idle: list[tuple[Worker, float]] = []
        self._changed = threading.Condition()
        self._closed = False
        threading.Thread(target=self._dispatch, daemon=True).start()

    def warm(self) -> None:
        with self._changed:
            if not (self._idle or self._running or self._closed):
                self._idle.append((self._start(), time.monotonic()))

    def put(self, job: Job) -> None:
        with self._changed:
            now = self._rounds[job.background]
            held = {**dict.fromkeys(self._running, now), **self._waiting}
            own = [
                turn for other, turn in held.items() if (other.maker, other.background) == (job.maker, job.background)
            ]
            self._waiting[job] = max(own, default=now - 1) + 1
            self._changed.notify()

    def queue(self) -> list[Job]:
        """The waiting jobs, in the order in which they will start."""
        with self._changed:
            return sorted(self._waiting, key=lambda job: (job.background, self._waiting[job]))

    def running(self) -> list[Job]:
        with self._changed:
            return list(self._running)

    def withdraw(self, job: Job) -> bool:
        """Take a job out of the queue, unless it has started."""
        with self._changed:
            if job not in self._waiting:
                return False
            del self._waiting[job]
            job.state = "stopped"
            return True

    def stop(self, job: Job) -> None:
        with self._changed:
            if not self.withdraw(job) and job.active and job in self._running:
                job.state = "stopped"
                self._running[job].interrupt(job)

    def stop_run(self, run: Run) -> None:
        """Stop a run. One that has begun is then tested with its best weights so far."""
        withdrawn = [job for job in self.queue() if job.run == run and self.withdraw(job)]
        if run.exists:
            run.steer(stop=True)
            if withdrawn:
                run.update(state="stopped")

    def close(self) -> None:
        """End the workers. Runs are stopped, and keep their results."""
        with self._changed:
            self._closed = True
            self._changed.notify()
            for job in [*self._waiting, *self._running]:
                job.lost = True
                if job.run:
                    with suppress(GnnvizError):
                        self.stop_run(job.run)
                self.withdraw(job)
            self._changed.wait_for(lambda: not any(job.run for job in self._running), _CLOSING_SECONDS)
            workers = [*self._running.values(), *(worker for worker, _ in self._idle)]
        for worker in workers:
            worker.close()

    def _dispatch(self) -> None:
        with self._changed:
            while not self._closed:
                while (queue := self.queue()) and self._has_room(queue[0]):
                    self._begin(queue[0])
                while len(self._idle) > 1 and self._idle[0][1] < time.monotonic() - IDLE_SECONDS:
                    self._idle.pop(0)[0].close()
                self._changed.wait(_LOOK_SECONDS if self._waiting else IDLE_SECONDS)

    def _has_room(self, job: Job) -> bool:
        slots = self.slots()
        if len(self._running) < slots:
            return True
        if job.background:
            return False
        paused = {other.run: _paused_for(other.run) for other in self._running if other.run}
        if len(self._running) < slots + self._spare:
            watched = [other for other in self._running if not other.background]
            return sum(not (other.run and paused[other.run]) for other in watched) < slots
        if paused and paused[longest := max(paused, key=paused.__getitem__)] > PAUSED_SECONDS:
            with suppress(GnnvizError):
                longest.steer(stop=True)
        return False

    def _begin(self, job: Job) -> None:
        self._rounds[job.background] = self._waiting.pop(job)
        self._idle = [entry for entry in self._idle if entry[0].alive]
        try:
            self._running[job] = worker = self._idle.pop()[0] if self._idle else self._start()
        except OSError as error:
            _end(
                job, "failed", f"No worker process could be started: {error.strerror}. Close something, and try again."
            )
            return
        job.state = "running"
        threading.Thread(target=self._serve, args=(job, worker), daemon=True).start()

    def _serve(self, job: Job, worker: Worker) -> None:
        ending: tuple[JobState, str] = "failed", "gnnviz hit a fault of its own. The server's log has the details."
        try:
            ending = worker.perform(job)
        finally:
            with self._changed:
                del self._running[job]
                self._idle.append((worker, time.monotonic()))
                _end(job, *ending)
                self._changed.notify_all()


def _paused_for(run: Run) -> float:
    """In seconds; 0 if it isn't paused."""
    with suppress(GnnvizError, OSError):
        if run.status.state == "paused":
            return max(time.time() - files.newest(run.folder / "control.json").stat().st_mtime, 1e-3)
    return 0.0


def _end(job: Job, state: JobState, message: str) -> None:
    if job.run and state == "failed":
        job.run.fail(message)  # the loop may have had no chance to say so
    if job.active:
        job.message, job.state = message, state
