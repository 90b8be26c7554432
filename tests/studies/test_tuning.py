"""Sweeps and searches, on scores that the tests dictate."""

import math

import numpy as np
import pytest

import gnnviz
from gnnviz import hardware
from gnnviz.exceptions import RecipeError
from gnnviz.recipes import sizes
from gnnviz.studies import plan_comparison, plan_search, plan_sweep
from gnnviz.studies.search import RANDOM_TRIALS


@pytest.fixture
def karate():
    return gnnviz.load("karate")


def test_a_sweep_chooses_on_validation_and_names_what_it_cannot_tell_apart(carry_out, karate):
    def script(run):
        luck = 0.02 * (-1) ** (run["seed"] + run["depth"])
        return {1: (0.8 + luck, 0.9), 2: (0.81 + luck, 0.6), 8: (0.3 + luck / 2, 0.99)}[run["depth"]]

    study, _ = carry_out(plan_sweep(karate, "depth", ["8", "2", "1", "2"]), script)
    assert [arm.varied["depth"] for arm in study.plan.arms] == [1, 2, 8]
    answer, scores, close, deep = study.plan.verdict(study.results())
    assert answer == "Best on validation: depth 2." and "60.0%" in scores
    assert "can't tell it from depth 1." in close and "over-smoothing" in deep


@pytest.mark.parametrize(
    ("setting", "values", "cause"),
    [
        ("heads", [1, 2], "not a setting of this model"),
        ("seed", [1, 2], "can't be varied"),
        ("depth", [2, 2], "from 2 to"),
        ("depth", [1, "deep"], "(?i)depth|layers"),
        ("dropout", [0, "nan"], "(?i)dropout"),
    ],
)
def test_a_sweep_that_makes_no_sense_is_refused(karate, setting, values, cause):
    with pytest.raises(RecipeError, match=cause):
        plan_sweep(karate, setting, values)


def peak(run):
    """Validation is best at a learning rate of 0.03, and the test score says the opposite."""
    miss = abs(math.log10(run["learning_rate"] / 0.03)) / 2
    return 1 - miss, miss


def tried(study):
    return [standing.arm.varied for standing in study.results().standings]


def test_a_search_climbs_the_validation_score(carry_out, karate):
    study, _ = carry_out(plan_search(karate, ["learning_rate"], trials=26), peak)
    results = study.results()
    scores = [standing.mean("validation") for standing in results.standings]
    assert len(scores) == 26 and np.median(scores[-10:]) > np.median(scores[1 : RANDOM_TRIALS + 1])
    chosen = study.plan.chosen(results)
    assert chosen.mean("validation") == max(scores) > 0.97
    assert [one for one in results.standings if study.plan.shows_test(one, results)] == [results.standings[0], chosen]


def test_a_search_is_the_same_whatever_its_workers_its_stops_and_its_test_scores(carry_out, karate):
    plan = plan_search(karate, trials=15)
    study, _ = carry_out(plan, peak, slots=1)
    straight = tried(study)
    study.delete()

    def stop(study, progress):
        if sum(trial.ended for trial in progress.trials.values()) >= 10:
            study.stop()

    study, before = carry_out(plan, lambda run: (peak(run)[0], 0.5), slots=3, watcher=stop)
    assert study.progress.state == "stopped"
    study, after = carry_out(plan, lambda run: (peak(run)[0], 0.5), slots=4)
    assert tried(study) == straight and len(before) + len(after) == 15


def test_a_search_goes_on_past_trials_that_fail(carry_out, karate):
    plan = plan_search(karate, ["learning_rate"], trials=14)
    study, _ = carry_out(plan, lambda run: "It diverged." if run["learning_rate"] > 0.02 else peak(run))
    assert study.progress.state == "finished" and "It diverged." in plan.cautions(study.results())[0]
    assert plan.chosen(study.results()).arm.varied["learning_rate"] <= 0.02


def test_a_setting_that_was_given_is_not_searched(karate):
    assert set(plan_search(karate, depth=2, width=8).space) == {"learning_rate", "weight_decay", "dropout"}
    with pytest.raises(RecipeError, match="'seed' can't be searched"):
        plan_search(karate, ["seed"])


@pytest.mark.parametrize("plan", [plan_comparison, plan_sweep, plan_search])
def test_a_study_is_planned_for_its_device(plan, karate, monkeypatch):
    monkeypatch.setattr(sizes, "is_large", lambda graph: True)
    monkeypatch.setattr(hardware, "gpu", lambda: hardware.Gpu("A card", 80 * 2**30))

    def batched(device):
        return {
            arm.recipe.model.batch_size > 0
            for arm in plan(karate, device=device).arms
            if arm.recipe.model.name == "gcn"
        }

    assert (batched("cuda"), batched("cpu")) == ({False}, {True})
