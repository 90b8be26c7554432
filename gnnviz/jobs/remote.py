"""What runs on a Dask worker: the usual loop, on a run in a folder of the worker's own.

The scheduler imports this module too, so torch is imported only to train.
"""

from __future__ import annotations

import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path

from gnnviz import files
from gnnviz.exceptions import GnnvizError
from gnnviz.jobs import mirror
from gnnviz.runs import Run, RunControl, Status
from gnnviz.runs.run import RunHeader

# A run whose client hasn't asked about it for this long is stopped, so that it can't hold a worker for ever.
FORGOTTEN_SECONDS = 60.0

# Runs in one process would share torch's random generator and the GPU, so they take turns, whoever sent them.
_turn = threading.Lock()


@dataclass
class _Visit:
    run: Run
    asked_at: float = field(default_factory=time.monotonic)
    over: threading.Event = field(default_factory=threading.Event)  # the client has all that it wants


_visits: dict[str, _Visit] = {}


def release() -> str:
    """The version of gnnviz on this worker."""
    return version("gnnviz")


def hold(content: bytes) -> bytes:
    """Return a dataset's bytes. As a task's result, they stay with the scheduler, which resends them if a worker is lost."""
    return content


@contextmanager
def _visit(key: str, header: RunHeader, control: RunControl, dataset: bytes) -> Iterator[_Visit]:
    from distributed import get_worker

    root = Path(tempfile.mkdtemp(prefix="gnnviz-", dir=get_worker().local_directory))
    try:
        run = Run(root / "runs" / key)
        with files.replacing(root / "datasets" / f"{header['dataset']}.npz") as file:
            file.write(dataset)
        for name, content in {"status": asdict(Status()), "control": asdict(control), "run": header}.items():
            files.write_json(run.folder / f"{name}.json", content)
        (run.folder / "history.jsonl").touch()
        _visits[key] = _Visit(run)
        yield _visits[key]
    finally:
        _visits.pop(key, None)
        shutil.rmtree(root, ignore_errors=True)


def train(key: str, header: RunHeader, control: RunControl, dataset: bytes, device: str, live: bool) -> None:
    """Train, and keep the folder until the client has fetched the last of it."""
    from gnnviz.training import loop

    with _visit(key, header, control, dataset) as visit:
        watchdog = threading.Thread(target=_watch, args=[visit], daemon=True)
        watchdog.start()
        with _turn, suppress(GnnvizError):  # the run's status has the message
            loop.train(visit.run, device, live=live)
        watchdog.join()


def _watch(visit: _Visit) -> None:
    while not visit.over.wait(1) and time.monotonic() < visit.asked_at + FORGOTTEN_SECONDS:
        pass
    with suppress(GnnvizError):
        visit.run.steer(stop=True)


def exchange(
    key: str, control: RunControl, seen: dict[str, mirror.Version]
) -> tuple[Status, mirror.FileChanges] | None:
    """Pass on what the viewer asks, and return the run's status and new files. ``None`` if the run isn't here."""
    if (visit := _visits.get(key)) is None:
        return None
    visit.asked_at = time.monotonic()
    if control != visit.run.control:
        visit.run.steer(**asdict(control))
    status = visit.run.status  # before the files, so that it never tells of one that isn't sent
    return status, mirror.changes(visit.run.folder, seen)


def leave(key: str) -> None:
    """Let a run's folder go."""
    if visit := _visits.get(key):
        visit.over.set()
