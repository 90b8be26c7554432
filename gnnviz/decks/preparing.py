"""Working out what slides need before they are shown. Runs stay in the store, and jobs' results in the cache."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVar

from gnnviz.decks.deck import Deck, Slide, Subject
from gnnviz.decks.picture import Given, Pending, Picture, View
from gnnviz.errors import GnnvizError, StoreError, TrainingError
from gnnviz.graphs import Dataset, builtin
from gnnviz.graphs.named import load_named
from gnnviz.jobs import Job, Pool, Request
from gnnviz.recipes import Recipe, make_recipe
from gnnviz.runs import Run, Store

GROUP = "tour"
_POLL_SECONDS = 0.1

R = TypeVar("R")
Key = tuple[str, Recipe]  # a dataset's digest, and what is trained on it

_builtin = lru_cache(maxsize=64)(load_named)


def dataset_of(subject: Subject) -> Dataset:
    """A built-in graph is always the same object, so that views can cache by it. A saved one may have changed."""
    if subject.run:
        return Store().open(subject.run).dataset
    return (_builtin if builtin.parse(subject.graph) else load_named)(subject.graph)


def recipe_of(subject: Subject) -> Recipe:
    return make_recipe(dataset_of(subject), subject.model, subject.task, **subject.settings)


class Preparer:
    """One for all visitors. A thread goes through the slides that aren't ready, for as long as there are any.

    It queues no more runs than can train at once, so that after a jump the slide on screen is next.
    """

    def __init__(self, pool: Pool, views: Mapping[str, View]) -> None:
        self._pool, self._views = pool, views
        self._lock = threading.RLock()
        self._waiting: list[Slide] = []
        self._thread: threading.Thread | None = None
        self._runs: dict[Key, Run] = {}
        self._trainings: dict[Key, Job] = {}
        self._failed: list[Job] = []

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

    def picture(self, slide: Slide, settings: Mapping[str, Any]) -> Picture:
        """Raises ``Pending`` until the slide is ready."""
        try:
            return self._picture(slide, settings)
        except Pending:
            self._want((slide,))
            raise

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
            for settings in slide.variants():
                self._picture(slide, settings)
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

    def _lacks(self, slide: Slide) -> list[Subject]:
        return [subject for subject in slide.subjects.values() if subject.model and self._run(subject) is None]

    def _run(self, subject: Subject) -> Run | None:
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

    def _picture(self, slide: Slide, settings: Mapping[str, Any]) -> Picture:
        if slide.view not in self._views:
            raise StoreError(f"This slide has a view, '{slide.view}', that this gnnviz can't draw. Upgrade gnnviz.")
        trained = {name: self._run(subject) for name, subject in slide.subjects.items() if subject.model}
        finished = {name: run for name, run in trained.items() if run and run.status.state == "finished"}
        if len(finished) < len(trained):
            done = sum(len(run.history) / run.recipe.training.epochs for run in trained.values() if run)
            what = "the model" if len(trained) == 1 else f"{len(trained)} models"
            raise Pending(done / len(trained), f"Training {what} for this slide")
        stored = {name: Store().open(subject.run) for name, subject in slide.subjects.items() if subject.run}
        datasets = {name: dataset_of(subject) for name, subject in slide.subjects.items()}
        return self._views[slide.view](Given(datasets, finished | stored, settings, self._result))

    def _result(self, request: Request[R], label: str) -> R:
        job = self._pool.compute(request)
        if job.state == "done":
            if (result := request.result()) is not None:
                return result
        elif job.state == "failed":
            with self._lock:
                self._failed.append(job)
            raise GnnvizError(f"{job.message} Reload the page to try again.")
        elif job.state == "stopped":
            self._pool.forget(job)
        raise Pending(job.fraction, label)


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
