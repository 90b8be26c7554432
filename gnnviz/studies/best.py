"""The best model within a time budget: strong recipes first, then Optuna's, and a final on fresh seeds.

Everything is chosen on validation. All runs share one split, so no node that chose a winner ever tests it.
"""

from __future__ import annotations

import math
from statistics import median
from typing import Literal

from gnnviz.baselines import LABELS
from gnnviz.phrases import counted, listing
from gnnviz.recipes import Recipe
from gnnviz.scoring.metrics import format_score, metric_of
from gnnviz.settings import SettingValue
from gnnviz.studies import proposals
from gnnviz.studies.plan import Plan, ResultRow
from gnnviz.studies.proposals import SearchRange
from gnnviz.studies.ranges import changed, written
from gnnviz.studies.results import Arm, ArmResult, StudyResults, Trial, best

MOST_TRIALS = 120
FINAL_SEEDS, FINALISTS = 3, 3
# Shares of the budget: the longest trial, the final if it has more than one finalist, and what is kept in hand.
_A_TRIAL, _THE_FINAL, _IN_HAND = 1 / 8, 0.3, 0.08
_TRIALS_FOR_A_MEDIAN, _TRIALS_FOR_IMPORTANCE = 4, 12
_FINAL = "final "


def described(recipe: Recipe) -> dict[str, SettingValue]:
    """A recipe in the terms that are searched. The width is that of all heads together."""
    model, flat = recipe.model, recipe.flat()
    network = f"{model.norm} norm" if model.modern else "textbook"
    plain = ("depth", "dropout", "input_dropout", "learning_rate", "weight_decay")
    return {"model": model.name, "network": network, "width": model.hidden_width, **{n: flat[n] for n in plain}}


def is_final(arm: Arm) -> bool:
    return arm.name.startswith(_FINAL)


def trials_of(results: StudyResults) -> list[ArmResult]:
    return [standing for standing in results.standings if not is_final(standing.arm)]


class Best(Plan):
    """The plan of a search over models, networks and settings together."""

    needs, has_baselines = "validation", True

    kind: Literal["best"] = "best"
    minutes: float
    starters: tuple[Recipe, ...]  # tried after the default, which is its one arm from the start
    bases: tuple[Recipe, ...]  # each model's defaults in each network, for the settings that aren't searched
    space: dict[str, SearchRange]

    @property
    def title(self) -> str:
        return f"the best model in {self.minutes:g} min"

    @property
    def budget(self) -> float:
        return 60 * self.minutes

    def extent(self, results: StudyResults) -> tuple[float, str]:
        spent = min(results.seconds, self.budget)
        clock = "{}:{:02} of {}:{:02}".format(*divmod(round(spent), 60), *divmod(round(self.budget), 60))
        return spent / self.budget, f"{counted(len(results.trials), 'run')} in {clock}"

    def label(self, arm: Arm) -> str:
        return f"trial {arm.name.removeprefix(_FINAL)}{', retrained' * is_final(arm)}"

    def row(self, standing: ArmResult) -> ResultRow:
        number = int(standing.arm.name.removeprefix(_FINAL))
        row: ResultRow = {"trial": number, "settings": standing.arm.varied, **super().row(standing)}
        return row | {"final": is_final(standing.arm), "pruned": standing.pruned}

    def shows_test(self, standing: ArmResult, results: StudyResults) -> bool:
        return standing is self.chosen(results) and self.is_decided(results)

    def is_decided(self, results: StudyResults) -> bool:
        finals = [standing for standing in results.standings if is_final(standing.arm)]
        return results.seconds >= self.budget or (bool(finals) and all(standing.ended for standing in finals))

    def chosen(self, results: StudyResults) -> ArmResult | None:
        """The best finalist; or while there is none, the best trial."""
        finals = [one for one in results.standings if is_final(one.arm) and one.scores("validation") and not one.error]
        whole = [one for one in finals if one.ended and not one.pruned]
        return best(whole) or next(iter(finals), None) or best(trials_of(results))

    def later_arms(self, results: StudyResults) -> tuple[Arm, ...]:
        arms, tried = [standing.arm for standing in results.standings], trials_of(results)
        if is_final(arms[-1]) or results.seconds >= self.budget:
            return tuple(arms[1:])
        running = sum(not standing.ended for standing in tried)
        usual = median([trial.seconds or 0 for trial in results.trials] or [0])
        if len(arms) < MOST_TRIALS and results.seconds + usual < self._deadline(results):
            for _ in range(min(results.slots - running, MOST_TRIALS - len(arms))):
                arms.append(self._next(len(arms), tried))
        elif not running:
            arms += map(self._final, self._finalists(results))
        return tuple(arms[1:])

    def gives_up(self, arm: Arm, trial: Trial, results: StudyResults) -> bool:
        """A trial is pruned when it is out of time, far too slow, or behind the median of the others (Golovin 2017)."""
        others = [one for standing in trials_of(results) for one in standing.trials.values() if one.curve or one.epochs]
        if is_final(arm) or not (trial.epochs or others):  # some trial has to have a score
            return False
        longest, taken = self.budget * _A_TRIAL, trial.seconds or 0
        if taken > longest or results.seconds > self._deadline(results):
            return True
        if int(arm.name) <= len(self.starters):
            return False
        slow = taken > longest / 4 and trial.epochs * longest / taken < arm.recipe.training.epochs / 4
        if slow and not all(one.pruned for one in others):
            return True
        rung = len(trial.curve) - 1
        before = [one.curve[rung] for one in others if 0 <= rung < len(one.curve)]
        return len(before) >= _TRIALS_FOR_A_MEDIAN and trial.curve[rung] < median(before)

    def _deadline(self, results: StudyResults) -> float:
        """When the search must end, so as to leave time for the final."""
        return self.budget * (1 - _IN_HAND) - _final_seconds(self._finalists(results), results.slots)

    def _finalists(self, results: StudyResults) -> list[ArmResult]:
        scored = {one.arm.key: one for one in reversed(trials_of(results)) if one.sound and one.scores("validation")}
        top = sorted(scored.values(), key=lambda one: (-round(one.standing(), 9), int(one.arm.name)))[:FINALISTS]
        while len(top) > 1 and _final_seconds(top, results.slots) > self.budget * _THE_FINAL:
            top.pop()
        return top

    def _final(self, finalist: ArmResult) -> Arm:
        recipe, (trial,) = finalist.arm.recipe, finalist.trials.values()
        if trial.pruned:  # its score is that of a shorter training
            recipe = changed(recipe, {"epochs": trial.epochs})
        seeds = tuple(range(self.seeds[0] + 1, self.seeds[0] + 1 + FINAL_SEEDS))
        arm = Arm.of(_FINAL + finalist.arm.name, recipe, finalist.arm.varied)
        return arm.model_copy(update={"seeds": seeds, "brief": False})

    def _next(self, number: int, tried: list[ArmResult]) -> Arm:
        if number <= len(self.starters):
            recipe = self.starters[number - 1]
        else:
            told = [(one.arm.varied, one.standing() if one.sound else -math.inf) for one in tried if one.ended]
            recipe = self._recipe(proposals.propose(self.space, told, self.seeds[0] * MOST_TRIALS + number), tried)
        return Arm.of(str(number), recipe, described(recipe))

    def _recipe(self, asked: dict[str, SettingValue], tried: list[ArmResult]) -> Recipe:
        """What wasn't searched is as in the best trial of the same model and network."""
        model, network = asked.pop("model"), str(asked.pop("network"))
        ranked = [one.arm.recipe for one in sorted(tried, key=ArmResult.standing, reverse=True)] + list(self.bases)
        of_model = [recipe for recipe in ranked if recipe.model.name == model]
        base = next((one for one in of_model if one.model.modern == (network != "textbook")), of_model[0])
        if base.model.modern and network != "textbook":
            asked["norm"] = network.split()[0]
        if isinstance(width := asked.get("width"), int):
            asked["width"] = max(2, width * base.model.width // base.model.hidden_width)
        if isinstance(depth := asked.get("depth"), int) and not base.model.has_ends:
            asked["depth"] = min(depth, max(3, base.model.depth))  # bare layers only get worse beyond
        return changed(base, asked)

    def importance(self, results: StudyResults) -> dict[str, float]:
        """Each searched setting's share in what made a trial good. Empty while the trials are too few to say."""
        told = [
            (one.arm.varied, one.standing()) for one in trials_of(results) if one.sound and one.scores("validation")
        ]
        varied = {name: span for name, span in self.space.items() if len({settings[name] for settings, _ in told}) > 1}
        return proposals.importance(varied, told) if varied and len(told) >= _TRIALS_FOR_IMPORTANCE else {}

    def verdict(self, results: StudyResults) -> list[str]:
        if not (chosen := self.chosen(results)):
            return ["There is no answer, because no trial got through an epoch.", "Give it more minutes."]
        model, retrained = chosen.arm.recipe.model, (one for one in results.standings if one.arm.name == _FINAL + "0")
        default = next((one for one in retrained if one.scores("validation")), results.standings[0])
        settings = [f"{n.replace('_', ' ')} {written(v)}" for n, v in chosen.arm.varied.items() if n != "model"]
        fresh = f"On {len(chosen.scores('validation'))} fresh seeds" if is_final(chosen.arm) else "With one seed"
        tested = f" and {chosen.written('test')} on test" * bool(chosen.scores("test"))
        said = [f"The best model is {model.label}, in the {model.network} network."]
        if beater := self._beaten_by(chosen, results):
            said.insert(0, f"No network beat a cheap baseline: {beater} on validation.")
        said += [f"{fresh} it scores {chosen.written('validation')} on validation{tested}."]
        said += [f"The default scores {default.written('validation')} on validation."] * bool(
            default.scores("validation")
        )
        said += [f"Its settings: {', '.join(settings[1:])}{f', {model.norm} norm' * model.modern}."]
        if shares := [f"{name.replace('_', ' ')} ({share:.0%})" for name, share in self.importance(results).items()]:
            said += [f"What mattered most: {listing(shares[:3])}."]
        return said

    def _beaten_by(self, chosen: ArmResult, results: StudyResults) -> str:
        sign = metric_of(results.metric).sign
        found = {name: scores[0] for name, scores in results.baseline_scores("validation").items() if scores}
        name = max(found, key=lambda each: sign * found[each], default=None)
        if name is None or sign * found[name] <= chosen.standing():
            return ""
        return f"{LABELS[name]}, {format_score(results.metric, found[name])}"

    def cautions(self, results: StudyResults) -> list[str]:
        said, chosen = super().cautions(results), self.chosen(results)
        if chosen and self.is_decided(results) and (chosen.pruned or not chosen.ended or not is_final(chosen.arm)):
            said.append("Time ran out before the winner was fully retrained. Give it more minutes.")
        return [*said, "The best of many validation scores is partly luck. The test score chose nothing."]


def _final_seconds(finalists: list[ArmResult], slots: int) -> float:
    """About how long these would take on fresh seeds, with the last run alone at the end."""
    each = [trial.seconds or 0 for finalist in finalists for trial in finalist.trials.values()]
    return max(sum(each) * FINAL_SEEDS / slots, max(each, default=0) * math.ceil(FINAL_SEEDS / slots)) * 1.1
