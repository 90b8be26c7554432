from importlib import import_module

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

from gnnviz.spectral import impulse, propagate, propagation, propagation_spectrum

KINDS = ["sum", "mean", "both-degrees", "symmetric"]


@pytest.mark.parametrize("loops", [False, True])
@pytest.mark.parametrize("name", KINDS)
def test_eigenvalues_and_extremes_equal_a_dense_solve(irregular, name, loops, monkeypatch):
    expected = np.sort(np.linalg.eigvals(propagation(irregular, name, self_loops=loops).toarray()).real)
    assert_allclose(propagation_spectrum(irregular, name, self_loops=loops).eigenvalues, expected, atol=1e-9)
    monkeypatch.setattr(import_module("gnnviz.spectral.factors"), "COMPLETE_UP_TO", 10)
    ends = propagation_spectrum(irregular, name, self_loops=loops)
    assert ends.eigenvalues is None
    assert_allclose([ends.smallest, ends.largest], expected[[0, -1]], atol=1e-8)


@pytest.mark.parametrize("name", KINDS)
def test_trajectory_equals_matrix_powers(irregular, name):
    x = np.random.default_rng(0).normal(size=(153, 2))
    path = propagate(irregular, x, 6, name)
    expected = np.linalg.matrix_power(propagation(irregular, name).toarray(), 6) @ x
    assert_allclose(path.shapes[6] * 10 ** path.log10_size[6], expected, atol=1e-9)


@pytest.mark.parametrize(("name", "factor"), [("sum", 20), ("mean", 1), ("both-degrees", 1 / 20), ("symmetric", 1)])
def test_size_changes_by_the_largest_eigenvalue_without_overflow(name, factor, adjacency_of):
    path = propagate(adjacency_of(nx.complete_graph(20)), np.ones(20), 1000, name)
    assert path.log10_size[-1] - path.log10_size[0] == pytest.approx(1000 * np.log10(factor), abs=1e-9)


@pytest.mark.parametrize("name", ["mean", "symmetric"])
def test_self_loops_smooth_what_would_oscillate(name, adjacency_of):
    star = adjacency_of(nx.star_graph(6))
    assert propagate(star, impulse(7, 0), 60, name).roughness[-1] < 1e-12
    assert_allclose(propagate(star, impulse(7, 0), 60, name, self_loops=False).roughness, 1)


def test_a_signal_runs_off_the_end_of_a_directed_path(adjacency_of):
    path = propagate(adjacency_of(nx.path_graph(3, nx.DiGraph)), impulse(3, 0), 4, "sum", self_loops=False)
    assert_allclose(path.shapes, np.eye(5, 3))
    assert_allclose(path.log10_size, [0, 0, 0, np.nan, np.nan])
