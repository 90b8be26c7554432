"""The views of a run whose graph has too many nodes to draw. The limits are lowered, so that a small one counts."""

from dataclasses import replace

import numpy as np
import pytest

import gnnviz
from gnnviz.analysis import coarsening
from gnnviz.analysis.attention import ROLLOUT
from gnnviz.analysis.what_if import Change
from gnnviz.graphs import Target
from gnnviz.inspection.checkpoint import untrimmed
from gnnviz.runs import budget
from gnnviz.views.attention import ATTENTION
from gnnviz.views.embeddings import EMBEDDINGS
from gnnviz.views.inspection import INSPECTION
from gnnviz.views.results import RESULTS
from gnnviz.views.training import TRAINING
from tests.boards import build, names, said, scenes_of

GRAPH = "communities:nodes=400"


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(coarsening, "DRAWN_NODES", 300)
    monkeypatch.setattr(coarsening, "GROUPS", 16)
    monkeypatch.setattr("gnnviz.views.subgraphs.NEAREST_NODES", 40)
    monkeypatch.setattr("gnnviz.inspection.explain.STEPS", 3)


@pytest.fixture(scope="module")
def run():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(budget, "SNAPSHOT_BYTES", 250_000)
        return gnnviz.train(GRAPH, "gat", epochs=2, device="cpu")


@pytest.fixture
def outside(run):
    """A node whose layers the run didn't keep."""
    return int(np.setdiff1d(np.arange(400), run.snapshot().rows)[0])


@pytest.mark.parametrize(("view", "options"), [(TRAINING, {}), (EMBEDDINGS, {"method": "pca"})])
def test_the_overview_gives_way_to_the_selections_neighbourhood(run, view, options):
    graph, scene = run.dataset.graph, scenes_of(build(view, run, **options))["graph"]
    assert len(names(scene)) == 16 and "Overview: a disc is about 25 nodes" in scene["note"]
    scene = scenes_of(build(view, run, selection=["7"], **options))["graph"]
    assert {"7", *graph.ids[graph.neighbours(np.array([7]))]} <= set(names(scene))
    assert "nearest of 400 nodes" in scene["note"]
    shown = run.snapshot().output.argmax(axis=1) if view is TRAINING else graph.target.values
    assert (scene["fill"]["index"] == shown[scene["names"].array.astype(int)]).all()


def test_attention_is_worked_out_for_a_node_that_the_run_did_not_keep(run, outside):
    board = build(ATTENTION, run)
    assert "keeps the layers of a random" in said(board)
    assert scenes_of(board)["attention"]["note"] == "The messages into a few random nodes"
    board = build(ATTENTION, run, selection=[str(outside)], scale="raw")
    assert "Worked out for 1 of 400 nodes" in said(board)
    shown, (_, edges, weights) = scenes_of(board), untrimmed(run, run.snapshot()).edge_weights(0)
    own = edges[1] == outside
    assert set(names(shown["attention"])) == set(map(str, edges[0, own]))
    assert shown["ranking"]["columns"][-1]["values"] == pytest.approx(-np.sort(-weights[own].mean(axis=1)), abs=1e-5)


def test_a_sample_has_its_tsne_and_says_whom_it_lacks(run, outside):
    board = build(EMBEDDINGS, run, selection=[str(outside)])
    assert "SNE with perplexity" in said(board) and "not in the sample" in said(board)
    assert names(scenes_of(board)["embedding"]) == list(map(str, run.snapshot().rows))


def test_what_if_and_why_reach_any_node(run, outside):
    other, selection = int(run.dataset.graph.neighbours(np.array([outside]))[0]), [str(outside)]
    changes = (Change("remove", outside, other), Change("feature", outside, 0, 9.0))
    shown = scenes_of(build(INSPECTION, run, selection=selection, question="what_if", changes=changes))
    drawn = shown["graph"]["names"].array[shown["graph"]["edges"]["ends"].array].astype(int)
    assert sorted((outside, other)) not in drawn.T.tolist() and str(outside) in shown["shifts"]["keys"]
    assert str(outside) in names(scenes_of(build(INSPECTION, run, selection=selection, question="why"))["explanation"])


@pytest.mark.parametrize("task", ["regression", "link", "embed"])
def test_the_other_tasks_are_explored_too(task):
    graph = gnnviz.load(GRAPH).graph
    graph = replace(graph, target=Target("size", graph.features[:, 0])) if task == "regression" else graph
    run = gnnviz.train(graph, "gat", task=task, epochs=1, device="cpu")
    view, canvas = (RESULTS, "residuals") if task == "regression" else (TRAINING, "graph")
    for selection, note in (([], "Overview"), (["7"], "nearest of 400")):
        assert note in scenes_of(build(view, run, selection=selection))[canvas]["note"]
    shown = scenes_of(build(ATTENTION, run, selection=["7"], layer=ROLLOUT))
    assert "7" in names(shown["attention"]) and "course" in shown
