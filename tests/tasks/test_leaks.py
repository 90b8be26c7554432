"""What is held out must not reach training: change it, and every step's loss stays the same to the last bit."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from gnnviz.graphs import Part
from gnnviz.recipes import MODELS, make_recipe
from gnnviz.tasks import graph as graph_task
from gnnviz.tasks import link, make_task, node
from gnnviz.training.learner import Learner
from tests.samples import TASK_VARIANTS, sample


def weights_after_training(dataset, model, **settings):
    torch.manual_seed(0)
    learner = Learner(make_task(dataset, make_recipe(dataset, model, **settings), torch.device("cpu")), 0)
    for epoch in range(1, 4):
        learner.epoch(epoch)
    return torch.cat([parameter.flatten() for parameter in learner.network.parameters()])


def with_graph(dataset, **changes):
    return replace(dataset, graph=replace(dataset.graph, **changes))


def relabelled(target, rows):
    changed = target.values * 3 if target.classes is None else (target.values + 1) % len(target.classes)
    return replace(target, values=np.where(rows & target.known, changed, target.values))


@pytest.mark.parametrize("task", ["node", "regression", "infomax", "walk"])
@pytest.mark.parametrize(("model", "network"), [*((name, "textbook") for name in MODELS), ("gcn", "modern")])
def test_held_out_labels(model, network, task):
    dataset = sample(task)
    trained = dataset.graph.splits[0] == Part.TRAIN
    original, hidden, seen = (
        weights_after_training(with_graph(dataset, target=target), model, network=network, **TASK_VARIANTS[task])
        for target in (
            dataset.target,
            relabelled(dataset.target, ~trained),
            relabelled(dataset.target, np.arange(60) < 9),
        )
    )
    assert torch.equal(original, hidden)
    assert torch.equal(original, seen) == (task in ("infomax", "walk"))


@pytest.mark.parametrize("features", ["given", "structure", "eigenvectors"])
@pytest.mark.parametrize(
    ("model", "network"), [*((name, "textbook") for name in MODELS if name != "spectral"), ("gcn", "modern")]
)
def test_inductive_nodes_and_their_edges(model, network, features, monkeypatch):
    dataset = sample()
    graph, parts = dataset.graph, dataset.graph.splits[0] * dataset.target.known
    monkeypatch.setattr(node, "node_parts", lambda *_: parts)
    held = np.flatnonzero(parts > Part.TRAIN)
    changed = with_graph(
        dataset,
        edges=np.hstack([graph.edges[:, ~np.isin(graph.edges, held).any(axis=0)], [held, (held * 7 + 1) % 60]]),
        features=np.where((parts > Part.TRAIN)[:, None], 100, graph.features),
    )
    settings = {"split": "inductive", "features": features, "network": network}
    before, after = (weights_after_training(each, model, **settings) for each in (dataset, changed))
    assert torch.equal(before, after)


@pytest.mark.parametrize(
    ("split", "features"), [("random", "given"), ("random", "eigenvectors"), ("inductive", "structure")]
)
@pytest.mark.parametrize("model", MODELS)
def test_held_out_edges(model, split, features, monkeypatch):
    """In the second graph the held-out edges are missing, and the held-out non-edges are edges."""
    split = "random" if model == "spectral" else split
    dataset, settings = sample("link"), {"task": "link", "split": split, "features": features, "train_share": 0.6}
    settings |= {"basis": 8} if model == "spectral" else {}
    phases = link.link_phases(dataset.graph, make_recipe(dataset, model, **settings))
    swapped = {
        part: phase if part == Part.TRAIN else replace(phase, positives=phase.negatives, negatives=phase.positives)
        for part, phase in phases.items()
    }
    keys = np.concatenate([keys for phase in swapped.values() for keys in (phase.visible, phase.positives)])
    weights = []
    for shown, split_as in ((dataset, phases), (with_graph(dataset, edges=np.divmod(keys, 60)), swapped)):
        monkeypatch.setattr(link, "link_phases", lambda *_, fixed=split_as: fixed)
        weights.append(weights_after_training(shown, model, **settings))
    assert torch.equal(*weights)


def test_held_out_graphs(monkeypatch):
    dataset = sample("graph")
    parts = graph_task.labelled_parts(dataset, make_recipe(dataset, folds=2))
    monkeypatch.setattr(graph_task, "labelled_parts", lambda *_: parts)
    held = parts[0] != Part.TRAIN
    stripped = dataset.graph.keep_edges(~held[dataset.membership[dataset.graph.edges[0]]])
    changed = replace(dataset, graph=stripped, graph_target=relabelled(dataset.target, held))
    assert torch.equal(*(weights_after_training(d, "gin", folds=2) for d in (dataset, changed)))
