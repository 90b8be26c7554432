"""What a comparison trains, and what it concludes from scores that the tests dictate."""

import numpy as np
import pytest
from scipy import stats

import gnnviz
from gnnviz.exceptions import RecipeError
from gnnviz.graphs import Dataset, Graph, Target
from gnnviz.recipes import MODELS
from gnnviz.studies import plan_comparison
from gnnviz.studies.significance import gap

GRAPH = "communities:nodes=40"
HARD_SPLITS = np.array([0.0, -0.2, 0.1, -0.1, 0.05])
JITTER = np.array([0.004, -0.003, 0.0, 0.002, -0.003])


@pytest.fixture
def compared(carry_out):
    def study_of(test, validation=None):
        """``test`` has each arm's score for each seed, and "shuffled" for the control."""

        def script(run):
            arm = "shuffled" if run["shuffled"] else run["model"]
            score = test[arm][run["seed"]]
            return score if isinstance(score, str) else ((validation or {}).get(arm, score), score)

        models = [name for name in test if name != "shuffled"]
        plan = plan_comparison(gnnviz.load(GRAPH), models, seeds=len(test["mlp"]))
        return carry_out(plan, script, graph=GRAPH)[0]

    return study_of


def verdict(study):
    return study.plan.verdict(study.results())


@pytest.mark.parametrize(
    ("gcn", "shuffled", "answer"),
    [
        (0.1 + JITTER, -JITTER, "The graph helps."),
        (-0.1 + JITTER, -JITTER, "The graph hurts"),
        (0.02 + 20 * JITTER, -JITTER, "No clear gain"),
        (0.1 + JITTER, 0.1 - JITTER, "degrees alone may explain"),
        (np.full(5, 0.01), -JITTER, "No clear gain"),
    ],
    ids=["gain", "loss", "within the spread", "degrees", "equal differences"],
)
def test_the_verdict_respects_the_spread(compared, gcn, shuffled, answer):
    mlp = 0.6 + HARD_SPLITS
    said = verdict(compared({"mlp": mlp, "gcn": mlp + gcn, "shuffled": mlp + shuffled}))
    assert answer in said[0]
    assert ("GCN does worse than the MLP." in said) == (answer == "The graph hurts")


def test_few_seeds_are_not_taken_for_proof(compared):
    assert "One seed" in verdict(compared({"mlp": [0.2], "gcn": [0.9], "shuffled": [0.2]}))[0]
    two = compared({"mlp": [0.5, 0.6], "gcn": [0.9, 0.7], "shuffled": [0.2, 0.3]})
    assert "Not settled" in verdict(two)[0]


def test_a_gap_is_students_paired_interval(compared):
    mlp, gcn = np.random.default_rng(0).random((2, 6))
    first, second, _ = compared({"mlp": mlp, "gcn": gcn, "shuffled": mlp}).results().standings
    found = gap(second, first)
    expected = stats.ttest_rel(gcn, mlp).confidence_interval(0.95)
    assert (found.mean - found.margin, found.mean + found.margin) == pytest.approx(tuple(expected))
    assert (second.mean("test"), second.spread("test")) == pytest.approx((gcn.mean(), gcn.std()))


def test_the_model_is_chosen_on_validation_and_meets_its_own_control(compared):
    test = {"mlp": [0.5] * 2, "gcn": [0.9] * 2, "sage": [0.6] * 2, "shuffled": [0.4] * 2}
    study = compared(test, validation={"gcn": 0.7, "sage": 0.8})
    *_, chosen, control = study.results().standings
    assert study.plan.chosen(study.results()) == chosen and control.arm.recipe == chosen.arm.recipe
    assert study.plan.row(control)["model"] == "sage-shuffled"
    real = study.dataset.graph
    one, other = (gnnviz.open_run(trial.run).dataset.graph for trial in control.trials.values())
    assert len({graph.edges.tobytes() for graph in (real, one, other)}) == 3
    assert np.array_equal(np.bincount(one.edges.ravel()), np.bincount(real.edges.ravel()))


def test_the_mlp_is_chosen_where_it_is_best(compared):
    study = compared({"mlp": [0.8] * 2, "gcn": [0.5] * 2, "shuffled": [0.9] * 2})
    assert study.plan.chosen(study.results()).arm.name == "mlp"


def test_a_model_that_failed_on_one_seed_is_named_and_not_chosen(compared):
    study = compared({"mlp": [0.5] * 2, "gcn": [0.9, "It diverged."], "sage": [0.6] * 2, "shuffled": [0.4] * 2})
    assert study.plan.chosen(study.results()).arm.name == "sage"
    assert "Not chosen, as GCN failed: It diverged." in study.plan.cautions(study.results())


def test_every_model_that_fits_is_taken_on_one_split():
    plan = plan_comparison(gnnviz.load(GRAPH), heads=2, seed=3, seeds=2)
    assert plan.arms[0].name == "mlp" and {arm.name for arm in plan.arms} == set(MODELS) and plan.seeds == (3, 4)
    assert len({arm.recipe.split for arm in plan.arms}) == 1
    heads = {arm.name: arm.recipe.flat()["heads"] for arm in plan.arms if "heads" in arm.recipe.flat()}
    assert heads == {"gat": 2, "transformer": 2}


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"models": ["mlp"]}, "needs a graph model"),
        ({"models": ["resnet"]}, "resnet"),
        ({"models": ["gcn"], "heads": 2}, "'heads' is not a setting"),
        ({"seeds": 0}, "from 1 to"),
        ({"split": "random", "train_share": 0.5, "validation_share": 0.5}, "no test set"),
    ],
)
def test_a_question_with_no_answer_is_refused(asked, cause):
    with pytest.raises(RecipeError, match=cause):
        plan_comparison(gnnviz.load(GRAPH), **asked)


def test_a_graph_without_edges_is_refused():
    lone = Graph(ids=range(12), edges=[], target=Target.of_labels("kind", "ab" * 6))
    with pytest.raises(RecipeError, match="no graph to weigh"):
        plan_comparison(Dataset("lone", lone))
