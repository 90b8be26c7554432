from dataclasses import replace

import numpy as np
import pytest

import gnnviz
from gnnviz.analysis import disagreement
from gnnviz.figures import run_pairs
from tests.samples import sample


def trained(task, model, **settings):
    return gnnviz.train(sample(task), model, task=task, epochs=4, device="cpu", **settings)


def between(a, b):
    return disagreement.between(a, b, (a.snapshot(), b.snapshot()))


@pytest.mark.parametrize("task", ["node", "graph"])
def test_the_rows_are_those_whose_predictions_differ(task):
    settings = {"folds": 2} if task == "graph" else {}
    a, b = trained(task, "gcn", **settings), trained(task, "mlp", seed=1, **settings)
    first, second = (gnnviz.predict(run).predicted.to_numpy() for run in (a, b))
    found = between(a, b)
    assert sorted(found.rows) == np.flatnonzero(first != second).tolist() != []
    table = disagreement.columns(found, a, b)
    assert (list(table["A"]), list(table["B"])) == (list(first[found.rows]), list(second[found.rows]))
    assert f"disagree on {len(found.rows)} of {len(first)}" in disagreement.summary(found, a)
    assert "agree on all" in disagreement.summary(between(a, a), a)


def test_numbers_are_ranked_by_their_difference_in_the_targets_own_units():
    a, b = trained("regression", "gcn"), trained("regression", "sage")
    expected = gnnviz.predict(b).predicted - gnnviz.predict(a).predicted
    found = between(a, b)
    np.testing.assert_allclose(found.amount, expected, atol=1)
    assert (np.diff(np.abs(found.amount[found.rows])) <= 0).all()


def test_without_predictions_the_embeddings_neighbours_are_compared():
    a, b = trained("link", "gcn"), trained("link", "mlp")
    assert between(a, b).kind == "neighbours" and 0 < between(a, b).amount.mean() <= 1
    assert not between(a, a).amount.any()


def test_an_edited_graph_is_comparable_and_another_graph_is_not():
    dataset = sample()
    fewer = replace(dataset, graph=replace(dataset.graph, edges=dataset.graph.edges[:, 5:]))
    a, b, c = (gnnviz.train(graph, epochs=1, device="cpu") for graph in (dataset, fewer, "karate"))
    assert disagreement.comparable(a, b) and not disagreement.comparable(a, c)
    assert list(run_pairs.differences(a, b)) == ["Graph"]


def test_only_the_settings_that_differ_are_listed():
    a, b = trained("node", "gcn", dropout=0.1), trained("node", "gcn", dropout=0.3)
    assert run_pairs.differences(a, b) == {"Dropout": ("0.1", "0.3")}
