"""What every kind of study says about itself: what to train, and what the results come to."""

from __future__ import annotations

import math
from typing import ClassVar, NotRequired, TypedDict

from gnnviz.exceptions import RecipeError
from gnnviz.graphs import Dataset
from gnnviz.phrases import listing
from gnnviz.recipes import Recipe, check_compatibility
from gnnviz.recipes.recipe import Training
from gnnviz.settings import Settings, SettingValue
from gnnviz.studies.results import Arm, ArmResult, HeldOut, StudyResults, Trial, best

MOST_SEEDS = 100


class ResultRow(TypedDict):
    """An arm's results, as JSON and tables give them. The first keys say what was tried, and depend on the kind of study."""

    model: NotRequired[str]
    shuffled: NotRequired[bool]
    value: NotRequired[SettingValue]
    trial: NotRequired[int]
    settings: NotRequired[dict[str, SettingValue]]
    final: NotRequired[bool]
    pruned: NotRequired[bool]
    validation_mean: float | None
    validation_std: float | None
    test_mean: float | None
    test_std: float | None
    seeds: int
    runs: list[str]
    error: str


class Plan(Settings):
    """A study's question: the arms and seeds to train, and how their results become an answer."""

    # The held-out part without which the study has no answer.
    needs: ClassVar[HeldOut]
    has_baselines: ClassVar[bool] = False

    kind: str
    seeds: tuple[int, ...]
    arms: tuple[Arm, ...]  # those that are known from the start

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def most_arms(self) -> int:
        return len(self.arms)

    @property
    def budget(self) -> float:
        """The seconds after which it ends, whatever is left to train."""
        return math.inf

    def extent(self, results: StudyResults) -> tuple[float, str]:
        """How far it is, as a share and in words."""
        done, most = len(results.trials), self.most_arms * len(self.seeds)
        return min(done / most, 1.0), f"{done:,} of {most:,} runs"

    def gives_up(self, arm: Arm, trial: Trial, results: StudyResults) -> bool:
        """Whether to prune a trial that has come this far. Only a plan with a budget is asked."""
        return False

    def later_arms(self, results: StudyResults) -> tuple[Arm, ...]:
        """All the arms beyond ``arms`` that the results so far call for, those already among the results included."""
        return ()

    def chosen(self, results: StudyResults) -> ArmResult | None:
        """The best so far, on validation."""
        return best(results.standings)

    def verdict(self, results: StudyResults) -> list[str]:
        """A finished study's answer in a sentence, and then its grounds."""
        raise NotImplementedError

    def cautions(self, results: StudyResults) -> list[str]:
        """What a reader must know so as not to take the results for more than they are."""
        failures: dict[str, list[str]] = {}
        for standing in results.standings:
            if standing.error:
                failures.setdefault(standing.error, []).append(self.label(standing.arm))
        return [f"Not chosen, as {listing(labels)} failed: {error.rstrip('.')}." for error, labels in failures.items()]

    def label(self, arm: Arm) -> str:
        return arm.name

    def shows_test(self, standing: ArmResult, results: StudyResults) -> bool:
        return True

    def row(self, standing: ArmResult) -> ResultRow:
        runs = [trial.run for trial in standing.trials.values() if not trial.error]
        return {
            "validation_mean": standing.mean("validation"),
            "validation_std": standing.spread("validation"),
            "test_mean": standing.mean("test"),
            "test_std": standing.spread("test"),
            "seeds": len(runs),
            "runs": runs,
            "error": standing.error,
        }


def seeds_from(recipe: Recipe, count: int) -> tuple[int, ...]:
    """So many seeds, counting up from the recipe's own."""
    if not 1 <= count <= MOST_SEEDS:
        raise RecipeError(f"A study takes from 1 to {MOST_SEEDS} seeds, not {count}.")
    first = recipe.training.seed
    Training.checked({"seed": first + count - 1})
    return tuple(range(first, first + count))


def lacking(held: HeldOut) -> str:
    """The refusal of a split that leaves this part empty."""
    purpose = "choose on" if held == "validation" else "compare on"
    return f"This split leaves no {held} set to {purpose}. Use a split that holds more out, or more labelled data."


def check_scored(dataset: Dataset, recipe: Recipe, held: HeldOut, device: str) -> None:
    """Refuses what is sure to give no score. The driver catches the rest, at the first run."""
    check_compatibility(dataset, recipe, device=device)
    split = recipe.split
    if recipe.task.probed and (dataset.target is None or not dataset.target.known.any()):
        raise RecipeError(
            "An embedding is scored by the nodes' labels, and this graph has none. Predict links instead."
        )
    tested = 1 if recipe.task.networks > 1 else 1 - split.train_share - split.validation_share
    if split.split in ("random", "inductive") and (tested if held == "test" else split.validation_share) < 1e-9:
        raise RecipeError(lacking(held))
