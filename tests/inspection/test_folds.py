"""In a set of graphs, whatever is shown about a graph comes from the fold that tested it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import gnnviz
from gnnviz import files
from gnnviz.analysis import attention, folds
from gnnviz.exceptions import StoreError
from gnnviz.figures import charts
from gnnviz.graphs import Part
from gnnviz.inspection import explain
from gnnviz.inspection.checkpoint import task_of, untrimmed
from gnnviz.jobs.work import inspection as jobs
from gnnviz.runs import Snapshot, bundle
from gnnviz.training.weights import load_networks
from tests.samples import sample

UNLABELLED = 5


def train(model):
    dataset = sample("graph")
    target = replace(dataset.target, values=np.where(np.arange(20) == UNLABELLED, -1, dataset.target.values))
    settings = {"folds": 3, "epochs": 6, "width": 4, "depth": 2, "learning_rate": 0.05, "device": "cpu"}
    return gnnviz.train(replace(dataset, graph_target=target, origin=""), model, baselines=False, **settings)


@pytest.fixture(scope="module")
def run():
    return train("gat")


@pytest.fixture(scope="module")
def first_only():
    """Its snapshots hold the first fold's network alone."""
    with (Path(__file__).parents[1] / "fixtures" / "folds-v1.gnnviz").open("rb") as file:
        return bundle.read(file)


def held_out(run, fold):
    return np.flatnonzero(run.result["fold_parts"][fold] == Part.TEST)


def node_of(run, graph):
    return int(run.dataset.nodes_of(np.array([graph]))[0])


def assert_inspect_agrees(run, epoch, graph, predicting):
    node, expected = node_of(run, graph), run.snapshot(epoch).output
    computed, explained = jobs.unroll(run.id, epoch, node, None).compute(), jobs.explain(run.id, epoch, node).compute()
    assert computed["folds"].tolist() == explained["folds"].tolist() == predicting
    np.testing.assert_allclose(files.array_json(computed["tree"])["outcome"], expected[graph], atol=1e-5)
    np.testing.assert_allclose(explained["outcomes"][0], expected[graph], atol=1e-5)
    found = jobs.what_if(run.id, epoch, [["add", node, node + 3, 0], ["remove", node, node + 1, 0]]).compute()
    np.testing.assert_allclose(found["before"], expected, atol=1e-5)
    assert np.flatnonzero(np.abs(found["after"] - expected).max(axis=1) > 1e-5).tolist() == [graph]


@pytest.mark.parametrize("epoch", [0, 6, None])
def test_inspect_gives_the_runs_own_prediction_at_any_epoch(run, epoch, monkeypatch):
    monkeypatch.setattr(explain, "STEPS", 2)
    for fold in range(3):
        assert_inspect_agrees(run, epoch, held_out(run, fold)[0], [fold])
    assert_inspect_agrees(run, epoch, UNLABELLED, [0, 1, 2])


def test_a_run_that_kept_one_fold_agrees_at_its_best_and_refuses_to_guess_elsewhere(first_only, monkeypatch):
    monkeypatch.setattr(explain, "STEPS", 2)
    graph = held_out(first_only, 1)[0]
    assert (first_only.test, first_only.status.validation) == (0.35, 0.375)
    assert folds.first_only(first_only, first_only.snapshot())
    assert_inspect_agrees(first_only, None, graph, [1])
    with pytest.raises(StoreError, match="did not keep fold 2 at epoch 3"):
        jobs.unroll(first_only.id, 3, node_of(first_only, graph), None).compute()


@pytest.mark.parametrize("model", ["gat", "monet"])
def test_a_graphs_edge_weights_are_those_of_its_fold_and_embeddings_share_one_space(model, run):
    run = run if model == "gat" else train(model)
    snapshot, views = run.snapshot(), [fold.whole for fold in task_of(run).folds]
    kind, edges, stored = snapshot.edge_weights(1)
    for fold, (network, _) in enumerate(load_networks(run)):
        with torch.no_grad():
            own = Snapshot(0, views[fold].readings(network)[1])
        inside, node = (
            np.isin(run.dataset.membership[edges[1]], held_out(run, fold)),
            node_of(run, held_out(run, fold)[0]),
        )
        np.testing.assert_allclose(stored[inside], own.layers[1][kind][inside], atol=1e-6)
        assert not np.allclose(stored[~inside], own.layers[1][kind][~inside], atol=1e-4)
        assert np.allclose(snapshot.embedding(1), own.embedding(1), atol=1e-6) == (fold == 0)
        assert folds.weighing_fold(run, snapshot, np.array([node])) == fold
        np.testing.assert_equal(attention.gaussians(snapshot, 1, fold), attention.gaussians(own, 1))
        np.testing.assert_equal(attention.arithmetic(snapshot, 1, 0, node), attention.arithmetic(own, 1, 0, node))
    np.testing.assert_allclose(untrimmed(run, snapshot).edge_weights(1)[2], stored, atol=1e-6)
    worked_out = Snapshot.from_arrays(jobs.readings(run.id, None, [node]).compute())
    _, (sources, _), weights = worked_out.edge_weights(1)
    np.testing.assert_allclose(weights[np.argsort(sources)], stored[edges[1] == node], atol=1e-6)


def test_the_validation_figure_is_the_mean_of_the_folds_bests_and_is_drawn_with_the_curve(run):
    assert run.result["fold_validations"].mean() == pytest.approx(run.status.validation)
    assert np.median(run.result["fold_epochs"]) == run.status.best_epoch
    *_, curve, level = charts.curves(run.history, "score", run.metric, 6, folds.best_validation(run))["series"]
    assert curve["y"].max() <= level["y"][0] == run.status.validation
