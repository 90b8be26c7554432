"""How often a comparison says that the graph helps, in a simulation where the truth is known.

Each model gets its own nodes right, whatever the seed. So on one graph, some model is ahead by luck on every split.
"""

import math

import numpy as np
import pytest

import gnnviz
from gnnviz import studies
from gnnviz.graphs import Part
from gnnviz.runs import Store
from gnnviz.scoring.estimates import proportion
from gnnviz.studies import StudyResults, plan_comparison
from gnnviz.studies.results import Trial
from gnnviz.studies.significance import shared_error
from tests.inline import InlinePool

NODES, SEEDS = 400, 10


def answer(plan, rng, gain, one_split):
    splits = [rng.permutation(NODES)] * SEEDS if one_split else [rng.permutation(NODES) for _ in range(SEEDS)]
    trials = {}

    def train(arm, skill):
        own = rng.random(NODES) < skill
        for seed, order in enumerate(splits):
            right = np.where(rng.random(NODES) < 0.1, rng.random(NODES) < skill, own)
            validation, test = right[order[:80]].mean(), right[order[80:160]].mean()
            error = proportion(test, 80).standard_error * math.sqrt(1 if one_split else 0.2)
            scores = {"metric": "accuracy", "validation": validation, "test": test, "shared_error": error}
            trials[arm.trial_key(seed)] = Trial(run="", ended=True, **scores)

    for arm in plan.arms:
        train(arm, 0.7 + gain * (arm.name != "mlp"))
    (control,) = plan.later_arms(StudyResults.of(plan.arms, plan.seeds, trials))
    train(control, 0.7)
    return plan.verdict(StudyResults.of((*plan.arms, control), plan.seeds, trials))[0]


@pytest.fixture(scope="module")
def plan():
    return plan_comparison(gnnviz.load("communities"), seeds=SEEDS)


@pytest.mark.parametrize("one_split", [False, True])
def test_a_useless_graph_is_said_to_help_at_most_one_time_in_twenty(plan, one_split):
    rng = np.random.default_rng(0)
    answers = [answer(plan, rng, 0, one_split) for _ in range(200)]
    assert np.mean(["helps" in each or "beats the MLP" in each for each in answers]) <= 0.05


def test_a_real_gain_is_found(plan):
    rng = np.random.default_rng(0)
    assert np.mean([answer(plan, rng, 0.15, False) == "The graph helps." for _ in range(50)]) >= 0.8


def test_the_shared_error_follows_the_overlap_of_the_test_sets():
    dataset = gnnviz.load("communities:signal=0.5")
    run = gnnviz.train(dataset, "mlp", epochs=5, baselines=False)
    error = proportion(run.test, np.sum(run.parts == Part.TEST)).standard_error
    assert shared_error(run) == pytest.approx(error * math.sqrt(0.2), abs=1e-4)


def test_baselines_are_rows_of_a_comparison(home):
    dataset = gnnviz.load("communities:nodes=80,signal=0")
    study = studies.create(Store(), dataset, plan_comparison(dataset, ["gcn"], seeds=2, epochs=2))
    studies.drive(study, InlinePool())
    results = study.results()
    assert [len(scores) for scores in results.baseline_scores("test").values()] == [2] * 4
    assert study.plan.verdict(results)[1].startswith("GCN doesn't beat a cheap baseline")
