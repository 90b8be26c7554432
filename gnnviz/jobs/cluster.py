"""Training on a Dask cluster. The run's folder here mirrors the one there, so viewers can't tell the difference."""

from __future__ import annotations

import secrets
import shutil
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import TYPE_CHECKING

from gnnviz import files
from gnnviz.exceptions import ClusterError, GnnvizError
from gnnviz.jobs import mirror, remote
from gnnviz.jobs.job import Job, JobState
from gnnviz.runs import Run, Status
from gnnviz.runs.run import this_process

if TYPE_CHECKING:
    from distributed import Future

CONNECT_SECONDS = 10
# How many workers a run may outlive. One that ends a worker each time, by its size say, must not end them all.
ATTEMPTS = 3
_POLL_SECONDS = 0.1
_HELD_DATASETS = 8


class _LostError(Exception):
    """The worker went away in the middle of a run."""


class Cluster:
    """A connection to a scheduler. Each of its worker processes takes one run at a time."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise ClusterError(
                'A cluster needs Dask. In the project\'s folder, run: pip install ".[cluster]"'
            ) from error
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise ClusterError(
                f"No Dask scheduler answers at '{address}'. Give the address that 'dask scheduler' printed, such as "
                "tcp://HOST:8786."
            ) from error
        self.address, self.closed = address, False
        self._busy: Counter[str] = Counter()
        self._datasets: OrderedDict[str, Future] = OrderedDict()
        self._lock = threading.Lock()
        self._workers: list[str] = []
        self._versions: dict[str, str] = {}
        try:
            for worker in self._look():
                self._check(worker)
        except ClusterError:
            self.close()
            raise
        threading.Thread(target=self._keep_looking, daemon=True).start()

    def slots(self) -> int:
        """How many runs train at once.

        With no worker, one run still goes ahead, to wait for one or to learn that the scheduler has gone.
        """
        return max(1, len(self._workers))

    def close(self) -> None:
        self.closed = True
        with suppress(OSError):
            self._client.close(timeout=2)

    def _look(self) -> list[str]:
        try:
            if self._client.status != "running":
                raise OSError
            self._workers = list(self._client.nthreads())
        except (OSError, CancelledError) as error:
            raise ClusterError(
                f"The Dask scheduler at '{self.address}' has stopped answering. Start it again, and then gnnviz."
            ) from error
        return self._workers

    def _keep_looking(self) -> None:
        while not self.closed:
            time.sleep(1)
            with suppress(ClusterError, RuntimeError):  # the client may close meanwhile
                self._look()

    def _check(self, worker: str) -> None:
        if worker not in self._versions:
            try:
                self._versions[worker] = self._client.run(remote.release, workers=[worker])[worker]
            except ImportError as error:
                raise ClusterError(
                    f"The worker at {worker} lacks {error.name}. Install gnnviz[cluster] there."
                ) from error
        if (theirs := self._versions[worker]) != (ours := version("gnnviz")):
            raise ClusterError(f"The worker at {worker} has gnnviz {theirs}, and this is {ours}. Install the same.")

    @contextmanager
    def _free_worker(self, run: Run, job: Job) -> Iterator[str | None]:
        """The one with the least to do for anybody. ``None`` if the run is stopped before there is any."""
        while not (workers := self._look()):
            if run.control.stop:
                yield None
                return
            job.message = f"The cluster at {self.address} has no workers. Start one with 'dask worker'."
            time.sleep(0.5)
        job.message, others = "", self._client.processing()
        with self._lock:
            worker = min(workers, key=lambda name: (self._busy[name], len(others.get(name, ()))))
            self._busy[worker] += 1
        try:
            yield worker
        finally:
            with self._lock:
                self._busy[worker] -= 1

    def _dataset(self, run: Run) -> Future:
        digest = run.header["dataset"]
        with self._lock:
            if digest not in self._datasets:
                content = files.read_bytes(run.dataset_path)
                self._datasets[digest] = self._client.submit(remote.hold, content, key=f"gnnviz-dataset-{digest}")
            self._datasets.move_to_end(digest)
            if len(self._datasets) > _HELD_DATASETS:
                self._datasets.popitem(last=False)
            return self._datasets[digest]

    def train(self, job: Job) -> None:
        """Train a job's run on a free worker, and mirror its folder here.

        A run whose worker is lost starts again on another, and with its seed comes to the same result.
        """
        assert job.run is not None
        for _ in range(ATTEMPTS):
            with suppress(_LostError), self._free_worker(job.run, job) as worker:
                if worker is None:
                    job.run.update(state="stopped")
                else:
                    self._train_on(worker, job, job.run)
                return
            time.sleep(1)  # for the scheduler to notice
        raise ClusterError(f"{ATTEMPTS} workers in turn were lost while they trained this run. It may be too large.")

    def _train_on(self, worker: str, job: Job, run: Run) -> None:
        key, seen = f"gnnviz-run-{secrets.token_hex(8)}", dict[str, mirror.Version]()
        future = None
        try:
            self._check(worker)
            _start_over(run)
            arguments = key, run.header, run.control, self._dataset(run)
            future = self._client.submit(
                remote.train, *arguments, job.request.arguments["device"], not job.background, key=key, workers=[worker]
            )
            status = run.status
            while status.active:
                time.sleep(_POLL_SECONDS)
                ended, control = future.done(), run.control
                answer = self._client.run(remote.exchange, key, control, seen, workers=[worker])[worker]
                if answer:
                    mirror.apply(run.folder, answer[1], seen)
                    seen, status = answer[1].versions, _here(answer[0], worker)
                    if status != run.status:
                        run.update(**asdict(status))
                elif ended:
                    raise _ending(future, worker)
                if control.stop and status.state == "queued":
                    run.update(state="stopped")
                    return
        except (OSError, KeyError, CancelledError) as error:
            raise _LostError from error
        finally:
            with suppress(OSError, KeyError, CancelledError, RuntimeError):
                if future:
                    future.cancel()
                    self._client.run(remote.leave, key, workers=[worker])


def _ending(future: Future, worker: str) -> Exception:
    from distributed import KilledWorker

    error = future.exception()
    if error is None or isinstance(error, KilledWorker):
        return _LostError()
    return ClusterError(f"The worker at {worker} could not train this run: {error!r}. Its log has the details.")


def _here(status: Status, worker: str) -> Status:
    """The run is as alive as this process, which is the one that moves its copy on."""
    where = status.device_name and f"{status.device_name}, at {worker.partition('://')[2]}"
    return replace(status, owner=this_process(), device_name=where)


def _start_over(run: Run) -> None:
    run.update(**asdict(Status(owner=this_process())))
    shutil.rmtree(run.folder / "snapshots", ignore_errors=True)
    with files.replacing(run.folder / "history.jsonl", "beside"):
        pass


class ClusterWorker:
    """A lane's handle on one of the cluster's slots."""

    alive = True

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    def perform(self, job: Job) -> tuple[JobState, str]:
        assert job.run is not None
        try:
            self._cluster.train(job)
            status = job.run.status
        except GnnvizError as error:
            return "failed", str(error)
        return ("failed", status.error) if status.state == "failed" else ("done", "")

    def interrupt(self, job: Job) -> None:
        """Do nothing, since a run is stopped through its folder."""

    def close(self) -> None:
        """Do nothing, since the cluster holds the connection."""
