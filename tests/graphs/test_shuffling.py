from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gnnviz
from gnnviz.graphs import Dataset, Graph
from gnnviz.graphs.shuffling import moved_share, rewired, shuffled_edges


def shuffled(dataset, seed=0):
    return rewired(dataset, shuffled_edges(dataset, seed)).graph


def degrees(graph):
    """In and out if it is directed, and in either case the number of different neighbours."""
    pairs = {frozenset(edge) for edge in graph.edges.T.tolist()}
    return Counter(node for pair in pairs for node in pair), graph.directed and list(map(Counter, graph.edges.tolist()))


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8)), max_size=30), st.booleans(), st.integers(0, 9))
def test_degrees_loops_and_weights_are_kept(pairs, directed, seed):
    edges = np.array(pairs, dtype=int).reshape(-1, 2).T
    graph = Graph(ids=range(9), edges=edges, weights=np.arange(len(pairs)) + 2, directed=directed)
    other = shuffled(Dataset("any", graph), seed)
    assert other.num_edges == graph.num_edges and degrees(other) == degrees(graph)
    assert [a for a, b in other.edges.T if a == b] == [a for a, b in graph.edges.T if a == b]
    assert not pairs or sorted(other.weights) == sorted(graph.weights)


def test_homophily_falls_to_chance_and_a_seed_repeats():
    dataset = gnnviz.load("communities:nodes=600,classes=3,homophily=0.9")
    other, labels = shuffled(dataset), dataset.graph.target.values
    assert np.equal(*labels[other.edges]).mean() == pytest.approx(1 / 3, abs=0.04)
    assert moved_share(dataset.graph, other) > 0.95
    assert np.array_equal(other.edges, shuffled(dataset).edges)
    assert not np.array_equal(other.edges, shuffled(dataset, 1).edges)


def test_edges_stay_within_their_own_graph_of_a_set():
    dataset = gnnviz.load("shapes:graphs=20")
    other = shuffled(dataset)
    assert np.equal(*dataset.membership[other.edges]).all() and moved_share(dataset.graph, other) > 0.3


def test_a_star_cannot_be_shuffled_and_says_so():
    star = Graph(ids=range(9), edges=[[0] * 8, range(1, 9)])
    assert moved_share(star, shuffled(Dataset("star", star))) == 0
