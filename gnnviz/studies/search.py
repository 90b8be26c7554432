"""A search over several settings with Optuna's tree-structured Parzen estimator (Bergstra 2011).

Each trial is proposed from its own seed and from a fixed stretch of the trials before it. So a search tries the same
settings however many workers it has, in whatever order they finish, and wherever it was interrupted.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal

from gnnviz.exceptions import RecipeError
from gnnviz.graphs import Dataset
from gnnviz.recipes import Recipe, incompatibility, make_recipe
from gnnviz.settings import SettingValue
from gnnviz.studies.plan import Plan, ResultRow, check_scored, seeds_from
from gnnviz.studies.proposals import SearchRange, propose
from gnnviz.studies.ranges import changed, usual_values, variable, written
from gnnviz.studies.results import Arm, ArmResult, StudyResults

SEARCHED = ("learning_rate", "weight_decay", "dropout", "width", "depth")
MOST_TRIALS = 500
# This many trials are drawn at random, to give the estimator something to go on.
RANDOM_TRIALS = 8


_SPANS = {
    "learning_rate": SearchRange(low=1e-3, high=0.1, log=True),
    "weight_decay": SearchRange(low=1e-6, high=1e-2, log=True),
    "dropout": SearchRange(high=0.8, step=0.05),
    "attention_dropout": SearchRange(high=0.8, step=0.05),
    "depth": SearchRange(low=1, high=4, whole=True),
    "width": SearchRange(low=8, high=128, whole=True, log=True),
}
_WIDTH_OF_A_HEAD = SearchRange(low=4, high=32, whole=True, log=True)


class Search(Plan):
    """The plan of a search over several settings.

    Its one arm from the start, trial 0, has the settings that it sets out to beat.
    """

    needs = "validation"

    kind: Literal["search"] = "search"
    space: dict[str, SearchRange]
    trials: int
    at_once: int  # a trial is proposed without waiting for the ``at_once − 1`` just before it

    @property
    def title(self) -> str:
        return f"{self.arms[0].recipe.model.label}: a search of {self.trials} trials"

    @property
    def most_arms(self) -> int:
        return self.trials

    def label(self, arm: Arm) -> str:
        return f"trial {arm.name}"

    def row(self, standing: ArmResult) -> ResultRow:
        return {"trial": int(standing.arm.name), "settings": standing.arm.varied, **super().row(standing)}

    def shows_test(self, standing: ArmResult, results: StudyResults) -> bool:
        """Whether a row shows its test score. A whole column of them would invite the reader to choose by it."""
        return standing is results.standings[0] or standing is self.chosen(results)

    def later_arms(self, results: StudyResults) -> tuple[Arm, ...]:
        standings = results.standings
        arms = [standing.arm for standing in standings]
        ended = next((number for number, standing in enumerate(standings) if not standing.ended), len(standings))
        for number in range(len(arms), self.trials):
            heard = 0 if number <= RANDOM_TRIALS else max(number - self.at_once + 1, 0)
            if heard > ended:
                break
            arms.append(self._proposed(number, standings[1:heard]))
        return tuple(arms[1:])

    def _proposed(self, number: int, earlier: Sequence[ArmResult]) -> Arm:
        told = [(one.arm.varied, one.standing() if one.sound else -math.inf) for one in earlier]
        varied = propose(self.space, told, self.seeds[0] * MOST_TRIALS + number)
        return Arm.of(str(number), changed(self.arms[0].recipe, varied), varied)

    def verdict(self, results: StudyResults) -> list[str]:
        if not (chosen := self.chosen(results)):
            return ["There is no answer, because every trial failed to train."]

        def scores(standing: ArmResult) -> str:
            tested = f" and {standing.written('test')} on test" * bool(standing.scores("test"))
            return f"{standing.written('validation')} on validation{tested}"

        start = results.standings[0]
        if chosen is start:
            return ["No trial beat the starting settings.", f"They score {scores(start)}."]
        settings = ", ".join(f"{name.replace('_', ' ')} {written(value)}" for name, value in chosen.arm.varied.items())
        said = [f"Best on validation: trial {chosen.arm.name}.", f"With {settings}, it scores {scores(chosen)}."]
        return said + [f"The starting settings score {scores(start)}."] * start.sound

    def cautions(self, results: StudyResults) -> list[str]:
        luck = (
            "The best of many validation scores is partly luck. The test score, which chose nothing, is the fair one."
        )
        return [*super().cautions(results), luck]


def searchable(dataset: Dataset, recipe: Recipe, device: str = "auto") -> dict[str, SearchRange]:
    """The span of each setting that has more than one value to try."""
    spans = {}
    for name, field in variable(recipe).items():
        # One changes the split, and the other's values each need a set-up of their own.
        if name in ("train_share", "objective"):
            continue
        values = tuple(
            value
            for value in usual_values(recipe, name)
            if not incompatibility(dataset, changed(recipe, {name: value}), device=device)
        )
        if name in _SPANS:
            spans[name] = _WIDTH_OF_A_HEAD if name == "width" and "heads" in recipe.flat() else _SPANS[name]
        elif len(values) > 1 and field.annotation is int:
            low, *_, high = sorted(value for value in values if isinstance(value, int))
            spans[name] = SearchRange(low=low, high=high, whole=True, log=low > 1)
        elif len(values) > 1:
            spans[name] = SearchRange(options=values)
    return spans


def plan_search(
    dataset: Dataset,
    searched: Sequence[str] = (),
    model: str | None = None,
    task: str | None = None,
    *,
    trials: int = 30,
    seeds: int = 1,
    at_once: int = 4,
    device: str = "auto",
    **settings: SettingValue,
) -> Search:
    """Plan a search over the ``searched`` settings: by default, those of ``SEARCHED`` that ``settings`` don't fix."""
    base = make_recipe(dataset, model, task, device=device, **settings)
    check_scored(dataset, base, Search.needs, device)
    spans = searchable(dataset, base, device)
    if not (names := list(searched) or [name for name in SEARCHED if name not in settings]):
        raise RecipeError("Every setting that is usually searched has been given a value. Name the ones to search.")
    if unknown := [name for name in names if name not in spans]:
        raise RecipeError(f"'{unknown[0]}' can't be searched here. Choose among: {', '.join(spans)}.")
    if not 2 <= trials <= MOST_TRIALS or at_once < 1:
        raise RecipeError(f"A search takes from 2 to {MOST_TRIALS} trials, and at least one at a time.")
    space = {name: span for name, span in spans.items() if name in names}
    start = Arm.of("0", base, {name: base.flat()[name] for name in space})
    return Search(seeds=seeds_from(base, seeds), arms=(start,), space=space, trials=trials, at_once=at_once)
