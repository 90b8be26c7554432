"""Layouts of several files, or of other programs: split triples, OGB, Neo4j and SIF."""

import gzip
import json

import numpy as np
import pytest

from gnnviz.exceptions import GraphError
from gnnviz.graphs.readers import Source, read_path, read_sources


@pytest.fixture(params=["folder", "zip", "one by one"])
def given(request, tmp_path, zipped):
    """Read files, by their paths, in each way that they may come."""

    def read(files):
        packed = {
            path: gzip.compress(text.encode()) if path.endswith(".gz") else text.encode()
            for path, text in files.items()
        }
        if request.param == "zip":
            return read_sources([Source("set.zip", zipped({f"set/{path}": own for path, own in packed.items()}))])
        if request.param == "one by one":
            return read_sources([Source(path.rpartition("/")[2], own) for path, own in reversed(packed.items())])
        for path, content in packed.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_bytes(content)
        return read_path(tmp_path)

    read.keeps_folders = request.param != "one by one"
    return read


def rows(graph):
    table = graph.edge_table
    return sorted(zip(*graph.ids[table.ends], table.types.labels(), strict=True))


def named(dataset, code="unused_files"):
    return sorted(name for note in dataset.notes if note.code == code for name in next(iter(note.arguments.values())))


@pytest.mark.parametrize("header", ["", "head\trelation\ttail\n"])
def test_triples_in_a_file_for_each_part(given, header):
    train = "a\tlikes\tb\nb\tlikes\tc\nc\thates\ta\na\thates\td\nd\tlikes\tb\n"
    files = {"train.txt": header + train, "valid.txt": header + "c\tlikes\td\n", "test.txt": header + "a\tknows\tc\n"}
    dataset = given(files | {"entity2id.txt": "a\t0\nb\t1\n", "relations.dict": "0\tlikes\n1\thates\n"})
    table = dataset.graph.edge_table
    assert (dataset.graph.num_nodes, dataset.graph.directed, table.parts.tolist()) == (4, True, [1] * 5 + [2, 3])
    assert table.types.counts() == {"hates": 2, "knows": 1, "likes": 4}
    assert named(dataset) == ["entity2id.txt", "relations.dict"]


def test_a_fault_in_one_part_names_its_file(given):
    with pytest.raises(GraphError, match=r"test\.csv, line 3: the weight 'x'"):
        given({"train.csv": "source,target,weight\na,b,1\n", "test.csv": "source,target,weight\nb,c,2\nc,a,x\n"})


def test_numbered_triples_with_the_relation_last(given):
    files = {"train2id.txt": "4\n0 1 0\n1 2 1\n2 3 0\n0 3 1\n", "test2id.txt": "2\n3 1 1\n2 0 0\n"}
    graph = given(files).graph
    assert (graph.num_nodes, graph.weights, graph.edge_table.types.counts()) == (4, None, {"0": 3, "1": 3})


def test_umls(data):
    graph = read_path(data / "tables/umls").graph
    assert (graph.num_nodes, graph.num_records, len(graph.edge_table.types.names)) == (135, 6529, 46)
    assert np.bincount(graph.edge_table.parts).tolist() == [0, 5216, 652, 661]


OGB = {
    "raw/edge.csv.gz": "0,1\n1,2\n1,0\n",
    "raw/num-node-list.csv.gz": "4\n",
    "raw/num-edge-list.csv.gz": "3\n",
    "raw/node-feat.csv.gz": "0.5,1\n1.5,0\n2.5,1\n3.5,0\n",
    "raw/node-label.csv.gz": "2\n0\n\n2\n",
    "raw/node_year.csv.gz": "2001\n2002\n2003\n2004\n",
    "raw/edge-feat.csv.gz": "7\n8\n9\n",
    "raw/edge_year.csv.gz": "2010\n2011\n2012\n",
    "split/time/train.csv.gz": "1\n0\n",
    "split/time/valid.csv.gz": "2\n",
    "split/time/test.csv.gz": "3\n",
}


def test_ogb(given):
    graph = given(OGB).graph
    assert (graph.features[:, 0].tolist(), graph.num_features, graph.directed) == ([0.5, 1.5, 2.5, 3.5], 2, True)
    assert (graph.target.labels().tolist(), graph.splits.tolist()) == (["2", "0", "", "2"], [[1, 1, 2, 3]])
    assert (graph.edge_table.features.tolist(), graph.edge_table.times[0]) == ([[7], [8], [9]], 2010)
    assert graph.columns["node_year"][3] == 2004
    with pytest.raises(GraphError, match=r"edge\.csv, line 2: a node must be from 0 to 3"):
        given(OGB | {"raw/edge.csv.gz": "0,1\n1,4\n1,0\n"})


def test_an_empty_table_among_the_files_is_named(tmp_path, zipped):
    files = {"edges.csv": "a,b\nb,c\n", "_SUCCESS": ""}
    assert read_sources([Source("a.zip", zipped(files))]).graph.num_edges == 2
    for name, text in (files := files | {"nodes.csv": ""}).items():
        (tmp_path / name).write_text(text)
    with pytest.raises(GraphError, match=r"nodes\.csv is empty"):
        read_path(tmp_path)
    with pytest.raises(GraphError, match=r"nodes\.csv is empty"):
        read_sources([Source("a.zip", zipped(files))])


def test_ogb_as_it_is_downloaded(data, zipped):
    dataset = read_path(data / "cases/ogb-raw")
    graph = dataset.graph
    assert (graph.num_nodes, graph.num_features, len(graph.target.classes), (graph.splits > 0).all()) == (
        300,
        8,
        4,
        True,
    )
    files = {path: gzip.compress(text.encode()) for path, text in OGB.items()}
    more = {"RELEASE_v1.txt": "v1", "processed/data.pt": b"\x80\x02", "mapping/ids.csv": "node idx,id\n0,9\n"}
    assert named(read_sources([Source("a.zip", zipped(files | more))])) == ["mapping/ids.csv", "processed/data.pt"]


def test_an_ogb_set_of_graphs_with_several_labels(given):
    files = {"edge": "0,1\n0,2\n1,2\n", "num-node-list": "2\n3\n1\n", "num-edge-list": "1\n2\n0\n"}
    dataset = given({f"raw/{name}.csv.gz": text for name, text in (files | {"graph-label": "1,1\n,\n0,\n"}).items()})
    assert (dataset.membership.tolist(), dataset.graph.edges.tolist()) == ([0, 0, 1, 1, 1, 2], [[0, 2, 3], [1, 4, 4]])
    np.testing.assert_equal(dataset.target.group.values, [[1, 1], [np.nan, np.nan], [0, np.nan]])


def test_ogb_with_kinds(given):
    files = {
        "raw/num-node-dict.csv.gz": "author,paper\n2,3\n",
        "raw/triplet-type-list.csv.gz": "author,writes,paper\npaper,cites,paper\n",
        "raw/relations/author___writes___paper/edge.csv.gz": "0,0\n1,2\n",
        "raw/relations/author___writes___paper/num-edge-list.csv.gz": "2\n",
        "raw/relations/paper___cites___paper/edge.csv.gz": "1,0\n",
        "raw/relations/paper___cites___paper/num-edge-list.csv.gz": "1\n",
        "raw/node-feat/paper/node-feat.csv.gz": "1\n2\n3\n",
        "raw/node-label/paper/node-label.csv.gz": "0\n1\n1\n",
        "raw/nodetype-has-label.csv.gz": "author,paper\nFalse,True\n",
        "split/time/paper/train.csv.gz": "2\n",
        "split/time/paper/test.csv.gz": "0\n",
    }
    if not given.keeps_folders:
        with pytest.raises(GraphError, match="Load the whole folder"):
            given(files)
        return
    dataset = given(files)
    graph = dataset.graph
    assert rows(graph) == [
        ("author:0", "paper:0", "writes"),
        ("author:1", "paper:2", "writes"),
        ("paper:1", "paper:0", "cites"),
    ]
    assert (graph.features[:, 0].tolist(), graph.target.values.tolist()) == ([0, 0, 1, 2, 3], [-1, -1, 0, 1, 1])
    assert (graph.splits.tolist(), graph.feature_names, named(dataset)) == ([[0, 0, 3, 0, 1]], ("paper x0",), [])


APOC_CSV = """"_id","_labels","born","name","_start","_end","_type","name","amount"
"0",":Person","1964","Kim",,,,,
"1",":Person","1967","Cai",,,,,
"2",":Movie","","Heat",,,,,
,,,,"0","2","ACTED_IN","Neil","5"
,,,,"1","0","KNOWS","","2"
"""
APOC_JSON = [
    *(
        {"type": "node", "id": str(n), "labels": [label], "properties": {"name": name}}
        for n, (label, name) in enumerate([("Person", "Kim"), ("Person", "Cai"), ("Movie", "Heat")])
    ),
    *(
        {
            "type": "relationship",
            "id": a,
            "label": label,
            "properties": {"amount": amount},
            "start": {"id": a},
            "end": {"id": b},
        }
        for a, b, label, amount in [("0", "2", "ACTED_IN", 5), ("1", "0", "KNOWS", 2)]
    ),
]


@pytest.mark.parametrize("text", [APOC_CSV, "\n".join(map(json.dumps, APOC_JSON))])
def test_neo4j_s_export(read, text):
    graph = read(text, file="pasted").graph
    assert (rows(graph), graph.directed) == ([("0", "2", "ACTED_IN"), ("1", "0", "KNOWS")], True)
    assert (graph.kinds.counts(), graph.names.tolist()) == ({"Person": 2, "Movie": 1}, ["Kim", "Cai", "Heat"])
    assert graph.edge_table.weights.tolist() == [5, 2]


def test_neo4j_s_files_for_import(given):
    dataset = given(
        {
            "people.csv": "personId:ID(Person),name,zip:string,note:IGNORE,:LABEL\n1,Kim,10,x,Person\n2,Cai,10,y,Person\n",
            "movies_header.csv": "movieId:ID(Movie),vector:float[],:LABEL\n",
            "movies_part1.csv": "1,0.5;1.5,Movie\n",
            "movies_part2.csv": "2,2.5;3.5,Movie\n",
            "roles.csv": ":START_ID(Person),:END_ID(Movie),:TYPE,weight:float\n1,1,ACTED_IN,2\n2,1,DIRECTED,3\n",
            "knows.csv": ":START_ID(Person),:END_ID(Person),weight:float\n1,2,4\n",
        }
    )
    graph = dataset.graph
    assert rows(graph) == [
        ("Person:1", "Movie:1", "ACTED_IN"),
        ("Person:1", "Person:2", "knows"),
        ("Person:2", "Movie:1", "DIRECTED"),
    ]
    assert (sorted(graph.weights), graph.feature_names) == ([2, 3, 4], ("zip=10", "vector[0]", "vector[1]"))
    assert (graph.features[graph.index["Movie:2"], 2], named(dataset, "unused_arrays")) == (3.5, ["note:IGNORE"])


def test_an_id_space_without_nodes_is_refused(given):
    with pytest.raises(GraphError, match=r"knows\.csv, line 2: no file of nodes has the id space 'Person'"):
        given({"people.csv": ":ID(person)\r1\r2\r", "knows.csv": ":START_ID(Person),:END_ID(Person)\r1,2\r"})


def test_sif(read):
    graph = read("p 53\tpd\tmdm2\tbax\nmdm2\tpp\tp 53\nlone\n", file="net.sif").graph
    assert rows(graph) == [("mdm2", "p 53", "pp"), ("p 53", "bax", "pd"), ("p 53", "mdm2", "pd")]
    assert (graph.ids[-1], graph.directed) == ("lone", True)
    pasted = read("a pp b c\nb pp c\n", file="pasted").graph
    assert (pasted.ids.tolist(), pasted.num_edges, pasted.directed) == (["a", "b", "c"], 3, False)
    with pytest.raises(GraphError, match="line 2: SIF needs"):
        read("a pp b\nb pp\n", file="net.sif")
