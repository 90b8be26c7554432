"""The default network follows from a graph's properties and its training labels, and from nothing else."""

from dataclasses import replace

import numpy as np
import pytest

import gnnviz
from gnnviz.exceptions import RecipeError
from gnnviz.graphs import Part
from gnnviz.recipes import make_recipe
from gnnviz.recipes.presets import network_reason
from gnnviz.recipes.splits import node_parts


def own(name, **changes):
    dataset = gnnviz.load(name)
    return replace(dataset, origin="", graph=replace(dataset.graph, **changes))


def choice(dataset, **settings):
    recipe = make_recipe(dataset, **settings)
    return recipe.model.network, network_reason(dataset, recipe)


@pytest.mark.parametrize(
    ("graph", "changes", "network", "why"),
    [
        ("communities:nodes=2000", {}, "modern", "1,200 training labels are enough"),
        ("communities:nodes=60", {}, "textbook", "too few"),
        ("communities:nodes=2000", {"features": None, "feature_names": ()}, "textbook", "only by their ids"),
    ],
)
def test_the_form_says_why(graph, changes, network, why):
    found, reason = choice(own(graph, **changes))
    assert found == network and why in reason


def test_words_get_the_textbook_network_where_neighbours_are_alike(data):
    cora, actor = gnnviz.load("cora"), gnnviz.load(data / "hard" / "actor.npz")
    assert choice(replace(cora, origin="", name="actor"))[0] == "textbook"
    assert choice(replace(actor, name="cora"))[0] == "modern"


def test_held_out_labels_have_no_say(data):
    cora = own("cora")
    recipe, target = make_recipe(cora), cora.graph.target
    held = node_parts(cora.graph, recipe.split, 0) != Part.TRAIN
    noise = np.where(held, np.random.default_rng(0).permutation(target.values), target.values)
    assert make_recipe(own("cora", target=replace(target, values=noise))) == recipe


def test_built_in_graphs_keep_the_textbook_network():
    assert choice(gnnviz.load("communities:nodes=2000")) == ("textbook", "")


def test_either_network_is_one_setting_away():
    plain = make_recipe(own("communities:nodes=2000"), network="textbook").model
    assert (plain.depth, plain.norm, plain.skip, plain.activation) == (2, "none", False, "relu")
    assert make_recipe(gnnviz.load("karate"), norm="layer").model.modern
    with pytest.raises(RecipeError, match="part of the modern network"):
        gnnviz.train("karate", network="textbook", skip=True)
