"""The search for the best model: what it chooses, what it prunes, and that it keeps to its time."""

import json
import math
import subprocess
import sys
import time

import pytest

import gnnviz
from gnnviz import studies
from gnnviz.exceptions import RecipeError
from gnnviz.runs import Store
from gnnviz.studies import StudyResults, best, driver, plan_best
from gnnviz.studies.results import Arm, Trial
from gnnviz.views.registry import VIEWS
from tests.boards import build, context_of, said


@pytest.fixture(autouse=True)
def few_trials(monkeypatch):
    monkeypatch.setattr(best, "MOST_TRIALS", 30)
    monkeypatch.setattr(driver, "_POLL_SECONDS", 0.001)


def plan(**asked):
    return plan_best(gnnviz.load("karate"), **asked)


def by_rate(settings):
    """Validation likes a rate of 0.003, and test says the opposite."""
    miss = abs(math.log10(settings["learning_rate"] / 0.003)) / 10
    return 0.9 - miss, 0.5 + miss


def test_it_chooses_on_validation_and_retrains_on_fresh_seeds_of_one_split(carry_out):
    study, runs = carry_out(plan(), by_rate)
    results = study.results()
    chosen = study.plan.chosen(results)
    assert chosen.mean("validation") == max(one.mean("validation") for one in results.standings) > 0.88
    assert list(chosen.trials) == [1, 2, 3] and not Store().open(chosen.best_run).header["brief"]
    assert {(run.recipe.split, run.recipe.split_seed) for run in runs} == {(runs[0].recipe.split, 0)}
    assert len({run.recipe.model.name for run in runs}) > 5 and len({run.recipe.model.network for run in runs}) == 2
    assert next(iter(study.plan.importance(results))) == "learning_rate"
    assert [study.plan.shows_test(one, results) for one in results.standings].count(True) == 1
    board = build(VIEWS["best"], context_of(study.dataset, study=study))
    assert r"What mattered most\: learning rate" in said(board)
    assert board.canvases["standings"].scene["keys"][0] == chosen.best_run


def test_a_trial_that_was_lucky_loses_the_final(carry_out):
    def script(settings):
        return {"gpr": 0.95 if settings["seed"] == 0 else 0.7, "gcn": 0.9}.get(settings["model"], 0.1), 0.5

    (study, _) = carry_out(plan(models=["gpr", "gcn"], depth=2), script)
    results = study.results()
    finalists = [one for one in results.standings if best.is_final(one.arm)]
    assert study.plan.chosen(results).mean("validation") == max(one.mean("validation") for one in finalists) < 0.95


def test_a_setting_that_is_given_is_not_searched(carry_out):
    _, runs = carry_out(plan(models=["gcn", "sage"], depth=3, network="textbook"), by_rate)
    assert {(run.recipe.model.depth, run.recipe.model.network) for run in runs} == {(3, "textbook")}
    assert {run.recipe.model.name for run in runs} == {"gcn", "sage"}


def test_it_resumes_with_the_time_and_the_trials_that_it_had(carry_out):
    def stop(study, progress):
        if progress.seconds > 0 and len(progress.trials) > 3:
            study.stop()

    study, first = carry_out(plan(), lambda settings: time.sleep(0.1) or by_rate(settings), watcher=stop)
    spent = study.progress.seconds
    assert study.progress.state == "stopped" and spent > 0
    _, second = carry_out(plan(), by_rate)
    assert study.progress.state == "finished" and study.progress.seconds >= spent
    assert not {run.recipe for run in first} & {run.recipe for run in second}


def test_runs_that_never_get_on_end_with_the_budget(carry_out):
    started = time.monotonic()
    study, runs = carry_out(plan(minutes=0.02), lambda _: None)
    assert time.monotonic() - started < 5 and {run.status.state for run in runs} == {"stopped"}
    assert "no trial got through an epoch" in study.plan.verdict(study.results())[0]


@pytest.mark.parametrize(
    ("number", "trial", "pruned"),
    [
        (20, {"curve": (0.55,), "epochs": 30, "seconds": 1}, True),
        (20, {"curve": (0.75,), "epochs": 30, "seconds": 1}, False),
        (1, {"curve": (0.55,), "epochs": 30, "seconds": 1}, False),  # a strong recipe may start slowly
        (20, {"epochs": 2, "seconds": 10}, True),
        (20, {"epochs": 20, "seconds": 10}, False),
        (1, {"curve": (0.9,), "epochs": 30, "seconds": 40}, True),
    ],
)
def test_what_is_pruned(number, trial, pruned):
    asked = plan()
    arms = [Arm.of(str(at), recipe) for at, recipe in enumerate(asked.starters[:4])]
    done = {"ended": True, "metric": "accuracy", "validation": 0.8, "seconds": 2, "epochs": 100}
    trials = {arm.trial_key(0): Trial(run="", curve=(0.5 + at / 10, 0.8), **done) for at, arm in enumerate(arms)}
    arm = Arm.of(str(number), asked.arms[0].recipe)
    assert asked.gives_up(arm, Trial(run="", **trial), StudyResults.of(arms, (0,), trials)) == pruned


@pytest.mark.parametrize(
    ("asked", "cause"), [({"minutes": 0}, "more than 0"), ({"models": ["gcn"], "heads": 2}, "'heads' is not a setting")]
)
def test_refusals(asked, cause):
    with pytest.raises(RecipeError, match=cause):
        plan(**asked)


def test_the_command_prunes_real_runs_and_prints_the_winner(home):
    arguments = ["best", "communities:nodes=300,signal=3", "--minutes", "0.4", "--epochs", "50000", "--patience", "0"]
    program = [sys.executable, "-m", "gnnviz", *arguments, "--device", "cpu", "--json"]
    report = json.loads(subprocess.run(program, capture_output=True, check=True).stdout)
    run = Store().open(report["run"])
    assert report["model"] == run.recipe.model.name and report["settings"]["depth"] == run.recipe.model.depth
    assert report["metric"] == "accuracy" and min(report["validation"], report["test"]) > 0.8
    assert all(row["pruned"] for row in report["results"] if row["seeds"] and not row["final"])
    assert studies.open_study(Store(), report["study"]).progress.seconds < 1.2 * 24
