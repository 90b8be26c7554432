"""What is done differently on a large graph, tried on a small one by lowering the sizes at which that begins."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import gnnviz
from gnnviz.exceptions import GnnvizError
from gnnviz.inspection.checkpoint import Checkpoint
from gnnviz.recipes import MODELS, make_recipe, remarks, sizes
from gnnviz.recipes.models import OneHopSettings
from gnnviz.runs import Store
from gnnviz.runs.validation import check_snapshot
from gnnviz.tasks import make_task, pairs
from gnnviz.training import loop, steering
from tests.samples import TASK_VARIANTS, sample

CPU = torch.device("cpu")
ONE_HOP = [(name, {}) for name, kind in MODELS.items() if issubclass(kind, OneHopSettings)] + [
    ("gcn", {"propagation": "mean", "self_term": "learned"}),
    ("gat", {"scoring": "gatv2"}),
    ("sage", {"aggregator": "max-pool"}),
    ("monet", {"coordinates": "positions", "kernel_scaling": "degree"}),
]
NO_DROPOUT = {"dropout": 0, "attention_dropout": 0}


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(sizes, "LARGE", 50)
    monkeypatch.setattr(sizes, "PIECE", 150)


def task_of(model, **settings):
    settings |= {name: value for name, value in NO_DROPOUT.items() if name in MODELS[model].settings()}
    return make_task(sample(), make_recipe(sample(), model, **settings), CPU)


@pytest.mark.parametrize(("model", "settings"), [*ONE_HOP, ("mlp", {})])
def test_a_batch_with_all_its_neighbours_has_the_whole_graphs_outputs_and_gradients(model, settings):
    task = task_of(model, batch_size=4, **settings, **({} if model == "mlp" else {"samples": 0}))
    network, nodes, found = task.networks[0], torch.tensor([41, 3, 17, 3]), []
    for in_batches in (True, False):
        out = task.shown.outputs(network.train(in_batches), nodes)
        found.append([out, *torch.autograd.grad(out.square().sum(), list(network.parameters()))])
    torch.testing.assert_close(*found, rtol=1e-3, atol=1e-4)


def test_sampled_neighbours_estimate_the_whole_sum():
    task = task_of("gcn", depth=1, samples=2, batch_size=60)
    with torch.no_grad():
        whole = task.shown.outputs(task.networks[0].eval())
        draws = torch.stack([task.shown.outputs(task.networks[0].train()) for _ in range(400)])
    assert (draws[0] - whole).abs().mean() > 10 * (draws.mean(0) - whole).abs().mean()


@pytest.mark.parametrize(("model", "settings"), [*ONE_HOP, ("sage", {"aggregator": "lstm"})])
def test_evaluating_in_pieces_changes_nothing(model, settings, request):
    task = task_of(model, **settings)
    with torch.no_grad():
        whole = task.shown.outputs(task.networks[0].eval())
        request.getfixturevalue("large")
        assert task.shown.structure.piecewise
        torch.testing.assert_close(task.shown.outputs(task.networks[0]), whole)


def test_pair_scores_and_their_gradient(monkeypatch):
    monkeypatch.setattr(pairs, "_AT_ONCE", 4)
    z = torch.linspace(-1, 2, 15, dtype=torch.float64).view(5, 3).requires_grad_()
    ends = torch.cartesian_prod(torch.arange(5), torch.arange(3)).T
    torch.testing.assert_close(pairs.pair_scores(z, ends), (z @ z.T)[ends[0], ends[1]])
    assert torch.autograd.gradcheck(pairs.pair_scores, (z, ends))


def test_a_large_graph_gets_mini_batches_by_default(large):
    assert make_recipe(sample()).model.batch_size == 500 and all(make_recipe(sample(), "gat").model.fanouts)
    assert "training samples neighbours" in " ".join(remarks(sample(), make_recipe(sample())))
    assert make_recipe(sample(), "cheb").model.batch_size == 0


@pytest.mark.parametrize(
    ("task", "model", "floor", "settings"),
    [
        ("node", "gcn", 0.85, {"batch_size": 16}),
        ("node", "gat", 0.7, {"batch_size": 16}),
        ("regression", "sage", 0.5, {"batch_size": 16}),
        ("link", "gcn", 0.7, {"batch_size": 100, "train_share": 0.7}),
        ("infomax", "gcn", 0.8, {"batch_size": 32}),
        ("walk", "sage", 0.8, {"batch_size": 32}),
        ("graph", "gin", 0.6, {"graphs_per_step": 4}),
    ],
)
def test_it_learns_in_mini_batches(large, task, model, floor, settings):
    run = gnnviz.train(sample(task), model, epochs=20, patience=0, **TASK_VARIANTS[task], **settings)
    assert run.test >= floor and run.snapshot().trimmed
    assert len(gnnviz.predict(run)) == {"graph": 20, "link": 100}.get(task, 60)


def test_a_large_set_trains_as_a_small_one_does(request):
    settings = TASK_VARIANTS["graph"] | {"epochs": 3, "graphs_per_step": 4}
    small = gnnviz.train(sample("graph"), "gin", **settings)
    request.getfixturevalue("large")
    assert gnnviz.train(sample("graph"), "gin", **settings).history == small.history


@pytest.mark.parametrize("model", MODELS)
def test_a_trimmed_snapshot_is_part_of_the_whole_and_says_so(large, model):
    run = gnnviz.train(sample(), model, epochs=2)
    kept, rebuilt = run.snapshot(), Checkpoint(run)
    check_snapshot(kept, run.dataset, run.recipe)
    assert 1 < len(kept.rows) < kept.num_nodes == len(kept.output) == 60
    assert f"{len(kept.rows)} of 60 nodes" in kept.note
    with pytest.raises(GnnvizError, match="needs them all"):
        kept.embedding(0)
    whole = rebuilt.snapshot()
    for part in (kept, rebuilt.snapshot(np.setdiff1d(np.arange(9), kept.rows))):
        for layer in range(2):
            np.testing.assert_allclose(part.held(layer)[1], whole.embedding(layer)[part.rows], rtol=1e-4, atol=1e-5)
            if weights := whole.edge_weights(layer):
                received = np.isin(weights[1][1], part.rows)
                (edges, values), (all_edges, all_values) = part.edge_weights(layer)[1:], weights[1:]
                order = np.lexsort(edges)
                np.testing.assert_array_equal(edges[:, order], all_edges[:, received])
                np.testing.assert_allclose(values[order], all_values[received], rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("task", ["node", "link", "walk", "graph"])
def test_a_stop_is_heard_within_an_epoch(large, monkeypatch, task):
    monkeypatch.setattr(steering, "LONG_SECONDS", 0)
    small_steps = {"graphs_per_step": 1} if task == "graph" else {"batch_size": 4}
    run = Store().create(sample(task), make_recipe(sample(task), **TASK_VARIANTS[task], **small_steps))
    shares = []

    def stop_early_in_the_second_epoch(activity):
        if run.history and activity.doing == "Training" and activity.share:
            shares.append(activity.share)
            run.steer(stop=True)

    loop.train(run, "cpu", on_activity=stop_early_in_the_second_epoch)
    assert len(shares) == 1 and shares[0] < 0.5
    assert (run.status.state, run.status.epochs, run.activity) == ("stopped", 1, None) and run.test is not None


def test_a_large_graph_without_features_gets_no_ids(large):
    dataset = replace(sample(), graph=replace(sample().graph, features=None, feature_names=()))
    assert make_recipe(dataset).inputs.features == "structure"
