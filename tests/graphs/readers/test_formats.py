import io
import json

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs.readers import Question, Source, read_frames, read_matrix, read_networkx, read_path, read_sources

WRITERS = {
    "graphml": lambda graph: "\n".join(nx.generate_graphml(graph)),
    "gexf": lambda graph: "\n".join(nx.generate_gexf(graph)),
    "gml": lambda graph: "\n".join(nx.generate_gml(graph)),
    "pajek": lambda graph: "\n".join(nx.generate_pajek(graph)),
    "node-link": lambda graph: json.dumps(nx.node_link_data(graph, edges="edges")),
    "links": lambda graph: json.dumps(nx.node_link_data(graph, edges="links")),
    "adjacency": lambda graph: json.dumps(nx.adjacency_data(graph)),
    "cytoscape": lambda graph: json.dumps(nx.cytoscape_data(graph)),
}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("form", WRITERS)
def test_what_networkx_writes(read, form, kind):
    theirs = kind()
    theirs.add_nodes_from([("José & co", {"club": "x"}), ("007", {"club": "y"}), ("张三", {"club": "x"}), "lone"])
    theirs.add_weighted_edges_from([("007", "José & co", 1.5), ("007", "张三", 2), ("张三", "张三", 3)])
    graph = read(WRITERS[form](theirs), file="pasted").graph
    assert (graph.shown_names.tolist(), graph.directed) == (list(theirs), theirs.is_directed())
    np.testing.assert_array_equal(graph.adjacency().toarray().T, nx.to_numpy_array(theirs))
    assert form == "pajek" or graph.target.labels().tolist() == ["x", "y", "x", ""]


def test_graphml_defaults_mixed_edges_and_undeclared_nodes(read, edges_of):
    text = """<?xml version="1.0" encoding="GBK"?><graphml><graph edgedefault="undirected">
        <node id="张三"><data key="k">5</data></node><node id="b"/>
        <edge source="张三" target="b"/><edge source="b" target="c" directed="true"/></graph>
        <key id="k" for="node" attr.name="年龄"><default>7</default></key></graphml>"""
    dataset = read(text.encode("gbk"))
    assert set(edges_of(dataset)) == {("张三", "b"), ("b", "张三"), ("b", "c")}
    np.testing.assert_array_equal(dataset.graph.columns["年龄"], [5, 7, np.nan])


def test_pajek_sections(read, edges_of):
    head = '% a comment\n*Network n\n*Vertices 3\n1 "a b" 0.1 0.2\n2 c 0.3 0.9\n'
    assert edges_of(read(head + "*Arcslist\n1 2 3\n")) == {("1", "2"): 1, ("1", "3"): 1}
    assert edges_of(read(head + "*Arcs\n1 2 4\n*Edges\n2 3 c Blue\n")) == {("1", "2"): 4, ("2", "3"): 1, ("3", "2"): 1}
    graph = read(head + "*Matrix\n0 1 0\n1 0 0\n0 0 0\n*Partition p\n*Vertices 3\n1\n2\n1\n").graph
    assert (graph.directed, graph.num_edges, graph.target.labels().tolist()) == (False, 1, ["1", "2", "1"])
    assert graph.positions[:2].tolist() == [[0.1, -0.2], [0.3, -0.9]]


@pytest.mark.parametrize(
    "content",
    [
        {"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 0, "target": 1, "value": 2}]},
        {"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": 0, "target": 1, "value": 2}]},
        {"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": "a", "target": "b", "value": 2}]},
        {"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": {"id": "a"}, "target": {"id": "b"}, "value": 2}]},
        {"nodes": [{"key": "a"}, {"key": "b"}], "edges": [{"source": "a", "target": "b", "attributes": {"weight": 2}}]},
        {"graph": {"nodes": {"a": {}, "b": {}}, "edges": [{"from": "a", "to": "b", "metadata": {"weight": 2}}]}},
        [{"data": {"id": "a"}}, {"data": {"id": "b"}}, {"data": {"source": "a", "target": "b", "weight": 2}}],
        [["a", "b", 2]],
    ],
)
def test_kinds_of_json(read, edges_of, content):
    assert edges_of(read(json.dumps(content), file="pasted")) == {("a", "b"): 2}


def saved(save, *arguments, **arrays):
    save(file := io.BytesIO(), *arguments, **arrays)
    return file.getvalue()


@pytest.mark.parametrize("symmetric", [False, True])
def test_what_scipy_and_numpy_write(read, symmetric):
    matrix = np.array([[0, 2.5, 0], [0, 0, 1], [0, 0, 4]])
    matrix = matrix + matrix.T if symmetric else matrix
    files = [saved(sp.save_npz, kind(matrix)) for kind in (sp.csr_array, sp.csc_array, sp.coo_array)]
    files += [saved(scipy.io.mmwrite, form) for form in (matrix, sp.coo_array(matrix))]
    files += [saved(np.save, matrix), saved(np.savez, adj=matrix), saved(np.savetxt, matrix)]
    datasets = [read(file) for file in files]
    for dataset in [*datasets, read_matrix(matrix), read_matrix(sp.lil_matrix(matrix))]:
        assert dataset.graph.directed is not symmetric
        np.testing.assert_array_equal(dataset.graph.adjacency().toarray().T, matrix)


def test_npz_in_the_manner_of_pyg(read):
    arrays = {"edge_index": [[0, 1], [1, 2]], "x": np.eye(4), "y": np.eye(2)[[0, 1, 1, 0]], "about": np.array([{}])}
    dataset = read(saved(np.savez, **arrays))
    assert (dataset.graph.num_nodes, dataset.target.values.tolist()) == (4, [0, 1, 1, 0])
    assert "Skipped 'about', which only unpickling could read." in dataset.notes


def test_a_tu_set_of_numbers_listed_out_of_order(read, zipped):
    parts = {
        "A": "1, 3\n3, 1\n",
        "graph_indicator": "1\n2\n1\n",
        "graph_attributes": "0.5\n7\n",
        "node_attributes": "1,2\n3,4\n5,6\n",
    }
    dataset = read(zipped({f"S_{part}.txt": text for part, text in parts.items()}))
    assert (dataset.member(0).features.tolist(), dataset.member(0).num_edges) == ([[1, 2], [5, 6]], 1)
    assert (dataset.target.values.tolist(), dataset.target.classes) == ([0.5, 7], None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<graphml>\n<graph>\n<node id='a'>\n</graph></graphml>", "line 4: the XML is broken"),
        ("<graphml><graph>\n<edge source='a'/></graph></graphml>", "line 2: the edge needs both"),
        ("<html><body/></html>", "no GraphML or GEXF graph"),
        ("graph [\nnode [ id ]\n]", "line 2: unexpected"),
        ("graph [\nnode [ id 1\n", "line 2: a '\\[' is never closed"),
        ("*Vertices 2\n*Edges\n1 2\n1 3\n", "line 4: '3' is not a vertex"),
        ('{"nodes": [],\n"edges": [}', "line 2: the JSON is broken"),
        ('{"edges": [{"source": "a"}]}', "edge 1: it has no source and target"),
        ('{"title": "x"}', "not a graph"),
        ("%%MatrixMarket matrix coordinate real general\n% c\n2 2 2\n1 2 1\n% c\n1 3 1\n", "line 6: "),
        ("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n", "promises 2 entries, but 1 follow"),
        ("digraph { a -> b }", "Graphviz"),
    ],
)
def test_a_bad_file_names_its_line(read, text, message):
    with pytest.raises(GraphError, match=f"pasted.*{message}"):
        read(text, file="pasted")


def test_frames(edges_of):
    edges = pd.DataFrame({"from": [1.0, 2.0], "to": [2, 30_000_000_000], "weight": [0.1, None]})
    nodes = pd.DataFrame(
        {"x": [np.ones(2), np.zeros(2), np.ones(2)], "size": pd.array([1, None, 3]), "kind": pd.Categorical([*"aba"])},
        index=[30_000_000_000, 2, 1],
    )
    dataset = read_frames(edges, nodes, target="kind", directed=True)
    assert edges_of(dataset) == {("1", "2"): 0.1, ("2", "30000000000"): 1}
    assert dataset.graph.feature_names == ("size", "x[0]", "x[1]")
    np.testing.assert_array_equal(dataset.graph.features, [[1, 1, 1], [np.nan, 0, 0], [3, 1, 1]])
    by_row = read_frames(pd.DataFrame([[2, 0], [0, 1]]), pd.DataFrame({"label": [0, 1, 0], "age": [30, 2, 41]}))
    assert (by_row.graph.ids.tolist(), by_row.target.values.tolist()) == (["0", "1", "2"], [0, 1, 0])


def test_networkx_attributes():
    karate = read_networkx(nx.karate_club_graph()).graph
    assert (karate.num_edges, karate.target.classes, karate.weights.sum()) == (78, ("Mr. Hi", "Officer"), 231)
    theirs = nx.grid_2d_graph(2, 2)
    for (i, j), attributes in theirs.nodes(data=True):
        attributes.update(pos=(i, j), x=np.array([i, j, 0.5]), y=np.int64(i))
    graph = read_networkx(theirs).graph
    assert (graph.ids[1], graph.positions[1].tolist(), graph.features[1].tolist()) == ("(0, 1)", [0, 1], [0, 1, 0.5])
    assert (graph.target.values.tolist(), read_networkx(theirs, directed=True).graph.num_edges) == ([0, 0, 1, 1], 8)


def test_a_matrix_with_features_labels_and_ids():
    graph = read_matrix(np.eye(3), features=sp.eye_array(3), labels=["x", None, "y"], ids=[*"abc"]).graph
    assert (graph.ids.tolist(), graph.target.labels().tolist(), graph.num_features) == ([*"abc"], ["x", "", "y"], 3)
    assert read_matrix(np.ones((2, 3))).graph.num_nodes == 5
    with pytest.raises(GraphError, match="3 nodes, but the labels have 2 rows"):
        read_matrix(np.eye(3), labels=[0, 1])


def test_files_dropped_together(tmp_path):
    edges, nodes = Source("one.csv", b"a,b\nb,c\na,c\n"), Source("two.csv", b"id,label\na,x\nb,y\nc,x\n")
    assert read_sources([nodes, edges]).target.classes == ("x", "y")
    with pytest.raises(GraphError, match="Several files hold edges"):
        read_sources([Source("a.csv", b"source,target\na,b\n"), Source("b.gml", b"graph [ ]")])
    with pytest.raises(GraphError, match="holds no graph files"):
        read_path(tmp_path)
    with pytest.raises(GraphError, match="Can't read"):
        read_path(tmp_path / "absent.csv")


def test_an_adjacency_list_as_networkx_writes_it(tmp_path):
    nx.write_adjlist(nx.path_graph("abc"), tmp_path / "path.adjlist")
    assert read_path(tmp_path / "path.adjlist").graph.ids.tolist() == ["a", "b", "c"]


def test_a_matrix_with_accents_typed_two_ways_or_with_remarks(read):
    assert read(",Zo\u00eb,b\nZoe\u0308,0,1\nb,1,0\n").graph.num_edges == 1
    with pytest.raises(GraphError, match="line 2: 'ok' is not a number"):
        read(",a,b,c,Remarks\na,0,1,0,ok\nb,1,0,1,ok\nc,0,1,0,ok\n")


def unused(dataset):
    return [name for note in dataset.notes if note.code == "unused_arrays" for name in note.arguments["names"]]


def test_an_adjacency_matrix_is_never_also_the_features(read):
    assert read(saved(sp.save_npz, sp.csr_array(np.eye(4)[::-1]))).graph.features is None


def test_npz_uses_or_names_every_array(read):
    path, masks = {"edge_index": [[0, 1, 2], [1, 2, 3]]}, np.eye(4, dtype=bool)
    arrays = {"edge_attr": [2, 3, 4], "train_idx": [1, 0], "idx_test": [3], "edge_type": [0, 1, 1], "odd": [1]}
    dataset = read(saved(np.savez, **path, **arrays, node_labels=[[1, 1], [0, 1], [0, 0], [1, 0]], t=[5, 6, 7]))
    graph, table = dataset.graph, dataset.graph.edge_table
    assert (graph.weights.tolist(), graph.splits.tolist(), unused(dataset)) == ([2, 3, 4], [[1, 1, 0, 3]], ["odd"])
    assert (table.types.counts(), table.times.tolist()) == ({"0": 1, "1": 2}, [5, 6, 7])
    assert (graph.features, graph.target.group.values.sum(axis=1).tolist()) == (None, [2, 1, 0, 1])
    graph = read(saved(np.savez, **path, train_mask=masks[:, :2], test_mask=masks[3], edge_attr=np.ones((3, 2)))).graph
    assert (graph.splits.tolist(), graph.edge_table.features.shape) == ([[1, 0, 0, 3], [0, 1, 0, 3]], (3, 2))
    with pytest.raises(GraphError, match="row 0 is in two"):
        read(saved(np.savez, **path, train_mask=masks[0], test_mask=masks[0]))


def test_matrix_market_s_exponents_and_signs(read, edges_of):
    head = "%%MatrixMarket matrix coordinate real "
    assert edges_of(read(head + "general\n2 2 1\n1 2 1.5D+02\n")) == {("1", "2"): 150}
    for skew in (
        head + "skew-symmetric\n2 2 1\n2 1 2.5\n",
        "%%MatrixMarket matrix array real skew-symmetric\n2 2\n2.5\n",
    ):
        assert edges_of(read(skew)) == {("2", "1"): 2.5, ("1", "2"): -2.5}
    with pytest.raises(GraphError, match="line 3: an entry must be"):
        read(head + "general\n2 2 1\n1 2 1.5+02\n")


def test_pajek_s_relations_partitions_and_modes(read, zipped):
    net, classes = '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n', "*Vertices 3\n1\n2\n9999998\n"
    types = read(net + '*Arcs :1 "likes a lot"\n1 2\n*Arcs :2\n2 3\n1: 3 1\n').graph.edge_table.types
    assert types.labels().tolist() == ["likes a lot", "2", "likes a lot"]
    net += "*Edges\n1 2\n2 3\n"
    for content in (f"*Partition party\n{classes}*Network n\n{net}", zipped({"g.clu": classes, "g.net": net})):
        assert read(content).target.labels().tolist() == ["1", "2", ""]
    assert read("*Vertices 3 1\n*Edges\n1 2\n1 3\n").graph.kinds.counts() == {"row": 1, "column": 2}


def test_a_tu_set_with_several_targets_and_described_edges(read, zipped):
    parts = {
        "A": "1, 2\n2, 1\n3, 4\n4, 3\n",
        "graph_indicator": "1\n1\n2\n2\n",
        "graph_attributes": "0.1, 50\n0.2, 60\n",
    }
    parts |= {"edge_labels": "0\n0\n1\n1\n", "edge_attributes": "2\n2\n3\n3\n"}
    dataset = read(zipped({f"S_{part}.txt": text for part, text in parts.items()}))
    table = dataset.graph.edge_table
    assert dataset.target.group.values.tolist() == [[0.1, 50], [0.2, 60]]
    assert (table.types.names, table.features.tolist(), table.weights) == (("0", "1"), [[2], [3]], None)


@pytest.mark.parametrize("form", ["graphml", "gexf"])
def test_declared_text_is_a_category_unless_it_is_a_measurement(read, form):
    theirs = nx.path_graph(12)
    for node, values in theirs.nodes(data=True):
        values.update(dept=str(10 * (node % 2)), area=f"{node}.5")
    assert read(WRITERS[form](theirs), target="").graph.feature_names == ("dept=0", "dept=10", "area")


@pytest.mark.parametrize("form", ["graphml", "gexf", "gml", "node-link", "itself"])
@pytest.mark.parametrize("name", ["key", "type"])
def test_a_multigraph_brings_its_types_kinds_and_times(read, form, name):
    theirs = nx.MultiDiGraph()
    theirs.add_nodes_from([("ann", {"kind": "user"}), ("ben", {"kind": "user"}), ("up", {"kind": "film"})])
    for day, (user, does) in enumerate([("ann", "saw"), ("ann", "rated"), ("ben", "saw")], 1):
        theirs.add_edge(user, "up", **{name: does}, date=f"1970-01-0{day}")
    graph = (read_networkx(theirs) if form == "itself" else read(WRITERS[form](theirs), file="pasted")).graph
    assert (graph.kinds.counts(), graph.target) == ({"user": 2, "film": 1}, None)
    assert graph.edge_table.types.labels().tolist() == ["saw", "rated", "saw"]
    assert graph.edge_table.times.tolist() == [0, 86400, 172800]
    assert read_networkx(theirs, target="kind").graph.kinds is None


def test_a_type_that_neighbours_share_is_a_class_and_not_a_kind():
    theirs = nx.cycle_graph(12)
    nx.set_node_attributes(theirs, {node: "ab"[node // 6] for node in theirs}, "type")
    assert (read_networkx(theirs).graph.kinds, read_networkx(theirs).target.name) == (None, "type")
    assert read_networkx(nx.complete_bipartite_graph(2, 3)).graph.kinds.counts() == {"0": 2, "1": 3}


def test_gexf_over_time(read):
    dataset = read("""<gexf><graph mode="dynamic">
        <attributes class="node"><attribute id="0" title="score" type="float"/></attributes>
        <attributes class="edge"><attribute id="w" title="Weight" type="float"/></attributes>
        <nodes><node id="a"><attvalues><attvalue for="0" value="9.5" start="10"/>
            <attvalue for="0" value="1.5" start="9" end="10"/></attvalues></node><node id="b"/><node id="c"/></nodes>
        <edges><edge source="a" target="b" weight="1" start="3"><attvalues><attvalue for="w" value="7"/></attvalues></edge>
        <edge source="b" target="c" weight="3"><spells><spell start="4" end="5"/><spell start="8"/></spells></edge>
        </edges></graph></gexf>""")
    graph = dataset.graph
    assert (graph.columns["score"][0], graph.weights.tolist()) == (9.5, [7, 3])
    assert (graph.edge_table.times.tolist(), unused(dataset)) == ([3, 4, 8], ["end"])


def test_the_direction_that_json_schemas_imply(read, edges_of):
    edges = [{"source": "a", "target": "b"}, {"source": "b", "target": "c"}]
    assert read(json.dumps({"graph": {"edges": edges}})).graph.directed
    assert not read(json.dumps({"graphs": [{"directed": False, "edges": edges}]})).graph.directed
    mixed = {"options": {"type": "mixed"}, "edges": [edges[0], edges[1] | {"undirected": True, "style": {"w": 1}}]}
    dataset = read(json.dumps(mixed))
    assert (set(edges_of(dataset)), unused(dataset)) == ({("a", "b"), ("b", "c"), ("c", "b")}, ["style"])


def test_a_formula_with_no_saved_value_is_refused(read):
    book = openpyxl.Workbook()
    for row in (["source", "target", "weight"], ["a", "b", 5], ["b", "c"]):
        book.active.append(row)
    book.active["C3"].number_format = "0.0"
    assert read(saved(book.save)).graph.num_edges == 2
    book.active["C3"] = "=2*3"
    with pytest.raises(GraphError, match="cell C3: the formula has no saved value"):
        read(saved(book.save))


@pytest.mark.parametrize("form", ["gml", "pajek"])
def test_a_node_table_joins_on_networkx_s_ids_and_not_on_the_file_s_counter(read, form):
    theirs = nx.Graph([(3, 1), (1, 2), (2, 0)] if form == "gml" else [(4, 2), (2, 3), (3, 1)])
    table = "id,size\n" + "".join(f"{node},{10 * node}\n" for node in sorted(theirs))
    graph = read(WRITERS[form](theirs), table).graph
    assert (graph.ids.tolist(), graph.columns["size"].tolist()) == (list(map(str, theirs)), [10 * n for n in theirs])


def test_where_ids_and_labels_both_fit_and_differ_the_reader_asks(read):
    net = '*Vertices 3\n1 "{}"\n2 "{}"\n3 "{}"\n*Edges\n1 2\n2 3\n'
    table = "id,size\n1,10\n2,20\n3,30\n"
    with pytest.raises(Question, match=r"--join-on label .* --join-on id"):
        read(net.format(2, 3, 1), table)
    assert read(net.format(2, 3, 1), table, join_on="label").graph.columns["size"].tolist() == [20, 30, 10]
    assert read(net.format(2, 3, 1), table, join_on="id").graph.columns["size"].tolist() == [10, 20, 30]
    assert read(net.format(*"abc"), table).graph.ids.tolist() == ["1", "2", "3"]
    assert read(net.format(*"abc"), "name,size\nc,3\nb,2\na,1\n").graph.columns["size"].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "text",
    [
        ",left,left,right\n,a,b,c\na,0,2,0\nb,0,0,3\nc,0,0,0\n",
        ",To,,\nFrom,a,b,c\na,0,2,0\nb,0,0,3\nc,0,0,0\n",
        ",a,b,c\n,x,x,y\na,0,2,0\nb,0,0,3\nc,0,0,0\n",
        "to,a,b,c\nfrom,,,\na,0,2,0\nb,0,0,3\nc,0,0,0\n",
        "a,b,c,name\n0,2,0,a\n0,0,3,b\n0,0,0,c\n",
        "a,b,c\n0,2,0,a\n0,0,3,b\n0,0,0,c\n",
        "0,2,0,0,a\n0,0,3,0,b\n0,0,0,0,c\n0,0,0,0,d\n",
    ],
)
def test_a_matrix_with_more_headings_or_its_names_last(read, edges_of, text):
    assert edges_of(read(text)) == {("a", "b"): 2, ("b", "c"): 3}


def test_a_matrix_of_headings_alone_is_refused(read):
    with pytest.raises(GraphError, match="but no rows"):
        read(",a,b,c\n")


def test_a_two_mode_matrix_has_two_kinds(read):
    graph = read(",spring,spring,fall\n,e1,e2,e3\nann,1,0,1\nben,0,1,1\n").graph
    assert (graph.kinds.counts(), graph.ids.tolist()) == ({"row": 2, "column": 3}, ["ann", "ben", "e1", "e2", "e3"])
    graph = read_matrix(np.array([[1, 0, 1], [0, 1, 0]])).graph
    assert graph.ids[graph.edges].T.tolist() == [["row:0", "column:0"], ["row:0", "column:2"], ["row:1", "column:1"]]
