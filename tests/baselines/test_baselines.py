"""The cheap baselines: what they compute, that they see nothing held out, and what a result says beside them."""

import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from click.testing import CliRunner

import gnnviz
from gnnviz.baselines import labels, links, score_baselines, tables
from gnnviz.baselines.cross_fit import cross_fitted
from gnnviz.cli import gnnviz as command
from gnnviz.graphs import Dataset, Graph, Part, Target
from gnnviz.jobs.work.baselines import of_recipe
from gnnviz.recipes import make_recipe
from gnnviz.recipes.splits import node_parts
from gnnviz.runs import Store
from tests.samples import sample


def scored(dataset, **settings):
    return {one.name: one.test for one in score_baselines(dataset, make_recipe(dataset, **settings))}


def made(rule, count=600):
    """A random graph with one feature, whose class follows from ``rule(own, neighbours' mean)``."""
    rng = np.random.default_rng(0)
    graph = Graph(np.arange(count), rng.integers(count, size=(2, 2 * count)), features=rng.normal(size=(count, 1)))
    around = tables.averaging(tables.neighbours(graph)) @ graph.features[:, 0]
    return Dataset("made", replace(graph, target=Target.of_labels("y", rule(graph.features[:, 0], around))))


def test_each_baseline_finds_the_signal_that_it_is_for():
    own, around = scored(made(lambda own, _: abs(own) > 0.67)), scored(made(lambda _, mean: mean > 0))
    assert own["trees"] > 0.93 and own["label_propagation"] < 0.62 and own["commonest_class"] < 0.56
    assert around["trees_with_neighbours"] > 0.93 and around["trees"] < 0.62
    communities = scored(gnnviz.load("communities:signal=0"))
    assert communities["label_propagation"] > 0.9 and communities["trees"] < 0.45


def test_numbers_sets_and_wide_features_have_baselines():
    numbers = scored(sample("regression"))
    assert numbers["mean"] <= 0 < 0.5 < min(numbers["trees"], numbers["label_propagation"])
    shapes = scored(gnnviz.load("shapes"))
    assert list(shapes) == ["commonest_class", "trees", "trees_with_neighbours"] and shapes["trees"] > 0.9
    narrow = made(lambda own, _: own > 0)
    words = np.random.default_rng(1).random((600, 300)) < 0.02
    wide = replace(narrow.graph, features=np.c_[words, 1000 * narrow.graph.features], feature_names=())
    assert scored(replace(narrow, graph=wide))["trees"] > 0.95


@pytest.mark.parametrize("split", ["random", "inductive"])
def test_no_baseline_sees_a_test_label(split):
    dataset = gnnviz.load("communities")
    recipe = make_recipe(dataset, split=split)
    parts, target = node_parts(dataset.graph, recipe.split, recipe.split_seed), dataset.target
    other = replace(target, values=np.where(parts == Part.TEST, (target.values + 1) % 4, target.values))
    before, after = (
        next(labels.by_target(replace(dataset, graph=replace(dataset.graph, target=each)), recipe, parts))
        for each in (target, other)
    )
    assert len(before) == 4
    for name in before:
        np.testing.assert_array_equal(before[name][1].output, after[name][1].output)


def test_common_neighbours_are_networkxs_and_across_kinds_paths_of_three():
    club = nx.karate_club_graph()
    joined, pairs = tables.neighbours(gnnviz.load(club).graph), np.array(list(nx.non_edges(club))).T
    found = links.common_neighbours(joined, pairs, np.zeros(pairs.shape[1], dtype=bool))
    assert found.tolist() == [len(nx.common_neighbors(club, *pair)) for pair in pairs.T.tolist()]
    path = tables.neighbours(Graph(np.arange(6), [[0, 1, 2, 3, 4], [1, 2, 3, 4, 5]]))
    assert links.common_neighbours(path, np.array([[0, 0], [3, 5]]), np.ones(2, dtype=bool)).tolist() == [1, 0]


def test_random_picks_give_no_baseline_anything_and_tastes_do(data):
    noise, tastes = (
        scored(gnnviz.load(data / "cases" / "user-item" / f"{name}.csv"), task="link") for name in ("noise", "tastes")
    )
    assert noise == pytest.approx({"common_neighbours": 0.5, "popularity": 0.5}, abs=0.06)
    assert tastes["common_neighbours"] > 0.7


def test_models_on_one_split_share_their_baselines():
    dataset, store = sample(), Store()
    same = [
        of_recipe(store, dataset, make_recipe(dataset, model, seed=seed)) for model, seed in (("gcn", 0), ("gat", 3))
    ]
    other = [of_recipe(store, dataset, make_recipe(dataset, split="random", seed=seed)) for seed in (0, 1)]
    assert same[0] == same[1] and len({*same, *other}) == 3


def test_the_api_warns_first_of_a_baseline_that_is_not_beaten():
    with pytest.warns(gnnviz.Caution) as caught:
        run = gnnviz.train(made(lambda own, _: abs(own) > 0.67), "gcn", epochs=20)
    found = gnnviz.assess(run)
    assert [str(warning.message) for warning in caught] == found.cautions
    assert found.cautions[0].startswith("GCN doesn't beat a cheap baseline") and "trees" in found.cautions[0]
    assert found.intervals["accuracy"][0] < run.test < found.intervals["accuracy"][1]


def test_a_sound_result_has_no_caution():
    run = gnnviz.train("informants:nodes=400", "gat")
    found = gnnviz.assess(run)
    assert found.cautions == [] and run.test > max(found.baselines.values())


def test_accuracy_on_a_rare_class_is_called_out():
    run = gnnviz.train(made(lambda own, _: np.arange(600) % 30 == 0), metric="accuracy", epochs=30, network="textbook")
    said = " ".join(gnnviz.assess(run).cautions)
    assert "the commonest class" in said and "Every test node is predicted to be 'False'" in said and "97%" in said


def test_the_command_adds_scores_baselines_and_cautions(data):
    media = [str(data / "files" / "csv" / f"Media-{name}.csv") for name in ("EDGES", "NODES")]
    printed = CliRunner().invoke(command, ["train", media[0], "--nodes", media[1], "--seeds", "2", "--json"]).stdout
    report = json.loads(printed)
    assert report["scores"] == {"accuracy": pytest.approx(report["test_mean"])}
    assert set(report["baselines"]) == {"commonest_class", "label_propagation", "trees", "trees_with_neighbours"}
    assert any("media.type" in caution for caution in report["cautions"])
    assert any("The test set has only" in caution for caution in report["cautions"])


def test_a_second_opinion_never_sees_the_label_that_it_judges():
    dataset = gnnviz.load("communities:nodes=100")
    values = dataset.target.values.copy()
    values[7] = (values[7] + 1) % 4
    changed = replace(dataset, graph=replace(dataset.graph, target=replace(dataset.target, values=values)))
    before, after = cross_fitted(dataset)[1], cross_fitted(changed)[1]
    assert np.array_equal(before[7], after[7]) and not np.array_equal(before, after)
