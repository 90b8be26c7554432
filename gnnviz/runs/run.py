"""A run is a handle on a folder. ``docs/architecture.md`` lists the files in it."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Literal, NotRequired, TypedDict, Unpack
from weakref import WeakValueDictionary

import numpy as np
import psutil
from pydantic import TypeAdapter

from gnnviz import files
from gnnviz.caching import cached
from gnnviz.exceptions import StoreError
from gnnviz.graphs import Dataset
from gnnviz.graphs.dataset import read_dataset
from gnnviz.recipes import Recipe, remarks
from gnnviz.runs.history import History, read_history
from gnnviz.runs.snapshot import Snapshot
from gnnviz.settings import Values

FORMAT = 1
LONGEST_NAME = 120
# An empty file takes no space, so this one can tell of a failure when the disk has no room for a status.
_UNWRITABLE = "unwritable"
# Marks the folder of a deleted run that has to stay for now, because a file in it is open.
DELETED = "deleted"

RunState = Literal["queued", "running", "paused", "finished", "stopped", "failed"]


def this_process() -> tuple[int, float]:
    """A process id with its start time, since the id alone is reused."""
    return os.getpid(), psutil.Process().create_time()


def is_alive(pid: int, started: float) -> bool:
    """Whether the process that ``this_process`` described is still running."""
    try:
        process = psutil.Process(pid)
        return abs(process.create_time() - started) < 2 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


class RunHeader(TypedDict):
    """What ``run.json`` holds."""

    format: int
    created: str
    graph: str  # the dataset's name
    dataset: str  # its digest
    recipe: dict[str, Values]  # settings by group
    maker: NotRequired[str]
    group: NotRequired[str]
    brief: NotRequired[bool]


@dataclass(frozen=True)
class Status:
    """Where a run stands: its state, its device and, once it has ended, its scores."""

    state: RunState = "queued"
    owner: tuple[int, float] | None = None  # the process that will move an active run on
    device: str = ""  # "cpu", "cuda" or "mps"
    device_name: str = ""
    device_note: str = ""  # why a GPU, or its faster way of running a step, was not used
    metric: str = ""
    epochs: int = 0  # trained so far; exact once the run has ended or paused
    best_epoch: int | None = None
    scores: dict[str, float | None] = field(default_factory=dict)  # on the test set, at the best epoch
    validation: float | None = None
    seconds: float = 0.0
    error: str = ""

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running", "paused")


class _StatusChanges(TypedDict, total=False):
    state: RunState
    owner: tuple[int, float] | None
    device: str
    device_name: str
    device_note: str
    metric: str
    epochs: int
    best_epoch: int | None
    scores: dict[str, float | None]
    validation: float | None
    seconds: float
    error: str


@dataclass(frozen=True)
class RunControl:
    """What a viewer asks of the training loop."""

    until: int | None = None  # pause once this many epochs are done
    pace: float | None = None  # at most this many epochs a second
    stop: bool = False


class _ControlChanges(TypedDict, total=False):
    until: int | None
    pace: float | None
    stop: bool


@dataclass(frozen=True)
class Activity:
    """What the loop is doing within a long step."""

    doing: str  # a few words, such as "Training"
    share: float | None = None  # how much of that is done, if it is known

    def __str__(self) -> str:
        return self.doing if self.share is None else f"{self.doing}: {self.share:.0%}"


_STATUS, _CONTROL = TypeAdapter(Status), TypeAdapter(RunControl)

# Stored datasets that this process holds anyway, so that a large graph isn't read back into memory a second time.
held_datasets: WeakValueDictionary[Path, Dataset] = WeakValueDictionary()


def stored_dataset(path: Path) -> Dataset:
    """The dataset in a file of the store, which is read once however many runs ask for it."""
    inode, _, size = files.version(path)  # its time only says when it was last used
    return _dataset(path, (inode, size))


@cached(4)
def _dataset(path: Path, version: tuple[int, ...]) -> Dataset:
    return held_datasets.get(path) or read_dataset(path)


@cached(6)
def _arrays(path: Path, version: tuple[int, ...]) -> files.Arrays:
    return files.read_arrays(path)


def _read(path: Path) -> files.Arrays:
    return _arrays(path, files.version(path))


@cached(6)
def _snapshot(path: Path, versions: tuple[tuple[int, ...], ...]) -> Snapshot:
    with files.reading(path):
        return Snapshot.from_arrays(files.read_arrays(path) | _read(path.with_name("fixed.npz")))


@dataclass(frozen=True)
class Run:
    """One training of one recipe. Everything is read from disk when asked for, so it may still be training."""

    folder: Path

    def __repr__(self) -> str:
        try:
            status, model = self.status, self.header["recipe"]["model"]["name"]
            score = "" if (test := status.scores.get(status.metric)) is None else f", {status.metric}={test:.3f}"
            return f"Run({self.id!r}, {model} on {self.header['graph']!r}, {status.state}{score})"
        except (StoreError, LookupError, TypeError):
            return f"Run({self.id!r}, unreadable)"

    def _repr_mimebundle_(self, **_: object) -> object:
        """In a notebook, the app's own view of it."""
        return import_module("gnnviz.notebook").bundle_of(self, repr(self))

    @property
    def id(self) -> str:
        return self.folder.name

    @cached_property
    def header(self) -> RunHeader:
        path = self.folder / "run.json"
        header = files.read_json(path)
        with files.reading(path):
            files.check_version(path, header["format"], FORMAT)
            if not isinstance(header["dataset"], str):
                raise TypeError
        return header

    @property
    def maker(self) -> str:
        """The visitor who made it. Empty for the command line and the API."""
        return self.header.get("maker", "")

    @property
    def group(self) -> str:
        """The study or the tour that it was made for, if any."""
        return self.header.get("group", "")

    @property
    def name(self) -> str:
        """What the user calls it, if anything."""
        path = self.folder / "name.json"
        return str(files.read_json(path)) if path.exists() else ""

    def rename(self, name: str) -> None:
        self._write("name.json", " ".join(name.split())[:LONGEST_NAME])

    @property
    def exists(self) -> bool:
        return (self.folder / "run.json").exists()

    def _write(self, file: str, content: object) -> None:
        if self.exists:  # writing would make its folder again
            files.write_json(self.folder / file, content, "beside")
        if not self.exists:
            raise StoreError(f"The run {self.id} has been deleted.")

    def clear(self) -> None:
        """Remove the files of a deleted run. Tidying comes back for any that are open."""
        shutil.rmtree(self.folder, ignore_errors=True)
        with suppress(OSError):
            (self.folder / DELETED).touch()

    @cached_property
    def recipe(self) -> Recipe:
        with files.reading(self.folder / "run.json"):
            return Recipe.model_validate(self.header["recipe"])

    @property
    def dataset_path(self) -> Path:
        return self.folder.parents[1] / "datasets" / f"{self.header['dataset']}.npz"

    @property
    def dataset(self) -> Dataset:
        """The graph as it was when the run was made."""
        return stored_dataset(self.dataset_path)

    @property
    def remarks(self) -> list[str]:
        """Short sentences on what its recipe ignores of its dataset, or makes up."""
        return remarks(self.dataset, self.recipe)

    @property
    def status(self) -> Status:
        status = self._stored_status()
        if status.active and (self.folder / _UNWRITABLE).exists():
            error = (
                "This run ended because its folder could not be written. Free some space on the disk, and train again."
            )
            return replace(status, state="failed", error=error, epochs=len(self.history))
        if status.active and status.owner and not is_alive(*status.owner):
            status = self._stored_status()  # it may have finished just before its process ended
            if status.active:
                error = "The process that was training this run ended early. Its history so far is kept."
                return replace(status, state="failed", error=error, epochs=len(self.history))
        return status

    def _stored_status(self) -> Status:
        path = self.folder / "status.json"
        with files.reading(path):
            return _STATUS.validate_python(files.read_json(path))

    def update(self, **changes: Unpack[_StatusChanges]) -> None:
        """Change some fields of its status."""
        self._write("status.json", asdict(replace(self._stored_status(), **changes)))

    def fail(self, error: str) -> None:
        """Record why it ended, unless it had ended already. This raises nothing, since the disk may be what failed."""
        with suppress(StoreError, OSError):
            if not self.exists:
                self.clear()  # of what its trainer wrote before it noticed
            elif self.status.active:
                try:
                    self.update(state="failed", error=error, epochs=len(self.history))
                except StoreError:
                    (self.folder / _UNWRITABLE).touch()

    @property
    def metric(self) -> str:
        """The name of the headline score, such as accuracy, auc or r2."""
        return self.status.metric

    @property
    def test(self) -> float | None:
        """The headline score on the test set, at the best validation epoch. ``None`` if there is no test set."""
        status = self.status
        return status.scores.get(status.metric)

    @property
    def history(self) -> History:
        """A row for each epoch: its number, the loss, and the training and validation figures that the task has."""
        return read_history(self.folder / "history.jsonl")

    @property
    def activity(self) -> Activity | None:
        """How far the loop has got within a long step, such as an epoch of a large graph."""
        with suppress(StoreError, TypeError):  # there is none outside such a step
            return Activity(**files.read_json(self.folder / "activity.json"))
        return None

    def report(self, activity: Activity | None) -> None:
        path = self.folder / "activity.json"
        if activity or files.newest(path) != path or not files.discard(path):
            self._write(path.name, activity and asdict(activity))

    @property
    def control(self) -> RunControl:
        path = self.folder / "control.json"
        with files.reading(path):
            return _CONTROL.validate_python(files.read_json(path))

    def steer(self, **changes: Unpack[_ControlChanges]) -> None:
        """Change what is asked of its training loop."""
        self._write("control.json", asdict(replace(self.control, **changes)))

    @property
    def snapshot_epochs(self) -> list[int]:
        return sorted(int(path.stem) for path in (self.folder / "snapshots").glob("[0-9]*.npz"))

    def snapshot(self, epoch: int | None = None) -> Snapshot | None:
        """The kept snapshot nearest to ``epoch``. By default the best one, or while training the newest."""
        epochs, folder = self.snapshot_epochs, self.folder / "snapshots"
        if not epochs:
            return None
        if epoch is None:
            epoch = self._stored_status().best_epoch
        if epoch is None and (folder / "live.npz").exists():
            path = folder / "live.npz"
        else:
            path = folder / f"{epochs[-1] if epoch is None else min(epochs, key=lambda kept: abs(kept - epoch))}.npz"
        return _snapshot(path, (files.version(path), files.version(folder / "fixed.npz")))

    @property
    def parts(self) -> np.ndarray | None:
        """The ``Part`` of each node, or of each graph of a set. ``None`` until training has begun."""
        path = self.folder / "split.npz"
        return _read(path)["parts"] if path.exists() else None

    @property
    def result(self) -> files.Arrays:
        """What the task worked out at the end, such as the scored test links. Empty until then."""
        path = self.folder / "result.npz"
        return _read(path) if path.exists() else {}

    @property
    def weights_path(self) -> Path:
        return self.folder / "weights.safetensors"
