"""Targets of several labels or numbers, from tables and from graphs that were read before."""

import numpy as np
import pandas as pd
import pytest

import gnnviz
from gnnviz.exceptions import GraphError
from gnnviz.graphs import Dataset
from gnnviz.graphs.readers import Roles, Source, build, guess_roles, parse, read_sources
from gnnviz.graphs.writers import to_csv
from tests.graphs.rich import rich_graph

PATH = "a,b\nb,c\nc,d\nd,e\n"
TAGS = [[1, 1, 0], [0, 1, 0], [1, 0, 1], [np.nan] * 3, [0, 1, 1]]
WIDE = "id,age,rich,tall,pay,town\na,31,1,no,2.5,x\nb,45,0,yes,,y\nc,28,,yes,7.25,x\nd,52,1,,1.5,y\ne,19,0,no,3,x\n"


@pytest.mark.parametrize(
    "nodes",
    [
        "id,labels\na,art|film\nb,film\nc,art|pop\nd,\ne,film|pop\n",
        'id,labels\na,"art, film"\nb,film\nc,"pop, art"\nd,NA\ne,"film, pop"\n',
        "id,labels\na,art;film\nb,film\nc,art;pop\nd,unknown\ne,pop;film\n",
        "id\tlabels\na\t['art', 'film']\nb\t['film']\nc\t['art', 'pop']\nd\t\ne\t['film', 'pop']\n",
        "a,art\na,film\nb,film\nc,art\nc,pop\ne,film\ne,pop\n",
        "id,name,class\na,Al,art\nc,Cy,pop\na,Al,film\nb,Bo,film\nc,Cy,art\ne,Ed,film\ne,Ed,pop\n",
        "id,labels\na,1|2\nb,2\nc,1|3\nd,\ne,2|3\n",
        "group,node\nart,a\nart,c\nfilm,a\nfilm,b\nfilm,e\npop,c\npop,e\n",
        "id,label_art,label_film,label_pop\na,1,1,0\nb,0,1,0\nc,1,0,1\nd,,,\ne,0,1,1\n",
        'id,y\na,"[1,1,0]"\nb,"[0,1,0]"\nc,"[1,0,1]"\nd,\ne,"[0,1,1]"\n',
    ],
)
def test_several_labels_however_they_are_written(read, nodes):
    graph = read(PATH, nodes).graph
    assert (graph.target.group.kind, graph.num_features, graph.num_nodes) == ("labels", 0, 5)
    np.testing.assert_array_equal(graph.target.group.values[[graph.index[node] for node in "abcde"]], TAGS)


def test_columns_that_exclude_each_other_are_one_target(read):
    nodes = "id,age,class_cat,class_dog\na,3.5,1,0\nb,4,0,1\nc,5,0,0\nd,1,1,0\ne,2,0,1\n"
    for graph in (read(PATH, nodes).graph, read(PATH, nodes, target="class").graph):
        assert (graph.target.name, graph.target.group, graph.feature_names) == ("class", None, ("age",))
        assert graph.target.labels().tolist() == ["cat", "dog", "", "cat", "dog"]
    one = read(PATH, nodes, target="class_dog").graph
    assert (one.target.values.tolist(), one.feature_names) == ([0, 1, 0, 0, 1], ("age",))
    tables = parse(Source("edges.csv", PATH.encode()), [Source("nodes.csv", nodes.encode())])
    assert build(tables, guess_roles(tables), "g").digest == build(tables, Roles(), "g").digest


def test_a_repeated_target_is_a_group_with_blanks(read):
    """From the table, and alike from the graph that was read without one."""
    plain = read(PATH, WIDE, target="")
    for names, kind, values in [
        (("rich", "tall"), "labels", [[1, 0], [0, 1], [np.nan, 1], [1, np.nan], [0, 0]]),
        (("pay", "age"), "numbers", [[2.5, 31], [np.nan, 45], [7.25, 28], [1.5, 52], [3, 19]]),
    ]:
        for dataset in (read(PATH, WIDE, target=names[0], more_targets=names[1:]), gnnviz.load(plain, target=names)):
            group = dataset.target.group
            assert (dataset.target.name, group.names, group.kind) == (names[0], names, kind)
            np.testing.assert_array_equal(group.values, values)
            assert not [name for name in dataset.graph.feature_names if name.startswith(names)]
    with pytest.raises(GraphError, match="line 2: 'x' in 'town' doesn't fit"):
        read(PATH, WIDE, target="pay", more_targets="town")


def test_tags_are_features_until_one_is_the_target(read):
    nodes = "id,home,likes\n" + "".join(
        f'{node},"{home}",{likes}\n'
        for node, home, likes in zip(
            "abcde", ["Waco, TX", "Troy, NY"] * 3, ["x|y", "y", "x|z", "", "y|z"], strict=False
        )
    )
    plain = read(PATH, nodes, target="")
    assert plain.graph.feature_names == ("home=Troy, NY", "home=Waco, TX", "likes=x", "likes=y", "likes=z")
    np.testing.assert_array_equal(plain.graph.features[:, 2:], np.nan_to_num(TAGS))
    for dataset in (read(PATH, nodes, target="z"), gnnviz.load(plain, target="z")):
        assert dataset.target.labels().tolist() == ["no", "no", "yes", "", "yes"]
        assert (dataset.target.group.names, dataset.graph.num_features) == (("x", "y", "z"), 2)


def test_a_graph_that_was_read_before_takes_another_of_its_group_or_an_edge_column():
    dataset = Dataset("rich", graph := rich_graph(2))
    one, two = gnnviz.load(dataset, target="odd").target, gnnviz.load(dataset, target=["odd", "new"]).target
    assert (one.name, one.group.names, two.group.names) == ("odd", ("new", "old", "odd"), ("odd", "new"))
    np.testing.assert_array_equal(one.values, graph.target.group.values[:, 2])
    table = gnnviz.load(dataset, target="fee").graph.edge_table
    assert (table.target.name, table.feature_names) == ("fee", ("distance",))
    np.testing.assert_allclose(table.target.values, graph.edge_table.features[:, 0], 1e-6)
    weighed = gnnviz.load(dataset, target="weight").graph
    assert weighed.weights is None and (weighed.edge_table.target.values == graph.edge_table.weights).all()
    with pytest.raises(GraphError, match="not all of the nodes or all of the edges"):
        gnnviz.load(dataset, target=["odd", "fee"])
    with pytest.raises(GraphError, match=r"no column 'colour' to predict.*'odd'.*'fee'"):
        gnnviz.load(dataset, target="colour")


def test_the_rest_of_an_edge_targets_group_is_no_feature(read):
    edges = "source,target,label_a,label_b,fee,tax\na,b,1,1,2.5,1\nb,c,0,1,3,2\nc,d,0,,4,4\n"
    table = read(edges, target="label_b", weight="").graph.edge_table
    assert (table.target.name, table.target.group.names) == ("label_b", ("label_b", "label_a"))
    assert (table.target.values.tolist(), table.feature_names) == ([1, 1, -1], ("fee", "tax"))


def test_a_written_group_gives_another_member():
    written = Source("rich.zip", to_csv(Dataset("rich", graph := rich_graph())))
    again = read_sources([written], Roles(target="old")).graph
    assert (again.target.name, again.target.group.names, again.num_features) == ("old", ("new", "old", "odd"), 2)
    np.testing.assert_array_equal(again.target.values, graph.target.group.target("old").values)


def test_unknown_is_no_class_unless_it_is_one_of_two(read):
    assert read(PATH, "id,class\na,1\nb,Unknown\nc,2\nd,unknown\n").target.labels().tolist() == ["1", "", "2", "", ""]
    assert read(PATH, "id,class\na,known\nb,unknown\nc,known\n").target.classes == ("known", "unknown")


def test_the_cases(data):
    def load(nodes):
        return gnnviz.load(data / "cases/multi-label/edges.csv", nodes=data / "cases/multi-label" / nodes).graph

    rows, lists, one_hot = load("groups.csv"), load("nodes.csv"), load("onehot.csv")
    assert (rows.num_nodes, rows.target.group.values.sum(), rows.num_features) == (200, 358, 0)
    assert lists.target.group.names == ("comedy", "drama", "horror", "music", "sport")
    assert (one_hot.target.classes, one_hot.feature_names) == (tuple("01234"), tuple("abc"))
    target = gnnviz.load(data / "cases/unknown-label").target
    assert (target.classes, (~target.known).sum()) == (("1", "2"), 723)
    films = gnnviz.load(data / "tables/movielens").graph
    assert (films.target, films.num_features, films.names[0]) == (None, 20, "Toy Story (1995)")


def test_the_labels_of_another_kind_are_no_feature():
    rng = np.random.default_rng(0)
    edges = pd.DataFrame({"user_id": rng.integers(60, size=400), "shop_id": rng.integers(30, size=400)})
    nodes = [
        pd.DataFrame({key: range(count), own: rng.random(count), "label": rng.choice(["ok", "bad"], count)})
        for key, own, count in (("user_id", "age", 60), ("shop_id", "size", 30))
    ]
    dataset = gnnviz.load(edges, nodes=nodes)
    assert (dataset.graph.feature_names, dataset.target.known.sum()) == (("age", "size"), 60)
    assert any("label (2)" in note for note in dataset.notes)
