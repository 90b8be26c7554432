from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs import Categories, Dataset, EdgeTable, Graph, TargetGroup
from gnnviz.graphs.dataset import read_dataset, write_dataset
from gnnviz.graphs.graph import qualified_ids
from gnnviz.graphs.shuffling import rewired, shuffled_edges
from tests.graphs.rich import rich_graph


def graph_of(ends, directed=True, **carried):
    return Graph(list("abc"), []).with_edge_table(EdgeTable(np.array(ends).T, **carried).merged(directed), directed)


@pytest.mark.parametrize(("repeats", "weight"), [("sum", 9), ("count", 3), ("mean", 3), ("max", 6), ("first", 2)])
def test_repeated_weights(repeats, weight):
    given = {"ends": [(1, 2), (0, 1), (0, 1), (0, 1)], "weights": [1, 2, 6, 1], "repeats": repeats}
    plain, timed = graph_of(**given), graph_of(**given, times=[0, 1, 2, 3])
    assert (plain.weights.tolist(), plain.num_records, plain.edge_table) == ([weight, 1], 2, None)
    assert (timed.weights.tolist(), timed.num_records, timed.num_edges) == ([weight, 1], 4, 2)


@pytest.mark.parametrize(
    ("ends", "weights", "total"),
    [
        ([(0, 1), (1, 0)], [4, 4], 4),
        ([(0, 1), (1, 0)], [4, 3], 7),
        ([(0, 1), (0, 1)], [4, 4], 8),
        ([(0, 1), (0, 1), (1, 0), (1, 0)], [1, 3, 3, 1], 4),
        ([(0, 1), (0, 1), (1, 0), (1, 0)], [1, 3, 2, 2], 8),
        ([(1, 1), (1, 1)], [4, 4], 8),
    ],
)
def test_an_undirected_edge_listed_each_way_counts_once(ends, weights, total):
    assert graph_of(ends, directed=False, weights=weights).weights.tolist() == [total]


@pytest.mark.parametrize(
    "carried",
    [
        {"types": Categories.of_labels("xyx")},
        {"times": [np.nan, 1, np.nan]},
        {"features": [[1, np.nan], [1, 2], [1, np.nan]]},
        {"features": sp.csr_array(np.eye(20)[[3, 4, 3]])},
        {"columns": {"memo": np.array(["rent", "", "rent"])}},
    ],
)
def test_only_rows_that_are_alike_merge(carried):
    graph = graph_of([(0, 1)] * 3, weights=[1, 10, 2], **carried)
    assert (graph.edge_table.weights.tolist(), graph.weights.tolist()) == ([3, 10], [13])
    assert graph_of([(0, 1)] * 3, **carried).weights is None


def test_parts_of_a_graph_keep_their_rows():
    graph = graph_of([(2, 1), (0, 1), (1, 2)], directed=False, types=Categories.of_labels("xyz"))
    part = graph.subgraph(np.array([2, 1]))
    assert (part.edge_table.ends.T.tolist(), list(part.edge_table.types.labels())) == ([[0, 1], [1, 0]], ["x", "z"])
    assert list(graph.keep_edges(np.array([True, False])).edge_table.types.labels()) == ["y"]
    assert graph.subgraph(np.array([0, 2])).edge_table is None
    with pytest.raises(GraphError, match="not those of the graph's table"):
        replace(graph, edges=[[0], [2]])


@pytest.mark.parametrize(
    ("own", "ids"),
    [("77", ["user:7", "film:7"]), ("78", ["7", "8"]), (["user:7", "film:7"], ["user:user:7", "film:film:7"])],
)
def test_a_node_is_its_kind_and_its_id(own, ids):
    kinds = Categories.of_labels(["user", "film"])
    graph = Graph(qualified_ids(kinds, list(own)), [[0], [1]], kinds=kinds)
    assert (list(graph.ids), list(graph.own_ids)) == (ids, list(own))


def test_one_of_several_labels_is_two_classes():
    target = TargetGroup("tags", ("a", "b"), [[1, 0], [0, np.nan], [1, 1]], "labels").target("b").take([1, 2])
    assert list(target.labels()) == ["", "yes"] and list(target.group.target().labels()) == ["no", "yes"]


@pytest.mark.parametrize("seed", range(8))
def test_all_of_it_is_stored(seed, tmp_path):
    graph = rich_graph(seed)
    write_dataset(tmp_path / "graph.npz", Dataset("rich", graph))
    back = read_dataset(tmp_path / "graph.npz").graph
    assert back.digest == graph.digest and back.kinds.counts() == graph.kinds.counts()
    np.testing.assert_array_equal(back.target.group.values, graph.target.group.values)
    np.testing.assert_array_equal(back.edge_table.times, graph.edge_table.times)
    assert list(back.edge_table.target.labels()) == list(graph.edge_table.target.labels())


@pytest.mark.parametrize("seed", [0, 1])
def test_shuffled_edges_join_the_same_kinds(seed):
    dataset = Dataset("rich", rich_graph(seed))
    graph, shuffled = dataset.graph, rewired(dataset, shuffled_edges(dataset, 0)).graph
    by_kind = np.eye(2)[graph.kinds.codes]
    np.testing.assert_array_equal(*(each.adjacency(weighted=False) @ by_kind for each in (graph, shuffled)))
    assert np.isin(graph.pair_keys, shuffled.pair_keys).mean() < 0.5
