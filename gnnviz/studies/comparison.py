"""Does the graph help? Graph models against the MLP, and the best of them against itself on shuffled edges."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from gnnviz.analysis.assessment import mean_baselines, unbeaten
from gnnviz.exceptions import RecipeError
from gnnviz.graphs import Dataset
from gnnviz.phrases import listing
from gnnviz.recipes import MODELS, Recipe, incompatibility, make_recipe
from gnnviz.recipes.models import BASELINE
from gnnviz.recipes.presets import setting_names
from gnnviz.recipes.tasks import default_task
from gnnviz.scoring.estimates import CONFIDENCE
from gnnviz.settings import SettingValue
from gnnviz.studies.plan import Plan, ResultRow, check_scored, seeds_from
from gnnviz.studies.results import Arm, ArmResult, StudyResults, best
from gnnviz.studies.significance import PairedDifference, gap

# A control that kept more of the real edges than this is too like the graph to prove much.
_MOST_KEPT = 0.5


class Comparison(Plan):
    """The plan of a study that sets graph models against the MLP, and the best against shuffled edges."""

    needs, has_baselines = "test", True

    kind: Literal["comparison"] = "comparison"
    notes: tuple[str, ...] = ()  # cautions that the dataset and the recipes call for
    blind: bool = True  # the MLP learns nothing of the edges, either through its features or through its loss

    @property
    def title(self) -> str:
        return "Does the graph help?"

    @property
    def most_arms(self) -> int:
        return len(self.arms) + 1

    def label(self, arm: Arm) -> str:
        return arm.recipe.model.label + ", shuffled edges" * arm.shuffled

    def row(self, standing: ArmResult) -> ResultRow:
        return {"model": standing.arm.name, "shuffled": standing.arm.shuffled, **super().row(standing)}

    def _graph_models(self, results: StudyResults) -> list[ArmResult]:
        return [one for one in results.standings if one.arm.name != BASELINE and not one.arm.shuffled]

    def chosen(self, results: StudyResults) -> ArmResult | None:
        """The best so far, on validation. It may be the MLP, but never the control."""
        return best(one for one in results.standings if not one.arm.shuffled)

    def _champion(self, results: StudyResults) -> ArmResult | None:
        """The graph model that is put to the test. With no validation set to choose on, the first stands for all."""
        models = self._graph_models(results)
        return best(models) or next((model for model in models if model.sound), None)

    def later_arms(self, results: StudyResults) -> tuple[Arm, ...]:
        if not all(model.ended for model in self._graph_models(results)) or not (chosen := self._champion(results)):
            return ()
        return (Arm.of(f"{chosen.arm.name}-shuffled", chosen.arm.recipe, shuffled=True),)

    def gain(self, standing: ArmResult, over: ArmResult) -> PairedDifference | None:
        """By how much a graph model is better on test, allowing for its being one of several."""
        return gap(standing, over, among=len(self.arms) - 1)

    def verdict(self, results: StudyResults) -> list[str]:
        chosen, baseline, metric = self._champion(results), results.standings[0], results.metric
        if not chosen or not baseline.sound or not (gain := self.gain(chosen, baseline)):
            return [f"There is no answer, because {'the MLP' if chosen else 'every graph model'} failed to train."]
        control = next((one for one in results.standings if one.arm.shuffled and one.sound), None)
        over_control = self.gain(chosen, control) if control else None
        models, name = self._graph_models(results), self.label(chosen.arm)
        said = [self._answer(gain, over_control)]
        said += filter(None, [unbeaten(name, metric, chosen.mean("test"), mean_baselines(results.baselines.values()))])
        if len(models) > 1 and chosen.scores("validation"):
            name += ", the best graph model on validation,"
        said.append(
            f"{name} scores {chosen.written('test')} on test, which is {gain.written(metric)} than the MLP's "
            f"{baseline.written('test')}."
        )
        if control and over_control:
            said.append(
                f"With its edges shuffled it scores {control.written('test')}, which is "
                f"{over_control.written(metric, 'worse', 'better')} than with the real ones."
            )
        gaps = {self.label(one.arm): found for one in models if one.sound and (found := self.gain(one, baseline))}
        for sure, ending in ((True, "."), (False, " on every seed, though that may be luck.")):
            if worse := [label for label, found in gaps.items() if found.leaning < 0 and bool(found.sign) == sure]:
                said.append(f"{listing(worse)} {'does' if len(worse) == 1 else 'do'} worse than the MLP{ending}")
        return said

    def _answer(self, gain: PairedDifference, over_control: PairedDifference | None) -> str:
        subject, opening = ("the graph", "The graph") if self.blind else ("passing messages", "Passing messages")
        if len(self.seeds) == 1:
            return "One seed shows no spread, so it can't settle this. Use several."
        if gain.sign < 0:
            return f"{opening} hurts these models: the MLP does better without the edges."
        if gain.sign == 0 and gain.leaning:
            ahead = "ahead of" if gain.leaning > 0 else "behind"
            return (
                f"Not settled: {subject} is {ahead} the MLP on each of {len(self.seeds)} seeds, but that may be luck."
            )
        if gain.sign == 0:
            return f"No clear gain from {subject}: the difference from the MLP is within what luck could give."
        if not over_control or over_control.sign <= 0:
            return (
                f"{opening} beats the MLP, but not clearly shuffled edges, so the degrees alone may explain the gain."
            )
        return f"{opening} helps."

    def cautions(self, results: StudyResults) -> list[str]:
        said = [*super().cautions(results), *self.notes]
        moved = [trial.moved for trial in results.trials if trial.moved is not None]
        if moved and fmean(moved) < 1 - _MOST_KEPT:
            said.append(
                f"These degrees let shuffling move only {fmean(moved):.0%} of the edges, so the control is weak."
            )
        if len(self.seeds) > 1:
            overlap = all(trial.shared_error is not None for trial in results.trials if not trial.error)
            allowed = ["test sets that overlap"] * overlap + [f"a choice among {len(self.arms) - 1} models"] * (
                len(self.arms) > 2
            )
            said.append(
                f"A score's ± is its standard deviation over {len(self.seeds)} seeds, and a difference's is its "
                f"{CONFIDENCE:.0%} interval, paired by seed{f', allowing for {listing(allowed)}' if allowed else ''}."
            )
        return said


def plan_comparison(
    dataset: Dataset,
    models: Sequence[str] = (),
    task: str | None = None,
    *,
    seeds: int = 5,
    device: str = "auto",
    **settings: SettingValue,
) -> Comparison:
    """Plan a comparison of these models, with recipes that suit the ``device``.

    Each model has its own default recipe, with those of ``settings`` that it has. All share the MLP's split.

    With no ``models``, every one that fits is taken. The MLP always is.
    """
    task = task or default_task(dataset, settings)
    names = list(dict.fromkeys([BASELINE, *(models or MODELS)]))
    own = {name: {key: value for key, value in settings.items() if key in setting_names(name, task)} for name in names}
    if unused := sorted(set(settings).difference(*own.values())):
        raise RecipeError(f"'{unused[0]}' is not a setting of the task {task} or of any model being compared.")
    baseline = make_recipe(dataset, BASELINE, task, device=device, **own[BASELINE])
    check_scored(dataset, baseline, Comparison.needs, device)
    if len(dataset.graph.pair_keys) == 0:
        raise RecipeError("No edge joins two nodes here, so there is no graph to weigh. Add some edges.")
    arms: list[Arm] = []
    left_out: dict[str, list[str]] = {}
    for name in names:
        recipe = make_recipe(dataset, name, task, device=device, **own[name])
        recipe = recipe.model_copy(update={"split": baseline.split})
        if not (reason := incompatibility(dataset, recipe, device=device)):
            arms.append(Arm.of(name, recipe))
        elif models:
            raise RecipeError(reason)
        else:
            left_out.setdefault(reason, []).append(recipe.model.label)
    if len(arms) < 2:
        raise RecipeError("The MLP needs a graph model to be compared with. Name one as well, such as gcn.")
    notes = [str(note) for note in dataset.notes if note.code == "leak"]
    notes += [f"Left out: {listing(labels)}. {reason}" for reason, labels in left_out.items()]
    sight = _what_the_baseline_sees(baseline)
    return Comparison(
        seeds=seeds_from(baseline, seeds),
        arms=tuple(arms),
        notes=(*notes, *sight, *_limits(dataset, baseline)),
        blind=not sight,
    )


def _what_the_baseline_sees(recipe: Recipe) -> list[str]:
    said = []
    if recipe.inputs.features in ("structure", "eigenvectors"):
        said.append("The features are worked out from the edges, so even the MLP knows something of the graph.")
    if recipe.task.learns_from_edges:
        said.append("The edges are what this task learns from, so the MLP uses them too, though it passes no messages.")
    return said


def _limits(dataset: Dataset, recipe: Recipe) -> list[str]:
    said, splits = [], dataset.graph.splits
    if recipe.task.level in ("pair", "query"):
        said.append("The control predicts the shuffled graph's own links, so it shows what the degrees alone give.")
    elif recipe.inputs.features in ("one-hot", "learned") and not recipe.task.learns_from_edges:
        said.append("Nodes are known only by their ids, so the MLP can only guess, and the control says more.")
    if (
        recipe.split.split == "column"
        or recipe.split.split == "time"
        or (recipe.split.split == "public" and (splits is None or len(splits) == 1))
    ):
        said.append("All seeds share one split, so more seeds can't average out the luck of its test set.")
    return said
