"""Every page on a graph that has too many nodes to draw. The limits are lowered, so that a small one counts."""

from dataclasses import replace

import numpy as np
import pytest

import gnnviz
from gnnviz.analysis import grouping
from gnnviz.analysis.what_if import Change
from gnnviz.graphs import Target, builtin
from gnnviz.inspection.checkpoint import untrimmed
from gnnviz.runs import budget
from gnnviz.ui import state
from gnnviz.ui.panels import graph_picker
from tests.ui.test_inside_pages import visit

GRAPH = "communities:nodes=400"


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(grouping, "DRAWN_NODES", 300)
    monkeypatch.setattr(grouping, "GROUPS", 16)
    monkeypatch.setattr("gnnviz.ui.panels.exploring.NEAREST_NODES", 40)


@pytest.fixture(scope="module")
def run():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(budget, "SNAPSHOT_BYTES", 250_000)
        return gnnviz.train(GRAPH, "gat", epochs=2, device="cpu")


@pytest.fixture
def outside(run):
    """A node whose layers the run didn't keep."""
    return int(np.setdiff1d(np.arange(400), run.snapshot().rows)[0])


def names(scene):
    return set(scene["names"].array)


@pytest.mark.parametrize(
    ("page", "canvas"), [("graph", "graph"), ("train", "graph"), ("embeddings", "graph"), ("spectrum", "eigenvector")]
)
def test_the_overview_gives_way_to_the_selections_neighbourhood(scenes, run, page, canvas):
    graph = run.dataset.graph
    visit(page, run, remembered={"projection": "PCA"})
    assert len(names(scenes[canvas])) == 16 and "Overview: a disc is about 25 nodes" in scenes[canvas]["note"]
    visit(page, run, ["7"], {"projection": "PCA"})
    assert {"7", *graph.ids[graph.neighbours(np.array([7]))]} <= names(scenes[canvas])
    assert "nearest of 400 nodes" in scenes[canvas]["note"]
    if page == "train":
        rows = scenes[canvas]["names"].array.astype(int)
        assert (scenes[canvas]["fill"]["index"] == run.snapshot().output.argmax(axis=1)[rows]).all()


def test_attention_is_worked_out_for_a_node_that_the_run_did_not_keep(scenes, run, outside):
    assert "keeps the layers of a random" in visit("attention", run)
    assert scenes["attention"]["note"] == "The messages into a few random nodes"
    assert "Worked out for 1 of 400 nodes" in visit("attention", run, [str(outside)], {"weights-scale": "Raw"})
    _, edges, weights = untrimmed(run, run.snapshot()).edge_weights(0)
    own = edges[1] == outside
    assert names(scenes["attention"]) == set(map(str, edges[0, own]))
    assert scenes["ranking"]["columns"][-1]["values"] == pytest.approx(-np.sort(-weights[own].mean(axis=1)), abs=1e-5)


def test_a_sample_has_its_tsne_and_says_whom_it_lacks(scenes, run, outside):
    said = visit("embeddings", run, [str(outside)])
    assert "SNE with perplexity" in said and "not in the sample" in said
    assert names(scenes["embedding"]) == set(map(str, run.snapshot().rows))


@pytest.mark.parametrize(
    ("section", "canvas"), [("fourier", "rebuilt"), ("filters", "before"), ("propagation", "propagated")]
)
def test_the_labs_sliders_work_on_a_neighbourhood_and_say_so(scenes, run, section, canvas):
    said = visit("spectrum", run, ["7"], {"spectrum-section": section})
    assert f"the {len(names(scenes[canvas]))} nodes nearest to 7" in said
    assert "mean frequency" not in said  # a part is no ground for a verdict on the whole


def test_what_if_and_why_reach_any_node(scenes, run, outside):
    other = int(run.dataset.graph.neighbours(np.array([outside]))[0])
    changes = (Change("remove", outside, other), Change("feature", outside, 0, 9.0))
    visit("inspect", run, [str(outside)], {"inspect-part": "What if", f"changes-{run.id}": changes})
    drawn = scenes["graph"]["names"].array[scenes["graph"]["edges"]["ends"].array].astype(int)
    assert sorted((outside, other)) not in drawn.T.tolist() and str(outside) in scenes["shifts"]["keys"]
    visit("inspect", run, [str(outside)], {"inspect-part": "Why"})
    assert str(outside) in names(scenes["explanation"])


@pytest.mark.parametrize("task", ["regression", "link", "embed"])
def test_the_other_tasks_are_explored_too(scenes, task):
    graph = gnnviz.load(GRAPH).graph
    graph = replace(graph, target=Target("size", graph.features[:, 0])) if task == "regression" else graph
    run = gnnviz.train(graph, "gat", task=task, epochs=1, device="cpu")
    for selection, note in (([], "Overview"), (["7"], "nearest of 400")):
        visit("train", run, selection)
        assert note in scenes["residuals" if task == "regression" else "graph"]["note"]
    visit("attention", run, ["7"], {"weights-layer": -1})
    assert "7" in names(scenes["attention"]) and "course" in scenes


def test_two_runs_are_compared_on_the_overview(scenes, run):
    other = gnnviz.train(GRAPH, "mlp", epochs=1, device="cpu")
    visit("compare", run, remembered={"compare-section": "pair", "compare-pair": (run.id, other.id)})
    assert "Overview" in scenes["disputed"]["note"]


def test_a_layer_measured_by_a_job_is_as_it_is_measured_at_once(scenes, monkeypatch):
    run, gains = gnnviz.train("karate", "gat", epochs=1, device="cpu"), []
    for limit in (1000, 0):
        monkeypatch.setattr("gnnviz.ui.panels.spectrum.learned._INSTANT_ENTRIES", limit)
        visit("spectrum", run, remembered={"spectrum-section": "learned"})
        gains.append(scenes.pop("learned-bands")["fill"]["values"])
    np.testing.assert_allclose(*gains, rtol=1e-5)
    assert np.isfinite(gains[0]).any()


def test_a_generated_graph_comes_from_a_job_and_again_once_it_has_been_tidied(scenes, home, monkeypatch):
    monkeypatch.setattr(state, "session", state.Session)
    monkeypatch.setattr(graph_picker, "load_named", None)
    assert graph_picker.named(GRAPH).digest == builtin.parse(GRAPH).dataset().digest
    (stored,) = (home / "datasets").iterdir()
    stored.unlink()
    assert graph_picker.named(GRAPH).name == GRAPH and stored.exists()
