from dataclasses import replace

import numpy as np
import pytest

import gnnviz
from gnnviz.exceptions import RecipeError
from gnnviz.graphs import Graph, Target
from gnnviz.recipes import MODELS, TASKS, Recipe, incompatibility, make_recipe, remarks
from gnnviz.recipes.presets import setting_names
from tests.samples import sample


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("model", MODELS)
def test_a_recipe_round_trips_and_its_names_are_unique(model, task):
    recipe, names = make_recipe(sample(), model, task), setting_names(model, task)
    assert Recipe.model_validate_json(recipe.model_dump_json()) == recipe == make_recipe(sample(), **recipe.flat())
    assert len(set(names)) == len(names)


def test_citation_graphs_get_the_published_set_ups():
    cora = replace(sample(), origin="cora")
    gcn = {
        "width": 16,
        "dropout": 0.5,
        "learning_rate": 0.01,
        "weight_decay": 5e-4,
        "decayed": "first-layer",
        "epochs": 200,
    }
    gat = {"heads": 8, "width": 8, "activation": "elu", "dropout": 0.6, "attention_dropout": 0.6, "patience": 100}
    assert make_recipe(cora, "gcn").flat().items() >= (gcn | {"split": "public", "scaling": "rows"}).items()
    assert make_recipe(cora, "gat").flat().items() >= (gat | {"learning_rate": 0.005}).items()
    assert make_recipe(replace(cora, origin="pubmed"), "gat").model.output_heads == 8


def test_the_task_and_the_features_follow_the_data():
    unlabelled = gnnviz.load(replace(sample().graph, target=None, features=None))
    datasets = (sample(), sample("regression"), sample("graph"), unlabelled)
    chosen = [(recipe.task.name, recipe.inputs.features) for recipe in map(make_recipe, datasets)]
    assert chosen == [("node", "given"), ("regression", "given"), ("graph", "structure"), ("link", "one-hot")]
    assert make_recipe(unlabelled, split="inductive").inputs.features == "structure"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "gnn"}, "no model called 'gnn'"),
        ({"heads": 4}, "'heads' is not a setting of the model gcn"),
        ({"dropout": 1.5}, "'dropout' can't be 1.5"),
        ({"learning_rate": "nan"}, "finite"),
        ({"model": "sage", "samples": "5,x"}, "'samples' can't be 'x'"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(RecipeError, match=message):
        make_recipe(sample(), **settings)


@pytest.mark.parametrize(
    ("graph", "settings", "message"),
    [
        ("karate", {"task": "regression"}, "'club' holds classes"),
        ("karate", {"task": "graph"}, "single graph"),
        ("shapes", {"task": "node"}, "set of 120 graphs"),
        ("karate", {"split": "public"}, "no public split"),
        ("karate", {"split": "column"}, "no node column"),
        ("informants", {"split_column": "reliable"}, "Node '0' has"),
        ("karate", {"features": "given"}, "no features"),
        ("karate", {"features": "learned", "split": "inductive"}, "Ids say nothing"),
        ("karate", {"model": "monet", "coordinates": "positions"}, "no node positions"),
        ("karate", {"train_share": 0.9, "validation_share": 0.2}, "more than 1"),
        ("path:nodes=4", {"task": "link"}, "at least 6 edges"),
    ],
)
def test_incompatibilities_give_their_reason(graph, settings, message):
    dataset = gnnviz.load(graph)
    assert message in incompatibility(dataset, make_recipe(dataset, **settings))


def test_a_negative_weight_is_refused_by_name_with_a_way_out():
    graph = Graph(list("abc"), [[0, 1], [1, 2]], [1, -2], target=Target("y", np.array([0, 1, 0]), ("n", "p")))
    with pytest.raises(RecipeError, match=r"from 'b' to 'c' has the weight -2.*'absolute' or 'ignore'"):
        gnnviz.train(graph)
    for way_out in ("absolute", "ignore"):
        assert np.isfinite(gnnviz.train(graph, edge_weights=way_out, epochs=2).history[-1]["loss"])


def test_what_is_ignored_is_said():
    dataset = gnnviz.load("les-miserables", directed=True)
    assert "Edge weights are ignored by GAT." in remarks(dataset, make_recipe(dataset, "gat"))
    assert "Edge direction is ignored by ChebNet." in remarks(dataset, make_recipe(dataset, "cheb"))
    assert not any("ignored" in said for said in remarks(dataset, make_recipe(dataset, "gcn")))


def test_the_equation_follows_the_settings():
    assert MODELS["gcn"](propagation="mean", self_loops=False, self_term="learned", activation="none").equation() == (
        "H' = D^{-1} A H W + H B"
    )
