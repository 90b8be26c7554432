"""Runs and studies set against each other."""

import pytest

import gnnviz
from gnnviz import studies
from gnnviz.runs import Store
from gnnviz.views.compare.curves import CURVES, NO_GRAPH
from gnnviz.views.compare.pair import PAIR
from gnnviz.views.compare.study import STUDIES
from tests.boards import build, context_of, said, scenes_of
from tests.inline import InlinePool


@pytest.fixture(scope="module")
def runs():
    return tuple(gnnviz.train("karate", model, epochs=6, device="cpu") for model in ("gcn", "mlp"))


def test_each_run_has_its_chosen_curve_under_a_name_of_its_own(runs):
    unscored = gnnviz.train("ring", task="embed", epochs=2, device="cpu")
    context = context_of(NO_GRAPH, compared=(*runs, unscored))
    lines = {
        line["name"]: line["y"]
        for line in scenes_of(build(CURVES, context, curve="training_loss"))["overlay"]["series"]
    }
    assert list(lines) == ["GCN · karate", "MLP · karate", "GCN · ring"]
    assert lines["MLP · karate"] == pytest.approx([row["loss"] for row in runs[1].history])
    Store().delete(unscored)
    board = build(CURVES, context)
    assert [line["name"] for line in scenes_of(board)["overlay"]["series"]] == ["GCN", "MLP"] and not board.live


@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_a_pair_rings_and_lists_the_nodes_on_which_it_disagrees(runs, method):
    shown = scenes_of(build(PAIR, context_of(runs[0].dataset, compared=runs), method=method, selection=["3"]))
    differ = (gnnviz.predict(runs[0]).predicted != gnnviz.predict(runs[1]).predicted).to_numpy()
    assert differ.any() and (shown["embedding-B"]["marks"]["index"] > 0).tolist() == differ.tolist()
    assert set(shown["disagreements"]["keys"]) == set(runs[0].dataset.graph.ids[differ])
    assert shown["embedding-A"]["selection"] == shown["disputed"]["selection"] == [3]


def test_runs_of_different_nodes_have_nothing_to_disagree_on(runs):
    other = gnnviz.train("informants", epochs=1, device="cpu")
    board = build(PAIR, context_of(runs[0].dataset, compared=(runs[0], other)))
    assert list(board.canvases) == ["embedding-A", "embedding-B", "differences", "pair-curves"]
    assert "of different nodes" in said(board)


def test_a_study_says_how_far_it_is_and_at_last_its_verdict(home):
    dataset = gnnviz.load("karate")
    study = studies.create(Store(), dataset, studies.plan_sweep(dataset, "depth", [1, 2], seeds=1, epochs=1))
    context = context_of(dataset, study=study)
    before = build(STUDIES["sweep"], context)
    studies.drive(study, InlinePool())
    after = build(STUDIES["sweep"], context)
    assert "Not begun after 0 of 2 runs" in said(before) and (before.stage, after.stage) == ("new", "finished")
    assert said(after).count("####") == 1
    assert set(scenes_of(after)["standings"]["keys"]) == {trial.run for trial in study.results().trials}
