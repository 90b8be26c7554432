"""Non-edges and suggested links join the kinds of node that edges join."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import gnnviz
from gnnviz.graphs import Categories, Dataset, Graph
from gnnviz.graphs.sides import node_sides
from gnnviz.recipes import Recipe, incompatibility, make_recipe
from gnnviz.tasks import make_task


def three_kinds():
    """Kind 0 is joined to kinds 1 and 2, and kind 2 also to itself."""
    rng, kinds = np.random.default_rng(0), np.arange(120) % 3
    edges = np.hstack(
        [3 * rng.integers(40, size=(2, n)) + [[a], [b]] for a, b, n in [(0, 1, 200), (2, 0, 90), (2, 2, 60)]]
    )
    return Dataset("three", Graph(np.arange(120), edges, kinds=Categories(kinds, tuple("abc"))))


@pytest.mark.parametrize(
    ("name", "sided"),
    [("grid", True), ("tree", False), ("ring:nodes=40", False), ("path", False), ("karate", False)],
)
def test_only_many_even_cycles_make_two_sides(name, sided):
    graph = gnnviz.load(name).graph
    sides = node_sides(graph)
    assert (sides is not None) == sided and (not sided or (sides[graph.edges].sum(axis=0) == 1).all())


@pytest.mark.parametrize("split", ["random", "inductive"])
def test_every_phase_and_step_has_non_edges_of_its_edges_kinds(split):
    dataset = three_kinds()
    task = make_task(
        dataset, make_recipe(dataset, split=split, train_share=0.6, validation_share=0.2), torch.device("cpu")
    )

    def kinds(phase, pairs):
        return sorted(map(sorted, phase.visible.graph.kinds.codes[pairs.numpy()].T.tolist()))

    for phase in task.phases.values():
        assert kinds(phase, phase.negatives) == kinds(phase, phase.positives)
    train = next(iter(task.phases.values()))
    drawn, usable = task._draw(train.positives)
    assert kinds(train, drawn) == kinds(train, train.positives) and usable.float().mean() > 0.7
    keys = np.concatenate([keys for phase in task.split.values() for keys in (phase.positives, phase.negatives)])
    assert len(set(keys)) == len(keys)


@pytest.mark.parametrize("two_kinds", [True, False])
def test_random_picks_score_near_chance_and_users_are_offered_items(data, two_kinds):
    noise, tastes = (
        gnnviz.load(data / f"cases/user-item/{name}.csv", two_kinds=two_kinds) for name in ("noise", "tastes")
    )
    assert gnnviz.train(noise, task="link", epochs=50, device="cpu").test == pytest.approx(0.5, abs=0.07)
    run = gnnviz.train(tastes, task="link", epochs=50, device="cpu")
    for links in (gnnviz.predict(run), gnnviz.predict(run, tastes)):
        assert len(links) == 100 and set(links.source.str[0] + links.target.str[0]) <= {"ui", "iu"}
    assert run.test > 0.7


def test_a_stored_recipe_without_the_setting_draws_among_all_pairs():
    stored = make_recipe(gnnviz.load("grid"), task="link").model_dump(mode="json")
    assert stored["task"] == {"name": "link"} and Recipe.model_validate(stored).task.sides(three_kinds().graph) is None


def test_a_complete_table_of_two_kinds_is_refused():
    graph = Graph(np.arange(12), np.indices((6, 6)).reshape(2, -1) + np.array([[0], [6]]))
    dataset = Dataset("full", graph)
    assert "nearly all of the other kind" in incompatibility(dataset, make_recipe(dataset))
    assert incompatibility(dataset, make_recipe(replace(dataset, origin="grid"))) is None
