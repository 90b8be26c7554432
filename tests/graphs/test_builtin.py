import networkx as nx
import numpy as np
import pytest

import gnnviz
from gnnviz.graphs.builtin import BUILTINS, parse
from gnnviz.graphs.statistics import statistics


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("karate", nx.karate_club_graph()),
        ("ring:nodes=7", nx.cycle_graph(7)),
        ("path:nodes=5", nx.path_graph(5)),
        ("grid:rows=3,columns=4", nx.grid_2d_graph(3, 4)),
        ("barbell:bell=4,bridge=2", nx.barbell_graph(4, 2)),
        ("barbell:bell=4,bridge=0", nx.barbell_graph(4, 0)),
        ("tree:branches=2,levels=3", nx.balanced_tree(2, 3)),
    ],
)
def test_generators_make_what_they_say(reference, expected):
    assert nx.is_isomorphic(nx.from_scipy_sparse_array(gnnviz.load(reference).graph.adjacency()), expected)


def test_the_large_graph_has_exactly_its_size():
    graph = gnnviz.load("large").graph
    assert (graph.num_nodes, graph.num_edges, graph.num_features) == (100_000, 1_000_000, 16)


@pytest.mark.parametrize("name", [name for name in BUILTINS if name not in ("huge", "molecules")])
def test_every_builtin_has_a_purpose_and_classes(name):
    dataset = gnnviz.load(name)
    assert dataset.about and (dataset.target or dataset.graph.edge_table)
    if target := dataset.target:
        assert len(np.unique(target.values[target.known])) == len(target.classes) > 1


@pytest.mark.parametrize("homophily", [0, 0.3, 1])
def test_the_homophily_slider_is_true(homophily):
    graph = gnnviz.load(f"communities:nodes=2000,homophily={homophily}").graph
    assert statistics(graph).homophily == pytest.approx(homophily, abs=0.02)


def test_each_unreliable_node_has_one_informant_of_its_own_class():
    graph = gnnviz.load("informants").graph
    reliable, joined = graph.columns["reliable"] == "yes", graph.adjacency().toarray() > 0
    assert reliable.mean() == 0.3 and (graph.columns["shows"] == graph.target.labels())[reliable].all()
    for node in np.flatnonzero(~reliable):
        assert graph.target.values[joined[node] & reliable].tolist() == [graph.target.values[node]]
        assert np.sum(joined[node] & ~reliable) >= 4


def test_a_reference_names_only_what_was_changed():
    assert parse("Grid: rows=4, columns=14").reference == "grid:rows=4"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("ring:nodes=1", "'nodes' can't be '1'"),
        ("ring:size=4", "no setting 'size'"),
        ("corra", "mean 'cora'"),
        (3, "not a graph"),
    ],
)
def test_mistakes_are_named(source, message):
    with pytest.raises(gnnviz.GnnvizError, match=message):
        gnnviz.load(source)
