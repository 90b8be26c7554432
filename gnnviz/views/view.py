"""A view, its options, and the context in which a host has it build a board."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, NonNegativeInt

from gnnviz.exceptions import StoreError
from gnnviz.graphs import Dataset
from gnnviz.jobs import Job, Request
from gnnviz.recipes import Recipe
from gnnviz.runs import Run
from gnnviz.studies import Study
from gnnviz.views.board import Board, Changes, JobAnswer, Link, R
from gnnviz.views.controls import Control

# A job that is done within this time is simply waited for, which saves a round trip to the browser.
_BRIEF_SECONDS = 0.08


class Options(BaseModel):
    """What a visitor has chosen in a view. Slides store these fields' names and values, so neither may change.

    Every field has a default. ``None`` stands for one that depends on the graph or the run. The app shares ``epoch`` and
    ``selection`` among all views, and the rest among views with the same class of options.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    # The fields that the app remembers apart for each run, and for each graph.
    per_run: ClassVar[tuple[str, ...]] = ()
    per_graph: ClassVar[tuple[str, ...]] = ()

    epoch: NonNegativeInt | None = None  # None is the best, or while the run trains the newest
    selection: tuple[str, ...] = ()  # node ids

    def changed(self, changes: Changes) -> Self:
        return self.model_validate({**dict(self), **changes})

    def as_shown(self, *boards: Board) -> Self:
        """With each control's value in place of a default, so that a slide stays the same when a default changes."""
        controls = [control for board in boards for control in board.find(Control) if not control.on_change]
        return self.changed({control.name: control.value for control in controls})


O = TypeVar("O", bound=Options)  # noqa: E741


class Jobs(Protocol):
    def compute(self, request: Request[R]) -> Job[R]:
        """The job for this request, started if need be."""


@dataclass(frozen=True)
class Projection:
    """Embeddings as they last lay on screen."""

    points: np.ndarray  # (rows, 2 or 3)
    tsne: tuple[int, int, float, int] | None = None  # the epoch, layer, perplexity and seed of a finished t-SNE


@dataclass
class Memory:
    """What a view keeps from one board to the next, so that its pictures glide and don't flicker."""

    # By a run's id and a name. They depend on the boards before, so a slide stores them beside its options.
    projections: dict[tuple[str, str], Projection] = field(default_factory=dict)
    results: dict[str, tuple[Hashable, object]] = field(default_factory=dict)  # by name: its subject, and itself
    job_keys: dict[Hashable, str | None] = field(default_factory=dict)  # of results that later jobs start from

    def recall(self, name: str, subject: Hashable) -> Any:
        """The last result of this name, if it was about this subject."""
        about, last = self.results.get(name, (None, None))
        return last if about == subject else None


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Some of a graph's nodes, or all, and where they are drawn."""

    rows: np.ndarray  # ascending
    positions: np.ndarray


@dataclass(frozen=True)
class Context:
    """What a board is about, and what its host lends it."""

    jobs: Jobs
    dataset: Dataset  # the run's, if there is one
    run: Run | None = None
    compared: tuple[Run, ...] = ()
    study: Study | None = None
    recipe: Recipe | None = None  # what would be trained, while there is no run
    set_aside: bool = False  # that recipe is a changed copy of a run's
    memory: Memory = field(default_factory=Memory)
    excerpt: Excerpt | None = None  # all that a host without workers draws of the graph
    datasets: Mapping[str, Dataset] = field(default_factory=dict)  # by name, the subjects of a slide of the tour
    runs: Mapping[str, Run] = field(default_factory=dict)  # of those that have one
    missing: list[JobAnswer] = field(default_factory=list)

    @property
    def the_run(self) -> Run:
        """For a view that is nothing without one."""
        if self.run is None:
            raise StoreError("This view needs a run. Train a model first.")
        return self.run

    def ask(self, request: Request[R]) -> JobAnswer[R]:
        """A job's result, or else how far it is. The host then builds the board again until the job has ended."""
        job, deadline = self.jobs.compute(request), time.monotonic() + _BRIEF_SECONDS
        while job.active and not job.fraction and time.monotonic() < deadline:
            time.sleep(0.005)
        state = job.state  # read once: a worker's thread moves the job on
        if state == "done" and (result := request.result()) is not None:
            return JobAnswer(job, result)
        self.missing.append(answer := JobAnswer(job, None, request.partial(), state not in ("failed", "stopped")))
        return answer

    def latest(self, answer: JobAnswer[R], subject: Hashable) -> R | None:
        """The answer's result, or while it is awaited the last of the same function, if that was about this subject."""
        function = answer.job.request.function
        if answer.result is not None:
            self.memory.results[function] = subject, answer.result
        return self.memory.recall(function, subject) if answer.result is not None or answer.waiting else None


@dataclass(frozen=True)
class View(Generic[O]):
    name: str  # stored in slides
    options: type[O]
    build: Callable[[Context, O], Board]
    page: str  # of the app, which shows it
    section: str = ""  # of that page
    below: View[O] | None = None  # follows on the page, and is left alone when this one alone is drawn again

    def board(self, context: Context, options: O) -> Board:
        context = replace(context, missing=[])
        return replace(self.build(context, options), missing=context.missing)

    @property
    def with_those_below(self) -> list[View[O]]:
        return [self, *(self.below.with_those_below if self.below else [])]

    def link(self, subject: Run | Dataset, **changes: object) -> Link:
        """To this view of a subject, with these changes to its default options."""
        return Link(self.name, subject, dict(self.options.model_validate(changes)))
