"""A run as a row of a list: read without its recipe's validation or its arrays, so that a thousand are quick."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from gnnviz import files
from gnnviz.exceptions import StoreError
from gnnviz.recipes.models import RecordedSettings, stored_settings
from gnnviz.runs.run import Run, Status
from gnnviz.settings import Values


@dataclass(frozen=True)
class RunSummary:
    """What a list shows of a run."""

    run: Run
    created: datetime
    status: Status
    name: str = ""
    graph: str = ""
    dataset: str = ""  # its digest
    model: str = ""
    task: str = ""
    recipe: dict[str, Values] = field(default_factory=dict)  # as stored: settings by group
    maker: str = ""
    group: str = ""
    damaged: bool = False  # or from a newer release; ``status.error`` says which

    @property
    def id(self) -> str:
        return self.run.id

    @property
    def test(self) -> float | None:
        return self.status.scores.get(self.status.metric)

    @property
    def state(self) -> str:
        return "damaged" if self.damaged else self.status.state

    @property
    def own(self) -> bool:
        """Whether it was recorded from a user's own model, as ``Recipe.own`` says."""
        return stored_settings(self.model) is RecordedSettings

    @property
    def model_label(self) -> str:
        return settings.label if (settings := stored_settings(self.model)) else self.model

    @property
    def facts(self) -> dict[str, str | float | None]:
        """The run's row in a JSON or CSV listing."""
        return {
            **{
                name: getattr(self, name) for name in ("id", "name", "graph", "model", "task", "group", "state", "test")
            },
            **{name: getattr(self.status, name) for name in ("validation", "metric", "error")},
            "epochs_trained": self.status.epochs,
            "created": None if self.damaged else self.created.isoformat(),
        }

    def matches(self, words: str) -> bool:
        """Whether each of the words occurs in what a list shows of the run, in either case."""
        shown = self.id, self.name, self.graph, self.model, self.model_label, self.task, self.state, self.group
        return all(word in " ".join(shown).casefold() for word in words.casefold().split())


def summarise(run: Run) -> RunSummary:
    """A run's summary. A run that can't be read gets one that says so."""
    try:
        with files.reading(run.folder):
            version = run.folder.stat().st_mtime_ns
        known = _remembered(run.folder)
        if (summary := known.get(version)) is None:
            summary = _read(run)
            known.clear()
            if not summary.status.active:  # else its process may go, with no change to the folder
                known[version] = summary
        return summary
    except StoreError as error:
        return RunSummary(run, datetime.fromtimestamp(0, UTC), Status("failed", error=str(error)), damaged=True)


@lru_cache(maxsize=20_000)
def _remembered(folder: Path) -> dict[int, RunSummary]:
    """The run's last summary, by its folder's time of change. Files are written by rename, so that covers them all."""
    return {}


def _read(run: Run) -> RunSummary:
    header = run.header
    with files.reading(run.folder / "run.json"):
        recipe = header["recipe"]
        return RunSummary(
            Run(run.folder),  # without what the caller's has parsed, which would be kept for as long as this is
            datetime.fromisoformat(header["created"]),
            run.status,
            name=run.name,
            graph=header["graph"],
            dataset=header["dataset"],
            model=recipe["model"]["name"],
            task=recipe["task"]["name"],
            recipe=recipe,
            maker=run.maker,
            group=run.group,
        )
