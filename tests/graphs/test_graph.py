from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs import Dataset, Graph, Target
from gnnviz.graphs.dataset import read_dataset, write_dataset
from tests.samples import sample


def test_an_undirected_edge_listed_twice_keeps_its_weight():
    graph = Graph(["a", "b"], [[1, 0], [0, 1]], weights=[2, 2])
    assert graph.edges.tolist() == [[0], [1]]
    assert graph.adjacency().toarray().tolist() == [[0, 2], [2, 0]]


def test_adjacency_gathers_at_the_target_and_counts_a_loop_once():
    graph = Graph(["a", "b"], [[0, 0], [0, 1]], directed=True)
    assert graph.adjacency().toarray().tolist() == [[1, 0], [1, 0]]
    assert graph.adjacency(symmetric=True).toarray().tolist() == [[1, 1], [1, 0]]
    assert replace(graph, directed=False).adjacency().toarray().tolist() == [[1, 1], [1, 0]]


def test_the_digest_follows_content_and_not_form():
    features = np.eye(10)
    graph = Graph(range(10), [[2, 0], [0, 1]], features=features)
    assert graph.digest == Graph(range(10), [[1, 0], [0, 2]], [1, 1], features=sp.coo_array(features)).digest
    assert graph.digest != replace(graph, features=2 * features).digest


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"ids": []}, "no nodes"),
        ({"ids": ["a", "a"]}, "share the id 'a'"),
        ({"edges": [[0], [2]]}, "outside 0 to 1"),
        ({"weights": [np.nan]}, "from 'a' to 'b' is not a finite"),
        ({"features": [[1.0]]}, "'features' has 1 rows"),
        ({"features": [[np.inf], [0]]}, "infinite"),
    ],
)
def test_faults_are_named(fields, message):
    with pytest.raises(GraphError, match=message):
        Graph(**{"ids": ["a", "b"], "edges": [[0], [1]]} | fields)


def test_classes_sort_as_people_expect():
    target = Target.of_labels("y", ["10", "b", "2", None, "a"])
    assert (target.classes, target.values.tolist()) == (("2", "10", "a", "b"), [1, 3, 0, -1, 2])


def test_an_edge_between_two_graphs_of_a_set_is_refused():
    with pytest.raises(GraphError, match="two different graphs"):
        Dataset("set", Graph(range(2), [[0], [1]]), membership=[0, 1])


@pytest.mark.parametrize("task", ["node", "regression", "graph"])
def test_a_stored_dataset_reads_back_the_same(task, tmp_path):
    write_dataset(tmp_path / "d.npz", sample(task))
    assert read_dataset(tmp_path / "d.npz").digest == sample(task).digest
