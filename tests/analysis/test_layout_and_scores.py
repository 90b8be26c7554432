import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn import metrics

import gnnviz
from gnnviz.analysis import predictions
from gnnviz.analysis.layout import gallery, layout
from gnnviz.graphs import Graph


@pytest.mark.parametrize("name", ["karate", "les-miserables", "communities", "communities:nodes=700"])
def test_neighbours_are_drawn_close_together(name):
    graph = gnnviz.load(name).graph
    positions = layout(graph)
    assert np.linalg.norm(np.subtract(*positions[graph.edges]), axis=1).mean() < 0.5 * pdist(positions).mean()
    assert np.array_equal(positions, layout(graph))


@pytest.mark.parametrize(
    "shape",
    [
        nx.empty_graph(1),
        nx.empty_graph(30),
        nx.star_graph(20),
        nx.disjoint_union_all([nx.path_graph(n) for n in range(1, 9)]),
    ],
)
def test_no_two_nodes_share_a_place(shape):
    positions = layout(Graph(list(shape), np.array(shape.edges).T))
    assert np.isfinite(positions).all() and (pdist(positions) > 0.2).all()


def test_each_graph_of_a_gallery_keeps_to_its_cell():
    dataset = gnnviz.load("shapes")
    rows, positions = gallery(dataset, np.array([5, 1, 9, 30]))
    cells = {
        (member, *cell) for member, cell in zip(dataset.membership[rows], np.round(positions).tolist(), strict=True)
    }
    assert len(cells) == len({cell[1:] for cell in cells}) == 4


def test_scores_equal_scikit_learns():
    truth, predicted, scores = np.random.default_rng(0).integers(4, size=(3, 200))
    counts = predictions.confusion(truth, predicted, 4)
    assert np.array_equal(counts, metrics.confusion_matrix(truth, predicted))
    np.testing.assert_allclose(
        list(predictions.class_scores(counts).values()), metrics.precision_recall_fscore_support(truth, predicted)
    )
    np.testing.assert_allclose(
        predictions.roc(truth > 1, scores), metrics.roc_curve(truth > 1, scores, drop_intermediate=False)[:2]
    )
