"""Changing a held-out edge or its label, or adding a later edge, changes no trained weight."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import gnnviz
from gnnviz.graphs import Part, Target
from gnnviz.recipes import make_recipe
from gnnviz.recipes.edge_rounds import held_out_rounds, training_rounds
from gnnviz.recipes.edge_splits import edge_split
from gnnviz.tasks import make_task
from gnnviz.training.learner import Learner
from tests.training.test_transfers import Transfers

TIMED = [
    ("films", {}),
    ("films", {"model": "gcn", "features": "structure"}),
    ("films", {"task": "link"}),
    ("trust", {}),
    ("trust", {"model": "gat", "edge_features": "use"}),
    ("trust", {"task": "edge-regression"}),
    ("trust", {"task": "link"}),
    ("atlas", {}),
]


def example(name):
    dataset = gnnviz.load(name)
    table = dataset.graph.edge_table
    times = np.random.default_rng(0).permutation(len(table)) if table.times is None else table.times
    return with_table(dataset, replace(table, times=times))


def with_table(dataset, table):
    return replace(dataset, graph=dataset.graph.with_edge_table(table))


def learner_of(dataset, recipe):
    torch.manual_seed(0)
    learner = Learner(make_task(dataset, recipe, torch.device("cpu")), 0)
    learner.epoch(1)
    return learner


def assert_trains_alike(one, other, recipe):
    """The validation figures are compared too, since they choose the epoch that is kept."""
    first, second = learner_of(one, recipe), learner_of(other, recipe)
    torch.testing.assert_close(first.network.state_dict(), second.network.state_dict(), rtol=0, atol=0)
    assert first.figures == second.figures


@pytest.mark.parametrize(("name", "settings"), TIMED)
def test_a_later_edge(name, settings):
    dataset = example(name)
    table, recipe = dataset.graph.edge_table, make_recipe(dataset, **settings, split="time")
    longer = table.take(np.r_[: len(table), 0, 1])
    longer.ends[1, -1], longer.times[-2:] = table.ends[1, -1], table.times.max() + 1  # one repeats a trained pair
    if name != "atlas":
        assert_trains_alike(dataset, with_table(dataset, replace(longer)), recipe)
    moved = table.ends.copy()
    later = np.flatnonzero(edge_split(dataset.graph, recipe).parts == Part.TEST)[:2]
    moved[1, later] = moved[1, later[::-1]]
    assert_trains_alike(dataset, with_table(dataset, replace(table, ends=moved)), recipe)


@pytest.mark.parametrize("split", ["time", "public"])
@pytest.mark.parametrize("settings", [{}, {"model": "gcn"}, {"task": "edge-regression"}])
def test_a_held_out_edge_s_weight_which_is_its_label(split, settings):
    dataset = example("trust")
    table = replace(dataset.graph.edge_table, parts=np.resize([1, 1, 2, 1, 3], 960))
    recipe = make_recipe(dataset := with_table(dataset, table), **settings, split=split)
    tested = edge_split(dataset.graph, recipe).parts == Part.TEST
    assert_trains_alike(dataset, with_table(dataset, replace(table, weights=table.weights * (1 - 3 * tested))), recipe)


@pytest.mark.parametrize("name", ["films", "atlas"])
def test_a_test_edge_of_the_data_s_own_split(name):
    dataset = example(name)
    table = replace(dataset.graph.edge_table, parts=np.resize([1, 1, 2, 1, 3], dataset.graph.num_records))
    dataset, fewer = with_table(dataset, table), table.take(np.delete(np.arange(len(table)), [4, 9]))
    assert_trains_alike(dataset, with_table(dataset, fewer), make_recipe(dataset, split="public"))


@pytest.mark.parametrize("split", ["time", "random"])
def test_no_round_sees_the_labels_that_it_predicts(split):
    dataset = example("trust")
    table = replace(dataset.graph.edge_table, target=Target("row", np.arange(960.0)), weights=None)
    recipe = make_recipe(dataset := with_table(dataset, table), split=split)
    graph, parts = recipe.task.seen(dataset.graph), edge_split(dataset.graph, recipe)
    rounds = [*training_rounds(graph, parts, 0), *held_out_rounds(graph, parts).values()]
    assert sorted(np.concatenate([each.rows for each in rounds])) == list(range(960))
    for each in rounds[split == "time" :]:  # by time, the first sees nothing
        seen = each.graph.records.target
        labels = seen.values[seen.known].astype(int)
        assert len(labels) and not np.isin(labels, each.rows).any() and Part.TEST not in parts.parts[labels]
        assert split == "random" or each.graph.records.times.max() < table.times[each.rows].min()


def test_random_labels_can_t_be_learned():
    dataset = example("trust")
    table = dataset.graph.edge_table
    coin = replace(table, weights=np.random.default_rng(5).choice([-1, 1], len(table)))
    run = gnnviz.train(with_table(dataset, coin), split="random", metric="auc", epochs=15, baselines=False)
    assert 0.4 < run.test < 0.6


@pytest.mark.parametrize("batch_size", [0, 100])
@pytest.mark.parametrize("name", ["films", "atlas", "trust", "molecules:graphs=40", "clubs"])
def test_an_epoch_reads_only_its_figures_from_the_device(name, batch_size):
    dataset = gnnviz.load(name)
    learner = learner_of(dataset, make_recipe(dataset, batch_size=batch_size * (not dataset.many)))
    with Transfers() as counted:
        learner.epoch(2)
    assert counted.copies == {"tolist": 1} and (counted.sizes == 0 or not learner.task.fixed_shapes)
