from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.explain.algorithm.utils import set_masks
from torch_geometric.nn import GATConv, GCNConv

import gnnviz
from gnnviz.analysis import what_if
from gnnviz.analysis.predictions import run_predictions
from gnnviz.analysis.what_if import Change
from gnnviz.figures import inspection as figures
from gnnviz.figures import scenes
from gnnviz.graphs import Dataset, Graph, Part, Target
from gnnviz.inspection import checkpoint, explain, prediction
from gnnviz.inspection.checkpoint import Checkpoint
from gnnviz.inspection.computation_graph import unroll
from gnnviz.jobs.work import inspection as jobs
from gnnviz.recipes import MODELS
from tests.samples import TASK_VARIANTS, sample

VARIANTS = [
    *({"model": name} for name in MODELS),
    {"model": "gat", "scoring": "gatv2", "output_heads": 2},
    {"model": "gcn", "self_term": "learned", "self_loops": False, "features": "learned"},
    {"model": "gcn", "self_term": "residual", "depth": 5, "split": "inductive"},
    *({"model": "sage", "aggregator": name} for name in ("sum", "max-pool", "lstm")),
    *({"model": name, "network": "modern"} for name in MODELS),
    {"model": "gcn", "norm": "layer", "jumping": "concat", "skip": False, "added_features": "structure"},
    {"model": "gat", "norm": "none", "jumping": "max", "own_state": False, "feed_forward": False},
]


def train(dataset=None, epochs=4, **settings):
    return gnnviz.train(dataset or sample(), baselines=False, epochs=epochs, device="cpu", **settings)


@pytest.fixture
def few_steps(monkeypatch):
    monkeypatch.setattr(explain, "STEPS", 5)


def named(settings):
    return "-".join(map(str, settings.values()))


@pytest.mark.parametrize("settings", VARIANTS, ids=named)
def test_the_numbers_shown_for_a_node_reproduce_the_models_output(settings):
    run = train(**settings)
    graph = run.dataset.graph
    for epoch in (0, None):
        snapshot, tree = run.snapshot(epoch), unroll(Checkpoint(run, epoch), 7)
        np.testing.assert_allclose(tree["outcome"], snapshot.output[7], atol=1e-5)
        for place in (place for place in tree["places"] if "steps" in place):
            table = figures.steps_table(graph, scenes.plain_fill(graph.num_nodes), place)
            labels, rows = table["columns"][0]["values"], table["columns"][-1]["values"]
            at = table["strong"][0]
            if combine := {"aggregate: sum": np.sum, "aggregate: max": np.max}.get(labels[at]):
                np.testing.assert_allclose(combine([*rows[:at], 0 * rows[at]], axis=0), rows[at], atol=1e-4)
            state = snapshot.embedding(place["layer"] - 1)[place["node"]]
            np.testing.assert_allclose(rows[table["strong"][1]], state, rtol=1e-4, atol=1e-4)
            np.testing.assert_allclose(rows[-1], state if place["parent"] >= 0 else snapshot.output[7], atol=1e-4)


@pytest.mark.parametrize("variant", TASK_VARIANTS)
def test_every_task_can_be_unrolled_and_explained(variant, few_steps):
    run = train(sample(variant), epochs=2, **TASK_VARIANTS[variant])
    model, snapshot = Checkpoint(run), run.snapshot()
    tree, found = unroll(model, 3), explain.explain(model, 3)
    np.testing.assert_allclose(tree["places"][0]["steps"][-1][1], snapshot.embedding(-1)[3], rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(found["outcomes"][0], tree["outcome"], rtol=1e-4, atol=1e-4)
    table = figures.steps_table(run.dataset.graph, scenes.plain_fill(run.dataset.graph.num_nodes), tree["places"][0])
    np.testing.assert_allclose(table["columns"][-1]["values"][-1], tree["outcome"])
    assert np.isfinite(found["outcomes"]).all() and len(found["edge_mask"]) > 0
    assert len(figures.fidelity_table(run, found["outcomes"])["columns"][1]["values"]) == 3


def test_a_regressions_steps_lead_to_the_users_units():
    run = train(sample("regression"))
    root, seen = unroll(Checkpoint(run), 3)["places"][0], run.dataset.target.values[run.parts == Part.TRAIN]
    (state,), ((times, (scaled,)), (plus, (predicted,))) = root["steps"][-1][1], root["read_out"]
    assert (times, plus) == (f"× {seen.std():,.0f} (spread)", f"+ {seen.mean():,.0f} (mean)")
    assert (scaled, predicted) == pytest.approx((state * seen.std(), run.snapshot().output[3, 0]), rel=1e-5)


@pytest.mark.parametrize(
    ("edges", "features", "outcomes", "title", "doubt"),
    [
        ([0.9, 0.1], [0.9], [0.9, 0.8, 0.2], "The edges that mattered", ""),
        ([0.04, 0.03], [0.03], [0.8, 1.0, 0.96], "No explanation found", "Every mask"),
        ([0.9, 0.1], [0.9], [0.9, 0.6, 0.8], "No explanation found", "What the masks leave out"),
        ([0.9, 0.1], [0.9], [0.84, 0.26, 0.0], "A partial explanation", "another class"),
        ([0.04], [0.9], [0.9, 0.8, 0.2], "No edge stood out", "See the features"),
        ([0.9], [0.9], [500, 510, 900], "The edges that mattered", ""),
        ([0.9], [0.9], [500, 900, 490], "No explanation found", "What the masks leave out"),
    ],
)
def test_edges_are_said_to_matter_only_when_the_explanation_holds(edges, features, outcomes, title, doubt):
    values = np.array(outcomes)[:, None]
    classifies = values.max() <= 1
    found = {"edge_mask": np.array(edges), "feature_mask": np.array(features)}
    said = figures.verdict(found | {"outcomes": np.c_[values, 1 - values] if classifies else values}, classifies)
    assert said[0] == title and doubt in said[1] and bool(doubt) == bool(said[1])


def test_the_links_of_an_epoch_are_those_of_a_run_that_ends_there():
    run = train(task="link", epochs=8, patience=0)
    for ended in (run, train(task="link", epochs=1)):
        found = jobs.links(run.id, ended.status.best_epoch).compute()
        assert run_predictions(run, links=found).equals(gnnviz.predict(ended))
    assert not gnnviz.predict(run).equals(gnnviz.predict(ended))


def test_the_sampled_tree_keeps_to_the_fanouts_and_changes_with_the_seed():
    run = train(gnnviz.load("karate"), model="sage", samples="3,2")
    model, joined = Checkpoint(run), run.dataset.graph.adjacency().toarray()
    trees = [unroll(model, 0, seed)["places"] for seed in (0, 0, 1)]
    assert trees[0] == trees[1] and set(trees[0][0]["sources"]) != set(trees[2][0]["sources"])
    for place in (place for place in trees[0] if "steps" in place):
        assert place["count"] == min({2: 3, 1: 2}[place["layer"]], np.count_nonzero(joined[place["node"]]))
        assert joined[place["node"], place["sources"]].all()


@pytest.mark.parametrize(
    "settings", [each for each in VARIANTS if each["model"] not in ("cheb", "gpr", "lightgcn", "spectral")], ids=named
)
def test_a_nodes_surroundings_give_the_answers_of_the_whole_graph(settings, few_steps, monkeypatch):
    model = Checkpoint(train(gnnviz.load("communities:nodes=300,degree=3"), epochs=1, **settings))
    tree, found = unroll(model, 7), explain.explain(model, 7)
    monkeypatch.setattr(checkpoint, "WHOLE_UP_TO", 100)
    near_tree, near = unroll(model, 7), explain.explain(model, 7)
    assert model.local and tree["places"][0]["sources"] == near_tree["places"][0]["sources"]
    np.testing.assert_allclose([near_tree["outcome"], near["outcomes"][0]], [tree["outcome"]] * 2, atol=1e-5)
    assert sorted(near["edges"].T.tolist()) == sorted(found["edges"].T.tolist())


@pytest.mark.parametrize("name", ["sage", "gcn", "gat", "monet", "gin"])
def test_a_sample_of_everyone_is_the_whole_computation(name):
    run = train(gnnviz.load("karate"), model=name, samples="50")
    np.testing.assert_allclose(unroll(Checkpoint(run), 33, 0)["outcome"], run.snapshot().output[33], atol=1e-5)


@pytest.mark.parametrize("name", ["gcn", "gat"])
def test_an_edge_mask_acts_as_on_pygs_own_layer(name):
    model = Checkpoint(train(model=name, depth=1))
    layer, x, structure = model.network.layers[0], model.visible.x, model.visible.structure
    ends = torch.from_numpy(structure.edges.index).long()
    gates = torch.rand(ends.shape[1], generator=torch.Generator().manual_seed(0))
    theirs = (GCNConv if name == "gcn" else GATConv)(*layer.weight.shape).requires_grad_(False)
    theirs.lin.weight.copy_(layer.weight.T)
    theirs.bias.copy_(layer.bias)
    if name == "gat":
        theirs.att_src.copy_(layer.source_vector)
        theirs.att_dst.copy_(layer.target_vector)
    set_masks(theirs, gates, ends, apply_sigmoid=False)
    torch.testing.assert_close(layer(x, structure.masked(gates)), theirs(x, ends), atol=1e-5, rtol=1e-4)


def test_the_explanation_finds_the_reliable_informant():
    run = train(gnnviz.load("informants"), model="gat", epochs=100)
    graph, model = run.dataset.graph, Checkpoint(run)
    reliable, shows = graph.columns["reliable"] == "yes", graph.columns["shows"]
    misled = np.flatnonzero(~reliable & (shows != graph.target.labels()))[:5]
    found = [explain.explain(model, node) for node in misled]
    assert all((each["edges"][1] == node).all() for each, node in zip(found, misled, strict=True))
    assert sum(reliable[each["edges"][0, each["edge_mask"].argmax()]] for each in found) >= 4
    whole, alone, without = np.mean([each["outcomes"][:, each["outcomes"][0].argmax()] for each in found], axis=0)
    assert alone > without + 0.2 and whole > without + 0.2


@pytest.mark.parametrize("settings", VARIANTS[2:8] + VARIANTS[-2:], ids=named)
def test_each_model_is_explained_by_its_features_and_by_edges_where_it_has_them(settings, few_steps):
    run = train(epochs=2, **settings)
    found = explain.explain(Checkpoint(run), 7)
    np.testing.assert_allclose(found["outcomes"][0], run.snapshot().output[7], atol=1e-5)
    assert found["feature_mask"].any()
    assert (len(found["edge_mask"]) == 0) == (named(settings) in ("mlp", "spectral", "sage-lstm"))


def test_a_node_without_edges_is_unrolled_and_explained():
    graph = Graph(ids=range(12), edges=[], features=np.eye(12), target=Target.of_labels("kind", "ab" * 6))
    run = train(Dataset("lone", graph), model="sage")
    model = Checkpoint(run)
    np.testing.assert_allclose(unroll(model, 0, 0)["outcome"], run.snapshot().output[0], atol=1e-5)
    assert explain.explain(model, 0)["edges"].shape == (2, 0)


def test_what_if_is_the_trained_model_on_the_changed_graph():
    run = train(gnnviz.load("informants"), model="gat")
    graph = run.dataset.graph
    low, high = graph.edges[:, 0].tolist()
    changes = [Change("remove", high, low), Change("add", 0, 90), Change("feature", 40, 0, 5.0)]
    found = jobs.what_if(run.id, run.status.best_epoch, [list(change) for change in changes]).compute()
    features = graph.features.copy()
    features[40, 0] = 5
    by_hand = replace(graph, edges=np.c_[graph.edges[:, 1:], [0, 90]], features=features)
    np.testing.assert_allclose(found["before"], run.snapshot().output, atol=1e-6)
    np.testing.assert_allclose(
        found["after"], prediction.predict(run, Dataset("changed", by_hand))["output"], atol=1e-6
    )
    reached = {low, high, 0, 90, 40, *graph.adjacency()[[40]].indices}
    assert {0, 40, 90} <= set(what_if.shifts(found["before"], found["after"], True)[2]) <= reached


def test_changes_respect_direction_weights_and_sparse_features():
    graph = Graph(ids=range(9), edges=[[0, 1, 2], [1, 0, 3]], weights=[2, 4, 9], directed=True, features=np.eye(9))
    edited = what_if.changed(graph, [Change("remove", 1, 0), Change("add", 3, 0), Change("feature", 2, 5, 7)])
    assert (edited.edges.T.tolist(), edited.weights.tolist()) == ([[0, 1], [2, 3], [3, 0]], [2, 9, 5.5])
    assert (what_if.feature_row(edited, 2)[5], what_if.feature_row(graph, 2)[5]) == (7, 0)
