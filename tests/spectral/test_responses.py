"""The response that the lab plots for a trained layer is that layer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gnnviz
from gnnviz import spectral
from gnnviz.analysis import frequency_response
from gnnviz.figures import frequencies
from gnnviz.graphs import Dataset, Graph, Target
from gnnviz.inspection.checkpoint import task_of
from gnnviz.jobs.work import spectra
from gnnviz.runs import Snapshot

NODES = 40


def small(directed=False):
    """Weighted, with a loop and a lone node. The ring keeps a directed operator diagonalisable."""
    rng = np.random.default_rng(0)
    ring = np.arange(NODES - 1)
    edges = np.c_[rng.integers(NODES - 1, size=(2, 90)), [ring, np.roll(ring, 1)], [[3], [3]]]
    graph = Graph(
        ids=np.arange(NODES),
        edges=edges,
        weights=rng.uniform(0.5, 1.5, edges.shape[1]),
        directed=directed,
        features=rng.normal(size=(NODES, 5)),
        target=Target.of_labels("class", np.arange(NODES) % 3),
    )
    return Dataset("small", graph)


def train(dataset, model, **settings):
    defaults = {"epochs": 6, "depth": 3, "width": 4, "activation": "none", "device": "cpu"}
    return gnnviz.train(dataset, model, **defaults | settings)


def filtered(layer, vectors, analysis, x):
    """Each output channel, as the sum over the inputs of U g_ij Uᵀ x_i."""
    channels = range(layer.weights.shape[2])
    return np.column_stack([vectors @ (layer.into(j) * (analysis @ x)).sum(axis=1) for j in channels]).real


def inputs(run, snapshot, layer):
    return snapshot.embedding(layer - 1) if layer else task_of(run).shown.features


@pytest.mark.parametrize(
    ("model", "directed", "settings"),
    [
        ("gcn", False, {}),
        ("gcn", False, {"propagation": "mean", "self_term": "learned"}),
        ("gcn", False, {"propagation": "sum", "self_loops": False, "self_term": "residual"}),
        ("gcn", False, {"propagation": "both-degrees", "edge_weights": "ignore"}),
        ("gcn", False, {"task": "link"}),
        ("gcn", True, {"self_term": "learned"}),
        ("cheb", False, {"order": 0}),
        ("cheb", True, {"order": 4, "lambda_max": "computed"}),
    ],
)
def test_a_polynomial_layers_response_reproduces_its_output(model, directed, settings):
    run = train(small(directed), model, **settings)
    for snapshot in (run.snapshot(0), run.snapshot(6)):
        values, vectors = np.linalg.eig(frequency_response.operator(snapshot).toarray())
        for layer in range(3):
            response = frequency_response.polynomial_filter(snapshot, layer, values)
            found = filtered(response, vectors, np.linalg.inv(vectors), inputs(run, snapshot, layer))
            expected = snapshot.embedding(layer) - snapshot.parameters[f"layers.{layer}.bias"]
            assert_allclose(found, expected, atol=1e-4 * abs(expected).max())
    marked = frequency_response.operator_factors(snapshot).eigenvalues
    assert np.iscomplexobj(marked) == (directed and model == "gcn")
    assert_allclose(marked.real, np.sort(values.real), atol=1e-5)


@pytest.mark.parametrize("settings", [{"gains": "smooth", "basis": 12}, {"gains": "free", "basis": 100}])
def test_a_spectral_layers_response_reproduces_its_output(settings):
    run = train(small(), "spectral", **settings)
    snapshot, basis = run.snapshot(6), spectral.spectrum(run.dataset.graph, lowest=settings["basis"])
    for layer in range(3):
        response = frequency_response.diagonal_filter(snapshot, layer)
        assert_allclose(response.frequencies, basis.eigenvalues, atol=1e-6)
        found = filtered(response, basis.eigenvectors, basis.eigenvectors.T, inputs(run, snapshot, layer))
        assert_allclose(found + snapshot.parameters[f"layers.{layer}.bias"], snapshot.embedding(layer), atol=1e-4)
    assert (frequency_response.diagonal_filter(run.snapshot(0), 0).shapes != response.shapes).any()


def test_the_lines_drawn_over_the_laplacians_eigenvalues_reproduce_the_output():
    run = train(small(), "cheb", order=3, lambda_max="computed")
    snapshot, basis = run.snapshot(6), spectral.spectrum(run.dataset.graph)
    response = frequency_response.polynomial_filter(
        snapshot, 1, frequency_response.curve_points(frequency_response.operator_factors(snapshot))
    )
    lines = frequencies.filters_into(response, 2, ())["series"]
    gains = np.column_stack([np.interp(basis.eigenvalues, line["x"], line["y"]) for line in lines])
    found = basis.eigenvectors @ (gains * spectral.fourier(basis, snapshot.embedding(0))).sum(axis=1)
    assert_allclose(found + snapshot.parameters["layers.1.bias"][2], snapshot.embedding(1)[:, 2], atol=5e-3)
    assert_allclose(response.gains()[:, 2], np.linalg.norm([line["y"] for line in lines], axis=0))


def test_gcn_is_drawn_over_the_laplacian_with_its_self_loops():
    run = train(small(), "gcn")
    snapshot = run.snapshot()
    drawn = frequency_response.frequencies(snapshot, frequency_response.operator_factors(snapshot).eigenvalues)
    looped = run.dataset.graph.adjacency().toarray() + np.eye(NODES)
    assert_allclose(np.sort(drawn), spectral.eigenpairs(looped).eigenvalues, atol=1e-6)


def test_the_operator_of_a_link_run_lacks_the_test_edges():
    run = train(small(), "cheb", task="link")
    joined = frequency_response.operator(run.snapshot()).toarray() != 0
    assert 0 < np.triu(joined, 1).sum() < len(run.dataset.graph.pair_keys)


@pytest.mark.parametrize("model", ["gat", "sage", "monet"])
def test_other_layers_are_measured(model):
    run = train(small(directed=True), model)
    snapshot = run.snapshot()
    assert not frequency_response.is_polynomial(snapshot) and not frequency_response.has_gains(snapshot)
    probe = frequency_response.Probe.from_arrays(spectra.probe(run.id).compute())
    before = spectral.band_energy(probe.basis, task_of(run).shown.features, bands=15).values.mean(axis=1)
    measured = probe.measure(snapshot, 0).channel_gain
    assert_allclose(
        np.nansum(measured**2 * before[:, None], axis=0), (snapshot.embedding(0) ** 2).sum(axis=0), rtol=1e-4
    )


def test_a_sketch_of_wide_features_keeps_their_energy_in_each_band():
    graph = gnnviz.load("digits").graph
    rng = np.random.default_rng(0)
    features = graph.adjacency() @ rng.normal(size=(graph.num_nodes, 200))
    probe = frequency_response.Probe.from_arrays(frequency_response.Probe.arrays(graph.adjacency(), features))
    assert probe.features.shape[1] < 200
    whole, sketch = (
        spectral.band_energy(probe.basis, x, bands=5).values.mean(axis=1) for x in (features, probe.features)
    )
    assert_allclose(sketch, whole, rtol=0.15, atol=1e-3 * whole.sum())


def test_a_layer_that_receives_nothing_has_an_empty_chart():
    probe = frequency_response.Probe.from_arrays(
        frequency_response.Probe.arrays(small().graph.adjacency(), np.zeros((NODES, 2)))
    )
    response = probe.measure(Snapshot(0, ({"embedding": np.ones((NODES, 3))},)), 0)
    heard = np.isfinite(response.gain)
    scene = frequencies.channel_gains(response.centres[heard], "λ", response.channel_gain[heard], 0)
    assert [len(line["y"]) for line in scene["series"]] == [0] * 5
