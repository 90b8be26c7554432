"""The folder that holds every run, and once each the datasets that they were trained on."""

from __future__ import annotations

import os
import re
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from gnnviz import files, scratch
from gnnviz.exceptions import StoreError
from gnnviz.graphs import Dataset
from gnnviz.graphs.dataset import read_header, write_dataset
from gnnviz.recipes import Recipe, check_compatibility
from gnnviz.runs.run import FORMAT, Run, RunControl, RunHeader, Status, held_datasets, stored_dataset, this_process
from gnnviz.runs.summary import RunSummary, summarise

_RUN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{8}")
DIGEST = re.compile(r"[0-9a-f]{24}")


@dataclass(frozen=True)
class Store:
    """The runs and datasets under one folder, by default ``GNNVIZ_HOME``."""

    root: Path = field(default_factory=files.home)

    def _dataset_path(self, digest: str, *, lasting: bool = False) -> Path:
        path = self.root / "datasets" / f"{digest}.npz"
        return path if lasting else scratch.usable(path)

    def keep(self, dataset: Dataset, *, lasting: bool = False) -> str:
        """Store a dataset under its digest, by which any process can then load it.

        A read-only store keeps it until the app ends, unless it must be ``lasting``, as a run's is. Two readings that
        give the same dataset share one file, which has the notes of the later.
        """
        path = self._dataset_path(dataset.digest, lasting=lasting)
        if not path.exists():
            write_dataset(path, dataset)
        elif held_datasets.get(path) is not dataset:
            with suppress(StoreError):
                if read_header(path)["notes"] != dataset.notes:
                    write_dataset(path, dataset, "skip")
        with suppress(OSError):
            os.utime(path)  # tidying goes by when it was last used
        held_datasets[path] = dataset
        return dataset.digest

    def has_dataset(self, digest: str) -> bool:
        return self._dataset_path(digest).exists()

    def dataset(self, digest: str) -> Dataset:
        """The dataset that ``keep`` stored under this digest."""
        if not DIGEST.fullmatch(digest):
            raise StoreError(f"'{digest}' is not the id of a stored graph.")
        return stored_dataset(self._dataset_path(digest))

    def create(
        self,
        dataset: Dataset,
        recipe: Recipe,
        control: RunControl | None = None,
        *,
        maker: str = "",
        group: str = "",
        brief: bool = False,
    ) -> Run:
        """A new, queued run. Ids sort by age. A ``brief`` run keeps only its first and best snapshots."""
        if not recipe.own:
            check_compatibility(dataset, recipe)
        now = datetime.now(UTC)
        run = Run(self.root / "runs" / f"{now:%Y%m%d-%H%M%S}-{now.microsecond:05x}{secrets.token_hex(2)[:3]}")
        header: RunHeader = {
            "format": FORMAT,
            "created": now.isoformat(timespec="seconds"),
            "graph": dataset.name,
            "dataset": self.keep(dataset, lasting=True),
            "recipe": recipe.model_dump(mode="json"),
            "maker": maker,
            "group": group,
            "brief": brief,
        }
        files.write_json(run.folder / "status.json", asdict(Status(owner=this_process())))
        files.write_json(run.folder / "control.json", asdict(control or RunControl()))
        with files.replacing(run.folder / "history.jsonl"):
            pass
        # Written last: a folder counts as a run once it has this file.
        files.write_json(run.folder / "run.json", header)
        return run

    def open(self, run_id: str) -> Run:
        """The run with this id."""
        run = Run(self.root / "runs" / run_id)
        if not _RUN_ID.fullmatch(run_id) or not run.exists:
            raise StoreError(
                f"There is no run '{run_id}'. It may have been deleted, or made under another GNNVIZ_HOME."
            )
        return run

    def runs(self) -> list[Run]:
        """Every run, newest first."""
        folders = (path.parent for path in (self.root / "runs").glob("*/run.json"))
        return [Run(folder) for folder in sorted(folders, reverse=True) if _RUN_ID.fullmatch(folder.name)]

    def summaries(self) -> list[RunSummary]:
        """A line about every run, newest first. One that is damaged is listed as such, so that it can be deleted."""
        return [summarise(run) for run in self.runs()]

    def delete(self, run: Run) -> None:
        """Delete a run. It is gone at once for every reader, and if it is training, that ends at its next epoch."""
        files.delete(run.folder / "run.json")
        run.clear()

    def size(self) -> int:
        """The bytes that the whole store takes."""
        return files.size(self.root)
