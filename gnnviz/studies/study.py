"""A study is a handle on a folder: ``study.json`` holds the plan, and ``progress.json`` what has come of it."""

from __future__ import annotations

import hashlib
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Literal, TypedDict

from filelock import FileLock, Timeout
from pydantic import Field, TypeAdapter

from gnnviz import files
from gnnviz.baselines import Baseline
from gnnviz.exceptions import StoreError
from gnnviz.graphs import Dataset
from gnnviz.runs import Run, Store
from gnnviz.runs.run import is_alive
from gnnviz.settings import Settings
from gnnviz.studies.best import Best
from gnnviz.studies.comparison import Comparison
from gnnviz.studies.plan import Plan
from gnnviz.studies.references import referrers
from gnnviz.studies.results import Arm, StudyResults, Trial
from gnnviz.studies.search import Search
from gnnviz.studies.sweep import Sweep

FORMAT = 1

AnyPlan = Annotated[Comparison | Sweep | Search | Best, Field(discriminator="kind")]

_STUDY_ID = re.compile(r"(comparison|sweep|search|best)-[0-9a-f]{12}")
_PLANS: TypeAdapter[Plan] = TypeAdapter(AnyPlan)


class StudyHeader(TypedDict):
    """What ``study.json`` holds."""

    format: int
    created: str
    graph: str  # the dataset's name
    dataset: str  # its digest
    maker: str
    plan: object


class StudyProgress(Settings):
    """A study's state and its trials, as ``progress.json`` holds them."""

    state: Literal["new", "running", "interrupted", "stopped", "failed", "finished"] = "new"
    owner: tuple[int, float] | None = None  # the process that drives it
    message: str = ""  # what it is waiting for, or why it failed
    later_arms: tuple[Arm, ...] = ()
    trials: dict[str, Trial] = Field(default_factory=dict)  # by ``Arm.trial_key``
    baselines: dict[int, list[Baseline]] = Field(default_factory=dict)  # by seed, for a plan that has them
    seconds: float = 0  # spent of its budget, if it has one


@lru_cache(maxsize=64)
def _parsed(content: bytes) -> StudyProgress:
    return StudyProgress.model_validate_json(content)


@dataclass(frozen=True)
class Study:
    """A plan that is being carried out, or has been. Everything is read from disk when asked for."""

    folder: Path

    def __repr__(self) -> str:
        try:
            return f"Study({self.id!r}, on {self.header['graph']!r}, {self.progress.state})"
        except StoreError:
            return f"Study({self.id!r}, unreadable)"

    @property
    def id(self) -> str:
        """The name of its folder, and the ``group`` of its runs."""
        return self.folder.name

    @property
    def store(self) -> Store:
        return Store(self.folder.parents[1])

    @property
    def exists(self) -> bool:
        return (self.folder / "study.json").exists()

    @cached_property
    def header(self) -> StudyHeader:
        path = self.folder / "study.json"
        header = files.read_json(path)
        with files.reading(path):
            files.check_version(path, header["format"], FORMAT)
            if not all(isinstance(header[key], str) for key in ("created", "graph", "dataset", "maker")):
                raise TypeError
        return header

    @cached_property
    def plan(self) -> Plan:
        with files.reading(self.folder / "study.json"):
            return _PLANS.validate_python(self.header["plan"])

    @property
    def maker(self) -> str:
        """The visitor who made it. Empty for the command line, and for a study that can't be read."""
        with suppress(StoreError):
            return self.header["maker"]
        return ""

    @property
    def dataset(self) -> Dataset:
        return self.store.dataset(self.header["dataset"])

    @property
    def progress(self) -> StudyProgress:
        path = self.folder / "progress.json"
        with files.reading(path):
            progress = _parsed(files.read_bytes(path))
            if progress.state == "running" and progress.owner and not is_alive(*progress.owner):
                progress = _parsed(files.read_bytes(path))  # it may have finished just before its process ended
                if progress.state == "running":
                    return progress.model_copy(update={"state": "interrupted", "message": ""})
        return progress

    def record(self, progress: StudyProgress) -> None:
        """Store its progress. Only for whoever holds ``driving``."""
        files.write_json(self.folder / "progress.json", progress.model_dump(mode="json"), "beside")

    def results(self, progress: StudyProgress | None = None) -> StudyResults:
        progress = progress or self.progress
        results = StudyResults.of((*self.plan.arms, *progress.later_arms), self.plan.seeds, progress.trials)
        return replace(results, baselines=progress.baselines, seconds=progress.seconds)

    @contextmanager
    def driving(self) -> Iterator[bool]:
        """Whether this caller is now its one driver. The system frees the lock when a process ends, however it does."""
        if not self.exists:
            raise StoreError(f"The study {self.id} has been deleted.")
        with ExitStack() as held:
            with files.writing(self.folder):
                try:
                    # A driver that has just recorded its end takes a moment more to let go.
                    held.enter_context(FileLock(self.folder / "driver.lock", timeout=0.2, thread_local=False))
                    free = True
                except Timeout:
                    free = False
            yield free

    @property
    def stopping(self) -> bool:
        return (self.folder / "stop").exists()

    def stop(self, stop: bool = True) -> None:
        """Ask its driver, in whatever process, to stop. Finished runs are kept."""
        with files.writing(self.folder), suppress(FileNotFoundError):
            (self.folder / "stop").touch() if stop else (self.folder / "stop").unlink()

    def unshared_runs(self) -> list[Run]:
        """The runs that it made or reused, and that no other study and no deck refers to."""
        store = self.store
        users = referrers(store)
        return [
            summary.run
            for summary in store.summaries()
            if (summary.group == self.id or (_STUDY_ID.fullmatch(summary.group) and summary.id in users))
            and users.get(summary.id, set()) <= {self.folder}
        ]

    def delete(self) -> None:
        """Delete it, with its ``unshared_runs``."""
        with self.driving() as free:
            if not free:
                raise StoreError("This study is running. Stop it, and then delete it.")
            for run in self.unshared_runs():
                self.store.delete(run)
            files.delete(self.folder / "study.json")
        shutil.rmtree(self.folder, ignore_errors=True)


Owned = Callable[[str], bool]


def find(store: Store, dataset: Dataset, plan: Plan, *, maker: str = "", owned: Owned | None = None) -> Study:
    """This maker's study that asks this of this dataset, which may not exist yet.

    ``owned`` says which other makers are the same person.
    """
    question = plan.model_dump_json()
    for study in listed(store):
        with suppress(StoreError):
            asks_this = study.header["dataset"] == dataset.digest and study.plan.model_dump_json() == question
            if asks_this and (study.maker == maker or (owned and owned(study.maker))):
                return study
    asked = hashlib.sha256(f"{dataset.digest} {question} by {maker}".encode()).hexdigest()
    return Study(store.root / "studies" / f"{plan.kind}-{asked[:12]}")


def create(store: Store, dataset: Dataset, plan: Plan, *, maker: str = "", owned: Owned | None = None) -> Study:
    """A new study, or the one in which this maker has asked the same before, so that asking again resumes it."""
    study, digest = find(store, dataset, plan, maker=maker, owned=owned), store.keep(dataset)
    if not study.exists:
        header: StudyHeader = {
            "format": FORMAT,
            "created": datetime.now(UTC).isoformat(),
            "graph": dataset.name,
            "dataset": digest,
            "maker": maker,
            "plan": plan.model_dump(mode="json"),
        }
        study.record(StudyProgress())
        # Written last: a folder counts as a study once it has this file.
        files.write_json(study.folder / "study.json", header)
    return study


def open_study(store: Store, study_id: str) -> Study:
    """The study with this id."""
    study = Study(store.root / "studies" / study_id)
    if not _STUDY_ID.fullmatch(study_id) or not study.exists:
        raise StoreError(
            f"There is no study '{study_id}'. It may have been deleted, or made under another GNNVIZ_HOME."
        )
    return study


def listed(store: Store) -> list[Study]:
    """Every study, newest first. One that is damaged comes last, and raises when it is read."""

    def created(study: Study) -> str:
        with suppress(StoreError):
            return study.header["created"]
        return ""

    folders = (path.parent for path in (store.root / "studies").glob("*/study.json"))
    return sorted((Study(folder) for folder in folders if _STUDY_ID.fullmatch(folder.name)), key=created, reverse=True)
