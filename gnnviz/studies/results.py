"""A study's parts. An arm is a recipe that is trained once for each seed, and a trial is one of those runs."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, pstdev
from typing import Literal

from gnnviz.baselines import Baseline
from gnnviz.recipes import Recipe
from gnnviz.scoring.metrics import format_score, metric_of
from gnnviz.settings import Settings, SettingValue

HeldOut = Literal["validation", "test"]


class Arm(Settings):
    """One of the recipes that a study compares."""

    key: str  # the same wherever the same thing is trained, in any study of a dataset
    name: str
    recipe: Recipe
    varied: dict[str, SettingValue]  # the settings that set it apart from the other arms
    shuffled: bool  # it trains on shuffled edges, which each seed shuffles anew
    seeds: tuple[int, ...] = ()  # if not the plan's
    brief: bool = True  # its runs keep only their first and best snapshots

    @classmethod
    def of(
        cls, name: str, recipe: Recipe, varied: Mapping[str, SettingValue] | None = None, *, shuffled: bool = False
    ) -> Arm:
        trained = f"{recipe.model_dump_json(exclude={'training': {'seed'}})} {shuffled}"
        key = hashlib.sha256(trained.encode()).hexdigest()[:16]
        return cls(key=key, name=name, recipe=recipe, varied=dict(varied or {}), shuffled=shuffled)

    def trial_key(self, seed: int) -> str:
        return f"{self.key}-{seed}"

    def seeded(self, seed: int) -> Recipe:
        return self.recipe.model_copy(update={"training": self.recipe.training.model_copy(update={"seed": seed})})


class Trial(Settings):
    """One run of a study. It keeps the run's scores, so that the study's answer outlives the deletion of its runs."""

    run: str
    ended: bool = False
    metric: str = ""
    validation: float | None = None
    test: float | None = None
    error: str = ""
    moved: float | None = None  # the share of the edges that shuffling moved
    # The standard error of the test score, times the root of the share of its test set that another seed's also has.
    shared_error: float | None = None
    seconds: float | None = None
    epochs: int = 0
    curve: tuple[float, ...] = ()  # its best on validation by a quarter and by half of its epochs; more is better
    pruned: bool = False  # the study ended it early, and it has the scores that it had by then


def over_seeds(metric: str, scores: Sequence[float]) -> str:
    """The mean of some scores, and their standard deviation."""
    if not scores:
        return ""
    mean, spread = (format_score(metric, figure(scores)) for figure in (fmean, pstdev))
    return f"{mean} ± {spread.rstrip('%')}" if len(scores) > 1 else mean


@dataclass(frozen=True)
class ArmResult:
    """An arm's trials so far, by seed."""

    arm: Arm
    trials: dict[int, Trial]
    ended: bool

    def scores(self, held: HeldOut) -> dict[int, float]:
        return {seed: score for seed, trial in self.trials.items() if (score := getattr(trial, held)) is not None}

    def mean(self, held: HeldOut) -> float | None:
        return fmean(scores.values()) if (scores := self.scores(held)) else None

    def spread(self, held: HeldOut) -> float | None:
        """The standard deviation over seeds."""
        return pstdev(scores.values()) if (scores := self.scores(held)) else None

    def written(self, held: HeldOut) -> str:
        return over_seeds(self.metric, list(self.scores(held).values()))

    @property
    def metric(self) -> str:
        return next((trial.metric for trial in self.trials.values() if trial.metric), "")

    def standing(self, held: HeldOut = "validation") -> float:
        """Its mean, turned so that more is better."""
        return -math.inf if (mean := self.mean(held)) is None else metric_of(self.metric).sign * mean

    @property
    def error(self) -> str:
        return next((trial.error for trial in self.trials.values() if trial.error), "")

    @property
    def pruned(self) -> bool:
        return any(trial.pruned for trial in self.trials.values())

    @property
    def best_run(self) -> str:
        """The id of its run with the best validation score."""
        scores, sign = self.scores("validation"), metric_of(self.metric).sign
        return self.trials[max(scores, key=lambda seed: sign * scores[seed])].run

    @property
    def sound(self) -> bool:
        """Whether every seed finished. A mean over the seeds that survived would flatter an unstable recipe."""
        return self.ended and not self.error


@dataclass(frozen=True)
class StudyResults:
    """What each arm of a study has scored so far."""

    standings: tuple[ArmResult, ...]
    baselines: Mapping[int, Sequence[Baseline]] = field(default_factory=dict)  # by seed
    seconds: float = 0  # that a study with a budget has been running for
    slots: int = 1  # how many runs train at once

    @classmethod
    def of(cls, arms: Iterable[Arm], seeds: Sequence[int], trials: Mapping[str, Trial]) -> StudyResults:
        def standing(arm: Arm) -> ArmResult:
            wanted = arm.seeds or seeds
            found = {seed: trial for seed in wanted if (trial := trials.get(arm.trial_key(seed))) and trial.ended}
            return ArmResult(arm, found, len(found) == len(wanted))

        return cls(tuple(map(standing, arms)))

    @property
    def trials(self) -> list[Trial]:
        """The trials that have ended."""
        return [trial for standing in self.standings for trial in standing.trials.values()]

    @property
    def metric(self) -> str:
        return next((trial.metric for trial in self.trials if trial.metric), "")

    def baseline_scores(self, held: HeldOut) -> dict[str, list[float]]:
        """Each baseline's scores, seed by seed."""
        found: dict[str, list[float]] = {}
        for baseline in (one for each in self.baselines.values() for one in each):
            score = getattr(baseline, held)
            found.setdefault(baseline.name, []).extend([] if score is None else [score])
        return found


def best(standings: Iterable[ArmResult]) -> ArmResult | None:
    """The arm with the best mean on validation, and the first of equals. A study makes every choice here."""
    scored = [standing for standing in standings if standing.sound and standing.scores("validation")]
    return max(scored, key=lambda standing: round(standing.standing(), 9), default=None)
