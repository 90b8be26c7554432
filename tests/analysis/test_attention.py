from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.stats import entropy

import gnnviz
from gnnviz.analysis import attention
from gnnviz.analysis.attention import MEAN, ROLLOUT
from gnnviz.figures import attention as figures
from gnnviz.figures import scenes
from gnnviz.graphs import Target
from tests.samples import sample


@cache
def trained(model="gat", **settings):
    return gnnviz.train(sample(), model, baselines=False, epochs=8, device="cpu", **settings)


def dense(weights, head=MEAN):
    return weights.matrix(weights.head(head).values[:, 0]).toarray()


def test_edges_from_reliable_informants_thicken_in_training():
    run = gnnviz.train("informants", "gat", device="cpu")
    graph = run.dataset.graph
    reliable = graph.columns["reliable"] == "yes"
    first, best = (attention.weights_of(run.snapshot(epoch), 0).head(MEAN) for epoch in (0, None))
    source, target = best.edges
    informing = reliable[source] & ~reliable[target]

    def share(values):
        return values[informing].sum() / (~reliable).sum()

    def drawn(weights):
        scene = figures.on_graph({}, weights, figures.WeightFilter(), np.array([]))
        return scene["edges"]["strength"][informing].mean()

    assert share(best.even) < 0.3 and share(first.values) < 0.4
    assert share(best.values) > 0.8
    assert drawn(best) > 2.5 * drawn(first)
    assert "uneven" in figures.verdict(best, attention.entropy(best))


@pytest.mark.parametrize("scoring", ["gat", "gatv2"])
def test_the_arithmetic_ends_in_the_models_attention(scoring):
    snapshot = trained(scoring=scoring).snapshot()
    for layer, head, node in [(0, 0, 3), (0, 3, 41), (1, 0, 59)]:
        steps = attention.arithmetic(snapshot, layer, head, node)
        own = attention.weights_of(snapshot, layer).into([node])
        np.testing.assert_allclose(steps["α"], own.values[:, head], atol=1e-6)
        assert ("LeakyReLU" in steps) == (scoring == "gat")


def test_the_rollout_is_the_product_of_the_layers():
    snapshot = trained(depth=3).snapshot()
    first, second, third = (dense(attention.weights_of(snapshot, layer)) for layer in range(3))
    rolled = attention.weights_of(snapshot, ROLLOUT)
    np.testing.assert_allclose(dense(rolled), third @ second @ first, atol=1e-6)
    np.testing.assert_allclose(rolled.matrix(rolled.even).sum(axis=1), 1)
    assert rolled.note == ""


def test_a_rollout_that_is_cut_short_says_so(monkeypatch):
    snapshot = trained().snapshot()
    whole = dense(attention.weights_of(snapshot, ROLLOUT))
    monkeypatch.setattr(attention, "_MOST_PATHS", 240)
    cut = attention.rollout([attention.weights_of(snapshot, layer) for layer in range(len(snapshot.layers))])
    assert "2 strongest" in cut.note and np.bincount(cut.edges[1]).max() <= 4
    assert (dense(cut) <= whole + 1e-6).all()


@pytest.mark.parametrize("layer", [0, ROLLOUT])
def test_a_weights_course_has_its_value_in_each_snapshot(layer):
    run = trained()
    sources = attention.weights_of(run.snapshot(), layer).into([7]).edges[0, ::-1]
    epochs, raw, relative = attention.weights_by_epoch(run, layer, MEAN, 7, sources)
    assert epochs == run.snapshot_epochs
    for epoch, row, ratios in zip(epochs, raw, relative, strict=True):
        own = attention.weights_of(run.snapshot(epoch), layer).head(MEAN).into([7])
        np.testing.assert_allclose(row, own.values[::-1, 0], rtol=1e-5)
        np.testing.assert_allclose(ratios, own.relative[::-1, 0], rtol=1e-4)


def test_entropy_is_measured_against_uniform():
    weights = attention.weights_of(trained().snapshot(), 0)
    rows = [row[row > 0] for row in dense(weights, 2)]
    expected = np.mean([entropy(row) / np.log(len(row)) for row in rows if len(row) > 1])
    assert attention.entropy(weights)[2] == pytest.approx(expected, abs=1e-5)
    even = replace(weights, values=weights.even[:, None])
    np.testing.assert_allclose(even.relative, 1)
    assert "nearly flat" in figures.verdict(even, attention.entropy(even))


def test_class_to_class_leaves_out_self_attention_and_unlabelled_nodes():
    edges = np.array([[0, 1, 2, 3, 1], [0, 0, 0, 0, 1]])
    weights = attention.EdgeWeights("attention", edges, np.c_[[0.4, 0.1, 0.3, 0.2, 1]], 4, np.r_[[0.25] * 4, 1])
    shares, even = attention.between_classes(weights, np.array([0, 0, 1, -1]), 2)
    np.testing.assert_allclose([shares[0], even[0]], [[0.25, 0.75], [0.5, 0.5]])
    table = figures.class_table(weights, Target("kind", [0, 0, 1, -1], ("a", "b")), relative=True)
    np.testing.assert_allclose([column["values"] for column in table["columns"][1:]], [[0.5, np.nan], [1.5, np.nan]])


def test_top_k_and_the_threshold_hide_the_weaker_messages():
    weights = attention.weights_of(trained().snapshot(), 0).head(1)
    shown = ~np.isnan(figures.WeightFilter(top=1).strengths(weights)[:, 0])
    np.testing.assert_allclose(weights.values[shown, 0], dense(weights).max(axis=1))
    scene = figures.on_graph({}, weights, figures.WeightFilter(least=0.2), np.array([]))
    assert np.count_nonzero(scene["edges"]["strength"]) == np.count_nonzero(weights.values >= 0.2)


def test_a_selected_nodes_messages_are_drawn_however_weak():
    edges, shares = np.array([[1, 2, 3, 4], [0, 5, 5, 5]]), np.array([0.01, 0.5, 0.6, 0.7])
    scene = scenes.with_edge_weights({}, edges, shares, most_edges=2, first=edges[1] == 0)
    assert (scene["edges"]["strength"] > 0).tolist() == [True, False, False, True]
    assert "2 of 4" in scene["note"]


def test_the_drawn_gaussians_give_monets_weights():
    snapshot = trained("monet", kernel_scaling="degree").snapshot()
    seen, means, widths = attention.gaussians(snapshot, 1)
    weights = attention.weights_of(snapshot, 1)
    expected = np.exp(-0.5 * np.square((seen[:, None] - means) / widths).sum(axis=2)) * weights.even[:, None]
    np.testing.assert_allclose(weights.values, expected, rtol=1e-4)
    assert attention.gaussians(trained().snapshot(), 0) is None
