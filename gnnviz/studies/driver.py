"""What moves a study on: it keeps the pool's slots full, and records each run as it ends."""

from __future__ import annotations

import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cached_property

from gnnviz.exceptions import GnnvizError, RecipeError, StoreError, TrainingError
from gnnviz.graphs import Dataset, shuffling
from gnnviz.jobs import Job, Pool
from gnnviz.jobs.work.baselines import of_recipe
from gnnviz.jobs.work.studies import shuffle
from gnnviz.recipes import incompatibility
from gnnviz.runs import Run
from gnnviz.runs.run import this_process
from gnnviz.studies.outcomes import ended_trial, so_far
from gnnviz.studies.plan import lacking
from gnnviz.studies.results import Arm, StudyResults, Trial
from gnnviz.studies.study import Study, StudyProgress
from gnnviz.studies.trial_cache import TrialCache, shared_cache

# How often a run is tried whose worker is lost. One that ends its worker each time, by its size say, is given up.
ATTEMPTS = 3
# When this many runs in a row have been given up, the fault is the workers', and the study ends.
MOST_GIVEN_UP = 3
# A graph with more edges is shuffled in a worker.
INSTANT_EDGES = 30_000
_POLL_SECONDS = 0.02
# Between the looks of a driver that has nothing in flight. A class may have dozens.
_IDLE_SECONDS = 0.2
_STOP_SECONDS = 3.0
# Between the looks at the clock and at the runs in flight, for a study with a budget.
_PRUNING_SECONDS = 0.5

Watcher = Callable[[StudyProgress], None]


def drive(
    study: Study, pool: Pool, device: str = "auto", *, watcher: Watcher | None = None, reuse: bool = True
) -> bool:
    """Train what is left of a study, until it ends or is stopped. False, at once, if it already has a driver.

    Runs that failed before are tried again. With ``reuse``, what another study has finished or is training is
    taken from that.
    """
    with study.driving() as free:
        if free:
            _Driver(study, pool, device, watcher, reuse).run()
        return free


def start(study: Study, pool: Pool, device: str = "auto") -> None:
    """``drive`` in a thread, which outlives the page that asked. The study reads as running once this returns."""
    with ExitStack() as held:
        if not held.enter_context(study.driving()):
            return
        driver, lock = _Driver(study, pool, device, None, True), held.pop_all()

    def work() -> None:
        with lock, suppress(GnnvizError):  # the study's progress tells of it
            driver.run()

    threading.Thread(target=work, name=study.id, daemon=True).start()


@dataclass
class _Flight:
    arm: Arm
    run: Run
    job: Job
    began: float | None = None  # by the study's clock


class _Driver:
    def __init__(self, study: Study, pool: Pool, device: str, watcher: Watcher | None, reuse: bool) -> None:
        self._study, self._store, self._plan = study, study.store, study.plan
        self._pool, self._device, self._watcher = pool, device, watcher
        self._flights: dict[str, _Flight] = {}
        self._attempts: Counter[str] = Counter()
        self._fitting: set[str] = set()
        self._given_up = 0
        self._cache = shared_cache(study) if reuse else TrialCache(study.store)
        self._progress = study.progress
        self._trials = dict(self._progress.trials)
        self._clock_started = time.monotonic() - self._progress.seconds
        self._keep_only_finished()
        study.stop(False)
        self._record(state="running", owner=this_process(), message="")

    @cached_property
    def _dataset(self) -> Dataset:
        return self._study.dataset

    def _keep_only_finished(self) -> None:
        """A run may have finished after its driver went. Any other that didn't is dropped, to be trained anew."""
        for key, trial in list(self._trials.items()):
            if trial.ended and not trial.error:
                continue
            del self._trials[key]
            with suppress(StoreError):
                if not (ended := ended_trial(trial, self._store.open(trial.run), "")).error:
                    self._trials[key] = ended
        # Not by its trials: a driver may end before it records a run, and a copy from a deck names the original's runs.
        pruned = {trial.run for trial in self._trials.values()}
        for summary in self._store.summaries():
            if summary.group == self._study.id and summary.state != "finished" and summary.id not in pruned:
                with suppress(StoreError):
                    self._store.delete(summary.run)

    def _record(self, **changes: object) -> None:
        progress = self._progress.model_copy(update={"trials": dict(self._trials), **changes})
        if progress != self._progress:
            self._study.record(progress)
            self._progress = progress
            if self._watcher:
                self._watcher(progress)

    def run(self) -> None:
        state, message = "failed", "gnnviz hit a fault of its own. The server's log has the details."
        try:
            state, message = ("finished" if self._train() else "stopped"), ""
        except KeyboardInterrupt:
            state, message = "stopped", ""
            raise
        except GnnvizError as error:
            message = str(error)
            raise
        finally:
            try:
                self._land()
            finally:
                self._cache.release(self._study)
            self._record(state=state, owner=None, message=message)

    def _train(self) -> bool:
        waiting = self._waiting()
        while self._score_baselines() or waiting or self._flights:
            if self._study.stopping:
                return False
            if self._plan.budget < math.inf and not self._keep_to_budget():
                waiting = {}
                if not self._flights:
                    break
            shuffling_now = self._fill_slots(waiting)
            # A cluster that has no worker says so through the job.
            held_up = (f.job.message for f in self._flights.values() if f.job.active and not f.job.fraction)
            self._record(message=shuffling_now or next(filter(None, held_up), ""))
            time.sleep(_POLL_SECONDS if self._flights or not waiting else _IDLE_SECONDS)
            ended = [key for key, flight in self._flights.items() if not flight.job.active]
            for key in ended:
                self._collect(key)
            if ended or any(map(self._cache.finished, waiting)):
                waiting = self._waiting()
        if self._trials and all(trial.error for trial in self._trials.values()):
            raise TrainingError(next(iter(self._trials.values())).error)
        return True

    def _results(self) -> StudyResults:
        return replace(self._study.results(self._progress), slots=self._pool.slots)

    def _keep_to_budget(self) -> bool:
        """Move the clock on, and prune what the plan gives up. False once the time is spent."""
        if (now := time.monotonic() - self._clock_started) >= self._progress.seconds + _PRUNING_SECONDS:
            self._record(seconds=round(now, 1))
            results = self._results()
            for key, flight in self._flights.items():
                with suppress(StoreError):  # its job tells of that
                    self._prune(key, flight, results)
        return self._progress.seconds < self._plan.budget

    def _prune(self, key: str, flight: _Flight, results: StudyResults) -> None:
        trial, over = self._trials[key], results.seconds >= self._plan.budget
        if flight.began is None and flight.run.status.state == "running":
            flight.began = results.seconds
        if flight.began is not None:
            trial = so_far(trial, flight.run).model_copy(update={"seconds": round(results.seconds - flight.began, 1)})
        if not trial.pruned and (
            over or (flight.began is not None and self._plan.gives_up(flight.arm, trial, results))
        ):
            trial = trial.model_copy(update={"pruned": True})
            self._pool.stop_run(flight.run)
        self._trials[key] = trial

    def _score_baselines(self) -> bool:
        """Move the baselines on by a seed, once a run has ended. True while some are to come."""
        found = self._progress.baselines
        seed = next((seed for seed in self._plan.seeds if seed not in found), None)
        if seed is None or not self._plan.has_baselines:
            return False
        if any(trial.ended for trial in self._trials.values()):
            job = self._pool.compute(of_recipe(self._store, self._dataset, self._plan.arms[0].seeded(seed)))
            if not job.active:  # one that fails costs the study only its rows
                self._record(baselines=found | {seed: job.request.result() or []})
        return True

    def _fill_slots(self, waiting: dict[str, tuple[Arm, int]]) -> str:
        """Launch waiting trials, but none that another study is training. Returns what holds that up, if anything."""
        for key in list(waiting):
            if len(self._flights) < self._pool.slots and self._cache.claim(key, self._study):
                if not self._launch(*waiting[key]):
                    return "Shuffling the edges"
                del waiting[key]
        return ""

    def _waiting(self) -> dict[str, tuple[Arm, int]]:
        """By key. Seed by seed, so that every arm soon has a first score."""
        while True:
            self._record()
            results = self._results()
            whole = [trial for trial in results.trials[:1] if not trial.error and not trial.pruned]
            if any(getattr(trial, self._plan.needs) is None for trial in whole):
                raise RecipeError(lacking(self._plan.needs))
            self._record(later_arms=self._plan.later_arms(results))
            arms = (*self._plan.arms, *self._progress.later_arms)
            wanted = {arm.trial_key(s): (arm, s) for s in self._plan.seeds for arm in arms if not arm.seeds}
            wanted |= {arm.trial_key(seed): (arm, seed) for arm in arms for seed in arm.seeds}
            missing = {key: trial for key, trial in wanted.items() if key not in self._trials}
            settled = {key: trial for key, (arm, _) in missing.items() if (trial := self._foregone(key, arm))}
            # A trial that needs no run, or that repeats an earlier one, has ended already, and may call for more arms.
            if not settled and len(arms) == len(results.standings):
                return missing
            self._trials |= settled

    def _foregone(self, key: str, arm: Arm) -> Trial | None:
        # A search may draw settings that fit one by one, but not together.
        if arm.varied and arm.key not in self._fitting:
            if reason := incompatibility(self._dataset, arm.recipe, device=self._device):
                return Trial(run="", ended=True, error=reason)
            self._fitting.add(arm.key)
        trial = self._cache.finished(key)
        if trial and None in (trial.shared_error, trial.seconds):  # an older study didn't keep those
            return ended_trial(trial, Run(self._store.root / "runs" / trial.run), "")
        return trial

    def _launch(self, arm: Arm, seed: int) -> bool:
        """False while its graph is still being shuffled."""
        original, key = self._dataset, arm.trial_key(seed)
        if not (dataset := self._shuffled(original, seed) if arm.shuffled else original):
            return False
        moved = shuffling.moved_share(original.graph, dataset.graph) if arm.shuffled else None
        run = self._store.create(
            dataset, arm.seeded(seed), maker=self._study.maker, group=self._study.id, brief=arm.brief
        )
        self._trials[key] = Trial(run=run.id, moved=moved)
        self._record()
        self._attempts[key] += 1
        self._flights[key] = _Flight(arm, run, self._pool.train(run, self._device, background=True))
        return True

    def _shuffled(self, dataset: Dataset, seed: int) -> Dataset | None:
        if dataset.graph.num_edges <= INSTANT_EDGES:
            return shuffling.rewired(dataset, shuffling.shuffled_edges(dataset, seed))
        job = self._pool.compute(shuffle(str(self._store.root), dataset.digest, seed))
        if (state := job.state) in ("failed", "stopped"):
            self._pool.forget(job)
            raise TrainingError(f"The edges could not be shuffled. {job.message}")
        edges = job.request.result() if state == "done" else None
        return None if edges is None else shuffling.rewired(dataset, edges)

    def _collect(self, key: str) -> None:
        flight = self._flights.pop(key)
        trial = ended_trial(
            self._trials.pop(key), flight.run, flight.job.message if flight.job.state == "failed" else ""
        )
        lost = bool(trial.error) and flight.job.lost
        if lost and self._attempts[key] < ATTEMPTS:
            self._store.delete(flight.run)
            return
        self._trials[key] = trial
        self._cache.add(key, trial)
        self._cache.release(self._study, key)
        self._given_up = self._given_up + 1 if lost else 0
        if self._given_up >= MOST_GIVEN_UP:
            raise TrainingError(trial.error)

    def _land(self) -> None:
        """Stop the runs in flight, and delete them. One that is slow to stop is left for the next driver."""
        for flight in self._flights.values():
            with suppress(StoreError):
                self._pool.stop_run(flight.run)
        deadline = time.monotonic() + _STOP_SECONDS
        for key, flight in self._flights.items():
            if flight.job.wait(deadline - time.monotonic()):
                self._trials[key] = ended_trial(self._trials[key], flight.run, "")
                self._cache.add(key, self._trials[key])
                if self._trials[key].error:
                    del self._trials[key]
                    with suppress(StoreError):
                        self._store.delete(flight.run)
