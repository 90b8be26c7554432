"""One setting against the score."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from gnnviz.exceptions import RecipeError
from gnnviz.graphs import Dataset
from gnnviz.phrases import listing
from gnnviz.recipes import make_recipe
from gnnviz.settings import SettingValue
from gnnviz.studies.plan import Plan, ResultRow, check_scored, seeds_from
from gnnviz.studies.ranges import usual_values, variable_field, written
from gnnviz.studies.results import Arm, ArmResult, StudyResults
from gnnviz.studies.significance import gap

MOST_VALUES = 50


class Sweep(Plan):
    """The plan of a study that tries each value of one setting."""

    needs = "validation"

    kind: Literal["sweep"] = "sweep"
    setting: str

    @property
    def setting_title(self) -> str:
        return variable_field(self.arms[0].recipe, self.setting).title or self.setting

    @property
    def title(self) -> str:
        return f"{self.arms[0].recipe.model.label}: a sweep of {self.setting.replace('_', ' ')}"

    def label(self, arm: Arm) -> str:
        return f"{self.setting.replace('_', ' ')} {arm.name}"

    def row(self, standing: ArmResult) -> ResultRow:
        return {"value": standing.arm.varied[self.setting], **super().row(standing)}

    def verdict(self, results: StudyResults) -> list[str]:
        if not (chosen := self.chosen(results)):
            return ["There is no answer, because every value failed to train."]
        tested = f", and {chosen.written('test')} on test" * bool(chosen.scores("test"))
        said = [f"Best on validation: {self.label(chosen.arm)}.", f"It scores {chosen.written('validation')}{tested}."]
        gaps = {
            other.arm.name: found
            for other in results.standings
            if other is not chosen and other.sound and (found := gap(chosen, other, "validation"))
        }
        if len(self.seeds) > 1 and (close := [name for name, found in gaps.items() if not found.sign]):
            said.append(
                f"{len(self.seeds)} seeds can't tell it from {self.setting.replace('_', ' ')} {listing(close)}."
            )
        deepest = results.standings[-1].arm
        smooths = self.setting == "depth" and deepest.recipe.model.reach != "node" and deepest.recipe.model.depth > 4
        if smooths and deepest.name in gaps and gaps[deepest.name].sign:
            said.append(
                f"By {deepest.name} layers the score has worsened to {results.standings[-1].written('validation')}: each "
                "layer makes neighbours more alike (over-smoothing), and a deep stack is harder to train."
            )
        return said


def plan_sweep(
    dataset: Dataset,
    setting: str = "depth",
    values: Sequence[SettingValue] = (),
    model: str | None = None,
    task: str | None = None,
    *,
    seeds: int = 3,
    device: str = "auto",
    **settings: SettingValue,
) -> Sweep:
    """Plan a sweep of one setting, with recipes that suit the ``device``.

    With no ``values``, the usual ones that fit are taken. Numbers are put in order, and repeats are dropped.
    """
    base = make_recipe(dataset, model, task, device=device, **settings)
    check_scored(dataset, base, Sweep.needs, device)
    numeric = variable_field(base, setting).annotation in (int, float)
    if setting == "train_share":  # which would otherwise change the default split
        settings |= {"split": base.split.split}
    arms = {}
    for value in values or usual_values(base, setting):
        try:
            recipe = make_recipe(dataset, model, task, device=device, **settings | {setting: value})
            check_scored(dataset, recipe, Sweep.needs, device)
        except RecipeError:
            if values:
                raise
            continue
        value = recipe.flat()[setting]
        arms[value] = Arm.of(written(value), recipe, {setting: list(value) if isinstance(value, tuple) else value})
    if not 2 <= len(arms) <= MOST_VALUES:
        raise RecipeError(f"A sweep takes from 2 to {MOST_VALUES} different values of '{setting}', not {len(arms)}.")
    order = sorted(arms) if numeric else list(arms)
    return Sweep(seeds=seeds_from(base, seeds), arms=tuple(arms[value] for value in order), setting=setting)
