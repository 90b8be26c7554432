"""Working out what slides need before they are shown. Runs stay in the store, and jobs' results in the cache."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from gnnviz.decks import redraw
from gnnviz.decks.deck import Deck, Slide, SlideSubject
from gnnviz.exceptions import GnnvizError, StoreError, TrainingError
from gnnviz.graphs import Dataset, builtin
from gnnviz.graphs.named import load_named
from gnnviz.jobs import Job, Pool
from gnnviz.recipes import Recipe, make_recipe
from gnnviz.runs import Run, Store
from gnnviz.views.board import Board, Changes, Progress
from gnnviz.views.registry import VIEWS
from gnnviz.views.view import Context, View

GROUP = "tour"
_POLL_SECONDS = 0.1

Key = tuple[str, Recipe]  # a dataset's digest, and what is trained on it

_builtin = lru_cache(maxsize=64)(load_named)


class Pending(Exception):
    """Something that a slide needs is still being worked out."""

    def __init__(self, fraction: float, doing: str) -> None:
        super().__init__(doing)
        self.fraction, self.doing = fraction, doing


def dataset_of(subject: SlideSubject) -> Dataset:
    """A built-in graph is always the same object, so that views can cache by it. A saved one may have changed."""
    return (_builtin if builtin.parse(subject.graph) else load_named)(subject.graph)


def recipe_of(subject: SlideSubject) -> Recipe:
    return make_recipe(dataset_of(subject), subject.model, subject.task, **subject.settings)


class Preparer:
    """One for all visitors. A thread goes through the slides that aren't ready, for as long as there are any.

    It queues no more runs than can train at once, so that after a jump the slide on screen is next.
    """

    def __init__(self, pool: Pool, views: Mapping[str, View] = VIEWS) -> None:
        self._pool, self._views = pool, views
        self._lock = threading.RLock()
        self._waiting: list[Slide] = []
        self._thread: threading.Thread | None = None
        self._runs: dict[Key, Run] = {}
        self._trainings: dict[Key, Job] = {}
        self._failed: set[Job] = set()

    def open(self, deck: Deck, place: int) -> None:
        """Make whatever the deck lacks, beginning around one slide. What failed before is tried again."""
        with self._lock:
            self._trainings = {key: job for key, job in self._trainings.items() if job.active}
            self._runs = _stored_runs() | {key: job.run for key, job in self._trainings.items() if job.run}
            while self._failed:
                self._pool.forget(self._failed.pop())
            self._want(deck.slides)
            self.focus(deck, place)

    def focus(self, deck: Deck, place: int) -> None:
        """Slides near this one come first, and of two as near, the later."""

        def distance(slide: Slide) -> float:
            return abs(deck.slides.index(slide) - place - 0.25) if slide in deck.slides else len(deck.slides)

        with self._lock:
            self._waiting.sort(key=distance)

    @property
    def preparing(self) -> int:
        """How many slides aren't ready yet."""
        return len(self._waiting)

    def board(self, slide: Slide, options: Changes) -> Board:
        """The slide's panels under these options. Raises ``Pending`` until they are ready."""
        try:
            return self._board(slide, options)
        except Pending:
            self._want((slide,))
            raise

    def can_show(self, slide: Slide, options: Changes) -> bool:
        """Whether these options leave the slide something to show, at once or after a wait."""
        try:
            with suppress(Pending):
                self._board(slide, options)
        except GnnvizError:
            return False
        return True

    def _want(self, slides: tuple[Slide, ...]) -> None:
        with self._lock:
            self._waiting[:0] = [slide for slide in slides if slide not in self._waiting]
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, daemon=True)
                self._thread.start()

    def _work(self) -> None:
        while True:
            time.sleep(_POLL_SECONDS)  # first, so that the slide on screen is drawn first
            with self._lock:
                if not (slides := list(self._waiting)):
                    self._thread = None
                    return
            for slide in slides:
                if not self._advance(slide):
                    with self._lock:
                        self._waiting.remove(slide)
                elif self._busy() and self._lacks(slide):
                    break

    def _advance(self, slide: Slide) -> bool:
        """Start what the slide needs next. Returns whether there is more to wait for."""
        try:
            for subject in self._lacks(slide):
                with self._lock:
                    if not self._busy() and self._run(subject) is None:
                        dataset, recipe = dataset_of(subject), recipe_of(subject)
                        run = self._runs[dataset.digest, recipe] = Store().create(dataset, recipe, group=GROUP)
                        # On the CPU a seed gives the same run on every machine, and these graphs are tiny.
                        self._trainings[dataset.digest, recipe] = self._pool.train(run, "cpu", background=True)
            for options in slide.variants():
                self._board(slide, options)
        except Pending:
            return True
        except GnnvizError:
            pass  # the slide says so when it is shown
        except Exception:
            logging.getLogger(__name__).exception("The slide '%s' can't be prepared.", slide.id)
        return False

    def _busy(self) -> bool:
        with self._lock:
            return sum(job.active for job in self._trainings.values()) >= self._pool.slots

    def _lacks(self, slide: Slide) -> list[SlideSubject]:
        return [subject for subject in slide.subjects.values() if subject.model and self._run(subject) is None]

    def _run(self, subject: SlideSubject) -> Run | None:
        """A subject's run, if it is finished or on its way. One that was deleted or stopped is to be made again."""
        key = (dataset_of(subject).digest, recipe_of(subject))
        with self._lock:
            run, job = self._runs.get(key), self._trainings.get(key)
            if run is None or not run.exists:
                return None
            if job and job.state == "failed":
                raise TrainingError(f"{job.message} Reload the page to try again.")
            if (status := run.status).state == "failed" and job:
                raise TrainingError(f"{status.error} Reload the page to try again.")
            return run if status.active or status.state == "finished" else None

    def _board(self, slide: Slide, options: Changes) -> Board:
        if (view := self._views.get(slide.view)) is None:
            raise StoreError(f"This slide has a view, '{slide.view}', that this gnnviz can't draw. Upgrade gnnviz.")
        if saved := slide.saved:
            board = redraw.board(view, saved, options, self._pool)
        else:
            board = view.board(self._context(slide), view.options.model_validate(options))
        for answer in board.missing:
            if answer.job.state == "failed":
                with self._lock:
                    self._failed.add(answer.job)
                raise GnnvizError(f"{answer.job.message} Reload the page to try again.")
            if answer.job.state == "stopped":
                self._pool.forget(answer.job)
        # While the epochs play, what a page shows in the meantime is better than a bar.
        playing = saved and options.get("epoch") != saved.shared.epoch and len(board.panels) == len(saved.figures)
        if board.missing and not playing:
            job, labels = board.missing[0].job, (bar.label for bar in board.find(Progress))
            raise Pending(job.fraction, next(labels, job.message or "Working out this view"))
        return board

    def _context(self, slide: Slide) -> Context:
        """The slide's subjects, once they are trained. The first is the context's own."""
        trained = {name: self._run(subject) for name, subject in slide.subjects.items() if subject.model}
        finished = {name: run for name, run in trained.items() if run and run.status.state == "finished"}
        if len(finished) < len(trained):
            done = sum(len(run.history) / run.recipe.training.epochs for run in trained.values() if run)
            what = "the model" if len(trained) == 1 else f"{len(trained)} models"
            raise Pending(done / len(trained), f"Training {what} for this slide")
        datasets = {name: dataset_of(subject) for name, subject in slide.subjects.items()}
        first = next(iter(datasets))
        return Context(self._pool, datasets[first], finished.get(first), datasets=datasets, runs=finished)


def _stored_runs() -> dict[Key, Run]:
    """The runs that were made for slides before. Those that never finished are cleared away."""
    store, found = Store(), {}
    for run in store.runs():
        with suppress(StoreError):
            if run.group != GROUP:
                continue
            if (status := run.status).active or status.state == "finished":
                found[run.header["dataset"], run.recipe] = run
            else:
                store.delete(run)
    return found
