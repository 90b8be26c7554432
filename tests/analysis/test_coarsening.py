import networkx as nx
import numpy as np
import pytest

import gnnviz
from gnnviz.analysis import coarsening, subgraphs
from gnnviz.figures import portions, scenes
from gnnviz.graphs import Graph
from gnnviz.graphs.statistics import degrees


@pytest.fixture(scope="module")
def graph():
    return gnnviz.load("communities:nodes=5000,degree=20,homophily=0.65").graph


@pytest.fixture(scope="module")
def groups(graph):
    return coarsening.groups(graph)


def test_groups_are_equal_and_follow_communities_that_they_were_not_told_of(graph, groups):
    sizes = np.bincount(groups.group)
    assert len(sizes) == coarsening.GROUPS and np.ptp(sizes) <= 1
    members = [np.flatnonzero(groups.group == group) for group in range(len(sizes))]
    assert np.mean([np.bincount(graph.target.values[rows]).max() / len(rows) for rows in members]) > 0.9
    assert (groups.group[groups.hubs] == np.arange(len(sizes))).all()
    assert degrees(graph)[groups.hubs].tolist() == [degrees(graph)[rows].max() for rows in members]


def test_links_count_the_real_edges_and_hold_the_groups_together(graph, groups):
    ends = np.sort(groups.group[graph.edges], axis=0)
    assert [np.sum((ends[0] == a) & (ends[1] == b)) for a, b in groups.links.T] == groups.counts.tolist()
    assert nx.is_connected(linked := nx.Graph(groups.links.T.tolist())) and len(linked) == coarsening.GROUPS


def test_a_disc_has_its_groups_commonest_class_or_its_mean(graph, groups):
    rows, values = np.flatnonzero(groups.group == 7), np.where(np.arange(5000) % 3, np.arange(5000.0), np.nan)
    counts = np.bincount(graph.target.values[rows])
    scene = portions.overview_scene(graph, groups, {"fill": scenes.target_fill(graph.target, 5000)})
    assert scene["fill"]["index"][7] == counts.argmax()
    assert scene["confidence"][7] == round(255 * counts.max() / len(rows))
    assert f"{groups.counts.sum() / graph.num_edges:.0%} of the edges" in scene["note"]
    scene = portions.overview_scene(graph, groups, {"fill": scenes.value_fill("age", values)})
    assert scene["fill"]["title"] == "age, mean" and scene["fill"]["values"][7] == pytest.approx(
        np.nanmean(values[rows])
    )


@pytest.mark.parametrize("edges", [[], [range(40), range(40)], [[0] * 39, range(1, 40)]], ids=["none", "loops", "hub"])
def test_odd_graphs_are_grouped(edges):
    graph = Graph(range(40), edges)
    scene = portions.overview_scene(graph, coarsening.groups(graph), {"fill": scenes.plain_fill(40)})
    assert scene["positions"].array.shape == (32, 2) and np.isfinite(scene["positions"].array).all()


def test_a_graph_with_positions_keeps_its_shape():
    ring = gnnviz.load("ring:nodes=2048").graph
    radii = np.linalg.norm(coarsening.groups(ring).positions, axis=1)
    assert np.median(radii) == pytest.approx(np.linalg.norm(ring.positions[0]), rel=0.01)


@pytest.mark.parametrize("most", [3, 12, 500])
def test_a_neighbourhood_takes_the_nearest_in_either_direction(most):
    made = nx.gnm_random_graph(200, 600, seed=0, directed=True)
    graph, hops = (
        Graph(range(200), np.array(made.edges).T, directed=True),
        nx.shortest_path_length(made.to_undirected(), 5),
    )
    rows = subgraphs.neighbourhood(graph, [5], most)
    assert sorted(hops[row] for row in rows) == sorted(hop for hop in hops.values() if hop <= 2)[:most]
    assert set(map(tuple, rows[graph.subgraph(rows).edges].T)) == set(made.subgraph(rows).edges)
