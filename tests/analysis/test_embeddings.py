import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.datasets import make_blobs
from sklearn.manifold import trustworthiness
from sklearn.metrics import silhouette_score

import gnnviz
from gnnviz.analysis import embeddings, projection
from gnnviz.exceptions import GnnvizError
from gnnviz.figures import colouring, run_scenes
from gnnviz.graphs import Dataset, Graph
from gnnviz.jobs.work import embeddings as jobs
from tests.samples import TASK_VARIANTS, sample

VECTORS, LABELS = make_blobs(150, 12, centers=4, cluster_std=3, random_state=0)


def test_the_scores_are_scikit_learns():
    points = projection.pca(VECTORS)
    assert embeddings.trustworthiness(VECTORS, points) == pytest.approx(
        trustworthiness(VECTORS, points, n_neighbors=10), abs=1e-4
    )
    assert embeddings.silhouette(VECTORS, LABELS) == pytest.approx(silhouette_score(VECTORS, LABELS), abs=1e-4)
    some = np.where(np.arange(150) % 3, LABELS, -1)
    assert embeddings.silhouette(VECTORS, some) == pytest.approx(
        silhouette_score(VECTORS[some >= 0], some[some >= 0]), abs=1e-4
    )


def test_scores_that_are_undefined_are_left_out():
    assert embeddings.trustworthiness(VECTORS[:2], VECTORS[:2, :2]) is None
    assert embeddings.silhouette(VECTORS, 0 * LABELS) is None
    assert embeddings.silhouette(VECTORS, 0 * LABELS - 1) is None


def test_tsne_is_seeded_and_trustworthy():
    first = projection.tsne(VECTORS, seed=1)
    np.testing.assert_array_equal(first, projection.tsne(VECTORS, seed=1))
    assert not np.allclose(first, projection.tsne(VECTORS, seed=2))
    assert trustworthiness(VECTORS, first) > 0.95


def test_a_frame_starts_from_the_one_before():
    turned = projection.tsne(VECTORS) @ np.array([[0, -1], [1, 0]])
    following = projection.tsne(VECTORS + np.random.default_rng(0).normal(0, 0.2, VECTORS.shape), before=turned)
    assert np.linalg.norm(following - turned) < 0.3 * np.linalg.norm(turned)


def test_a_frame_that_is_nothing_like_the_one_before_still_converges():
    noise = 10 * np.random.default_rng(0).normal(size=(150, 2))
    assert trustworthiness(VECTORS, projection.tsne(VECTORS, before=noise)) > 0.95


def test_tiny_and_identical_embeddings():
    assert projection.usable_perplexity(30, 5) == pytest.approx(4 / 3)
    assert np.isfinite(projection.tsne(VECTORS[:5])).all()
    with pytest.raises(GnnvizError, match="identical"):
        projection.tsne(np.ones((20, 4)))


def test_pca_in_three_dimensions_keeps_the_distances_of_three_channels():
    ratios = pdist(projection.pca(VECTORS[:, :3], dimensions=3)) / pdist(VECTORS[:, :3])
    np.testing.assert_allclose(ratios, ratios[0])
    assert projection.pca(VECTORS[:, :1], dimensions=3).shape == (150, 3)


def test_a_large_graph_is_sampled_and_says_so():
    dataset, rows = Dataset("large", Graph(ids=range(6000), edges=[])), projection.sample_rows(6000)
    scene = run_scenes.embedding_scene(dataset, rows, np.random.default_rng(0).random((len(rows), 2)), "run")
    assert scene["note"] == "Showing a random 5,000 of 6,000"


def test_smoothness_is_the_mean_cosine():
    graph = Graph(ids="abc", edges=[[0], [1]])
    assert embeddings.smoothness(graph, np.array([[2.0, 0], [1, 0], [0, 3]])) == pytest.approx((1, 1 / 3))
    assert np.isnan(embeddings.smoothness(Graph(ids="a", edges=[]), np.ones((1, 2)))).all()


def test_a_pooled_vector_is_placed_where_pca_would_put_it():
    points = projection.pca(VECTORS)
    placed = embeddings.place(VECTORS[:9].mean(axis=0), VECTORS, points, linear=True)
    np.testing.assert_allclose(placed, points[:9].mean(axis=0), atol=1e-6)


@pytest.mark.parametrize("readout", ["sum", "mean", "max"])
def test_a_graphs_point_is_the_models_own_readout(readout):
    run = gnnviz.train(sample("graph"), "gin", baselines=False, epochs=1, folds=2, readout=readout, device="cpu")
    snapshot = run.snapshot()
    np.testing.assert_allclose(embeddings.of_points(run, snapshot.embedding(-1)), snapshot.pooled, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("variant", TASK_VARIANTS)
def test_every_colouring_and_the_input_cover_every_point(variant):
    run = gnnviz.train(sample(variant), epochs=1, device="cpu", **TASK_VARIANTS[variant])
    count = run.dataset.num_graphs if run.dataset.many else run.dataset.graph.num_nodes
    for option in colouring.colourings(run):
        fill = colouring.fill(run, run.snapshot(), option)
        assert len(fill["index"]) == count and 0 <= fill["index"].min() <= fill["index"].max() < len(fill["colors"])
    assert len(embeddings.of_points(run, jobs.inputs(run.id).compute()["vectors"])) == count
